#include "tui/commands.h"

#include "core/explain/explain.h"
#include "core/input/listing/listing.h"
#include "core/suggest/suggest.h"
#include "rules/route/examples.h"
#include "rules/time/calendar.h"
#include "tui/base/process.h"
#include "tui/base/text.h"
#include "tui/batch/batch.h"
#include "tui/batch/explain_command.h"
#include "tui/batch/fields_text.h"
#include "tui/batch/summary.h"
#include "tui/options/about.h"
#include "tui/terminal/characters.h"
#include "tui/workbench/workbench.h"

enum { USUAL_TOP = 20 };

/* Takes text, which is NULL if error says why. */
static enum exit_status print_text(GString *text, GError **error)
{
    g_autoptr(GString) owned = text;
    if (owned && process_print(bytes_in(owned), error))
        return STATUS_DONE;
    return g_error_matches(*error, LOGSPLIT_ERROR, ERROR_CLOSED_PIPE) ? STATUS_DONE
                                                                      : message_failure(*error);
}

static GString *describe_check(size_t rules, size_t examples)
{
    if (!rules)
        return g_string_new("The settings are valid. There are no rules.\n");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%zu %s valid", rules, rules == 1 ? "rule is" : "rules are");
    if (examples)
        g_string_append_printf(text, ", and %zu example%s passed.\n", examples,
                               text_plural(examples));
    else
        g_string_append(text, ". There are no examples to run.\n");
    return text;
}

static enum exit_status check_rules(const struct options *options, GError **error)
{
    const struct ruleset *rules = setup_load_rules(options, NULL, error);
    if (!rules)
        return message_failure(*error);

    struct example_results results = examples_run(rules);
    for (size_t i = 0; i < results.failure_count; i++)
        message_say("%s", results.failures[i].message);
    enum exit_status status = results.failure_count ? STATUS_FAILED : STATUS_DONE;
    if (results.failure_count)
        message_say("%zu of %zu example%s failed", results.failure_count, results.run,
                    text_plural(results.run));
    else if (!options->given[OPTION_QUIET])
        status = print_text(describe_check(rules->rule_count, results.run), error);
    example_results_clear(&results);
    ruleset_unref(rules);
    return status;
}

static bool prints_jsonl(const struct options *options)
{
    return g_strcmp0(options->given[OPTION_FORMAT], "jsonl") == 0;
}

static GString *answer(const struct options *options, const struct job *job, struct report *report,
                       GError **error)
{
    if (options->mode == MODE_FIELDS) {
        size_t top = options_number(options, OPTION_TOP, USUAL_TOP_VALUES);
        return fields_text(job, top ? top : SIZE_MAX, prints_jsonl(options), report, error);
    }
    g_autofree char *rules =
        suggest_rule_file(job, options_number(options, OPTION_TOP, USUAL_TOP), report, error);
    return rules ? g_string_new(rules) : NULL;
}

/* --suggest and --fields. */
static enum exit_status print_answer(const struct options *options, GError **error)
{
    struct setup setup;
    struct report *report = report_new();
    GString *text = NULL;
    if (setup_init(&setup, options, error) && setup_list_inputs(&setup, options, true, error) &&
        inputs_open_pipes(&setup.job, WAIT_FOR_PIPE, error)) {
        report_left_out(report, setup.job.left_out);
        text = answer(options, &setup.job, report, error);
    }

    enum exit_status status = print_text(text, error);
    summary_print_notes(report, options->given[OPTION_QUIET]);
    if (status == STATUS_DONE && report_has_problems(report))
        status = STATUS_PARTLY_DONE;
    report_free(report);
    setup_clear(&setup);
    return status;
}

static bool list_for_workbench(const struct workbench_options *options, const struct ruleset *rules,
                               GError **error)
{
    if (!rules->time.zone && !time_zone_check_local(error))
        return false;
    struct job *job = options->job;
    job->rules = rules;
    job->inputs = inputs_list_for(job, options->input_arguments,
                                  options->follow ? RUN_FOLLOW : RUN_BATCH, error);
    bool listed = job->inputs &&
                  (options->follow || inputs_open_pipes(job, BRIEF_WAIT_MS, error)) &&
                  setup_check_stderr(job, error);
    job->rules = NULL; /* the workbench replaces them as they are edited */
    return listed;
}

static enum exit_status open_workbench(const struct options *options)
{
    struct job job = options_job(options, NULL);
    job.left_out = left_out_list_new();
    characters_choose();
    enum exit_status status = workbench_run(&(struct workbench_options){
        .job = &job,
        .list_inputs = list_for_workbench,
        .since = options->given[OPTION_SINCE],
        .until = options->given[OPTION_UNTIL],
        .input_arguments = options->inputs,
        .rule_arguments = (const char *const *)options->rule_arguments->pdata,
        .option_rules = options->rules,
        .follow = options->given[OPTION_FOLLOW],
    });
    g_clear_pointer(&job.inputs, g_ptr_array_unref);
    g_ptr_array_unref(job.left_out);
    return status;
}

enum exit_status commands_run(const struct options *options)
{
    const char *const *given = options->given;
    g_autoptr(GError) error = NULL;
    if (given[OPTION_HELP])
        return print_text(about_help(), &error);
    if (given[OPTION_VERSION])
        return print_text(about_version(), &error);
    if (given[OPTION_COMPLETION])
        return print_text(about_completion(given[OPTION_COMPLETION], &error), &error);
    if (options->mode == MODE_LIST_RULES)
        return print_text(about_rule_sets(), &error);
    if (options->mode == MODE_CHECK)
        return check_rules(options, &error);
    if (options->mode == MODE_SUGGEST || options->mode == MODE_FIELDS)
        return print_answer(options, &error);
    if (options->mode == MODE_EXPLAIN)
        return explain_command(options, options_number(options, OPTION_TOP, DEFAULT_FINDINGS),
                               prints_jsonl(options));
    if (options->mode == MODE_WORKBENCH)
        return open_workbench(options);
    if (options->mode == MODE_STEP)
        return batch_run(options, batch_step);
    if (given[OPTION_FOLLOW] || given[OPTION_STATE])
        return batch_run(options, batch_follow);
    return batch_run(options, batch_split);
}
