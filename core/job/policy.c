#include "core/job/policy.h"

#include "rules/base/error.h"
#include "rules/time/time_of_day.h"

static bool parse_bound(const struct job *job, const char *option, const char *text,
                        struct timestamp *bound, GError **error)
{
    *bound = (struct timestamp){ 0 };
    if (!text || is_time_of_day(text) ||
        timestamp_parse_bound(text, job->rules->time.zone, job->now, bound, error))
        return true;
    g_prefix_error(error, "%s: ", option);
    return false;
}

bool job_set_bounds(struct job *job, const char *since, const char *until, GError **error)
{
    if (!parse_bound(job, "--since", since, &job->since, error) ||
        !parse_bound(job, "--until", until, &job->until, error))
        return false;
    if (job->since.known && job->until.known && timestamp_compare(job->since, job->until) > 0)
        return fail(error, ERROR_USAGE,
                    "--since '%s' is after --until '%s', so no time lies between them", since,
                    until);
    return true;
}

static bool check_append(const struct job *job, GError **error)
{
    for (size_t i = 0; i < job->rules->rule_count; i++) {
        const struct rule *rule = &job->rules->rules[i];
        if (rule->enabled && rule_reduces(rule))
            return fail(error, ERROR_USAGE,
                        "--append does not go with `reduce` or an aggregate (rule %s): new results "
                        "cannot be "
                        "combined with those in a file; use --force",
                        rule->name);
    }
    return true;
}

static bool check_live(const struct job *job, const char *option, GError **error)
{
    struct ruleset_needs needs = ruleset_needs(job->rules);
    if (needs.reduces)
        return fail(error, ERROR_USAGE,
                    "%s cannot go with `reduce` or an aggregate, whose results are known only when "
                    "the input ends",
                    option);
    if (needs.relates)
        return fail(error, ERROR_USAGE,
                    "%s cannot go with `related`, which reads the whole input twice", option);
    if (job->merge)
        return fail(error, ERROR_USAGE,
                    "%s cannot go with --merge, since an older record may always be yet to come",
                    option);
    for (size_t i = 0; job->inputs && i < job->inputs->len; i++) {
        const struct input *input = job->inputs->pdata[i];
        if (input->member_file)
            return fail(error, ERROR_USAGE,
                        "%s cannot go with %s, which is in an archive and does not grow", option,
                        input->name);
    }
    return true;
}

static bool check_state(const struct job *job, GError **error)
{
    if (ruleset_needs(job->rules).writes_stdout)
        return fail(error, ERROR_USAGE,
                    "--state cannot go with standard output, which a restart cannot take back; "
                    "give each rule a file");
    if (job->output.dry_run)
        return fail(error, ERROR_USAGE, "--state cannot go with --dry-run, which writes nothing");
    return true;
}

static bool check_cluster(const struct job *job, GError **error)
{
    static const char remedy[] = "cannot be spread over machines; run this split on one";
    if (job->merge)
        return fail(error, ERROR_USAGE, "--merge %s", remedy);
    for (size_t i = 0; i < job->rules->rule_count; i++) {
        const struct rule *rule = &job->rules->rules[i];
        if (rule->enabled && rule->related)
            return fail(error, ERROR_USAGE, "`related` (rule %s) %s", rule->name, remedy);
    }
    for (size_t i = 0; job->inputs && i < job->inputs->len; i++) {
        const struct input *input = job->inputs->pdata[i];
        if (input->fd >= 0 || !(input->is_regular || input->unreadable))
            return fail(error, ERROR_USAGE,
                        "%s: a pipe or a device cannot be spread over machines; save it to a file "
                        "that all of them see",
                        input->name);
    }
    return true;
}

bool job_check(const struct job *job, enum run_mode mode, GError **error)
{
    if (mode & (RUN_FOLLOW | RUN_STATE) &&
        !check_live(job, mode & RUN_FOLLOW ? "--follow" : "--state", error))
        return false;
    if (mode & RUN_STATE && !check_state(job, error))
        return false;
    if (mode & RUN_CLUSTER && !check_cluster(job, error))
        return false;
    return job->output.existing != EXISTING_APPEND || check_append(job, error);
}

bool job_counts_years(const struct job *job)
{
    return job->rules->time.first_year && job_needs_time(job);
}

bool job_inherits_year(const struct job *job, const struct input *input)
{
    return job->rules->time.first_year && input->continues_family;
}
