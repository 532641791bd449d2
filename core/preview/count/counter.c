#include "core/preview/count/counter.h"

#include "core/preview/count/accumulator.h"
#include "core/preview/log/blocks.h"
#include "core/preview/record_filter.h"
#include "core/preview/task/arena.h"
#include "core/scan/pipeline.h"

enum {
    SLICE_BYTES = 64 << 20,
};

/* The totals so far. They pass from one task run to the next, and only one uses them at a time. */
struct counter {
    const struct ruleset *rules;
    uint64_t epoch;
    struct accumulator *sums;
    struct log_range kept;
    GArray *counted; /* uint64_t, for each extent: records that start before this are in the sums */
};

struct order {
    struct subject subject;
    size_t draft_rule;
    struct filter filter;
    struct search search;
    struct counter *counter; /* NULL: from the start */
    bool whole_only; /* publish no partial counts, because complete ones are on the screen */
};

struct pass {
    struct block_source slices; /* gives READ_END after each slice; the next read continues */
    struct task_run *task_run;
    const struct order *order;
    struct routing *routing;
    struct job job;
    struct counter *counter;
    struct pipeline *pipeline;
    GPtrArray *workers;
    atomic_bool is_crowded; /* a scanner has met too many paths */

    /* The extent being counted. */
    size_t part;
    uint64_t from, until;
    struct block_source *source;
    uint64_t reached, slice_start;
};

struct worker {
    struct pass *pass;
    struct scanner *scanner;
    struct accumulator *accumulator;
    struct record_filter record_filter;
    struct log_range kept;
};

static void extend(struct log_range *range, struct log_range more)
{
    if (more.until)
        *range = (struct log_range){ range->until ? MIN(range->from, more.from) : more.from,
                                     MAX(range->until, more.until) };
}

static void counter_clear(void *object)
{
    struct counter *counter = object;
    accumulator_free(counter->sums);
    g_array_unref(counter->counted);
    ruleset_unref(counter->rules);
}

static struct counter *counter_new(const struct order *order)
{
    struct counter *counter = shared_new(sizeof *counter, counter_clear);
    counter->rules = ruleset_ref(order->subject.routing->rules);
    counter->epoch = order->subject.log->epoch;
    counter->sums = accumulator_new(counter->rules, order->draft_rule);
    counter->counted = g_array_new(false, true, sizeof(uint64_t));
    return counter;
}

static void result_clear(void *object)
{
    struct count_result *result = object;
    g_array_unref(result->counts.time_buckets);
    ruleset_unref(result->counts.rules);
    shared_unref(result->related);
    shared_unref(result->counter);
    shared_unref(result->memory);
}

static struct count_result *result_of(const struct accumulator *sums, const struct ruleset *rules)
{
    struct count_result *result = shared_new(sizeof *result, result_clear);
    result->memory = arena_new();
    result->counts.rules = ruleset_ref(rules);
    accumulator_report(sums, &result->counts, result->memory);
    return result;
}

struct count_result *count_result_new(const struct ruleset *rules, size_t draft_rule)
{
    struct accumulator *nothing = accumulator_new(rules, draft_rule);
    struct count_result *result = result_of(nothing, rules);
    accumulator_free(nothing);
    return result;
}

static void order_clear(void *object)
{
    struct order *order = object;
    subject_clear(&order->subject);
    shared_unref(order->counter);
    free_strings(&order->filter, &order->search);
}

void *count_order(struct subject subject, size_t draft_rule, const struct count_result *earlier)
{
    struct order *order = request_new(sizeof *order, subject, order_clear);
    order->draft_rule = draft_rule;
    if (earlier && earlier->counter && earlier->counter->epoch == subject.log->epoch) {
        /* With `related`, count from the start: a new value can select records that are already
         * counted. */
        order->whole_only = earlier->related != NULL;
        order->counter = earlier->related ? NULL : shared_ref(earlier->counter);
    }
    return order;
}

