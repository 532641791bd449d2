/* The line under the log: the panel's title on the left, and on the right what the log shows. */
#include "tui/base/text.h"
#include "tui/workbench/draw/draw.h"
#include "tui/workbench/sources.h"

enum { MORE_CELLS = 5, MIN_FILTER_CELLS = 16, PLACE_CELLS = 20 };

static void add_activity(const struct workbench *workbench, struct styled_line *row)
{
    const struct counts *counts = workbench_counts(workbench);
    const struct window *window = preview_window(workbench->preview);

    if (workbench->seek.is_pending)
        styled_line_add(row, in_colour(COLOUR_WARNING), " searching… ");
    else if (window && !window->complete && view_is_narrowed(workbench) &&
             (int)window->count < workbench->viewport.height)
        styled_line_addf(row, in_colour(COLOUR_WARNING), " looking at %d%% ",
                         (int)(100 * preview_fraction(workbench->preview, window->reached)));
    else if (preview_status(workbench->preview).loading)
        styled_line_add(row, in_colour(COLOUR_WARNING), " reading… ");
    else if (!counts->complete)
        styled_line_addf(row, in_colour(COLOUR_WARNING), " counting %d%% ",
                         (int)(counts->progress * 100));
    if (is_writing_live(&workbench->run))
        styled_line_add(row, marked(COLOUR_BAD), " writing live ");
    if (workbench->follows && viewport_is_at_end(&workbench->viewport))
        styled_line_add(row, marked(COLOUR_GOOD), " following ");
    else if (workbench->follows)
        styled_line_add(row, marked(COLOUR_WARNING), " paused ");
}

static void add_view(const struct workbench *workbench, struct styled_line *row)
{
    const struct filter *filter = &workbench->viewport.request.filter;
    const struct ruleset *rules = workbench_counts(workbench)->rules;
    struct style of_rule = marked(filter->rule < rules->rule_count
                                      ? colour_of_rule(workbench, &rules->rules[filter->rule])
                                      : COLOUR_ACCENT);
    g_autofree char *path = filter->kind == FILTER_FILE ? shown_path(filter->text) : NULL;
    struct styled_line *name = styled_line_new();
    if (workbench->draft.rule != NO_RULE && workbench->draft.shows_only_hits)
        styled_line_add(name, of_rule, " only hits ");
    else if (filter->kind == FILTER_RULE)
        styled_line_addf(name, of_rule, " only rule %zu ", filter->rule + 1);
    else if (filter->kind == FILTER_FILE)
        styled_line_addf(name, marked(file_colour(workbench, filter->text)), " only %s ", path);
    else if (filter->kind == FILTER_UNMATCHED)
        styled_line_add(name, marked(COLOUR_ACCENT), " only unmatched ");
    else if (filter->kind == FILTER_ID)
        styled_line_addf(name, marked(COLOUR_WARNING), " only %s ", filter->text);
    styled_line_shorten(name, workbench->width / 3);
    styled_line_take(row, name);
}

/* The last filter is the one that Esc drops, so it gets the room first. */
static void add_filters(struct styled_line *row, const struct filter_stack *stack, int cells)
{
    struct styled_line *name = styled_line_new();
    styled_line_addf(name, marked(COLOUR_ACCENT), " &%s%s ", stack->hides ? "!" : " ", stack->text);
    size_t others = 0;
    for (const struct filter_stack *below = stack->below; below; below = below->below)
        others++;
    styled_line_shorten(name, MAX(cells - (others ? MORE_CELLS : 0), MORE_CELLS));
    if (others && cells - name->width >= MIN_FILTER_CELLS)
        add_filters(row, stack->below, cells - name->width - 1);
    else if (others)
        styled_line_addf(row, marked(COLOUR_ACCENT), " +%zu ", others);
    styled_line_add(row, PLAIN, " ");
    styled_line_take(row, name);
}

static void add_matches(const struct workbench *workbench, struct styled_line *row)
{
    const struct counts *found = preview_found_counts(workbench->preview);
    if (found)
        styled_line_addf(row, in_colour(COLOUR_WARNING), " %s%s found ",
                         text_count(found->records).text, found->complete ? "" : "+");
}

static void add_place(const struct workbench *workbench, struct styled_line *row)
{
    struct record_line line = viewport_line(&workbench->viewport);
    if (!line.row)
        return;
    if (preview_status(workbench->preview).input_count > 1)
        styled_line_addf(row, PLAIN, " %s", source_name(workbench, line.row->input));
    if (line.row->line)
        styled_line_addf(
            row, PLAIN, " line %s",
            text_count(line.row->line + (line.kind == LINE_WRITTEN ? 0 : line.number)).text);
    if (workbench->viewport.look.shift)
        styled_line_addf(row, PLAIN, " col %d", workbench->viewport.look.shift + 1);
    styled_line_addf(row, FAINT, " %d%% ",
                     (int)(100 * preview_fraction(workbench->preview, line.row->end)));
}

void draw_divider(const struct workbench *workbench, struct styled_line *title, GPtrArray *rows)
{
    struct styled_line *row = styled_lines_add(rows), *state = styled_line_new();
    styled_line_add(row, FAINT, "─ ");
    styled_line_take(row, title);
    styled_line_add(row, PLAIN, " ");
    add_activity(workbench, state);
    add_matches(workbench, state);
    add_view(workbench, state);
    const struct filter_stack *stack = workbench->viewport.request.filter.stack;
    if (stack)
        add_filters(state, stack, workbench->width - row->width - state->width - PLACE_CELLS - 3);
    if (row->width + state->width + PLACE_CELLS < workbench->width &&
        workbench->viewport.height > 0)
        add_place(workbench, state);
    styled_line_add(state, FAINT, "─");
    styled_line_fill(row, FAINT, "─", workbench->width - state->width);
    styled_line_take_right(row, state, workbench->width);
}
