#include "tui/workbench/actions/actions.h"

void cycle_view(struct bench *bench)
{
    enum filter_kind shown = bench->viewport.request.filter.kind;
    if (shown == FILTER_ALL)
        bench_set_view(bench, bench_selected_rule(bench) ? FILTER_RULE : FILTER_UNMATCHED, NULL);
    else
        bench_set_view(bench, shown == FILTER_RULE ? FILTER_UNMATCHED : FILTER_ALL, NULL);
}

void back_out(struct bench *bench)
{
    if (cancel_run(bench))
        return;
    if (bench->seek.is_pending) {
        seek_cancel(bench);
    } else if (bench->view.kind != FILTER_ALL) {
        viewport_adopt_record(&bench->viewport);
        bench_set_view(bench, FILTER_ALL, NULL);
    } else if (bench->rules_have_focus) {
        bench->rules_have_focus = false;
    } else {
        g_clear_pointer(&bench->finder.pattern, g_free);
    }
}

void view_id(struct bench *bench, const char *id)
{
    if (!id) {
        bench_say(bench, INK_WARNING, "This record holds nothing that looks like an id");
        return;
    }
    g_autofree char *kept = g_strdup(id);
    g_clear_pointer(&bench->finder.pattern, g_free);
    bench_set_view(bench, FILTER_ID, kept);
    bench->rules_have_focus = false;
}

void view_same_id(struct bench *bench)
{
    bench->awaits_id = true;
    preview_ask_explanation(bench->preview, viewport_position(&bench->viewport));
}

void id_arrived(struct bench *bench)
{
    const struct explanation *explanation = preview_explanation(bench->preview);
    size_t count = explanation ? g_strv_length(explanation->ids) : 0, next = 0;
    for (size_t i = 0; bench->view.kind == FILTER_ID && i < count; i++)
        if (g_str_equal(explanation->ids[i], bench->view.text))
            next = (i + 1) % count;
    if (count > 1)
        bench_say(bench, INK_PLAIN, "Records with %s; i again tries %s, and Esc shows all",
                  explanation->ids[next], explanation->ids[(next + 1) % count]);
    view_id(bench, count ? explanation->ids[next] : NULL);
    bench->awaits_id = false;
    if (!bench->sheet.kind)
        preview_cancel(bench->preview, NEWS_EXPLANATION);
}

void toggle_wrapping(struct bench *bench)
{
    struct look *look = &bench->viewport.look;
    look->wraps = !look->wraps;
    look->shift = 0;
    bench_say(bench, INK_PLAIN, "Long lines are %s", look->wraps ? "wrapped" : "cut off");
}

void toggle_folding(struct bench *bench)
{
    struct look *look = &bench->viewport.look;
    look->folds = !look->folds;
    bench_say(bench, INK_PLAIN, "Long records are %s", look->folds ? "folded" : "unfolded");
}

void toggle_following(struct bench *bench)
{
    bool is_paused = bench->follows && !viewport_is_at_end(&bench->viewport);
    bench->follows = is_paused || !bench->follows;
    preview_follow(bench->preview, bench->follows);
    if (bench->follows)
        go_to_end(bench);
    else
        rates_clear(&bench->rates);
}

void repaint(struct bench *bench)
{
    bench->wants_repaint = true;
}

void suspend(struct bench *bench)
{
    bench->wants_suspend = true;
}
