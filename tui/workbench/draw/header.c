#include "tui/base/text.h"
#include "tui/workbench/draw/draw.h"

enum { WIDTH_FOR_ALL = 100 }; /* below it, a narrowed view's figures take the place of the size */

static void add_short_name(struct styled_line *row, struct style style, const char *path, int cells)
{
    g_autofree char *base = g_path_get_basename(path);
    struct styled_line *name = styled_line_new();
    styled_line_add(name, style, styled_line_cells_for(bytes_of(path)) <= cells ? path : base);
    styled_line_shorten(name, cells);
    styled_line_take(row, name);
}

static void add_view_size(const struct workbench *workbench, struct styled_line *row)
{
    bool is_exact;
    uint64_t records = view_size(workbench, &is_exact);
    if (!view_is_narrowed(workbench) ||
        (workbench->draft.rules && !workbench->viewport.request.filter.is_bounded))
        return;
    styled_line_addf(row, bold(COLOUR_ACCENT), "%s%s", text_count(records).text,
                     is_exact ? "" : "+");
    styled_line_add(row, PLAIN, " of ");
}

static void add_log_facts(const struct workbench *workbench, struct styled_line *row)
{
    const struct counts *counts = preview_counts(workbench->preview);
    const struct ruleset *rules = workbench_counts(workbench)->rules;
    struct log_status status = preview_status(workbench->preview);
    const GPtrArray *inputs = workbench->job.inputs;
    styled_line_add(row, PLAIN, " ");
    if (status.input_count == 1 && inputs->len)
        add_short_name(row, STRONG, ((const struct input *)inputs->pdata[0])->name,
                       workbench->width / 5);
    else
        styled_line_addf(row, STRONG, "%s inputs", text_count(status.input_count).text);
    styled_line_add(row, PLAIN, "  ");
    if (!view_is_narrowed(workbench) || workbench->width >= WIDTH_FOR_ALL)
        styled_line_addf(row, PLAIN, "%s%s  ", text_size(status.size).text,
                         status.loading || status.pipe_open ? "+" : "");
    add_view_size(workbench, row);
    styled_line_addf(row, PLAIN, "%s%s record%s", text_count(counts->records).text,
                     counts->complete ? "" : "+", text_plural(counts->records));
    g_autofree char *window = window_label(workbench);
    if (window) {
        styled_line_add(row, PLAIN, " ");
        styled_line_addf(row, marked(COLOUR_ACCENT), " %s ", window);
    }
    if (status.shortfall || status.refusal)
        styled_line_add(row, bold(COLOUR_BAD), " (incomplete)");
    if (ruleset_groups_lines(rules))
        styled_line_add(row, in_colour(COLOUR_ACCENT), " (multi-line)");
    if (rules->unwrap != UNWRAP_NONE)
        styled_line_add(row, in_colour(COLOUR_ACCENT), " (unwrapped)");
    if (rules->mask_count)
        styled_line_add(row, in_colour(COLOUR_ACCENT), " (masked)");
}

void draw_title(const struct workbench *workbench, GPtrArray *rows)
{
    const struct rule_source *source = workbench->book.source;
    struct styled_line *row = styled_lines_add(rows), *right = styled_line_new(),
                       *folder = styled_line_new();
    add_log_facts(workbench, row);
    styled_line_add(right, PLAIN, "  ");
    add_short_name(right, source ? STRONG : FAINT, source ? source->name : "new rules",
                   workbench->width / 5);
    styled_line_add(right, bold(COLOUR_WARNING),
                    rulebook_is_unsaved(&workbench->book) ? " * " : " ");
    styled_line_add(folder, FAINT, "→ ");
    add_short_name(folder, PLAIN, workbench->job.output.folder, workbench->width / 5);
    styled_line_add(folder, PLAIN,
                    g_str_has_suffix(workbench->job.output.folder, "/") ? " " : "/ ");
    styled_line_shorten(
        folder, row->width + right->width + folder->width <= workbench->width ? INT_MAX : 0);
    styled_line_take(right, folder);
    styled_line_shorten(right, workbench->width / 2);
    styled_line_take_right(row, right, workbench->width);
    styled_line_select(row, workbench->width);
}
