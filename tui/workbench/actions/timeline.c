#include "tui/workbench/actions/actions.h"
#include "tui/workbench/draw/draw.h"

/* Goes to the nearest bar that holds a record, starting at `bar`. False if there is none in that
 * direction. */
static bool go_to_filled_bar(struct bench *bench, const struct histogram *histogram, int bar,
                             int direction)
{
    for (; bar >= 0 && bar < (int)histogram->count; bar += direction) {
        if (histogram->bars[bar].records) {
            go_to(bench, histogram->bars[bar].position);
            return true;
        }
    }
    return false;
}

void step_through_time(struct bench *bench, int direction)
{
    g_autofree struct histogram *histogram = bench_histogram(bench);
    if (!histogram)
        bench_say(bench, INK_WARNING, "No record has a time; E sets time-match and time-format");
    else if (!go_to_filled_bar(bench, histogram, cursor_bar(bench, histogram) + direction,
                               direction))
        bench_say(bench, INK_PLAIN, "This is the %s bar", direction > 0 ? "last" : "first");
}

void go_to_bar(struct bench *bench, int column)
{
    g_autofree struct histogram *histogram = bench_histogram(bench);
    if (histogram)
        go_to_filled_bar(bench, histogram, MAX(column, 0), 1);
}

/* Reads a time in the zone of the record under the cursor. A time without a date gets that record's
 * date. */
static bool parse_time(const struct bench *bench, const char *text, struct timestamp *time)
{
    const struct row *row = viewport_line(&bench->viewport).row;
    struct timestamp now = timestamp_now(bench->book.rules->time.zone);
    struct timestamp near = row && row->time.known ? row->time : now;
    g_autoptr(GTimeZone) zone = g_time_zone_new_offset(near.utc_offset);
    g_autoptr(GString) dated = g_string_new(NULL);
    text += strspn(text, " ");
    size_t digits = strspn(text, "0123456789");
    if (digits >= 1 && digits <= 2 && text[digits] == ':')
        timestamp_format(near, digits == 1 ? "%Y-%m-%d 0" : "%Y-%m-%d ", dated);
    g_string_append(dated, text);
    return timestamp_parse_bound(g_strchomp(dated->str), zone, now, time, NULL);
}

static void describe_time(const struct bench *bench, GPtrArray *rows)
{
    struct timestamp time;
    g_autoptr(GString) words = g_string_new(NULL);
    if (parse_time(bench, bench->prompt.editor.text->str, &time))
        timestamp_format(time, "the first record from %Y-%m-%d %H:%M:%S on", words);
    else
        g_string_append(words, "such as 14:05, 2024-03-07 14:05:30, or 2h for two hours ago");
    ribbon_add(ribbons_add(rows), FAINT, words->str);
}

static void go_to_time(struct bench *bench, const char *text)
{
    struct seek_request request = { .kind = SEEK_TIME };
    if (parse_time(bench, text, &request.time))
        seek_start(bench, request, false);
    else if (*text)
        bench_say(bench, INK_BAD, "'%s' is no time; try 14:05 or 2024-03-07 14:05:30", text);
}

void ask_time(struct bench *bench)
{
    static const struct prompt_kind kind = { .accept = go_to_time, .describe = describe_time };
    prompt_open(bench, (struct prompt_request){ &kind, "go to time", .history = HISTORY_PLACE });
}
