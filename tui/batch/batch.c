#include "tui/batch/batch.h"

#include "core/engine/engine.h"
#include "rules/base/error.h"
#include "tui/batch/report_file.h"
#include "tui/batch/summary.h"

#include <unistd.h>

static bool prints_records(const struct job *job)
{
    return ruleset_needs(job->rules).writes_stdout && !job->output.dry_run;
}

static bool shows_bar(const struct options *options, const struct job *job)
{
    bool shares_terminal = prints_records(job) && isatty(STDOUT_FILENO);
    bool is_whole_run = options->mode == MODE_BATCH && !options->given[OPTION_FOLLOW];
    return isatty(STDERR_FILENO) && !options->given[OPTION_QUIET] && is_whole_run &&
           !shares_terminal;
}

/* A lost report is a problem of the run, so it is written before _SUCCESS. */
static void write_report(void *context, struct report *report)
{
    struct batch *batch = context;
    g_autoptr(GError) error = NULL;
    batch->has_tried_report = true;
    batch->has_written_report =
        report_file_write(batch->options, &batch->setup.job, report, &error);
    if (error && error->code != ERROR_CLOSED_PIPE)
        report_note(report, NOTE_PROBLEM, "the run is over, but its report is lost: %s",
                    error->message);
}

static bool prepare(struct batch *batch, GError **error)
{
    const struct options *options = batch->options;
    const struct job *job = &batch->setup.job;
    if (!setup_init(&batch->setup, options, error))
        return false;
    batch->setup.job.runs_once_listed = true;
    batch->setup.job.output.before_success = write_report;
    batch->setup.job.output.success_context = batch;
    batch->watching.progress = job->progress;
    batch->watching.shows_bar = shows_bar(options, job);

    /* The steps after the plan get their inputs from it. */
    bool plans = g_strcmp0(options->given[OPTION_STEP], "plan") == 0;
    bool prints =
        plans || prints_records(job) || g_strcmp0(options->given[OPTION_REPORT], "-") == 0;
    if ((options->mode == MODE_BATCH || plans) &&
        !setup_list_inputs(&batch->setup, options, prints, error))
        return false;
    return report_file_check(options, job, error);
}

bool batch_split(struct batch *batch, GError **error)
{
    struct watcher *watcher = watcher_start(batch->watching, error);
    if (!watcher)
        return false;
    batch->report = engine_split(&batch->setup.job, error);
    watcher_stop(watcher);
    return batch->report;
}

static enum exit_status conclude(struct batch *batch, double seconds)
{
    if (!batch->has_tried_report) /* the run had no output folder */
        write_report(batch, batch->report);
    const char *const *given = batch->options->given;
    bool quiet = given[OPTION_QUIET];
    bool appends = given[OPTION_APPEND] || given[OPTION_FOLLOW] || given[OPTION_STATE];
    if (!quiet)
        summary_print(batch->report, &batch->setup.job, appends, seconds);
    summary_print_notes(batch->report, quiet);
    return report_has_problems(batch->report) ? STATUS_PARTLY_DONE : STATUS_DONE;
}

/* A closed pipe, as after `| head`, is no failure, unless files were to be written as well. */
static enum exit_status give_up(const struct batch *batch, const GError *error)
{
    const struct job *job = &batch->setup.job;
    if (batch->has_written_report)
        report_file_withdraw(batch->options);
    if (error->code == ERROR_CLOSED_PIPE && !ruleset_needs(job->rules).writes_files)
        return STATUS_DONE;
    return message_failure(error);
}

enum exit_status batch_run(const struct options *options, batch_work *work)
{
    int64_t started = g_get_monotonic_time();
    struct batch batch = { .options = options };
    g_autoptr(GError) error = NULL;
    enum exit_status status = STATUS_DONE;
    if (!prepare(&batch, &error) || !work(&batch, &error))
        status = give_up(&batch, error);
    else if (batch.report)
        status = conclude(&batch, (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC);
    report_free(batch.report);
    setup_clear(&batch.setup);
    return status;
}
