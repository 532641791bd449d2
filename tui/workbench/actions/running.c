#include "core/base/os.h"
#include "core/job/policy.h"
#include "rules/base/error.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/resume.h"
#include "tui/workbench/sheets/sheets.h"

#include <unistd.h>

/* Returns a temporary file if standard output is the terminal, where records would garble the
 * screen. */
static int standard_output(struct bench *bench, GError **error)
{
    if (!isatty(bench->job.stdout_fd) || !ruleset_needs(bench->book.rules).writes_stdout)
        return bench->job.stdout_fd;
    if (bench->run.held_output < 0)
        bench->run.held_output = os_temporary_file(error);
    return bench->run.held_output;
}

/* Runs on the runner's thread. A pipe's copy ends like any file, so only the workbench knows
 * whether the run has had all of the pipe. */
static void report_partial_pipes(void *context, struct report *report)
{
    const struct bench *bench = context;
    preview_report_cut_pipes(bench->preview, report);
    if (bench->run.left_pipe_open)
        report_note(report, NOTE_PROBLEM, "the pipe had not ended, so only what had come is split");
}

/* The index of standard input among the inputs, or -1. */
static int find_standard_input(const struct bench *bench)
{
    for (guint i = 0; i < bench->job.inputs->len; i++)
        if (((const struct input *)bench->job.inputs->pdata[i])->fd >= 0)
            return (int)i;
    return -1;
}

static bool can_keep_state(const struct bench *bench)
{
    struct job job = bench_job(bench);
    return find_standard_input(bench) < 0 && job_check(&job, RUN_FOLLOW | RUN_STATE, NULL);
}

static struct runner *start_following(struct bench *bench, const struct job *job, GError **error)
{
    int piped = find_standard_input(bench);
    struct follow_options options = {
        .arguments = bench->options->input_arguments,
        .standard_input = piped < 0 ? NULL : job->inputs->pdata[piped],
        .state_file = can_keep_state(bench) ? bench->run.state_file : NULL,
    };
    return runner_follow(job, &options, error);
}

static void launch(struct bench *bench, enum existing_files existing, bool is_live)
{
    struct run *run = &bench->run;
    g_autoptr(GError) error = NULL;
    run->left_pipe_open = !is_live && preview_status(bench->preview).pipe_open;
    g_autoptr(GPtrArray) inputs = preview_inputs(bench->preview);
    struct job job = bench_job(bench);
    job.before_success = report_partial_pipes;
    job.success_context = bench;
    job.inputs = inputs;
    job.now = timestamp_now(job.rules->time.zone);
    job.existing = existing;
    job.stdout_fd = standard_output(bench, &error);
    job.stdout_is_temporary = job.stdout_fd == run->held_output;
    if (!error)
        run->runner = is_live ? start_following(bench, &job, &error) : runner_split(&job, &error);
    run->waits_for_pipe = run->is_unannounced = false;
    if (error) {
        bench_say(bench, INK_BAD, "%s", error->message);
        return;
    }
    if (bench->sheet.kind && bench->sheet.kind->is_notice)
        sheet_close(bench);
    run->existing = existing;
    run->was_live = is_live;
    bench->may_choose_multiline = false;
    if (is_live && !(bench->follows && viewport_is_at_end(&bench->viewport)))
        toggle_following(bench);
}

static bool is_ready_to_run(struct bench *bench)
{
    if (bench->run.runner)
        bench_say(bench, INK_WARNING, "A run is going on; %s",
                  runner_is_live(bench->run.runner) ? "R stops it" : "Esc cancels it");
    else if (!rulebook_has_rules(&bench->book))
        bench_say(bench, INK_WARNING, "There is nothing to write yet; a adds a rule");
    else
        return true;
    return false;
}

void start_run(struct bench *bench)
{
    if (!is_ready_to_run(bench))
        return;
    choose_multiline_now(bench);
    if (preview_status(bench->preview).pipe_open && !bench->run.waits_for_pipe)
        bench->run.waits_for_pipe = true;
    else
        launch(bench, bench->job.existing, false);
}

static void run_replacing(struct bench *bench)
{
    launch(bench, EXISTING_REPLACE, bench->run.was_live);
}

static void run_appending(struct bench *bench)
{
    launch(bench, EXISTING_APPEND, bench->run.was_live);
}

static void resume_live(struct bench *bench)
{
    launch(bench, bench->job.existing, true);
}

static void run_live(struct bench *bench)
{
    if (!bench->job.dry_run)
        unlink(bench->run.state_file);
    resume_live(bench);
}

