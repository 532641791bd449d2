#include "core/explain/passes.h"

#include "core/explain/record_prefilter.h"
#include "core/scan/pipeline.h"
#include "rules/expr/condition.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BYTES_PER_SHAPE_WEIGHT = 8 << 20, MAX_SHAPE_WEIGHT = 8 };

/* What the workers of both passes begin with: a block's records, each on its side. */
struct side_reader {
    const struct explain_request *request;
    struct scanner *scanner;
    void *selector_state;
    uint64_t outcomes[OUTCOME_COUNT]; /* of the block; inside is OUTCOME_MATCHED */
};

static struct side_reader side_reader_for(const struct explain_request *request,
                                          struct scanner *scanner)
{
    return (struct side_reader){
        .request = request,
        .scanner = scanner,
        .selector_state = request->selector ? request->selector->state_new(request->context) : NULL,
    };
}

static void side_reader_destroy(struct side_reader *reader)
{
    if (reader->request->selector)
        reader->request->selector->state_free(reader->selector_state);
}

static enum outcome side_of(struct side_reader *reader, const struct routed *routed)
{
    static const enum outcome by_match[] = { [MATCH_NO] = OUTCOME_FILTERED,
                                             [MATCH_YES] = OUTCOME_MATCHED,
                                             [MATCH_GAVE_UP] = OUTCOME_UNDECIDED };
    const struct selector *selector = reader->request->selector;
    enum outcome outcome = routed->verdict.outcome;
    if (outcome == OUTCOME_FILTERED || outcome == OUTCOME_UNDECIDED)
        return outcome;
    return selector ? by_match[selector->selects(reader->selector_state, reader->scanner, routed)]
                    : OUTCOME_MATCHED;
}

/* Passes over the records that are on neither side. */
static bool side_reader_next(struct side_reader *reader, struct routed *routed, bool *is_inside)
{
    while (scanner_next(reader->scanner, false, routed)) {
        if (routed->is_context)
            continue;
        enum outcome side = side_of(reader, routed);
        reader->outcomes[side]++;
        *is_inside = side == OUTCOME_MATCHED;
        if (side != OUTCOME_UNDECIDED)
            return true;
    }
    return false;
}

static struct sides side_reader_counts(const struct side_reader *reader)
{
    return (struct sides){ reader->outcomes[OUTCOME_MATCHED], reader->outcomes[OUTCOME_FILTERED] };
}

static bool run_pass(const struct explain_request *request, bool wants_times,
                     const struct pipeline_steps *steps, void *context, struct report *report,
                     GError **error)
{
    /* A run that reads all fields would date every record, which is slow where none has a time. */
    struct ruleset rules = *request->job->rules;
    rules.reads_all_fields = false;
    struct job job = *request->job;
    job.rules = &rules;
    job.shows_times = wants_times || request->selector;
    struct plan *plan = plan_new(&job, false);
    struct pipeline *pipeline = pipeline_new(plan, steps, context, report);
    struct block_source *source = request->open(request->context, report);
    bool done = pipeline_run(pipeline, source, error);
    pipeline_free(pipeline);
    block_source_free(source);
    plan_free(plan);
    return done;
}

struct surveying {
    const struct explain_request *request;
    struct survey *survey;
    bool wants_shapes;
    unsigned shape_weight;
};

struct seen_record {
    struct sampled_record record;
    struct shaped_text shaped; /* its text follows that of the record before, in `texts` */
    unsigned weight;
};

struct surveyor {
    struct side_reader reader;
    const struct surveying *surveying;
    GArray *seen; /* struct seen_record */
    GString *texts;
};

static void *surveyor_new(void *context, struct scanner *scanner)
{
    const struct surveying *surveying = context;
    struct surveyor *surveyor = g_new(struct surveyor, 1);
    *surveyor = (struct surveyor){ side_reader_for(surveying->request, scanner), surveying,
                                   g_array_new(FALSE, FALSE, sizeof(struct seen_record)),
                                   g_string_new(NULL) };
    return surveyor;
}

static void surveyor_free(void *worker)
{
    struct surveyor *surveyor = worker;
    side_reader_destroy(&surveyor->reader);
    g_array_unref(surveyor->seen);
    g_string_free(surveyor->texts, TRUE);
    g_free(surveyor);
}

