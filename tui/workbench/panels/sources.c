/* An input is hidden by a filter on @path, so it shows among the filters and Esc brings it back. */
#include "tui/workbench/sources.h"

#include "tui/base/text.h"
#include "tui/workbench/actions/actions.h"

enum { SIZE_CELLS = 9 };

/* The caller frees the condition. */
static char *condition_for(const struct input *input, bool keeps)
{
    GString *condition = g_string_new(keeps ? NULL : "not ");
    condition_append_equals(condition, bytes_of("@path"), bytes_of(input->names.path));
    return g_string_free(condition, FALSE);
}

/* The filter that hides the input, or NULL. */
static const struct filter_stack *hider_of(const struct workbench *workbench,
                                           const struct input *input)
{
    g_autofree char *condition = condition_for(input, false);
    const struct filter_stack *top = workbench->narrowing.stack;
    while (top && !(top->condition && g_str_equal(top->text, condition)))
        top = top->below;
    return top;
}

static const struct input *selected_input(const struct workbench *workbench)
{
    const GPtrArray *inputs = workbench->panel.state;
    bool is_there = workbench->panel.selected < inputs->len && !workbench->panel.finds_nothing;
    return is_there ? inputs->pdata[workbench->panel.selected] : NULL;
}

static void compose_sources(const struct workbench *workbench, struct page *page)
{
    const GPtrArray *inputs = workbench->panel.state;
    styled_line_addf(page->title, STRONG, "%s input%s, %s", text_count(inputs->len).text,
                     text_plural(inputs->len),
                     workbench->job.merge ? "merged by time" : "one after another");
    for (guint i = 0; i < inputs->len; i++) {
        const struct input *input = inputs->pdata[i];
        struct styled_line *row = page_add_item(page);
        if (!page_row_is_near(workbench, page))
            continue;
        bool is_hidden = hider_of(workbench, input);
        styled_line_addf(row, is_hidden ? FAINT : PLAIN, "%s %*s  %s", is_hidden ? "○" : "●",
                         SIZE_CELLS, text_size(input->size).text, input->name);
    }
    styled_line_add(page->footnote, FAINT,
                    "A run still reads a hidden input; it merges as the view does");
}

void show_sources(struct workbench *workbench)
{
    static const struct panel_kind kind = { IN_SOURCES, .compose = compose_sources,
                                            .free_state = (GDestroyNotify)g_ptr_array_unref };
    panel_open(workbench, &kind);
    workbench->panel.state = preview_inputs(workbench->preview);
}

void toggle_source(struct workbench *workbench)
{
    const struct input *input = selected_input(workbench);
    if (!input)
        return;
    g_autofree char *condition = condition_for(input, false);
    const struct filter_stack *hider = hider_of(workbench, input);
    if (hider)
        remove_filter(workbench, hider);
    else
        filter_by_condition(workbench, condition);
}

void view_only_source(struct workbench *workbench)
{
    const struct input *input = selected_input(workbench);
    if (!input)
        return;
    g_autofree char *condition = condition_for(input, true);
    if (hider_of(workbench, input))
        toggle_source(workbench);
    panel_close(workbench);
    filter_by_condition(workbench, condition);
}

/* Merging gives every record another position, so the cursor finds its place by time. */
void toggle_merging(struct workbench *workbench)
{
    const struct row *row = viewport_line(&workbench->viewport).row;
    struct timestamp time = row ? row->time : (struct timestamp){ 0 };
    if (refuse_during_run(workbench))
        return;
    if (workbench->follows || !has_several_sources(workbench)) {
        workbench_say(workbench, COLOUR_WARNING, "%s",
                      workbench->follows ? "Followed inputs cannot be merged; f stops following"
                                         : "There is only one input");
        return;
    }
    workbench->job.merge = !workbench->job.merge;
    preview_set_merging(workbench->preview, workbench->job.merge);
    seek_cancel(workbench);
    viewport_return_to(&workbench->viewport, (struct cursor){ .position = LOG_START });
    if (time.known)
        seek_start(workbench, (struct seek_request){ SEEK_TIME, .time = time }, true);
}