static void ask_to_run_live(struct bench *bench)
{
    static const struct question start = { .answers = { { 'y', "write live", run_live },
                                                        { 'n', "no", NULL } } };
    static const struct question resume = { .answers = { { 'y', "resume", resume_live },
                                                         { 's', "start over", run_live },
                                                         { 'n', "no", NULL } } };
    g_autoptr(GError) error = NULL;
    struct job job = bench_job(bench);
    if (!job_check(&job, RUN_FOLLOW, &error))
        bench_say(bench, INK_BAD, "%s", error->message);
    else if (can_keep_state(bench) && resume_is_possible(bench->run.state_file, job.output_folder))
        question_ask(bench, &resume, "This log was written live to %s/ before. Resume from there?",
                     job.output_folder);
    else
        question_ask(bench, &start,
                     "Write the whole log to the files in %s/, and go on as it grows?",
                     job.output_folder);
}

/* Finds a named pipe among the inputs. A live run would open it again, and steal data from the
 * preview. */
static const struct input *named_pipe(const struct bench *bench)
{
    for (guint i = 0; i < bench->job.inputs->len; i++) {
        const struct input *input = bench->job.inputs->pdata[i];
        if (!input->is_regular && !input->unreadable && input->fd < 0)
            return input;
    }
    return NULL;
}

void toggle_live_run(struct bench *bench)
{
    if (is_writing_live(&bench->run)) {
        runner_stop(bench->run.runner);
    } else if (named_pipe(bench)) {
        bench_say(bench, INK_BAD, "To write live from %s, pipe it into standard input",
                  named_pipe(bench)->name);
    } else if (is_ready_to_run(bench)) {
        choose_multiline_now(bench);
        ask_to_run_live(bench);
    }
}

bool cancel_run(struct bench *bench)
{
    struct run *run = &bench->run;
    bool is_under_way = is_splitting(run) || run->waits_for_pipe;
    if (is_splitting(run))
        runner_stop(run->runner);
    run->waits_for_pipe = run->then_quits = false;
    return is_under_way;
}

static void ask_about_existing(struct bench *bench)
{
    static const struct question either = { .answers = { { 'y', "replace", run_replacing },
                                                         { 'a', "append", run_appending },
                                                         { 'n', "leave them", NULL } } };
    static const struct question replace = { .answers = { { 'y', "replace", run_replacing },
                                                          { 'n', "leave them", NULL } } };
    struct job appending = bench_job(bench);
    appending.existing = EXISTING_APPEND;
    question_ask(bench, job_check(&appending, RUN_BATCH, NULL) ? &either : &replace,
                 "Some of these files already exist in %s/. Replace them?",
                 bench->job.output_folder);
}

static void announce(struct bench *bench)
{
    struct run *run = &bench->run;
    bool quits = run->then_quits && run->report && !report_has_problems(run->report);
    run->is_unannounced = run->then_quits = false;
    if (run->report)
        show_result(bench);
    else if (run->error->code == ERROR_EXISTS)
        ask_about_existing(bench);
    else if (run->error->code == ERROR_CANCELLED)
        bench_say(bench, INK_WARNING, "Cancelled; no file was changed");
    else
        bench_say(bench, INK_BAD, "The run failed: %s", run->error->message);
    if (quits)
        quit(bench);
}

static void take_outcome(struct bench *bench)
{
    struct run *run = &bench->run;
    report_free(run->report);
    g_clear_error(&run->error);
    run->seconds = runner_seconds(run->runner);
    run->report = runner_finish(g_steal_pointer(&run->runner), &run->error);
    run->is_unannounced = true;
    /* A run without an output folder has not called before_success. */
    if (run->report)
        report_partial_pipes(bench, run->report);
    if (run->was_live)
        resume_note_end(run->state_file);
    else if (run->report && !bench->job.dry_run)
        unlink(run->state_file); /* a split that is partly done leaves no _SUCCESS to outdate it */
}

void stop_run_and_wait(struct bench *bench)
{
    if (!bench->run.runner)
        return;
    runner_stop(bench->run.runner);
    take_outcome(bench);
}

static void collect(struct bench *bench)
{
    struct run *run = &bench->run;
    bool has_ended = runner_has_ended(run->runner);
    for (char *note; (note = runner_take_note(run->runner)); g_free(note))
        bench_say(bench, INK_WARNING, "%s", note);
    if (has_ended)
        take_outcome(bench);
}

void watch_run(struct bench *bench)
{
    struct run *run = &bench->run;
    if (run->waits_for_pipe && !preview_status(bench->preview).pipe_open)
        launch(bench, bench->job.existing, false);
    if (run->runner)
        collect(bench);
    if (run->is_unannounced && !bench->prompt.kind && !bench->question && !bench->sheet.kind)
        announce(bench);
}
