#include "core/base/os.h"
#include "core/job/policy.h"
#include "rules/base/error.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/panels/panels.h"
#include "tui/workbench/resume.h"

#include <unistd.h>

/* Returns a temporary file if standard output is the terminal, where records would garble the
 * screen. */
static int standard_output(struct workbench *workbench, GError **error)
{
    if (!isatty(workbench->job.output.stdout_fd) ||
        !ruleset_needs(workbench->book.rules).writes_stdout)
        return workbench->job.output.stdout_fd;
    if (workbench->run.held_output < 0)
        workbench->run.held_output = os_temporary_file(error);
    return workbench->run.held_output;
}

/* Runs on the runner's thread. A pipe's copy ends like any file, so only the workbench knows
 * whether the run has had all of the pipe. */
static void report_partial_pipes(void *context, struct report *report)
{
    const struct workbench *workbench = context;
    preview_report_cut_pipes(workbench->preview, report);
    if (workbench->run.left_pipe_open)
        report_note(report, NOTE_PROBLEM, "the pipe had not ended, so only what had come is split");
}

/* The index of standard input among the inputs, or -1. */
static int find_standard_input(const struct workbench *workbench)
{
    for (guint i = 0; i < workbench->job.inputs->len; i++)
        if (((const struct input *)workbench->job.inputs->pdata[i])->fd >= 0)
            return (int)i;
    return -1;
}

static bool can_keep_state(const struct workbench *workbench)
{
    struct job job = workbench_job(workbench);
    return find_standard_input(workbench) < 0 && job_check(&job, RUN_FOLLOW | RUN_STATE, NULL);
}

static struct runner *start_following(struct workbench *workbench, const struct job *job,
                                      GError **error)
{
    int piped = find_standard_input(workbench);
    struct follow_options options = {
        .arguments = workbench->options->input_arguments,
        .standard_input = piped < 0 ? NULL : job->inputs->pdata[piped],
        .state_file = can_keep_state(workbench) ? workbench->run.state_file : NULL,
    };
    return runner_follow(job, &options, error);
}

static void launch(struct workbench *workbench, enum existing_files existing, bool is_live)
{
    struct run *run = &workbench->run;
    g_autoptr(GError) error = NULL;
    run->left_pipe_open = !is_live && preview_status(workbench->preview).pipe_open;
    g_autoptr(GPtrArray) inputs = preview_inputs(workbench->preview);
    struct job job = workbench_job(workbench);
    job.output.before_success = report_partial_pipes;
    job.output.success_context = workbench;
    job.inputs = inputs;
    job.now = timestamp_now(job.rules->time.zone);
    job.output.existing = existing;
    job.output.stdout_fd = standard_output(workbench, &error);
    job.output.stdout_is_temporary = job.output.stdout_fd == run->held_output;
    if (!error)
        run->runner =
            is_live ? start_following(workbench, &job, &error) : runner_split(&job, &error);
    run->waits_for_pipe = run->is_unannounced = false;
    if (error) {
        workbench_say(workbench, COLOUR_BAD, "%s", error->message);
        return;
    }
    if (workbench->panel.kind && workbench->panel.kind->is_notice)
        panel_close(workbench);
    run->existing = existing;
    run->was_live = is_live;
    workbench->may_choose_multiline = false;
    if (is_live && !(workbench->follows && viewport_is_at_end(&workbench->viewport)))
        toggle_following(workbench);
}

bool refuse_during_run(struct workbench *workbench)
{
    if (workbench->run.runner)
        workbench_say(workbench, COLOUR_WARNING, "A run is going on; %s",
                      runner_is_live(workbench->run.runner) ? "R stops it" : "Esc cancels it");
    return workbench->run.runner;
}

static bool is_ready_to_run(struct workbench *workbench)
{
    if (refuse_during_run(workbench))
        return false;
    if (!rulebook_has_rules(&workbench->book))
        workbench_say(workbench, COLOUR_WARNING,
                      "There is no rule yet; a adds one, and X writes what is in view");
    return rulebook_has_rules(&workbench->book);
}

void start_run(struct workbench *workbench)
{
    if (!is_ready_to_run(workbench) || put_off_for_hints(workbench, start_run))
        return;
    if (preview_status(workbench->preview).pipe_open && !workbench->run.waits_for_pipe)
        workbench->run.waits_for_pipe = true;
    else
        launch(workbench, workbench->job.output.existing, false);
}

static void run_replacing(struct workbench *workbench)
{
    launch(workbench, EXISTING_REPLACE, workbench->run.was_live);
}

static void run_appending(struct workbench *workbench)
{
    launch(workbench, EXISTING_APPEND, workbench->run.was_live);
}

static void resume_live(struct workbench *workbench)
{
    if (!put_off_for_hints(workbench, resume_live))
        launch(workbench, workbench->job.output.existing, true);
}

static void run_live(struct workbench *workbench)
{
    if (!workbench->job.output.dry_run)
        unlink(workbench->run.state_file);
    resume_live(workbench);
}

