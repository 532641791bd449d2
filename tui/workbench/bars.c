#include "tui/workbench/bars.h"

#include "core/preview/count/timeline.h"
#include "tui/workbench/state.h"

static const struct counts *counts_for_axis(const struct workbench *workbench)
{
    /* A draft is recounted at each key. Use the rulebook's counts meanwhile, so that the bars do
     * not flicker. */
    const struct counts *counts = workbench_counts(workbench);
    return counts->complete ? counts : preview_counts(workbench->preview);
}

/* Returns how many of the bar's records are in a view by rule. */
static uint64_t records_in(struct filter filter, const struct histogram_bar *bar, size_t rule_count)
{
    uint64_t records = bar->records;
    if (filter.kind == FILTER_RULE || filter.kind == FILTER_FILE)
        return filter.rule < rule_count ? bar->by_rule[filter.rule] : 0;
    for (size_t rule = 0; filter.kind == FILTER_UNMATCHED && rule < rule_count; rule++)
        records -= bar->by_rule[rule];
    return records;
}

/* Picks the rule with the highest percentage of its records in this bar. Picking by count would
 * hide a burst among the usual traffic. */
static const struct rule *chief_rule(struct filter filter, const struct histogram_bar *bar,
                                     const struct counts *counts)
{
    const struct ruleset *rules = counts->rules;
    if (filter.kind == FILTER_RULE || filter.kind == FILTER_FILE)
        return filter.rule < rules->rule_count ? &rules->rules[filter.rule] : NULL;
    const struct rule *chief = NULL;
    double greatest = 0;
    for (size_t rule = 0; filter.kind != FILTER_UNMATCHED && rule < rules->rule_count; rule++) {
        double part = (double)bar->by_rule[rule] / (double)MAX(counts->by_rule[rule].taken, 1);
        if (part > greatest) {
            greatest = part;
            chief = &rules->rules[rule];
        }
    }
    return chief;
}

static int find_cursor(const struct viewport *view, const struct bars *bars)
{
    const struct row *row = viewport_line(view).row;
    for (int i = 0; view->is_jumping && view->jump.position != LOG_END && i < bars->count; i++)
        if (bars->all[i].position == view->jump.position)
            return i;
    if (!row || !row->time.known)
        return -1;
    int bar = 0;
    for (int i = 0; i < bars->count; i++) {
        if (bars->all[i].position == row->position)
            return i;
        if (timestamp_compare(bars->all[i].time, row->time) <= 0)
            bar = i;
    }
    return bar;
}

struct bars *bars_in_columns(const struct workbench *workbench, int columns)
{
    const struct preview *preview = workbench->preview;
    const struct counts *whole = counts_for_axis(workbench), *narrow = preview_view_counts(preview);
    struct filter filter = workbench->viewport.request.filter;
    g_autofree struct histogram *axis = counts_histogram(whole, (size_t)columns);
    if (!axis)
        return NULL;
    g_autofree struct histogram *view = counts_histogram_like(narrow, axis);
    g_autofree struct histogram *errors =
        counts_histogram_like(preview_error_counts(preview), axis);
    g_autofree struct histogram *found = counts_histogram_like(preview_found_counts(preview), axis);

    struct bars *bars = g_malloc(sizeof *bars + axis->count * sizeof(struct bar));
    *bars = (struct bars){ axis->interval, columns / (int)axis->count, .cursor = -1,
                           .count = (int)axis->count };
    for (int i = 0; i < bars->count; i++) {
        const struct histogram_bar *counted = view ? &view->bars[i] : &axis->bars[i];
        uint64_t records =
            view ? counted->records : records_in(filter, counted, whole->rules->rule_count);
        bars->all[i] = (struct bar){ .time = counted->time,
                                     .records = records,
                                     .errors = errors ? MIN(errors->bars[i].records, records) : 0,
                                     .found = found ? MIN(found->bars[i].records, records) : 0,
                                     .position = counted->position,
                                     .error_position = errors ? errors->bars[i].position : LOG_END,
                                     .rule = chief_rule(filter, counted, view ? narrow : whole) };
        bars->tallest = MAX(bars->tallest, records);
    }
    return bars;
}

struct bars *workbench_bars(const struct workbench *workbench)
{
    struct bars *bars =
        bars_in_columns(workbench, MAX(workbench->width - BARS_LEFT - BARS_RIGHT, 1));
    if (bars)
        bars->cursor = find_cursor(&workbench->viewport, bars);
    return bars;
}

struct timestamp bar_time(const struct bars *bars, int index)
{
    return timestamp_later_by(bars->all[0].time, index * bars->interval);
}

int bar_at_column(const struct bars *bars, int column)
{
    return CLAMP((column - BARS_LEFT) / bars->cells, 0, bars->count - 1);
}
