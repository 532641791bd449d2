/* Workers parse in parallel, and one table takes their values in input order, so that even the
 * estimates are the same for any number of threads. */
#include "core/engine/field_list.h"

#include "core/input/listing/rereadable.h"
#include "core/input/sequence.h"
#include "core/job/policy.h"
#include "core/scan/pipeline.h"

struct listing {
    const struct job *job;
    struct report *report;
    struct field_counts *counts;
};

/* Followed by the name's bytes and the value's. */
struct value_header {
    uint32_t name_len, value_len;
};

struct worker {
    struct listing *listing;
    struct scanner *scanner;
    GString *values;
    uint64_t outcomes[OUTCOME_COUNT];
};

static void *worker_new(void *listing, struct scanner *scanner)
{
    struct worker *worker = g_new(struct worker, 1);
    *worker =
        (struct worker){ .listing = listing, .scanner = scanner, .values = g_string_new(NULL) };
    return worker;
}

static void worker_free(void *context)
{
    struct worker *worker = context;
    g_string_free(worker->values, TRUE);
    g_free(worker);
}

/* An object or array is known by its members. */
static void add_values(GString *values, struct fields *fields)
{
    size_t count;
    const struct listed_field *list = fields_list(fields, &count);
    for (const struct listed_field *field = list; field < list + count; field++) {
        if (field->value.json_type == JSON_CONTAINER)
            continue;
        struct value_header header = { field->name.len, field->value.text.len };
        bytes_append(values, (struct bytes){ (const char *)&header, sizeof header });
        bytes_append(values, field->name);
        bytes_append(values, field->value.text);
    }
}

static bool scan(void *context, const struct block *block G_GNUC_UNUSED,
                 GError **error G_GNUC_UNUSED)
{
    struct worker *worker = context;
    buffer_clear(worker->values);
    memset(worker->outcomes, 0, sizeof worker->outcomes);
    for (struct routed routed; scanner_next(worker->scanner, false, &routed);) {
        enum outcome outcome = routed.verdict.outcome;
        if (routed.is_context || routed.is_tail)
            continue;
        if (outcome != OUTCOME_FILTERED && outcome != OUTCOME_UNDECIDED) {
            outcome = OUTCOME_UNMATCHED;
            add_values(worker->values, scanner_fields(worker->scanner, &routed));
        }
        worker->outcomes[outcome]++;
    }
    return true;
}

static bool deliver(void *context, GError **error G_GNUC_UNUSED)
{
    struct worker *worker = context;
    struct listing *listing = worker->listing;
    for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        listing->report->outcomes[outcome] += worker->outcomes[outcome];
    if (listing->job->progress)
        listing->job->progress->records_read = report_records_read(listing->report);
    for (const char *at = worker->values->str, *end = at + worker->values->len; at < end;) {
        struct value_header header;
        memcpy(&header, at, sizeof header);
        struct bytes name = { at + sizeof header, header.name_len };
        struct bytes value = { name.data + name.len, header.value_len };
        field_counts_add(listing->counts, name, value);
        at = value.data + value.len;
    }
    return true;
}

static void conclude(const struct listing *listing)
{
    struct report *report = listing->report;
    report_conclude_fields(report, listing->job->rules);
    if (report->outcomes[OUTCOME_UNDECIDED])
        report_note(report, NOTE_PROBLEM,
                    "a pattern gave up on some records, which are not counted; simplify it, above "
                    "all any repetition within a repetition");
    if (field_counts_left_some_out(listing->counts))
        report_note(report, NOTE_WARNING,
                    "the log has more than %d fields, and only the first are listed; -w or --since "
                    "chooses fewer records",
                    MAX_COUNTED_FIELDS);
}

struct field_counts *field_list_count(const struct job *job, struct report *report, GError **error)
{
    static const struct pipeline_steps steps = {
        .worker_new = worker_new, .worker_free = worker_free, .scan = scan, .deliver = deliver
    };
    if (!job_check(job, RUN_BATCH, error))
        return NULL;
    g_autoptr(GPtrArray) inputs = inputs_hold(job, report, error);
    if (!inputs)
        return NULL;
    struct job held = *job;
    held.inputs = inputs;
    report_left_out(report, job->left_out);

    struct listing listing = { &held, report, field_counts_new(job->limits.memory) };
    struct plan *plan = plan_new(&held, false);
    struct pipeline *pipeline = pipeline_new(plan, &steps, &listing, report);
    struct block_source *source = sequence_new(&held, true, report);
    if (pipeline_run(pipeline, source, error))
        conclude(&listing);
    else
        g_clear_pointer(&listing.counts, field_counts_free);
    pipeline_free(pipeline);
    block_source_free(source);
    plan_free(plan);
    return listing.counts;
}