/* For how many records of the outside the one at index stands: shape_weight or 0. */
static unsigned outside_weight(const struct surveyor *surveyor, const struct block *block,
                               size_t index)
{
    unsigned weight = surveyor->surveying->shape_weight;
    uint64_t offset = block->offset + scanner_record_offset(surveyor->reader.scanner, index);
    return XXH3_64bits(&offset, sizeof offset) % weight ? 0 : weight;
}

static bool survey_block(void *worker, const struct block *block, G_GNUC_UNUSED GError **error)
{
    struct surveyor *surveyor = worker;
    struct side_reader *reader = &surveyor->reader;
    memset(reader->outcomes, 0, sizeof reader->outcomes);
    buffer_clear(surveyor->texts);
    g_array_set_size(surveyor->seen, scanner_record_count(reader->scanner));
    struct routed routed;
    guint count = 0;
    for (bool is_inside; side_reader_next(reader, &routed, &is_inside); count++) {
        struct seen_record *seen = &g_array_index(surveyor->seen, struct seen_record, count);
        *seen = (struct seen_record){
            .record = { .input = routed.input, .is_inside = is_inside, .raw = routed.raw },
            .weight = is_inside ? 1 : outside_weight(surveyor, block, routed.first),
        };
        if (seen->weight && surveyor->surveying->wants_shapes)
            seen->shaped = shape_record(scanner_fields(reader->scanner, &routed), routed.text);
        bytes_append(surveyor->texts, seen->shaped.text);
    }
    g_array_set_size(surveyor->seen, count);
    return true;
}

/* Only here, in input order, do records get their numbers: so threads and blocks do not matter. */
static bool deliver_survey(void *worker, G_GNUC_UNUSED GError **error)
{
    struct surveyor *surveyor = worker;
    struct survey *survey = surveyor->surveying->survey;
    const struct explain_request *request = surveyor->reader.request;
    const char *text = surveyor->texts->str;
    uint64_t number = survey->records.inside + survey->records.outside;
    for (guint i = 0; i < surveyor->seen->len; i++, number++) {
        struct seen_record *seen = &g_array_index(surveyor->seen, struct seen_record, i);
        bool is_inside = seen->record.is_inside;
        seen->record.number = number;
        seen->shaped.text.data = text;
        text += seen->shaped.text.len;
        shape_table_add(&survey->shapes, &seen->shaped, number, is_inside, seen->weight);
        record_sample_offer(is_inside ? &survey->inside : &survey->outside, &seen->record);
    }
    survey->records = sides_plus(survey->records, side_reader_counts(&surveyor->reader));
    for (int outcome = 0; request->report && outcome < OUTCOME_COUNT; outcome++)
        request->report->outcomes[outcome] += surveyor->reader.outcomes[outcome];
    if (request->job->progress)
        request->job->progress->records_read = number;
    return true;
}

/* Taking a record apart costs more than a window's filter does. A large log has enough records
 * outside the selection to spare most of them that. */
static unsigned shape_weight_for(const struct job *job)
{
    uint64_t size = 0;
    for (guint i = 0; job->inputs && i < job->inputs->len; i++)
        size += ((const struct input *)job->inputs->pdata[i])->size;
    return CLAMP(size / BYTES_PER_SHAPE_WEIGHT, 1, MAX_SHAPE_WEIGHT);
}

bool survey_log(struct survey *survey, const struct explain_request *request, bool wants_shapes,
                GError **error)
{
    static const struct pipeline_steps steps = { .worker_new = surveyor_new,
                                                 .worker_free = surveyor_free,
                                                 .scan = survey_block,
                                                 .deliver = deliver_survey };
    *survey = (struct survey){ 0 };
    record_sample_init(&survey->inside);
    record_sample_init(&survey->outside);
    shape_table_init(&survey->shapes);
    struct surveying surveying = { request, survey, wants_shapes, shape_weight_for(request->job) };
    return run_pass(request, false, &steps, &surveying, request->report, error);
}

void survey_destroy(struct survey *survey)
{
    record_sample_destroy(&survey->inside);
    record_sample_destroy(&survey->outside);
    shape_table_destroy(&survey->shapes);
}

struct finding_count {
    struct sides records;
    struct timestamp first; /* inside */
};

struct counting {
    const struct explain_request *request;
    bool wants_times;
    GPtrArray *conditions;
    struct finding_count *totals; /* for each condition */
    struct sides records;
};

struct finding_counter {
    struct side_reader reader;
    struct counting *counting;
    struct condition_tester *tester;
    struct finding_count *counts; /* of the block */
    struct record_prefilter *prefilter;
};

