#include "tui/workbench/draw/draw.h"

enum { SECONDS_A_DAY = 24 * 60 * 60 };

static const struct counts *histogram_counts(const struct workbench *workbench)
{
    /* A draft is recounted at each key. Use the rulebook's counts meanwhile, so that the bars do
     * not flicker. */
    const struct counts *counts = workbench_counts(workbench);
    return counts->complete ? counts : preview_counts(workbench->preview);
}

struct histogram *workbench_histogram(const struct workbench *workbench)
{
    int columns = MAX(workbench->width - 2 * HISTOGRAM_MARGIN, 1);
    return counts_histogram(histogram_counts(workbench), (size_t)columns);
}

int cursor_bar(const struct workbench *workbench, const struct histogram *histogram)
{
    const struct viewport *view = &workbench->viewport;
    const struct row *row = viewport_line(view).row;
    for (size_t i = 0; view->is_jumping && i < histogram->count; i++)
        if (histogram->bars[i].records && histogram->bars[i].position == view->jump.position)
            return (int)i;
    if (!row || !row->time.known)
        return -1;
    size_t bar = 0;
    for (size_t i = 0; i < histogram->count; i++) {
        if (histogram->bars[i].records && histogram->bars[i].position == row->position)
            return (int)i;
        if (timestamp_compare(histogram->bars[i].time, row->time) <= 0)
            bar = i;
    }
    return (int)bar;
}

/* Returns how many of the bar's records are in the present view. */
static uint64_t records_in(const struct workbench *workbench, const struct histogram_bar *bar,
                           size_t rule_count)
{
    const struct filter *filter = &workbench->viewport.request.filter;
    uint64_t records = bar->records;
    if (filter->kind == FILTER_RULE || filter->kind == FILTER_FILE)
        return filter->rule < rule_count ? bar->by_rule[filter->rule] : 0;
    for (size_t rule = 0; filter->kind == FILTER_UNMATCHED && rule < rule_count; rule++)
        records -= bar->by_rule[rule];
    return records;
}

/* Picks the rule with the highest percentage of its records in this bar. Picking by count would
 * hide a burst of errors among the usual traffic. */
static enum colour colour_of(const struct workbench *workbench, const struct histogram_bar *bar,
                             const struct counts *counts)
{
    const struct filter *filter = &workbench->viewport.request.filter;
    if (filter->kind == FILTER_RULE || filter->kind == FILTER_FILE)
        return rule_colour(filter->rule);
    enum colour colour = COLOUR_FAINT;
    double greatest = 0;
    for (size_t rule = 0; filter->kind != FILTER_UNMATCHED && rule < counts->rules->rule_count;
         rule++) {
        double part = (double)bar->by_rule[rule] / (double)MAX(counts->by_rule[rule].taken, 1);
        if (part > greatest) {
            greatest = part;
            colour = rule_colour(rule);
        }
    }
    return colour;
}

static void add_time_label(struct styled_line *row, const struct histogram *histogram,
                           struct timestamp time)
{
    int64_t days = (histogram->until.seconds - histogram->from.seconds) / SECONDS_A_DAY;
    const char *format = days < 1     ? "%H:%M:%S"
                         : days < 6   ? "%a %H:%M"
                         : days < 360 ? "%b %d"
                                      : "%Y-%m";
    g_autoptr(GString) label = g_string_new(NULL);
    timestamp_format(time, format, label);
    styled_line_addf(row, FAINT, " %s", label->str);
}

void draw_histogram(const struct workbench *workbench, int height, GPtrArray *rows)
{
    static const char *const blocks[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
    const struct counts *counts = histogram_counts(workbench);
    size_t rule_count = counts->rules->rule_count;
    g_autofree struct histogram *histogram = workbench_histogram(workbench);
    if (!histogram)
        return;
    uint64_t tallest = 1;
    for (size_t i = 0; i < histogram->count; i++)
        tallest = MAX(tallest, records_in(workbench, &histogram->bars[i], rule_count));
    int cursor = cursor_bar(workbench, histogram);
    for (int level = height - 1; level >= 0; level--) {
        struct styled_line *row = styled_lines_add(rows);
        if (level == 0)
            add_time_label(row, histogram, histogram->from);
        styled_line_fit(row, HISTOGRAM_MARGIN);
        for (size_t i = 0; i < histogram->count; i++) {
            const struct histogram_bar *bar = &histogram->bars[i];
            uint64_t records = records_in(workbench, bar, rule_count);
            int eighths = (int)((records * 8 * (uint64_t)height + tallest - 1) / tallest);
            if ((int)i == cursor && level == height - 1)
                styled_line_add(row, STRONG, "▼");
            else
                styled_line_add(row, in_colour(colour_of(workbench, bar, counts)),
                                blocks[CLAMP(eighths - 8 * level, 0, 8)]);
        }
        if (level == 0)
            add_time_label(row, histogram, histogram->until);
    }
}
