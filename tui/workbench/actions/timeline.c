#include "tui/workbench/actions/actions.h"
#include "tui/workbench/bars.h"

/* Goes to the nearest bar that holds a record, starting at `bar`. False if there is none in that
 * direction. */
static bool go_to_filled_bar(struct workbench *workbench, const struct bars *bars, int bar,
                             int direction)
{
    for (; bar >= 0 && bar < bars->count; bar += direction) {
        if (bars->all[bar].records) {
            go_to(workbench, bars->all[bar].position);
            return true;
        }
    }
    return false;
}

/* As workbench_bars, with a message if there are none. */
static struct bars *bars_to_step_through(struct workbench *workbench)
{
    struct bars *bars = workbench_bars(workbench);
    if (!bars)
        workbench_say(workbench, COLOUR_WARNING,
                      "No record has a time; E sets time-match and time-format");
    return bars;
}

void step_through_time(struct workbench *workbench, int direction)
{
    g_autofree struct bars *bars = bars_to_step_through(workbench);
    if (bars && !go_to_filled_bar(workbench, bars, bars->cursor + direction, direction))
        workbench_say(workbench, COLOUR_PLAIN, "This is the %s bar",
                      direction > 0 ? "last" : "first");
}

static bool is_in_spike(const struct bars *bars, int bar)
{
    return bar >= 0 && bar < bars->count && bars->all[bar].is_spike;
}

/* Neighbouring tall bars are one spike. Returns the first bar of the next, or -1. */
static int find_spike(const struct bars *bars, int from, int direction)
{
    for (int bar = from + direction; bar >= 0 && bar < bars->count; bar += direction)
        if (is_in_spike(bars, bar) && !is_in_spike(bars, bar - 1))
            return bar;
    return -1;
}

bool has_spike(const struct workbench *workbench)
{
    g_autofree struct bars *bars = workbench_bars(workbench);
    return bars && find_spike(bars, bars->cursor, 1) >= 0;
}

void step_to_spike(struct workbench *workbench, int direction)
{
    g_autofree struct bars *bars = bars_to_step_through(workbench);
    if (!bars)
        return;
    int spike = find_spike(bars, bars->cursor, direction);
    if (spike < 0) {
        workbench_say(
            workbench, COLOUR_PLAIN, "There is no %s spike%s", direction > 0 ? "later" : "earlier",
            preview_is_busy(workbench->preview, CHANGED_COUNTS) ? " in what has been counted so far"
                                                                : "");
        return;
    }
    const struct bar *bar = &bars->all[spike];
    go_to(workbench, bar->errors ? bar->error_position : bar->position);
    workbench_say(workbench, COLOUR_PLAIN, "T and Enter narrow the view to this spike");
}

bool spike_at_cursor(const struct workbench *workbench, struct timestamp *since,
                     struct timestamp *until)
{
    g_autofree struct bars *bars = workbench_bars(workbench);
    if (!bars || !is_in_spike(bars, bars->cursor))
        return false;
    int first = bars->cursor, end = first;
    while (is_in_spike(bars, first - 1))
        first--;
    while (is_in_spike(bars, end))
        end++;
    *since = bar_time(bars, first);
    *until = bar_time(bars, end);
    return true;
}

void press_on_bars(struct workbench *workbench)
{
    g_autofree struct bars *bars = workbench_bars(workbench);
    if (!bars)
        return;
    workbench->narrowing.is_dragging = true;
    workbench->narrowing.drag_column = workbench->event.column;
    go_to_filled_bar(workbench, bars, bar_at_column(bars, workbench->event.column), 1);
}

void release_button(struct workbench *workbench)
{
    struct narrowing *narrowing = &workbench->narrowing;
    bool has_dragged = narrowing->is_dragging && narrowing->drag_column != workbench->event.column;
    g_autofree struct bars *bars = has_dragged ? workbench_bars(workbench) : NULL;
    narrowing->is_dragging = false;
    if (!bars)
        return;
    int pressed = bar_at_column(bars, narrowing->drag_column);
    int released = bar_at_column(bars, workbench->event.column);
    zoom_to(workbench, bar_time(bars, MIN(pressed, released)),
            bar_time(bars, MAX(pressed, released) + 1));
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
