#include "tui/batch/explain_command.h"

#include "core/explain/explain.h"
#include "rules/base/json_writer.h"
#include "rules/time/calendar.h"
#include "tui/base/process.h"
#include "tui/base/text.h"
#include "tui/batch/summary.h"
#include "tui/batch/watcher.h"
#include "tui/options/setup.h"

#include <unistd.h>

enum { MAX_ALIGNED_WIDTH = 48 }; /* of the conditions that "first at" lines up behind */

static void append_jsonl(GString *out, const struct finding *finding)
{
    struct json_writer *json = json_writer_of_thread();
    json_begin(json, out);
    json_put_text(json, "where", bytes_of(finding->where));
    json_put_count(json, "inside", finding->records.inside);
    json_put_count(json, "outside", finding->records.outside);
    json_end(json);
}

/* Within a window of a day or less, the date goes without saying. */
static void append_first_time(GString *out, const char *time, const struct job *job)
{
    const char *clock = strchr(time, 'T') + 1;
    g_string_append(out, "first at ");
    if (!job->since.known || !job->until.known || job->until.seconds - job->since.seconds > DAY)
        g_string_append_printf(out, "%.*s ", (int)(clock - time - 1), time);
    g_string_append(out, clock);
}

static size_t aligned_width(const GArray *findings)
{
    size_t widest = 0;
    for (guint i = 0; i < findings->len; i++) {
        g_autofree char *where =
            text_safe(bytes_of(g_array_index(findings, struct finding, i).where));
        widest = MAX(widest, text_width(where));
    }
    return MIN(widest, MAX_ALIGNED_WIDTH);
}

static void append_table(GString *out, const struct explanation *explanation, const struct job *job)
{
    size_t width = aligned_width(explanation->findings);
    g_string_append(out, " Inside   Outside\n");
    for (guint i = 0; i < explanation->findings->len; i++) {
        const struct finding *finding = &g_array_index(explanation->findings, struct finding, i);
        struct sides own = finding->records, all = explanation->records;
        struct figure inside = text_share(own.inside, all.inside);
        struct figure outside = text_share(own.outside, all.outside);
        g_autofree char *where = text_safe(bytes_of(finding->where));
        g_string_append_printf(out, "%7s %9s   %s", own.inside ? inside.text : "none",
                               own.outside ? outside.text : "new", where);
        if (finding->first_at) {
            g_string_append_printf(out, "%*s   ", (int)(width - MIN(width, text_width(where))), "");
            append_first_time(out, finding->first_at, job);
        }
        g_string_append_c(out, '\n');
    }
}

static bool print_findings(const struct explanation *explanation, const struct job *job,
                           bool as_jsonl, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = 0; as_jsonl && i < explanation->findings->len; i++)
        append_jsonl(out, &g_array_index(explanation->findings, struct finding, i));
    if (!as_jsonl && explanation->findings->len)
        append_table(out, explanation, job);
    return process_print(bytes_in(out), error);
}

static void say_outcome(const struct explanation *explanation, bool quiet)
{
    struct sides records = explanation->records;
    struct figure inside = text_count(records.inside), outside = text_count(records.outside);
    if (!records.inside && !records.outside)
        message_say("the input has no records, so there is nothing to explain");
    else if (!records.inside)
        message_say("the selection is empty: no record of %s passes; widen -w, --since or --until",
                    outside.text);
    else if (!records.outside)
        message_say("the selection holds all the records (%s), so there is nothing to compare it "
                    "with; narrow -w, --since or --until",
                    inside.text);
    else if (!explanation->findings->len)
        message_say("no finding: nothing sets the %s selected record%s apart from the other %s, "
                    "beyond chance",
                    inside.text, text_plural(records.inside), outside.text);
    else if (!quiet)
        message_say("%s record%s inside the selection, %s outside", inside.text,
                    text_plural(records.inside), outside.text);
}

static bool check_selection(const struct job *job, GError **error)
{
    return job->rules->filter_count || job->since.known || job->until.known ||
           fail(error, ERROR_USAGE,
                "--explain compares a selection with the rest of the log; select with -w, --since "
                "or --until, as in -w 'level >= error'");
}

static struct explanation *explain_with_progress(const struct job *job, size_t top, bool quiet,
                                                 struct report *report, GError **error)
{
    struct watcher_options watching = { .progress = job->progress,
                                        .shows_bar = !quiet && isatty(STDERR_FILENO) };
    struct watcher *watcher = watcher_start(watching, error);
    if (!watcher)
        return NULL;
    struct explanation *explanation =
        explain_inputs(job, top && top < MAX_FINDINGS ? top : MAX_FINDINGS, report, error);
    watcher_stop(watcher);
    return explanation;
}

enum exit_status explain_command(const struct options *options, size_t top, bool as_jsonl)
{
    bool quiet = options->given[OPTION_QUIET];
    struct setup setup;
    const struct job *job = &setup.job;
    struct report *report = report_new();
    struct explanation *explanation = NULL;
    g_autoptr(GError) error = NULL;
    bool is_set_up = setup_init(&setup, options, &error);
    setup.job.runs_once_listed = true;
    if (is_set_up && setup_list_inputs(&setup, options, true, &error) &&
        check_selection(job, &error))
        explanation = explain_with_progress(job, top, quiet, report, &error);

    enum exit_status status = STATUS_DONE;
    if (explanation && print_findings(explanation, job, as_jsonl, &error)) {
        say_outcome(explanation, quiet);
        summary_print_notes(report, quiet);
        status = report_has_problems(report) ? STATUS_PARTLY_DONE : STATUS_DONE;
    } else if (error->code != ERROR_CLOSED_PIPE) {
        status = message_failure(error);
    }
    explanation_free(explanation);
    report_free(report);
    setup_clear(&setup);
    return status;
}
