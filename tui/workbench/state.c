#include "tui/workbench/state.h"

#include "core/job/policy.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/draw/draw.h"
#include "tui/workbench/resume.h"

#include <unistd.h>

enum { PROGRESS_TICK_MS = 100, RATE_TICK_MS = 1000 };

static struct preview *start_preview(struct workbench *workbench, GError **error)
{
    const struct workbench_options *options = workbench->options;
    struct job job = *options->job;
    job.rules = workbench->book.rules;
    job.progress = NULL;
    job.now = timestamp_now(job.rules->time.zone);
    if (!narrowing_init(&workbench->narrowing, &job, options->since, options->until, error) ||
        !job_check(&job, RUN_BATCH, error))
        return NULL;
    workbench->job = job;
    workbench->job.rules = NULL;
    return preview_new(&job, options->input_arguments, error);
}

struct workbench *workbench_new(const struct workbench_options *options, struct rulebook *book,
                                GError **error)
{
    struct workbench *workbench = g_new(struct workbench, 1);
    *workbench = (struct workbench){ .options = options,
                                     .book = *book,
                                     .width = 80,
                                     .height = 24,
                                     .draft.rule = NO_RULE,
                                     .run.held_output = -1 };
    workbench->preview = start_preview(workbench, error);
    if (!workbench->preview) {
        narrowing_clear(&workbench->narrowing);
        rulebook_clear(&workbench->book);
        g_free(workbench);
        return NULL;
    }
    workbench->may_choose_multiline = !rulebook_has_rules(book);
    workbench->run.state_file =
        resume_state_file(options->input_arguments, workbench->job.output.folder);
    workbench->file_colours = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    workbench->seen_fields = seen_fields_new();
    workbench->columns = margin_columns_new();
    marks_init(&workbench->marks, options->input_arguments);
    prompt_init(&workbench->prompt);
    viewport_init(&workbench->viewport, workbench->preview);
    if (options->follow)
        toggle_following(workbench);
    else if (options->since)
        go_to_window(workbench);
    return workbench;
}

void workbench_free(struct workbench *workbench)
{
    stop_run_and_wait(workbench);
    g_free(workbench->run.state_file);
    report_free(workbench->run.report);
    g_clear_error(&workbench->run.error);
    if (workbench->run.held_output >= 0)
        close(workbench->run.held_output);
    prompt_cancel(workbench);
    panel_close(workbench);
    seek_cancel(workbench);
    prompt_clear(&workbench->prompt);
    viewport_clear(&workbench->viewport);
    preview_free(workbench->preview);
    rulebook_record_use(&workbench->book);
    rulebook_clear(&workbench->book);
    g_free(workbench->output_folder);
    g_free(workbench->external.text);
    rates_clear(&workbench->rates);
    marks_clear(&workbench->marks);
    g_ptr_array_unref(workbench->columns);
    seen_fields_free(workbench->seen_fields);
    g_hash_table_unref(workbench->file_colours);
    narrowing_clear(&workbench->narrowing);
    export_settings_clear(&workbench->export);
    g_free(workbench->view.text);
    g_free(workbench->finder.pattern);
    g_free(workbench->save_name);
    g_free(workbench->question_text);
    g_free(workbench->message.text);
    g_free(workbench);
}

void workbench_say(struct workbench *workbench, enum colour colour, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(workbench->message.text);
    workbench->message = (struct message){ text, colour };
}

const struct rule *workbench_selected_rule(const struct workbench *workbench)
{
    const struct ruleset *rules = workbench->book.rules;
    return workbench->selected < rules->rule_count ? &rules->rules[workbench->selected] : NULL;
}

const struct counts *workbench_counts(const struct workbench *workbench)
{
    const struct counts *draft = preview_draft_counts(workbench->preview);
    return draft ? draft : preview_counts(workbench->preview);
}

struct job workbench_job(const struct workbench *workbench)
{
    struct job job = workbench->job;
    job.rules = workbench->book.rules;
    return job;
}

/* --since and --until are read in the rules' time zone, which an edit may have changed. */
static void update_bounds(struct workbench *workbench)
{
    g_autoptr(GError) error = NULL;
    struct job job = workbench_job(workbench);
    if (!job_set_bounds(&job, workbench->narrowing.since, workbench->narrowing.until, &error))
        workbench_say(workbench, COLOUR_BAD, "%s", error->message);
    workbench->job.since = job.since;
    workbench->job.until = job.until;
    preview_set_bounds(workbench->preview, job.since, job.until);
}

void workbench_adopt_rules(struct workbench *workbench)
{
    update_bounds(workbench);
    g_clear_pointer(&workbench->draft.rules, ruleset_unref);
    workbench->draft.rule = NO_RULE;
    workbench->selected = MIN(workbench->selected, workbench->book.rules->rule_count);
    preview_set_rules(workbench->preview, workbench->book.rules);
    if (is_writing_live(&workbench->run))
        runner_set_rules(workbench->run.runner, workbench->book.rules);
}

