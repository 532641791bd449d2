#include "tui/text.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/draw/draw.h"

enum { SECONDS_A_DAY = 24 * 60 * 60 };

static void add_short_name(struct ribbon *row, struct style style, const char *path, int cells)
{
    g_autofree char *base = g_path_get_basename(path);
    struct ribbon *name = ribbon_new();
    ribbon_add(name, style, ribbon_cells_for(bytes_of(path)) <= cells ? path : base);
    ribbon_shorten(name, cells);
    ribbon_take(row, name);
}

static void add_log_facts(const struct bench *bench, struct ribbon *row)
{
    const struct counts *counts = preview_counts(bench->preview);
    const struct ruleset *rules = bench_counts(bench)->rules;
    struct log_status status = preview_status(bench->preview);
    const GPtrArray *inputs = bench->job.inputs;
    ribbon_add(row, PLAIN, " ");
    if (status.input_count == 1 && inputs->len)
        add_short_name(row, STRONG, ((const struct input *)inputs->pdata[0])->name,
                       bench->width / 5);
    else
        ribbon_addf(row, STRONG, "%s inputs", text_count(status.input_count).text);
    ribbon_addf(row, PLAIN, "  %s%s  %s%s record%s", text_size(status.size).text,
                status.loading || status.pipe_open ? "+" : "", text_count(counts->records).text,
                counts->complete ? "" : "+", text_plural(counts->records));
    if (status.shortfall)
        ribbon_add(row, bold(INK_BAD), " (cut off)");
    if (ruleset_groups_lines(rules))
        ribbon_add(row, inked(INK_ACCENT), " (multi-line)");
    if (rules->unwrap != UNWRAP_NONE)
        ribbon_add(row, inked(INK_ACCENT), " (unwrapped)");
    if (rules->mask_count)
        ribbon_add(row, inked(INK_ACCENT), " (masked)");
}

void draw_title(const struct bench *bench, GPtrArray *rows)
{
    const struct rule_source *source = bench->book.source;
    struct ribbon *row = ribbons_add(rows), *right = ribbon_new(), *folder = ribbon_new();
    add_log_facts(bench, row);
    ribbon_add(right, PLAIN, "  ");
    add_short_name(right, source ? STRONG : FAINT, source ? source->name : "new rules",
                   bench->width / 5);
    ribbon_add(right, bold(INK_WARNING), rulebook_is_unsaved(&bench->book) ? " * " : " ");
    ribbon_add(folder, FAINT, "→ ");
    add_short_name(folder, PLAIN, bench->job.output_folder, bench->width / 5);
    ribbon_add(folder, PLAIN, g_str_has_suffix(bench->job.output_folder, "/") ? " " : "/ ");
    ribbon_shorten(folder, row->width + right->width + folder->width <= bench->width ? INT_MAX : 0);
    ribbon_take(right, folder);
    ribbon_shorten(right, bench->width / 2);
    ribbon_take_right(row, right, bench->width);
    ribbon_select(row, bench->width);
}

/* What a bar shows under the present view. */
static uint64_t records_in(const struct bench *bench, const struct histogram_bar *bar,
                           size_t rule_count)
{
    const struct filter *filter = &bench->viewport.request.filter;
    uint64_t records = bar->records;
    if (filter->kind == FILTER_RULE || filter->kind == FILTER_FILE)
        return filter->rule < rule_count ? bar->by_rule[filter->rule] : 0;
    for (size_t rule = 0; filter->kind == FILTER_UNMATCHED && rule < rule_count; rule++)
        records -= bar->by_rule[rule];
    return records;
}

/* The colour of the rule that has the greatest part of its own records in this bar. By numbers
 * alone, a burst of errors would never show beside the usual traffic. */
static enum ink ink_of(const struct bench *bench, const struct histogram_bar *bar,
                       const struct counts *counts)
{
    const struct filter *filter = &bench->viewport.request.filter;
    if (filter->kind == FILTER_RULE || filter->kind == FILTER_FILE)
        return rule_ink(filter->rule);
    enum ink ink = INK_FAINT;
    double greatest = 0;
    for (size_t rule = 0; filter->kind != FILTER_UNMATCHED && rule < counts->rules->rule_count;
         rule++) {
        double part = (double)bar->by_rule[rule] / (double)MAX(counts->by_rule[rule].taken, 1);
        if (part > greatest) {
            greatest = part;
            ink = rule_ink(rule);
        }
    }
    return ink;
}

static void add_time_label(struct ribbon *row, const struct histogram *histogram,
                           struct timestamp time)
{
    int64_t days = (histogram->until.seconds - histogram->from.seconds) / SECONDS_A_DAY;
    const char *format = days < 1     ? "%H:%M:%S"
                         : days < 6   ? "%a %H:%M"
                         : days < 360 ? "%b %d"
                                      : "%Y-%m";
    g_autoptr(GString) label = g_string_new(NULL);
    timestamp_format(time, format, label);
    ribbon_addf(row, FAINT, " %s", label->str);
}

void draw_histogram(const struct bench *bench, int height, GPtrArray *rows)
{
    static const char *const blocks[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
    const struct counts *counts = histogram_counts(bench);
    size_t rule_count = counts->rules->rule_count;
    g_autofree struct histogram *histogram = bench_histogram(bench);
    if (!histogram)
        return;
    uint64_t tallest = 1;
    for (size_t i = 0; i < histogram->count; i++)
        tallest = MAX(tallest, records_in(bench, &histogram->bars[i], rule_count));
    int cursor = cursor_bar(bench, histogram);
    for (int storey = height - 1; storey >= 0; storey--) {
        struct ribbon *row = ribbons_add(rows);
        if (storey == 0)
            add_time_label(row, histogram, histogram->from);
        ribbon_fit(row, HISTOGRAM_MARGIN);
        for (size_t i = 0; i < histogram->count; i++) {
            const struct histogram_bar *bar = &histogram->bars[i];
            uint64_t records = records_in(bench, bar, rule_count);
            int eighths = (int)((records * 8 * (uint64_t)height + tallest - 1) / tallest);
            if ((int)i == cursor && storey == height - 1)
                ribbon_add(row, STRONG, "▼");
            else
                ribbon_add(row, inked(ink_of(bench, bar, counts)),
                           blocks[CLAMP(eighths - 8 * storey, 0, 8)]);
        }
        if (storey == 0)
            add_time_label(row, histogram, histogram->until);
    }
}
