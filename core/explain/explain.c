#include "core/explain/explain.h"

#include "core/explain/screening.h"
#include "core/explain/shortlist.h"
#include "core/input/listing/listing.h"
#include "core/input/listing/rereadable.h"
#include "core/input/sequence.h"
#include "core/job/policy.h"
#include "rules/expr/condition.h"
#include "rules/text/visible.h"
#include "rules/time/stamp.h"

/* The exact counts may reorder the shortlist, or strike some from it. */
enum { SPARE_FINDINGS = 2 };

static void add_name(struct selection *selection, const char *name)
{
    const char *common = strcmp(name, "@record") == 0 ? "message" : common_name_of_key(name);
    g_ptr_array_add(selection->names, (char *)name);
    if (common)
        g_ptr_array_add(selection->names, (char *)common);
    if (strcmp(name, "@path") == 0 || strcmp(name, "@file") == 0) {
        g_ptr_array_add(selection->names, "@file");
        g_ptr_array_add(selection->names, "@dir");
    }
    selection->is_by_time |= strcmp(name, "time") == 0;
}

/* It borrows its names from the request. */
static struct selection selection_of(const struct explain_request *request)
{
    const struct job *job = request->job;
    struct selection selection = { g_ptr_array_new(), job->since.known || job->until.known };
    for (size_t i = 0; i < job->rules->filter_count; i++) {
        const GPtrArray *terms = condition_terms(job->rules->filters[i].condition);
        for (guint k = 0; k < terms->len; k++)
            add_name(&selection, field_name(((const struct term *)terms->pdata[k])->field));
    }
    const GPtrArray *more = request->selector ? request->selector->names : NULL;
    for (guint i = 0; more && i < more->len; i++)
        add_name(&selection, more->pdata[i]);
    return selection;
}

static void finding_clear(void *data)
{
    struct finding *finding = data;
    g_free(finding->where);
    g_free(finding->first_at);
}

static GArray *findings_new(void)
{
    GArray *findings = g_array_new(FALSE, FALSE, sizeof(struct finding));
    g_array_set_clear_func(findings, finding_clear);
    return findings;
}

struct ranked {
    struct finding *finding;
    double rank;
};

static int by_falling_rank(const void *a, const void *b)
{
    double left = ((const struct ranked *)a)->rank, right = ((const struct ranked *)b)->rank;
    return (left < right) - (left > right);
}

static bool is_listed(const GArray *findings, const char *where)
{
    for (guint i = 0; i < findings->len; i++)
        if (strcmp(g_array_index(findings, struct finding, i).where, where) == 0)
            return true;
    return false;
}

/* Moves the strongest of `counted` that hold on the whole log into the explanation. */
static void keep_confirmed(struct explanation *explanation, const struct profile *profile,
                           const GPtrArray *chosen, GArray *counted, size_t top)
{
    g_autoptr(GArray) confirmed = g_array_new(FALSE, FALSE, sizeof(struct ranked));
    for (guint i = 0; i < counted->len; i++) {
        const struct candidate *candidate = chosen->pdata[i];
        struct finding *finding = &g_array_index(counted, struct finding, i);
        struct contrast exact = contrast_of(finding->records, explanation->records);
        struct ranked ranked = { finding, candidate_rank(profile, candidate, exact) };
        if (contrast_is_finding(exact, candidate->direction, candidate->log_tried))
            g_array_append_val(confirmed, ranked);
    }
    g_array_sort(confirmed, by_falling_rank);
    for (guint i = 0; i < confirmed->len && explanation->findings->len < top; i++) {
        struct finding *finding = g_array_index(confirmed, struct ranked, i).finding;
        if (is_listed(explanation->findings, finding->where))
            continue;
        g_array_append_val(explanation->findings, *finding);
        *finding = (struct finding){ 0 };
    }
}