void *count_order_within(struct subject subject, struct filter filter, struct search search,
                         const struct count_result *earlier)
{
    struct order *order = count_order(subject, SIZE_MAX, earlier);
    own_strings(&filter, &search);
    order->filter = filter;
    order->search = search;
    return order;
}

static void publish(struct pass *pass, bool is_last)
{
    const struct log *log = pass->order->subject.log;
    uint64_t counted = 0;
    for (size_t i = 0; i < log->count; i++)
        counted += g_array_index(pass->counter->counted, uint64_t, i);

    struct count_result *result = result_of(pass->counter->sums, pass->routing->rules);
    result->kept = pass->counter->kept;
    result->counts.complete = is_last && !log->loading;
    result->counts.progress = log->loaded * (is_last ? 1 : (double)counted / (double)log->size);
    if (plan_related(pass->routing->plan))
        result->related = shared_ref(pass->routing);
    if (is_last)
        result->counter = shared_ref(pass->counter);
    task_run_publish(pass->task_run, result);
}

static void *worker_new(void *context, struct scanner *scanner)
{
    struct pass *pass = context;
    struct worker *worker = g_new(struct worker, 1);
    *worker = (struct worker){ pass, scanner,
                               .accumulator =
                                   accumulator_new(pass->routing->rules, pass->order->draft_rule) };
    record_filter_init(&worker->record_filter, pass->order->filter, pass->order->search);
    g_ptr_array_add(pass->workers, worker);
    return worker;
}

static void worker_free(void *object)
{
    struct worker *worker = object;
    g_ptr_array_remove(worker->pass->workers, worker);
    accumulator_free(worker->accumulator);
    record_filter_destroy(&worker->record_filter);
    g_free(worker);
}

static bool scan(void *object, const struct block *block, GError **error)
{
    struct worker *worker = object;
    struct pass *pass = worker->pass;
    struct scanner *scanner = worker->scanner;
    /* Allow runs only in a block that lies within the range, or one could cross its edge. */
    bool is_inside = record_offset(scanner, block, 0) >= pass->from &&
                     record_offset(scanner, block, scanner_record_count(scanner)) <= pass->until;
    struct record_filter *filter = &worker->record_filter;
    bool takes_all = filter_passes_all(filter->filter) && !filter->has_search;
    bool allows_runs = is_inside && (takes_all || filter_ignores_runs(filter->filter));
    for (struct routed routed; scanner_next(scanner, allows_runs, &routed);) {
        if (!job_goes_on(&pass->job, error))
            return false;
        uint64_t offset = record_offset(scanner, block, routed.first);
        if (routed.is_context || offset < pass->from || offset >= pass->until)
            continue;
        if (!takes_all && !(record_filter_passes(filter, scanner, &routed) &&
                            record_filter_finds(filter, &routed)))
            continue;
        log_position position = position_in(pass->part, offset);
        accumulator_enter(worker->accumulator, scanner, &routed, position);
        if (routed.verdict.outcome != OUTCOME_FILTERED)
            extend(&worker->kept,
                   (struct log_range){
                       position,
                       position_in(pass->part,
                                   record_offset(scanner, block, routed.first + routed.count)) });
    }
    if (scanner_path_count(scanner) > MAX_PATHS_PER_SCANNER)
        pass->is_crowded = true;
    return true;
}

/* The offset after the block's own records. For a block with marks it is only a lower bound. */
static uint64_t own_end(const struct block *block)
{
    if (block->marks->len == 0)
        return block->offset + block->text.len;
    return g_array_index(block->marks, struct mark, block->marks->len - block->trail - 1).offset +
           1;
}

static enum read_status next_in_slice(struct block_source *slices, struct block *block,
                                      GError **error)
{
    struct pass *pass = (struct pass *)slices;
    bool has_begun = pass->reached > pass->slice_start;
    if (pass->reached >= pass->until ||
        (has_begun && (pass->is_crowded || pass->reached - pass->slice_start >= SLICE_BYTES ||
                       (!pass->order->whole_only && task_run_is_due(pass->task_run)))))
        return READ_END;
    enum read_status status = pass->source->next(pass->source, block, error);
    pass->reached = status == READ_BLOCK ? MAX(own_end(block), pass->reached) : pass->until;
    return status;
}

