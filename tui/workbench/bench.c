#include "tui/workbench/bench.h"

#include "core/job/policy.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/draw/draw.h"
#include "tui/workbench/resume.h"

#include <unistd.h>

enum { PROGRESS_TICK_MS = 100, RATE_TICK_MS = 1000 };

static struct preview *start_preview(struct bench *bench, GError **error)
{
    const struct workbench_options *options = bench->options;
    struct job job = *options->job;
    job.rules = bench->book.rules;
    job.progress = NULL;
    job.now = timestamp_now(job.rules->time.zone);
    if (!job_set_bounds(&job, options->since, options->until, error) ||
        !job_check(&job, RUN_BATCH, error))
        return NULL;
    bench->job = job;
    bench->job.rules = NULL;
    return preview_new(&job, options->input_arguments, error);
}

struct bench *bench_new(const struct workbench_options *options, struct rulebook *book,
                        GError **error)
{
    struct bench *bench = g_new(struct bench, 1);
    *bench = (struct bench){ .options = options,
                             .book = *book,
                             .width = 80,
                             .height = 24,
                             .draft.rule = NO_RULE,
                             .run.held_output = -1 };
    bench->preview = start_preview(bench, error);
    if (!bench->preview) {
        rulebook_clear(&bench->book);
        g_free(bench);
        return NULL;
    }
    bench->may_choose_multiline = !rulebook_has_rules(book);
    bench->run.state_file = resume_state_file(options->input_arguments, bench->job.output_folder);
    prompt_init(&bench->prompt);
    viewport_init(&bench->viewport, bench->preview);
    if (options->follow)
        toggle_following(bench);
    return bench;
}

void bench_free(struct bench *bench)
{
    stop_run_and_wait(bench);
    g_free(bench->run.state_file);
    report_free(bench->run.report);
    g_clear_error(&bench->run.error);
    if (bench->run.held_output >= 0)
        close(bench->run.held_output);
    prompt_cancel(bench);
    sheet_close(bench);
    seek_cancel(bench);
    prompt_clear(&bench->prompt);
    viewport_clear(&bench->viewport);
    preview_free(bench->preview);
    rulebook_clear(&bench->book);
    rates_clear(&bench->rates);
    g_free(bench->view.text);
    g_free(bench->finder.pattern);
    g_free(bench->save_name);
    g_free(bench->question_text);
    g_free(bench->message.text);
    g_free(bench);
}

void bench_say(struct bench *bench, enum ink ink, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(bench->message.text);
    bench->message = (struct message){ text, ink };
}

const struct rule *bench_selected_rule(const struct bench *bench)
{
    const struct ruleset *rules = bench->book.rules;
    return bench->selected < rules->rule_count ? &rules->rules[bench->selected] : NULL;
}

const struct counts *bench_counts(const struct bench *bench)
{
    const struct counts *draft = preview_draft_counts(bench->preview);
    return draft ? draft : preview_counts(bench->preview);
}

struct job bench_job(const struct bench *bench)
{
    struct job job = bench->job;
    job.rules = bench->book.rules;
    return job;
}

/* --since and --until are read in the rules' time zone, which an edit may have changed. */
static void update_bounds(struct bench *bench)
{
    g_autoptr(GError) error = NULL;
    struct job job = bench_job(bench);
    if (!job_set_bounds(&job, bench->options->since, bench->options->until, &error))
        bench_say(bench, INK_BAD, "%s", error->message);
    bench->job.since = job.since;
    bench->job.until = job.until;
    preview_set_bounds(bench->preview, job.since, job.until);
}

void bench_adopt_rules(struct bench *bench)
{
    update_bounds(bench);
    g_clear_pointer(&bench->draft.rules, ruleset_unref);
    bench->draft.rule = NO_RULE;
    bench->selected = MIN(bench->selected, bench->book.rules->rule_count);
    preview_set_rules(bench->preview, bench->book.rules);
    if (is_writing_live(&bench->run))
        runner_set_rules(bench->run.runner, bench->book.rules);
}