static bool has_times(const struct survey *survey, const struct job *job)
{
    const GArray *records = survey->inside.records;
    struct time_reader *reader = time_reader_new(&job->rules->time);
    g_autoptr(GString) visible = g_string_new(NULL);
    bool found =
        job->since.known || job->until.known || job->rules->unwrap || job->rules->layouts.count;
    for (guint i = 0; i < records->len && !found; i++) {
        struct bytes text =
            visible_text(g_array_index(records, struct sampled_record, i).raw, visible);
        found = time_reader_find_stamp(reader, bytes_first_line(text), &(struct stamp){ 0 });
    }
    time_reader_free(reader);
    return found;
}

static bool add_findings(struct explanation *explanation, const struct explain_request *request,
                         struct profile *profile, GError **error)
{
    profile_screen(profile);
    g_autoptr(GArray) candidates = find_candidates(profile);
    g_autoptr(GPtrArray) chosen =
        shortlist(profile, candidates, MAX(request->top, DEFAULT_FINDINGS) + SPARE_FINDINGS);
    g_autoptr(GArray) counted = findings_new();
    bool may_be_new = false;
    for (guint i = 0; i < chosen->len; i++) {
        struct finding finding = { .where = candidate_condition(profile, chosen->pdata[i]) };
        g_array_append_val(counted, finding);
        may_be_new |= !((const struct candidate *)chosen->pdata[i])->rows.outside;
    }
    if (counted->len &&
        !count_findings(counted, &explanation->records,
                        may_be_new && has_times(profile->survey, request->job), request, error))
        return false;
    keep_confirmed(explanation, profile, chosen, counted, request->top);
    return true;
}

struct explanation *explain(const struct explain_request *request, GError **error)
{
    struct selection selection = selection_of(request);
    struct survey survey;
    bool done = survey_log(&survey, request, !selection_names(&selection, "message"), error);
    struct explanation *explanation = g_new(struct explanation, 1);
    *explanation = (struct explanation){ survey.records, findings_new() };
    if (done && survey.records.inside && survey.records.outside) {
        struct profile *profile = profile_new(&survey, &selection, request->job);
        done = add_findings(explanation, request, profile, error);
        profile_free(profile);
    }
    survey_destroy(&survey);
    g_ptr_array_unref(selection.names);
    if (!done || !job_goes_on(request->job, error))
        g_clear_pointer(&explanation, explanation_free);
    return explanation;
}

struct held_inputs {
    struct job job;
    struct report *report;
};

/* Damage that only the second reading meets spoils the counts, so that is reported too. */
static struct block_source *open_inputs(void *context, G_GNUC_UNUSED struct report *report)
{
    struct held_inputs *held = context;
    return sequence_new(&held->job, false, held->report);
}

static void conclude(struct report *report, const struct ruleset *rules)
{
    if (report->outcomes[OUTCOME_UNDECIDED] > report->tallies[TALLY_WITHHELD])
        report_note(report, NOTE_PROBLEM,
                    "a pattern gave up on some records, which count on neither side; simplify it");
    /* Of a rule set only the filters, layouts and masks were used, so no rule was idle; and the
     * caller words an empty selection. */
    struct ruleset without_rules = *rules;
    without_rules.rule_count = without_rules.filter_count = 0;
    report_conclude(report, &without_rules);
}

struct explanation *explain_inputs(const struct job *job, size_t top, struct report *report,
                                   GError **error)
{
    if (!job_check(job, RUN_BATCH, error) || !inputs_open_pipes(job, WAIT_FOR_PIPE, error))
        return NULL;
    g_autoptr(GPtrArray) inputs = inputs_hold_for_two_passes(job, "--explain", report, error);
    if (!inputs)
        return NULL;
    struct held_inputs held = { *job, report };
    held.job.inputs = inputs;
    struct explain_request request = {
        .job = &held.job, .top = top, .open = open_inputs, .context = &held, .report = report
    };
    report_left_out(report, job->left_out);
    struct explanation *explanation = explain(&request, error);
    if (explanation)
        conclude(report, job->rules);
    return explanation;
}

void explanation_free(struct explanation *explanation)
{
    if (!explanation)
        return;
    g_array_unref(explanation->findings);
    g_free(explanation);
}
