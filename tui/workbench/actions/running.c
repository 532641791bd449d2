#include "core/os.h"
#include "rules/error.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/sheets/sheets.h"

#include <unistd.h>

/* Standard output is held back for later while it is the very terminal that the screen is on. */
static int standard_output(struct bench *bench, GError **error)
{
    if (!isatty(bench->job.stdout_fd) || !ruleset_needs(bench->book.rules).writes_stdout)
        return bench->job.stdout_fd;
    if (bench->run.held_output < 0)
        bench->run.held_output = os_temporary_file(error);
    return bench->run.held_output;
}

static void launch(struct bench *bench, enum existing_files existing, bool is_live)
{
    struct run *run = &bench->run;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) inputs = preview_inputs(bench->preview);
    struct job job = bench->job;
    job.rules = bench->book.rules;
    job.inputs = inputs;
    job.now = timestamp_now(job.rules->time.zone);
    job.existing = existing;
    job.stdout_fd = standard_output(bench, &error);
    if (!error)
        run->runner = is_live ? runner_follow(&job, bench->options->input_arguments, &error)
                              : runner_split(&job, &error);
    run->waits_for_pipe = run->is_unannounced = false;
    if (error) {
        bench_say(bench, INK_BAD, "%s", error->message);
        return;
    }
    if (bench->sheet.kind && bench->sheet.kind->is_notice)
        sheet_close(bench);
    run->existing = existing;
    run->was_live = is_live;
}

static bool is_ready_to_run(struct bench *bench)
{
    const struct ruleset *rules = bench->book.rules;
    if (bench->run.runner)
        bench_say(bench, INK_WARNING, "A run is going on; %s",
                  runner_is_live(bench->run.runner) ? "R stops it" : "Esc cancels it");
    else if (!rules->rule_count && !rules->unmatched)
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
    launch(bench, EXISTING_REPLACE, false);
}

static void run_appending(struct bench *bench)
{
    launch(bench, EXISTING_APPEND, false);
}

static void run_live(struct bench *bench)
{
    launch(bench, EXISTING_APPEND, true);
    if (bench->run.runner && !(bench->follows && viewport_is_at_end(&bench->viewport)))
        toggle_following(bench);
}

/* A live run opens its inputs by name, and would take from the preview what a named pipe brings. */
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
    static const struct question question = { .answers = { { 'y', "write live", run_live },
                                                           { 'n', "no", NULL } } };
    if (is_writing_live(&bench->run)) {
        runner_stop(bench->run.runner);
    } else if (named_pipe(bench)) {
        bench_say(bench, INK_BAD, "To write live from %s, pipe it into standard input",
                  named_pipe(bench)->name);
    } else if (is_ready_to_run(bench)) {
        choose_multiline_now(bench);
        question_ask(bench, &question,
                     "Append the whole log to the files in %s/, and go on as it grows?",
                     bench->job.output_folder);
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
    bool may_append = !ruleset_needs(bench->book.rules).reduces;
    question_ask(bench, may_append ? &either : &replace,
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

static void take_outcome(struct run *run)
{
    report_free(run->report);
    g_clear_error(&run->error);
    run->seconds = runner_seconds(run->runner);
    run->report = runner_finish(g_steal_pointer(&run->runner), &run->error);
    run->is_unannounced = true;
}

void stop_run_and_wait(struct bench *bench)
{
    if (!bench->run.runner)
        return;
    runner_stop(bench->run.runner);
    take_outcome(&bench->run);
}

static void collect(struct bench *bench)
{
    struct run *run = &bench->run;
    bool has_ended = runner_has_ended(run->runner);
    for (char *note; (note = runner_take_note(run->runner)); g_free(note))
        bench_say(bench, INK_WARNING, "%s", note);
    if (has_ended)
        take_outcome(run);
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
