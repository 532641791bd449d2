#include "tui/cli/batch.h"

#include "core/engine.h"
#include "rules/error.h"
#include "tui/cli/report_file.h"
#include "tui/cli/setup.h"
#include "tui/cli/summary.h"
#include "tui/cli/watcher.h"

#include <unistd.h>

static bool prints_records(const struct job *job)
{
    return ruleset_needs(job->rules).writes_stdout && !job->dry_run;
}

static bool check_appending(const struct options *options, const struct ruleset *rules,
                            GError **error)
{
    for (size_t i = 0; options->given[OPTION_APPEND] && i < rules->rule_count; i++) {
        const struct rule *rule = &rules->rules[i];
        if (rule->enabled && rule->reducer != NO_REDUCER)
            return fail(error, ERROR_USAGE,
                        "--append does not go with `reduce` (rule %s): new results cannot be "
                        "combined with those in a file; use --force",
                        rule->name);
    }
    return true;
}

static bool prepare(struct setup *setup, const struct options *options, GError **error)
{
    const struct job *job = &setup->job;
    if (!setup_init(setup, options, error) || !check_appending(options, job->rules, error))
        return false;
    bool prints = prints_records(job) || g_strcmp0(options->given[OPTION_REPORT], "-") == 0;
    return setup_list_inputs(setup, options, prints, error) &&
           report_file_check(options, job, error);
}

static bool shows_bar(const struct options *options, const struct job *job)
{
    bool shares_terminal = prints_records(job) && isatty(STDOUT_FILENO);
    return isatty(STDERR_FILENO) && !options->given[OPTION_QUIET] && !shares_terminal;
}

static struct report *split(const struct options *options, const struct job *job, GError **error)
{
    struct watcher *watcher = watcher_start(job->progress, shows_bar(options, job), error);
    if (!watcher)
        return NULL;
    struct report *report = engine_split(job, error);
    watcher_stop(watcher);
    return report;
}

static enum exit_status conclude(const struct options *options, const struct job *job,
                                 const struct report *report, double seconds)
{
    bool quiet = options->given[OPTION_QUIET];
    if (!quiet)
        summary_print(report, job, seconds);
    summary_print_notes(report, quiet);

    g_autoptr(GError) error = NULL;
    if (!report_file_write(options, job, report, &error) && error->code != ERROR_CLOSED_PIPE) {
        message_say("the run is over, but its report is lost: %s", error->message);
        return STATUS_PARTLY_DONE;
    }
    return report_has_problems(report) ? STATUS_PARTLY_DONE : STATUS_DONE;
}

/* A reader that has seen enough is no failure, unless files were to be written as well. */
static enum exit_status give_up(const struct job *job, const GError *error)
{
    if (error->code == ERROR_CLOSED_PIPE && !ruleset_needs(job->rules).writes_files)
        return STATUS_DONE;
    return message_failure(error);
}

enum exit_status batch_run(const struct options *options)
{
    int64_t started = g_get_monotonic_time();
    g_autoptr(GError) error = NULL;
    struct setup setup;
    struct report *report =
        prepare(&setup, options, &error) ? split(options, &setup.job, &error) : NULL;
    double seconds = (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC;
    enum exit_status status =
        report ? conclude(options, &setup.job, report, seconds) : give_up(&setup.job, error);
    report_free(report);
    setup_clear(&setup);
    return status;
}
