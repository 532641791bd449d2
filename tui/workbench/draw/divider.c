/* The line under the log: the panel's title on the left, and on the right what the log shows. */
#include "tui/base/text.h"
#include "tui/workbench/draw/draw.h"

static void add_activity(const struct bench *bench, struct ribbon *row)
{
    const struct counts *counts = bench_counts(bench);
    const struct window *window = preview_window(bench->preview);

    if (bench->seek.is_pending)
        ribbon_add(row, inked(INK_WARNING), " searching… ");
    else if (window && !window->complete && bench->viewport.request.filter.kind != FILTER_ALL)
        ribbon_addf(row, inked(INK_WARNING), " looking at %d%% ",
                    (int)(100 * preview_fraction(bench->preview, window->reached)));
    else if (preview_status(bench->preview).loading)
        ribbon_add(row, inked(INK_WARNING), " reading… ");
    else if (!counts->complete)
        ribbon_addf(row, inked(INK_WARNING), " counting %d%% ", (int)(counts->progress * 100));
    if (is_writing_live(&bench->run))
        ribbon_add(row, marked(INK_BAD), " writing live ");
    if (bench->follows && viewport_is_at_end(&bench->viewport))
        ribbon_add(row, marked(INK_GOOD), " following ");
    else if (bench->follows)
        ribbon_add(row, marked(INK_WARNING), " paused ");
}

static void add_view(const struct bench *bench, struct ribbon *row)
{
    const struct filter *filter = &bench->viewport.request.filter;
    struct style of_rule = marked(rule_ink(filter->rule));
    g_autofree char *path = filter->kind == FILTER_FILE ? shown_path(filter->text) : NULL;
    struct ribbon *name = ribbon_new();
    if (bench->draft.rule != NO_RULE && bench->draft.shows_only_hits)
        ribbon_add(name, of_rule, " only hits ");
    else if (filter->kind == FILTER_RULE)
        ribbon_addf(name, of_rule, " only rule %zu ", filter->rule + 1);
    else if (filter->kind == FILTER_FILE)
        ribbon_addf(name, of_rule, " only %s ", path);
    else if (filter->kind == FILTER_UNMATCHED)
        ribbon_add(name, marked(INK_ACCENT), " only unmatched ");
    else if (filter->kind == FILTER_ID)
        ribbon_addf(name, marked(INK_WARNING), " only %s ", filter->text);
    ribbon_shorten(name, bench->width / 3);
    ribbon_take(row, name);
}

static void add_place(const struct bench *bench, struct ribbon *row)
{
    struct record_line line = viewport_line(&bench->viewport);
    if (!line.row)
        return;
    g_autofree char *input = g_path_get_basename(line.row->input);
    if (preview_status(bench->preview).input_count > 1)
        ribbon_addf(row, PLAIN, " %s", input);
    if (line.row->line)
        ribbon_addf(
            row, PLAIN, " line %s",
            text_count(line.row->line + (line.kind == LINE_WRITTEN ? 0 : line.number)).text);
    if (bench->viewport.look.shift)
        ribbon_addf(row, PLAIN, " col %d", bench->viewport.look.shift + 1);
    ribbon_addf(row, FAINT, " %d%% ", (int)(100 * preview_fraction(bench->preview, line.row->end)));
}

void draw_divider(const struct bench *bench, struct ribbon *title, GPtrArray *rows)
{
    struct ribbon *row = ribbons_add(rows), *state = ribbon_new();
    ribbon_add(row, FAINT, "─ ");
    ribbon_take(row, title);
    ribbon_add(row, PLAIN, " ");
    add_activity(bench, state);
    add_view(bench, state);
    if (row->width + state->width + 20 < bench->width && bench->viewport.height > 0)
        add_place(bench, state);
    ribbon_add(state, FAINT, "─");
    ribbon_fill(row, FAINT, "─", bench->width - state->width);
    ribbon_take_right(row, state, bench->width);
}
