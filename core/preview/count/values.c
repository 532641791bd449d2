/* Counts a view by a term, on the engine's threads, and publishes the sums as they grow. */
#include "core/preview/count/commonest.h"
#include "core/preview/count/field_values.h"
#include "core/preview/log/blocks.h"
#include "core/preview/record_filter.h"
#include "core/preview/task/arena.h"
#include "core/scan/pipeline.h"
#include "rules/field/words.h"

enum {
    LISTED_VALUES = 2000,
    MAX_VALUE_LENGTH = 512, /* longer values count as one if they begin alike */
};

struct sums {
    uint64_t records, absent, bytes;
};

struct pass {
    struct task_run *task_run;
    const struct ranking_order *order;
    struct job job;
    struct term *term;
    uint64_t extent_size; /* of the one being read */
    struct sums sums;
    struct commonest *values;
};

struct worker {
    struct pass *pass;
    struct scanner *scanner;
    struct record_filter record_filter;
    GString *scratch;
    /* Of one block. */
    struct sums sums;
    struct capped_counts values;
};

static struct ranked rank(const struct term *term, struct bytes value, uint64_t records,
                          struct arena *memory)
{
    struct ranked row = { arena_bytes(memory, value, MAX_VALUE_LENGTH), .inside = records };
    g_autoptr(GString) condition = g_string_new(value.data ? NULL : "not has ");
    if (term->kind == TERM_FIELD)
        condition_append_name(condition, bytes_of(field_name(term->field)));
    else
        g_string_append(condition, term->source);
    if (value.len > MAX_VALUE_LENGTH) {
        g_autofree char *escaped = pattern_escape(row.label);
        g_autofree char *pattern = g_strconcat("\\A", escaped, NULL);
        g_string_append(condition, " ~ ");
        append_quoted(condition, bytes_of(pattern));
    } else if (value.data) {
        /* The term is no plain name, so only what follows a stand-in is taken. */
        g_autoptr(GString) equality = g_string_new(NULL);
        condition_append_equals(equality, bytes_of("x"), value);
        g_string_append(condition, equality->str + 1);
    }
    row.condition = arena_string(memory, condition->str);
    return row;
}

static void publish(const struct pass *pass, bool is_last)
{
    const struct log *log = pass->order->subject.log;
    const struct sums *sums = &pass->sums;
    g_autoptr(GPtrArray) list = commonest_list(pass->values);
    struct ranking *ranking = ranking_new(list->len + 1);
    for (size_t i = 0; i < list->len; i++) {
        const struct capped_counts_entry *entry = list->pdata[i];
        ranking->rows[ranking->count++] =
            rank(pass->term, entry->key, entry->count, ranking->memory);
    }
    if (sums->absent)
        ranking->rows[ranking->count++] =
            rank(pass->term, (struct bytes){ 0 }, sums->absent, ranking->memory);
    ranking->inside = sums->records;
    ranking->distinct = commonest_distinct(pass->values);
    ranking->progress =
        log->loaded * (is_last ? 1 : MIN((double)sums->bytes / (double)log->size, 1));
    ranking->complete = is_last && !log->loading;
    task_run_publish(pass->task_run, ranking);
}

static void *worker_new(void *context, struct scanner *scanner)
{
    struct worker *worker = g_new(struct worker, 1);
    *worker = (struct worker){ context, scanner, .scratch = g_string_new(NULL) };
    record_filter_init(&worker->record_filter, worker->pass->order->request.filter,
                       (struct search){ 0 });
    return worker;
}

static void worker_free(void *object)
{
    struct worker *worker = object;
    record_filter_destroy(&worker->record_filter);
    capped_counts_clear(&worker->values);
    g_string_free(worker->scratch, TRUE);
    g_free(worker);
}

static bool scan(void *object, const struct block *block, GError **error)
{
    struct worker *worker = object;
    struct scanner *scanner = worker->scanner;
    bool allows_runs = filter_ignores_runs(worker->record_filter.filter);
    for (struct routed routed; scanner_next(scanner, allows_runs, &routed);) {
        if (!job_goes_on(&worker->pass->job, error))
            return false;
        if (routed.is_context ||
            record_offset(scanner, block, routed.first) >= worker->pass->extent_size ||
            !record_filter_passes(&worker->record_filter, scanner, &routed))
            continue;
        struct bytes value =
            term_value(worker->pass->term, scanner_fields(scanner, &routed), worker->scratch).text;
        value.len = MIN(value.len, MAX_VALUE_LENGTH + 1);
        worker->sums.records++;
        worker->sums.absent += !value.data;
        if (value.data)
            capped_counts_add(&worker->values, value, 1, SIZE_MAX);
    }
    worker->sums.bytes += block->text.len;
    return true;
}

static bool deliver(void *object, GError **error)
{
    struct worker *worker = object;
    struct pass *pass = worker->pass;
    if (!commonest_absorb(pass->values, &worker->values, error))
        return false;
    pass->sums.records += worker->sums.records;
    pass->sums.absent += worker->sums.absent;
    pass->sums.bytes += worker->sums.bytes;
    worker->sums = (struct sums){ 0 };
    if (!pass->order->whole_only && task_run_is_due(pass->task_run))
        publish(pass, false);
    return true;
}

void values_work(struct task_run *task_run, void *request)
{
    static const struct pipeline_steps steps = { worker_new, worker_free, scan,
                                                 .deliver = deliver };
    const struct ranking_order *order = request;
    if (g_str_equal(order->request.term, EVERY_FIELD)) {
        field_values_work(task_run, order);
        return;
    }
    const struct log *log = order->subject.log;
    struct routing *routing = routing_for_run(order->subject.routing, task_run, ROUTING_WHOLE);
    size_t offset;
    struct pass pass = { task_run, order, routing->job,
                         .term = term_compile(order->request.term, NULL, &offset, NULL) };
    pass.job.progress = task_run_progress(task_run);
    pass.values = commonest_new(&pass.job, LISTED_VALUES);
    struct pipeline *pipeline = pipeline_new(routing->plan, &steps, &pass, NULL);
    GError *error = NULL;
    for (size_t i = 0; i < log->count && !error && !task_run_is_cancelled(task_run); i++) {
        struct block_source *source =
            extent_blocks_in_context(&log->extents[i], 0, &pass.job, task_run);
        pass.extent_size = log->extents[i].input.size;
        pipeline_run(pipeline, source, &error);
        block_source_free(source);
    }
    pipeline_free(pipeline);
    publish(&pass, !error && commonest_finish(pass.values, &error));
    task_run_post_error(task_run, &error);
    commonest_free(pass.values);
    term_free(pass.term);
    shared_unref(routing);
}
