#include "tui/workbench/actions/actions.h"
#include "tui/workbench/draw/draw.h"

/* Goes to the nearest bar that holds a record, starting at `bar`. False if there is none in that
 * direction. */
static bool go_to_filled_bar(struct workbench *workbench, const struct histogram *histogram,
                             int bar, int direction)
{
    for (; bar >= 0 && bar < (int)histogram->count; bar += direction) {
        if (histogram->bars[bar].records) {
            go_to(workbench, histogram->bars[bar].position);
            return true;
        }
    }
    return false;
}

void step_through_time(struct workbench *workbench, int direction)
{
    g_autofree struct histogram *histogram = workbench_histogram(workbench);
    if (!histogram)
        workbench_say(workbench, COLOUR_WARNING,
                      "No record has a time; E sets time-match and time-format");
    else if (!go_to_filled_bar(workbench, histogram, cursor_bar(workbench, histogram) + direction,
                               direction))
        workbench_say(workbench, COLOUR_PLAIN, "This is the %s bar",
                      direction > 0 ? "last" : "first");
}

void press_on_bars(struct workbench *workbench)
{
    g_autofree struct histogram *histogram = workbench_histogram(workbench);
    if (!histogram)
        return;
    workbench->narrowing.is_dragging = true;
    workbench->narrowing.drag_column = workbench->event.column;
    go_to_filled_bar(workbench, histogram, MAX(workbench->event.column - HISTOGRAM_MARGIN, 0), 1);
}

void release_button(struct workbench *workbench)
{
    struct narrowing *narrowing = &workbench->narrowing;
    g_autofree struct histogram *histogram =
        narrowing->is_dragging ? workbench_histogram(workbench) : NULL;
    narrowing->is_dragging = false;
    if (!histogram)
        return;
    int last = (int)histogram->count - 1;
    int pressed = CLAMP(narrowing->drag_column - HISTOGRAM_MARGIN, 0, last);
    int released = CLAMP(workbench->event.column - HISTOGRAM_MARGIN, 0, last);
    if (pressed == released)
        return;
    int after = MAX(pressed, released) + 1;
    zoom_to(workbench, histogram->bars[MIN(pressed, released)].time,
            after <= last ? histogram->bars[after].time : workbench->job.until);
}

static bool parse_time(const struct workbench *workbench, const char *text, struct timestamp *time)
{
    g_autofree char *since = g_strdup(text), *until = NULL;
    struct day_choice choice = workbench_day_choice(workbench);
    return bounds_add_dates(&since, &until, &choice, NULL) &&
           timestamp_parse_bound(since, choice.zone, choice.now, time, NULL);
}

static void describe_time(const struct workbench *workbench, GPtrArray *rows)
{
    struct timestamp time;
    g_autoptr(GString) words = g_string_new(NULL);
    if (parse_time(workbench, workbench->prompt.editor.text->str, &time))
        timestamp_format(time, "the first record from %Y-%m-%d %H:%M:%S on", words);
    else
        g_string_append(words, "such as 14:05, 2024-03-07 14:05:30, or 2h for two hours ago");
    styled_line_add(styled_lines_add(rows), FAINT, words->str);
}

static void go_to_time(struct workbench *workbench, const char *text)
{
    struct seek_request request = { .kind = SEEK_TIME };
    if (parse_time(workbench, text, &request.time))
        seek_start(workbench, request, false);
    else if (*text)
        workbench_say(workbench, COLOUR_BAD, "'%s' is no time; try 14:05 or 2024-03-07 14:05:30",
                      text);
}

void ask_time(struct workbench *workbench)
{
    static const struct prompt_kind kind = { .accept = go_to_time, .describe = describe_time };
    prompt_open(workbench,
                (struct prompt_request){ &kind, "go to time", .history = HISTORY_PLACE });
}
