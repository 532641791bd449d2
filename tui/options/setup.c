#include "tui/options/setup.h"

#include "core/input/listing/listing.h"
#include "core/job/policy.h"
#include "core/scan/log_bounds.h"
#include "core/store/rule_store.h"
#include "rules/base/error.h"
#include "rules/time/calendar.h"
#include "tui/options/only_rule.h"
#include "tui/options/option_rules.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static void free_document(void *document)
{
    document_free(document);
}

static bool check_not_empty(const struct ruleset *rules, const struct options *options,
                            GError **error)
{
    const char *first_set = options->rule_arguments->pdata[0];
    bool only_checks = options->mode == MODE_CHECK && (first_set || rules->filter_count);
    if (rules->rule_count || rules->unmatched || only_checks || options->mode & MODE_QUESTIONS)
        return true;
    if (first_set)
        return fail(error, ERROR_USAGE,
                    "%s has no [rule NAME] section; add one, or give -e REGEX or --unmatched DEST",
                    first_set);
    return fail(
        error, ERROR_USAGE,
        "no rules; give -e REGEX -t DEST, -w CONDITION, or -r with a rule file or a name from "
        "--list-rules");
}

static bool only_filters(const struct ruleset *rules)
{
    return rules->filter_count && !rules->rule_count && !rules->unmatched;
}

static const struct ruleset *compile(const GPtrArray *documents, GError **error)
{
    return rule_store_compile((const struct document *const *)documents->pdata, documents->len,
                              NULL, error);
}

const struct ruleset *setup_load_rules(const struct options *options, GString *text, GError **error)
{
    g_autoptr(GPtrArray) documents = g_ptr_array_new_with_free_func(free_document);
    g_ptr_array_add(documents, document_copy(options->rules));
    for (void **name = options->rule_arguments->pdata; *name; name++) {
        struct document *document = rule_store_open(*name, false, NULL, error);
        if (!document)
            return NULL;
        g_ptr_array_add(documents, document);
    }
    for (size_t i = 0; text && i < documents->len; i++) {
        g_autoptr(GString) part = document_text(documents->pdata[i]);
        bytes_append(text, bytes_in(part));
        g_string_append_c(text, '\f');
    }

    const struct ruleset *rules = compile(documents, error);
    if (rules && only_filters(rules) && options->mode & (MODE_BATCH | MODE_STEP)) {
        ruleset_unref(rules);
        option_rules_print_all(documents->pdata[0]);
        rules = compile(documents, error);
    }
    if (rules && !check_not_empty(rules, options, error))
        g_clear_pointer(&rules, ruleset_unref);
    const char *only = options->given[OPTION_ONLY];
    if (!rules || !only)
        return rules;
    bool rewritten = only_rule_rewrite(documents, rules, only, error);
    ruleset_unref(rules);
    return rewritten ? compile(documents, error) : NULL;
}

static enum run_mode run_mode_of(const struct options *options)
{
    if (options->mode == MODE_STEP)
        return RUN_CLUSTER;
    return (options->given[OPTION_FOLLOW] ? RUN_FOLLOW : 0) |
           (options->given[OPTION_STATE] ? RUN_STATE : 0);
}

/* A cluster's later steps take the zone from the plan. */
static bool reads_local_zone(const struct job *job, const struct options *options)
{
    const char *const *given = options->given;
    if (job->rules->time.zone || (given[OPTION_STEP] && !g_str_equal(given[OPTION_STEP], "plan")))
        return false;
    return given[OPTION_SINCE] || given[OPTION_UNTIL] || job_needs_time(job) ||
           ruleset_needs(job->rules).fields & USES_NOW ||
           options->mode & (MODE_FIELDS | MODE_EXPLAIN);
}

bool setup_init(struct setup *setup, const struct options *options, GError **error)
{
    *setup = (struct setup){ .rules_text = g_string_new(NULL) };
    const struct ruleset *rules = setup_load_rules(options, setup->rules_text, error);
    if (!rules)
        return false;
    setup->job = options_job(options, rules);
    setup->job.progress = &setup->progress;
    if (reads_local_zone(&setup->job, options) && !time_zone_check_local(error))
        return false;
    return job_set_bounds(&setup->job, options->given[OPTION_SINCE], options->given[OPTION_UNTIL],
                          error) &&
           job_check(&setup->job, run_mode_of(options), error);
}

/* A log that the state file knows may be missing between its rotation and its next line. Only the
 * run can tell that from a mistyped name. */
static GPtrArray *list_present_inputs(const char *const *arguments, const struct job *job,
                                      enum run_mode mode, GError **error)
{
    g_autoptr(GPtrArray) present = g_ptr_array_new();
    for (const char *const *argument = arguments; *argument; argument++) {
        if (strcmp(*argument, "-") == 0 || access(*argument, F_OK) == 0)
            g_ptr_array_add(present, (char *)*argument);
    }
    if (arguments[0] && !present->len)
        return g_ptr_array_new(); /* no arguments would mean standard input */
    g_ptr_array_add(present, NULL);
    return inputs_list_for(job, (const char *const *)present->pdata, mode, error);
}

static const struct input *input_behind(const struct job *job, int fd)
{
    struct stat file;
    return fstat(fd, &file) == 0 ? job_find_input(job, &file) : NULL;
}

/* The refusal must not alter the log either, so it is diverted unless the file is empty. */
bool setup_check_stderr(const struct job *job, GError **error)
{
    const struct input *input = input_behind(job, STDERR_FILENO);
    if (!input)
        return true;
    if (input->size) {
        int elsewhere =
            input_behind(job, STDOUT_FILENO) ? open("/dev/tty", O_WRONLY) : STDOUT_FILENO;
        if (elsewhere < 0 || dup2(elsewhere, STDERR_FILENO) < 0)
            close(STDERR_FILENO);
    }
    return fail(error, ERROR_FAILED,
                "standard error leads to %s, which is an input; send it elsewhere", input->name);
}

static bool date_bounds(struct job *job, const struct options *options, GError **error)
{
    g_autofree char *since = g_strdup(options->given[OPTION_SINCE]);
    g_autofree char *until = g_strdup(options->given[OPTION_UNTIL]);
    return log_date_bounds(job, &since, &until, error) && job_set_bounds(job, since, until, error);
}

bool setup_list_inputs(struct setup *setup, const struct options *options, bool prints,
                       GError **error)
{
    if (!options->inputs[0] && isatty(STDIN_FILENO))
        return fail(error, ERROR_USAGE,
                    "no input; name a log or pipe one in, or give - to read from the terminal");
    struct job *job = &setup->job;
    job->left_out = left_out_list_new();
    job->inputs = options->given[OPTION_STATE]
                      ? list_present_inputs(options->inputs, job, run_mode_of(options), error)
                      : inputs_list_for(job, options->inputs, run_mode_of(options), error);
    return job->inputs && setup_check_stderr(job, error) &&
           (!prints || job_check_stdout(job, error)) && date_bounds(job, options, error);
}

void setup_clear(struct setup *setup)
{
    ruleset_unref(setup->job.rules);
    g_clear_pointer(&setup->job.inputs, g_ptr_array_unref);
    g_clear_pointer(&setup->job.left_out, g_ptr_array_unref);
    g_string_free(setup->rules_text, TRUE);
}
