#include "tui/base/text.h"
#include "tui/workbench/draw/draw.h"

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
    if (status.shortfall || status.refusal)
        ribbon_add(row, bold(INK_BAD), " (incomplete)");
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