bool workbench_change(struct workbench *workbench, struct document *document, const char *what)
{
    struct rule_fault fault;
    const struct document *before = workbench->book.document;
    if (!rulebook_change(&workbench->book, document, what, workbench->selected, &fault)) {
        workbench_say(workbench, COLOUR_BAD, "%s", fault.reason);
        return false;
    }
    if (workbench->book.document != before) {
        workbench_adopt_rules(workbench);
        preview_try_examples(workbench->preview);
    }
    return true;
}

void workbench_set_draft(struct workbench *workbench, const struct ruleset *rules, size_t rule)
{
    if (!rules && !workbench->draft.rules)
        return;
    preview_set_draft(workbench->preview, rules, rule);
    ruleset_unref(workbench->draft.rules);
    workbench->draft.rules = rules;
    workbench->draft.rule = rules ? rule : NO_RULE;
}

void workbench_end_draft(struct workbench *workbench)
{
    workbench_set_draft(workbench, NULL, NO_RULE);
    workbench->draft.shows_only_hits = false;
}

void workbench_set_view(struct workbench *workbench, enum filter_kind kind, const char *text)
{
    /* When leaving a view of hits, move the cursor to the hit, to show its context. Not so for the
     * unmatched, which `v` often only cycles through. */
    if (workbench->view.kind != FILTER_ALL && workbench->view.kind != FILTER_UNMATCHED)
        viewport_adopt_record(&workbench->viewport);
    char *copy = g_strdup(text);
    g_free(workbench->view.text);
    workbench->view = (struct view){ kind, copy };
}

static struct filter wanted_filter(const struct workbench *workbench)
{
    const struct draft *draft = &workbench->draft;
    const struct view *view = &workbench->view;
    if (draft->rule != NO_RULE && draft->shows_only_hits)
        return (struct filter){ .kind = workbench->entry.base ? FILTER_MATCHES : FILTER_RULE,
                                .rule = draft->rule };
    bool is_of_rule = view->kind == FILTER_RULE || view->kind == FILTER_FILE;
    bool edits_selected = draft->rule == workbench->selected && !workbench->entry.is_new_rule;
    if (draft->rules && !(view->kind == FILTER_RULE && edits_selected))
        return (struct filter){ .kind = FILTER_ALL };
    if (is_of_rule && !workbench_selected_rule(workbench))
        return (struct filter){ .kind = FILTER_UNMATCHED };
    return (struct filter){ view->kind, is_of_rule ? workbench->selected : 0, .text = view->text };
}

void workbench_update_view(struct workbench *workbench)
{
    workbench->viewport.look.highlighted_rule = workbench->draft.rule;
    viewport_set_filter(&workbench->viewport, narrowed(workbench, wanted_filter(workbench)));
    viewport_set_search(&workbench->viewport, wanted_search(workbench));
}

static void take_changes(struct workbench *workbench)
{
    unsigned changes = preview_update(workbench->preview);
    for (char *text; (text = preview_take_message(workbench->preview)); g_free(text))
        workbench_say(workbench, COLOUR_WARNING, "%s", text);
    if (changes & CHANGED_SEEK)
        seek_arrived(workbench);
    if (changes & CHANGED_DETAIL && workbench->awaits_id)
        id_arrived(workbench);
    seen_fields_update(workbench, changes);
    panel_on_change(workbench, changes);
    if (workbench->follows)
        rates_sample(&workbench->rates, preview_counts(workbench->preview), g_get_monotonic_time());
    if (changes & CHANGED_WINDOW) {
        look_for_traces(workbench);
        margin_fit_columns(workbench);
    }
    choose_multiline(workbench);
    watch_rule_file(workbench);
    resume_put_off(workbench);
    follow_slow_pipe(workbench);
    watch_run(workbench);
}

void workbench_settle(struct workbench *workbench)
{
    prompt_refresh(workbench);
    take_changes(workbench);
    file_colours_update(workbench);
    workbench_update_view(workbench);
    struct geometry geometry = geometry_of(workbench);
    workbench->viewport.height = geometry.log_rows;
    workbench->viewport.look.width = geometry.text_width;
    viewport_settle(&workbench->viewport);
    check_sought_mark(workbench);
    panel_settle(workbench, panel_side_width(workbench) ? geometry.log_rows : geometry.pane_rows);
}

int workbench_next_tick(const struct workbench *workbench)
{
    if (is_splitting(&workbench->run) || workbench->put_off.act || workbench->pipe_watch.due ||
        preview_is_busy(workbench->preview, CHANGED_RANKING))
        return PROGRESS_TICK_MS;
    bool has_rule_file = workbench->book.source && workbench->book.source->on_disk;
    return workbench->follows || workbench->run.runner || has_rule_file ? RATE_TICK_MS : -1;
}
