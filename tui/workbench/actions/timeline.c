#include "tui/workbench/actions/actions.h"
#include "tui/workbench/spikes.h"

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

/* While a jump to a spike is under way, the cursor's bar is still the one that it left. */
static int cursor_bar(const struct bars *bars, const GArray *spikes, log_position cursor)
{
    for (guint i = 0; i < spikes->len; i++)
        if (g_array_index(spikes, struct spike, i).position == cursor)
            return g_array_index(spikes, struct spike, i).first;
    return bars->cursor;
}

/* Finds the spike that begins next after the cursor (direction 1) or before it (-1), or the one
 * that holds it (0). */
static bool find_spike(const struct workbench *workbench, int direction, struct spike *found)
{
    g_autofree struct bars *bars = workbench_bars(workbench);
    g_autoptr(GArray) spikes = spikes_among(workbench, bars);
    log_position cursor = viewport_position(&workbench->viewport);
    int bar = bars ? cursor_bar(bars, spikes, cursor) : -1;
    for (guint i = 0; i < spikes->len; i++) {
        *found = g_array_index(spikes, struct spike, direction < 0 ? spikes->len - 1 - i : i);
        int side = found->first != bar ? found->first - bar
                                       : (found->position > cursor) - (found->position < cursor);
        if (direction ? side * direction > 0 : found->first <= bar && bar <= found->last)
            return true;
    }
    return false;
}

bool has_spike(const struct workbench *workbench)
{
    struct spike spike;
    return find_spike(workbench, 1, &spike);
}

void step_to_spike(struct workbench *workbench, int direction)
{
    struct spike spike;
    g_autofree struct bars *bars = bars_to_step_through(workbench);
    if (find_spike(workbench, direction, &spike)) {
        go_to(workbench, spike.position);
        workbench_say(workbench, COLOUR_PLAIN, "T and Enter narrow the view to this spike");
    } else if (bars) {
        workbench_say(
            workbench, COLOUR_PLAIN, "There is no %s spike%s", direction > 0 ? "later" : "earlier",
            preview_is_busy(workbench->preview, CHANGED_COUNTS) ? " in what has been counted so far"
                                                                : "");
    }
}

bool spike_at_cursor(const struct workbench *workbench, struct timestamp *since,
                     struct timestamp *until)
{
    struct spike spike;
    if (!find_spike(workbench, 0, &spike))
        return false;
    *since = spike.since;
    *until = spike.until;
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
