#include "tui/workbench/actions/actions.h"

enum { MAX_TRICKLE_BYTES = 256 << 10 };

void cycle_view(struct workbench *workbench)
{
    enum filter_kind shown = workbench->viewport.request.filter.kind;
    if (shown == FILTER_ALL)
        workbench_set_view(
            workbench, workbench_selected_rule(workbench) ? FILTER_RULE : FILTER_UNMATCHED, NULL);
    else
        workbench_set_view(workbench, shown == FILTER_RULE ? FILTER_UNMATCHED : FILTER_ALL, NULL);
}

void back_out(struct workbench *workbench)
{
    if (cancel_run(workbench))
        return;
    if (workbench->seek.is_pending) {
        seek_cancel(workbench);
    } else if (workbench->view.kind != FILTER_ALL) {
        viewport_adopt_record(&workbench->viewport);
        workbench_set_view(workbench, FILTER_ALL, NULL);
    } else if (workbench->rules_have_focus) {
        workbench->rules_have_focus = false;
    } else if (workbench->finder.pattern) {
        g_clear_pointer(&workbench->finder.pattern, g_free);
    } else {
        drop_filter(workbench);
    }
}

void view_id(struct workbench *workbench, const char *id)
{
    if (!id) {
        workbench_say(workbench, COLOUR_WARNING, "This record holds nothing that looks like an id");
        return;
    }
    g_autofree char *kept = g_strdup(id);
    g_clear_pointer(&workbench->finder.pattern, g_free);
    workbench_set_view(workbench, FILTER_ID, kept);
    workbench->rules_have_focus = false;
}

void view_same_id(struct workbench *workbench)
{
    workbench->awaits_id = true;
    preview_ask_detail(workbench->preview, viewport_position(&workbench->viewport));
}

void id_arrived(struct workbench *workbench)
{
    const struct detail *detail = preview_detail(workbench->preview);
    size_t count = detail ? g_strv_length(detail->ids) : 0, next = 0;
    for (size_t i = 0; workbench->view.kind == FILTER_ID && i < count; i++)
        if (g_str_equal(detail->ids[i], workbench->view.text))
            next = (i + 1) % count;
    if (count > 1)
        workbench_say(workbench, COLOUR_PLAIN,
                      "Records with %s; i again tries %s, and Esc shows all", detail->ids[next],
                      detail->ids[(next + 1) % count]);
    view_id(workbench, count ? detail->ids[next] : NULL);
    workbench->awaits_id = false;
    if (!workbench->panel.kind)
        preview_cancel(workbench->preview, CHANGED_DETAIL);
}

void toggle_wrapping(struct workbench *workbench)
{
    struct look *look = &workbench->viewport.look;
    look->wraps = !look->wraps;
    look->shift = 0;
    workbench_say(workbench, COLOUR_PLAIN, "Long lines are %s",
                  look->wraps ? "wrapped" : "cut off");
}

void toggle_folding(struct workbench *workbench)
{
    struct look *look = &workbench->viewport.look;
    look->folds = !look->folds;
    workbench_say(workbench, COLOUR_PLAIN, "Long records are %s",
                  look->folds ? "folded" : "unfolded");
}

void toggle_readable(struct workbench *workbench)
{
    struct look *look = &workbench->viewport.look;
    look->is_readable = !look->is_readable;
    look->has_chosen_readable = true;
    look->shift = 0;
    workbench_say(workbench, COLOUR_PLAIN, "%s",
                  look->is_readable
                      ? "Lines are readable: time, level, message, then the other fields"
                      : "Lines are raw, as the log has them");
}

bool lines_are_readable(const struct workbench *workbench)
{
    return workbench->viewport.look.is_readable;
}

/* A pipe that pours, as from cat or zcat, is read from its start. One that trickles is live. */
void follow_slow_pipe(struct workbench *workbench)
{
    struct pipe_watch *watch = &workbench->pipe_watch;
    struct log_status status = preview_status(workbench->preview);
    int64_t now = g_get_monotonic_time();
    if (!status.pipe_open || !status.size || workbench->event.key || workbench->follows ||
        workbench->job.merge) {
        watch->due = 0;
        return;
    }
    if (now < watch->due)
        return;
    if (watch->due && status.size - watch->size < MAX_TRICKLE_BYTES)
        toggle_following(workbench);
    *watch = (struct pipe_watch){ now + G_USEC_PER_SEC * 3 / 4, status.size };
}

void toggle_following(struct workbench *workbench)
{
    if (workbench->job.merge && workbench->job.inputs->len > 1) {
        workbench_say(workbench, COLOUR_WARNING,
                      "Merged inputs cannot be followed; leave out --merge");
        return;
    }
    bool is_paused = workbench->follows && !viewport_is_at_end(&workbench->viewport);
    workbench->follows = is_paused || !workbench->follows;
    preview_follow(workbench->preview, workbench->follows);
    if (workbench->follows)
        go_to_end(workbench);
    else
        rates_clear(&workbench->rates);
}

void repaint(struct workbench *workbench)
{
    workbench->wants_repaint = true;
}

void suspend(struct workbench *workbench)
{
    workbench->wants_suspend = true;
}