static void *counter_new(void *context, struct scanner *scanner)
{
    struct counting *counting = context;
    struct finding_counter *counter = g_new(struct finding_counter, 1);
    *counter = (struct finding_counter){ side_reader_for(counting->request, scanner), counting,
                                         condition_tester_new(),
                                         g_new(struct finding_count, counting->conditions->len),
                                         record_prefilter_new() };
    for (guint i = 0; i < counting->conditions->len; i++)
        record_prefilter_add(
            counter->prefilter, i,
            (struct pattern_test){ TEST_WHERE, .condition = counting->conditions->pdata[i] });
    return counter;
}

static void counter_free(void *worker)
{
    struct finding_counter *counter = worker;
    side_reader_destroy(&counter->reader);
    condition_tester_free(counter->tester);
    record_prefilter_free(counter->prefilter);
    g_free(counter->counts);
    g_free(counter);
}

static void keep_earlier(struct timestamp *first, struct timestamp time)
{
    if (time.known && (!first->known || timestamp_compare(time, *first) < 0))
        *first = time;
}

static bool count_block(void *worker, G_GNUC_UNUSED const struct block *block,
                        G_GNUC_UNUSED GError **error)
{
    struct finding_counter *counter = worker;
    struct side_reader *reader = &counter->reader;
    const GPtrArray *conditions = counter->counting->conditions;
    memset(reader->outcomes, 0, sizeof reader->outcomes);
    memset(counter->counts, 0, conditions->len * sizeof *counter->counts);
    struct routed routed;
    for (bool is_inside; side_reader_next(reader, &routed, &is_inside);) {
        struct fields *fields = NULL;
        record_prefilter_load(counter->prefilter, routed.text);
        for (guint i = 0; i < conditions->len; i++) {
            if (!record_prefilter_allows(counter->prefilter, i))
                continue;
            fields = fields ? fields : scanner_fields(reader->scanner, &routed);
            if (condition_test(conditions->pdata[i], fields, counter->tester).result != MATCH_YES)
                continue;
            struct finding_count *count = &counter->counts[i];
            sides_count(&count->records, is_inside);
            if (!count->records.outside && counter->counting->wants_times)
                keep_earlier(&count->first, fields_time(fields));
        }
    }
    return true;
}

static bool deliver_counts(void *worker, G_GNUC_UNUSED GError **error)
{
    struct finding_counter *counter = worker;
    struct counting *counting = counter->counting;
    for (guint i = 0; i < counting->conditions->len; i++) {
        struct finding_count *total = &counting->totals[i];
        total->records = sides_plus(total->records, counter->counts[i].records);
        keep_earlier(&total->first, counter->counts[i].first);
    }
    counting->records = sides_plus(counting->records, side_reader_counts(&counter->reader));
    return true;
}

static char *print_time(const struct ruleset *rules, struct timestamp time)
{
    struct fields *fields = fields_new(&(struct record_context){ .zone = rules->time.zone });
    GString *text = g_string_new(NULL);
    fields_print_wall_clock(fields, fields_wall_clock(fields, time), text);
    fields_free(fields);
    return g_string_free(text, FALSE);
}

bool count_findings(GArray *findings, struct sides *records, bool wants_times,
                    const struct explain_request *request, GError **error)
{
    static const struct pipeline_steps steps = { .worker_new = counter_new,
                                                 .worker_free = counter_free,
                                                 .scan = count_block,
                                                 .deliver = deliver_counts };
    g_autoptr(GPtrArray) conditions =
        g_ptr_array_new_with_free_func((GDestroyNotify)condition_free);
    for (guint i = 0; i < findings->len; i++) {
        const char *where = g_array_index(findings, struct finding, i).where;
        g_ptr_array_add(conditions, condition_compile(where, NULL, 0, NULL, error));
        if (!conditions->pdata[i])
            return false;
    }
    g_autofree struct finding_count *totals = g_new0(struct finding_count, findings->len);
    struct counting counting = {
        .request = request, .wants_times = wants_times, .conditions = conditions, .totals = totals
    };
    if (!run_pass(request, wants_times, &steps, &counting, NULL, error))
        return false;
    *records = counting.records;
    for (guint i = 0; i < findings->len; i++) {
        struct finding *finding = &g_array_index(findings, struct finding, i);
        finding->records = totals[i].records;
        if (!finding->records.outside && totals[i].first.known)
            finding->first_at = print_time(request->job->rules, totals[i].first);
    }
    return true;
}