bool bench_change(struct bench *bench, struct document *document, const char *what)
{
    struct rule_fault fault;
    const struct document *before = bench->book.document;
    if (!rulebook_change(&bench->book, document, what, &fault)) {
        bench_say(bench, INK_BAD, "%s", fault.reason);
        return false;
    }
    if (bench->book.document != before) {
        bench_adopt_rules(bench);
        preview_try_examples(bench->preview);
    }
    return true;
}

void bench_set_draft(struct bench *bench, const struct ruleset *rules, size_t rule)
{
    if (!rules && !bench->draft.rules)
        return;
    preview_set_draft(bench->preview, rules, rule);
    ruleset_unref(bench->draft.rules);
    bench->draft.rules = rules;
    bench->draft.rule = rules ? rule : NO_RULE;
}

void bench_end_draft(struct bench *bench)
{
    bench_set_draft(bench, NULL, NO_RULE);
    bench->draft.shows_only_hits = false;
}

void bench_set_view(struct bench *bench, enum filter_kind kind, const char *text)
{
    /* When leaving a view of hits, move the cursor to the hit, to show its context. Not so for the
     * unmatched, which `v` often only cycles through. */
    if (bench->view.kind != FILTER_ALL && bench->view.kind != FILTER_UNMATCHED)
        viewport_adopt_record(&bench->viewport);
    char *copy = g_strdup(text);
    g_free(bench->view.text);
    bench->view = (struct view){ kind, copy };
}

static struct filter wanted_filter(const struct bench *bench)
{
    const struct draft *draft = &bench->draft;
    const struct view *view = &bench->view;
    if (draft->rule != NO_RULE && draft->shows_only_hits)
        return (struct filter){ .kind = bench->entry.base ? FILTER_MATCHES : FILTER_RULE,
                                .rule = draft->rule };
    bool is_of_rule = view->kind == FILTER_RULE || view->kind == FILTER_FILE;
    bool edits_selected = draft->rule == bench->selected && !bench->entry.is_new_rule;
    if (draft->rules && !(view->kind == FILTER_RULE && edits_selected))
        return (struct filter){ .kind = FILTER_ALL };
    if (is_of_rule && !bench_selected_rule(bench))
        return (struct filter){ .kind = FILTER_UNMATCHED };
    return (struct filter){ view->kind, is_of_rule ? bench->selected : 0, view->text };
}

void bench_aim(struct bench *bench)
{
    bench->viewport.look.lit = bench->draft.rule;
    viewport_set_filter(&bench->viewport, wanted_filter(bench));
    viewport_set_search(&bench->viewport, wanted_search(bench));
}

static void take_news(struct bench *bench)
{
    unsigned news = preview_update(bench->preview);
    for (char *text; (text = preview_take_message(bench->preview)); g_free(text))
        bench_say(bench, INK_WARNING, "%s", text);
    if (news & NEWS_SEEK)
        seek_arrived(bench);
    if (news & NEWS_EXPLANATION && bench->awaits_id)
        id_arrived(bench);
    sheet_hear(bench, news);
    if (bench->follows)
        rates_sample(&bench->rates, preview_counts(bench->preview), g_get_monotonic_time());
    choose_multiline(bench);
    watch_run(bench);
}

void bench_settle(struct bench *bench)
{
    prompt_refresh(bench);
    take_news(bench);
    bench_aim(bench);
    struct layout layout = layout_of(bench);
    bench->viewport.height = layout.log_rows;
    bench->viewport.look.width = layout.text_width;
    viewport_settle(&bench->viewport);
    sheet_settle(bench, layout.panel_rows);
}

int bench_next_tick(const struct bench *bench)
{
    if (is_splitting(&bench->run))
        return PROGRESS_TICK_MS;
    return bench->follows || bench->run.runner ? RATE_TICK_MS : -1;
}