static void count_slice(struct pass *pass)
{
    static const struct pipeline_steps steps = { .worker_new = worker_new,
                                                 .worker_free = worker_free,
                                                 .scan = scan };
    if (!pass->pipeline)
        pass->pipeline = pipeline_new(pass->routing->plan, &steps, pass, NULL);
    pass->slice_start = pass->reached;
    GError *error = NULL;
    if (!pipeline_run(pass->pipeline, &pass->slices, &error))
        pass->reached = pass->until;
    task_run_post_error(pass->task_run, &error);

    for (size_t i = 0; i < pass->workers->len; i++) {
        struct worker *worker = pass->workers->pdata[i];
        accumulator_absorb(pass->counter->sums, worker->accumulator);
        extend(&pass->counter->kept, worker->kept);
    }
    accumulator_end_slice(pass->counter->sums);
    if (atomic_exchange(&pass->is_crowded, false))
        g_clear_pointer(&pass->pipeline, pipeline_free);
}

/* Leaves out the end of a growing extent: its last record may grow, and a later match may copy the
 * `before` records ahead of it. */
static uint64_t countable_size(const struct pass *pass, const struct extent *extent)
{
    size_t open = extent->unsettled ? 1 + (size_t)ruleset_needs(pass->job.rules).before : 0;
    return extent_step_back(extent, extent->input.size, open, &pass->job);
}

static void count_extent(struct pass *pass, size_t part)
{
    const struct extent *extent = &pass->order->subject.log->extents[part];
    uint64_t *counted = &g_array_index(pass->counter->counted, uint64_t, part);
    /* Counts are never revised, so wait until the year and the first record are certain. */
    if (*counted >= extent->input.size || extent->awaits_earlier)
        return;
    pass->part = part;
    pass->from = pass->reached = *counted;
    pass->until = countable_size(pass, extent);
    pass->source = extent_blocks_in_context(extent, pass->from, &pass->job, pass->task_run);
    while (pass->reached < pass->until && !task_run_is_cancelled(pass->task_run)) {
        count_slice(pass);
        *counted = MIN(pass->reached, pass->until);
        if (!pass->order->whole_only && task_run_is_due(pass->task_run))
            publish(pass, false);
    }
    block_source_free(pass->source);
}

/* Collects the `related` values. The rows reuse this routing after the task run has ended, so it
 * must drop the task run's progress. */
static void gather_related(struct pass *pass)
{
    const struct log *log = pass->order->subject.log;
    GError *error = NULL;
    struct block_source *source = log_blocks(log, &pass->job, pass->task_run);
    plan_gather_related(pass->routing->plan, source, &error);
    task_run_post_error(pass->task_run, &error);
    block_source_free(source);
    pass->routing->job.progress = NULL;
    if (log->size > 0 && !pass->order->whole_only)
        publish(pass, false);
}

void count_work(struct task_run *task_run, void *request)
{
    const struct order *order = request;
    const struct log *log = order->subject.log;
    struct routing *given = order->subject.routing;
    struct pass pass = {
        .slices = { .next = next_in_slice },
        .task_run = task_run,
        .order = order,
        .routing = routing_new(&given->job, given->rules, ROUTING_WHOLE),
        .counter = order->counter ? shared_ref(order->counter) : counter_new(order),
        .workers = g_ptr_array_new(),
    };
    pass.routing->job.progress = task_run_progress(task_run);
    pass.job = pass.routing->job;
    g_array_set_size(pass.counter->counted, log->count);

    if (ruleset_needs(given->rules).relates)
        gather_related(&pass);
    for (size_t i = 0; i < log->count && !task_run_is_cancelled(task_run); i++)
        count_extent(&pass, i);
    pipeline_free(pass.pipeline);
    publish(&pass, true);
    g_ptr_array_unref(pass.workers);
    shared_unref(pass.counter);
    shared_unref(pass.routing);
}