static void ask_to_run_live(struct workbench *workbench)
{
    static const struct question start = { .answers = { { 'y', "write live", run_live },
                                                        { 'n', "no", NULL } } };
    static const struct question resume = { .answers = { { 'y', "resume", resume_live },
                                                         { 's', "start over", run_live },
                                                         { 'n', "no", NULL } } };
    g_autoptr(GError) error = NULL;
    struct job job = workbench_job(workbench);
    if (!job_check(&job, RUN_FOLLOW, &error))
        workbench_say(workbench, COLOUR_BAD, "%s", error->message);
    else if (can_keep_state(workbench) &&
             resume_is_possible(workbench->run.state_file, job.output.folder))
        question_ask(workbench, &resume,
                     "This log was written live to %s/ before. Resume from there?",
                     job.output.folder);
    else
        question_ask(workbench, &start,
                     "Write the whole log to the files in %s/, and go on as it grows?",
                     job.output.folder);
}

/* Finds a named pipe among the inputs. A live run would open it again, and steal data from the
 * preview. */
static const struct input *named_pipe(const struct workbench *workbench)
{
    for (guint i = 0; i < workbench->job.inputs->len; i++) {
        const struct input *input = workbench->job.inputs->pdata[i];
        if (!input->is_regular && !input->unreadable && input->fd < 0)
            return input;
    }
    return NULL;
}

void toggle_live_run(struct workbench *workbench)
{
    if (is_writing_live(&workbench->run)) {
        runner_stop(workbench->run.runner);
    } else if (named_pipe(workbench)) {
        workbench_say(workbench, COLOUR_BAD, "To write live from %s, pipe it into standard input",
                      named_pipe(workbench)->name);
    } else if (is_ready_to_run(workbench)) {
        ask_to_run_live(workbench);
    }
}

bool cancel_run(struct workbench *workbench)
{
    struct run *run = &workbench->run;
    bool is_under_way = is_splitting(run) || run->waits_for_pipe;
    if (is_splitting(run))
        runner_stop(run->runner);
    run->waits_for_pipe = run->then_quits = false;
    return is_under_way;
}

static void ask_about_existing(struct workbench *workbench)
{
    static const struct question either = { .answers = { { 'y', "replace", run_replacing },
                                                         { 'a', "append", run_appending },
                                                         { 'n', "leave them", NULL } } };
    static const struct question replace = { .answers = { { 'y', "replace", run_replacing },
                                                          { 'n', "leave them", NULL } } };
    struct job appending = workbench_job(workbench);
    appending.output.existing = EXISTING_APPEND;
    question_ask(workbench, job_check(&appending, RUN_BATCH, NULL) ? &either : &replace,
                 "Some of these files already exist in %s/. Replace them?",
                 workbench->job.output.folder);
}

static void announce(struct workbench *workbench)
{
    struct run *run = &workbench->run;
    bool quits = run->then_quits && run->report && !report_has_problems(run->report);
    run->is_unannounced = run->then_quits = false;
    if (run->report)
        show_result(workbench);
    else if (run->error->code == ERROR_EXISTS)
        ask_about_existing(workbench);
    else if (run->error->code == ERROR_CANCELLED)
        workbench_say(workbench, COLOUR_WARNING, "Cancelled; no file was changed");
    else
        workbench_say(workbench, COLOUR_BAD, "The run failed: %s", run->error->message);
    if (quits)
        quit(workbench);
}

static void take_outcome(struct workbench *workbench)
{
    struct run *run = &workbench->run;
    if (run->is_export) {
        finish_export(workbench);
        return;
    }
    report_free(run->report);
    g_clear_error(&run->error);
    run->seconds = runner_seconds(run->runner);
    run->report = runner_finish(g_steal_pointer(&run->runner), &run->error);
    run->is_unannounced = true;
    /* A run without an output folder has not called before_success. */
    if (run->report)
        report_partial_pipes(workbench, run->report);
    struct filter shown = workbench->viewport.request.filter;
    if (run->report && (shown.kind != FILTER_ALL || shown.stack))
        report_note(run->report, NOTE_WARNING,
                    "The rules also wrote records that this view hides; X writes only the view");
    if (run->was_live)
        resume_note_end(run->state_file);
    else if (run->report && !workbench->job.output.dry_run)
        unlink(run->state_file); /* a split that is partly done leaves no _SUCCESS to outdate it */
}

void stop_run_and_wait(struct workbench *workbench)
{
    if (!workbench->run.runner)
        return;
    runner_stop(workbench->run.runner);
    take_outcome(workbench);
}

static void collect(struct workbench *workbench)
{
    struct run *run = &workbench->run;
    bool has_ended = runner_has_ended(run->runner);
    for (char *note; (note = runner_take_note(run->runner)); g_free(note))
        workbench_say(workbench, COLOUR_WARNING, "%s", note);
    if (has_ended)
        take_outcome(workbench);
}

void watch_run(struct workbench *workbench)
{
    struct run *run = &workbench->run;
    if (run->waits_for_pipe && !preview_status(workbench->preview).pipe_open &&
        !awaits_hints(workbench))
        launch(workbench, workbench->job.output.existing, false);
    if (run->runner)
        collect(workbench);
    if (run->is_unannounced && !workbench->prompt.kind && !workbench->question &&
        !workbench->panel.kind)
        announce(workbench);
}
