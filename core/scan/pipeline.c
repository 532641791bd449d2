#include "core/scan/pipeline.h"

#include "core/base/ticket_lock.h"
#include "rules/base/error.h"

enum { MIN_BLOCKS_OF_LONG_RUN = 16, TINY_FILE_SIZE = 2048 };

struct worker {
    struct pipeline *pipeline;
    struct scanner *scanner;
    void *state;
    struct block block;
    uint64_t bytes_read; /* by the job, once this block was read */
    pthread_t thread;
};

struct pipeline {
    struct plan *plan;
    const struct job *job;
    const struct pipeline_steps *steps;
    void *context;
    struct report *report;
    bool passes_clock, is_long;
    struct ruleset_needs needs;
    struct worker *workers; /* job->limits.threads of them, set up when first needed */

    /* The rest is for one run. A block's number is its ticket at each ticket lock. */
    struct block_source *source;
    _Atomic uint64_t next_ticket;
    struct ticket_lock reading, dating, delivering;
    bool source_is_done; /* this and `running` belong to whoever is reading */
    unsigned running;

    pthread_mutex_t failure_lock;
    _Atomic uint64_t failed_block;
    GError *failure;
};

static bool is_long(const struct job *job)
{
    uint64_t size = 0;
    for (guint i = 0; job->inputs && i < job->inputs->len; i++)
        size += ((const struct input *)job->inputs->pdata[i])->size;
    return size / MIN_BLOCKS_OF_LONG_RUN >= job->limits.block_size;
}

struct pipeline *pipeline_new(struct plan *plan, const struct pipeline_steps *steps, void *context,
                              struct report *report)
{
    const struct job *job = plan_job(plan);
    struct pipeline *pipeline = g_new(struct pipeline, 1);
    *pipeline = (struct pipeline){ .plan = plan,
                                   .job = job,
                                   .steps = steps,
                                   .context = context,
                                   .report = report,
                                   .passes_clock = job->shows_times || job_needs_time(job),
                                   .is_long = is_long(job),
                                   .needs = ruleset_needs(job->rules),
                                   .workers = g_new0(struct worker, job->limits.threads),
                                   .failure_lock = PTHREAD_MUTEX_INITIALIZER };
    for (unsigned i = 0; i < job->limits.threads; i++)
        pipeline->workers[i].pipeline = pipeline;
    return pipeline;
}

void pipeline_free(struct pipeline *pipeline)
{
    if (!pipeline)
        return;
    for (unsigned i = 0; i < pipeline->job->limits.threads; i++) {
        if (!pipeline->workers[i].scanner)
            continue;
        pipeline->steps->worker_free(pipeline->workers[i].state);
        scanner_free(pipeline->workers[i].scanner);
        block_destroy(&pipeline->workers[i].block);
    }
    g_free(pipeline->workers);
    g_free(pipeline);
}

/* On the worker's own thread, so that malloc keeps what it writes for each record out of the cache
 * lines that other threads read. */
static void set_up(struct worker *worker)
{
    struct pipeline *pipeline = worker->pipeline;
    worker->scanner = scanner_new(pipeline->plan);
    if (pipeline->report)
        scanner_check_fields(worker->scanner);
    worker->state = pipeline->steps->worker_new(pipeline->context, worker->scanner);
    block_init(&worker->block);
}

/* Takes error, which may be NULL. */
static void note_failure(struct pipeline *pipeline, uint64_t block, GError *error)
{
    if (!error)
        return;
    pthread_mutex_lock(&pipeline->failure_lock);
    if (block < pipeline->failed_block) {
        pipeline->failed_block = block;
        g_clear_error(&pipeline->failure);
        pipeline->failure = g_steal_pointer(&error);
    }
    pthread_mutex_unlock(&pipeline->failure_lock);
    g_clear_error(&error);
}

static void *work(void *context);

/* Threads start one by one as blocks keep coming, so a small input needs none. */
static void add_thread(struct pipeline *pipeline)
{
    struct worker *worker = &pipeline->workers[pipeline->running];
    if (pthread_create(&worker->thread, NULL, work, worker) == 0)
        pipeline->running++;
}

/* Each worker holds a block, which with `before` and `after` may be very large. */
static bool may_add_thread(const struct pipeline *pipeline, const struct block *block)
{
    const struct job *job = pipeline->job;
    /* A tiny file costs more to open than to scan, so another thread would only wait. */
    if (block->text.len < TINY_FILE_SIZE && block->input && block->text.len == block->input->size)
        return false;
    struct ruleset_needs needs = pipeline->needs;
    size_t span = (size_t)needs.before + needs.after;
    size_t context = block->marks->len ? block_footprint(block) / block->marks->len * span : 0;
    return pipeline->running < job->limits.threads &&
           context * (pipeline->running + 1) <= job->limits.memory / 8;
}

static bool read_block(struct worker *worker, uint64_t ticket)
{
    struct pipeline *pipeline = worker->pipeline;
    GError *error = NULL;
    ticket_lock_enter(&pipeline->reading, ticket);
    if (!worker->scanner)
        set_up(worker);
    bool got = !pipeline->source_is_done && pipeline->failed_block == UINT64_MAX &&
               job_goes_on(pipeline->job, &error) &&
               pipeline->source->next(pipeline->source, &worker->block, &error) == READ_BLOCK;
    note_failure(pipeline, ticket, error);
    pipeline->source_is_done = !got;
    if (pipeline->job->progress)
        worker->bytes_read = pipeline->job->progress->bytes_read;
    if (got && ticket > 0 && may_add_thread(pipeline, &worker->block))
        add_thread(pipeline);
    ticket_lock_leave(&pipeline->reading);
    return got;
}

static void process_block(struct worker *worker, uint64_t ticket)
{
    struct pipeline *pipeline = worker->pipeline;
    const struct pipeline_steps *steps = pipeline->steps;
    scanner_load(worker->scanner, &worker->block);
    if (pipeline->passes_clock) {
        ticket_lock_enter(&pipeline->dating, ticket);
        scanner_pass_clock(worker->scanner);
        ticket_lock_leave(&pipeline->dating);
    }
    GError *error = NULL, *damage = NULL;
    if (steps->scan(worker->state, &worker->block, &error))
        job_goes_on(pipeline->job, &error); /* a cancel may have cut matches short */

    ticket_lock_enter(&pipeline->delivering, ticket);
    bool wanted = ticket < pipeline->failed_block;
    bool intact = block_check(&worker->block, &damage);
    bool delivers = wanted && intact && !error;
    if (!intact) {
        g_clear_error(&error);
        report_damage(pipeline->report, damage, NULL);
    }
    scanner_take_tallies(worker->scanner, delivers ? pipeline->report : NULL);
    if (delivers && steps->deliver)
        steps->deliver(worker->state, &error);
    note_failure(pipeline, ticket, g_steal_pointer(&error));
    if (pipeline->job->progress)
        pipeline->job->progress->bytes_done = worker->bytes_read;
    ticket_lock_leave(&pipeline->delivering);

    if (delivers && steps->follow_up)
        steps->follow_up(worker->state, &error);
    note_failure(pipeline, ticket, error);
}

static void work_ahead_while_others_read(struct pipeline *pipeline)
{
    struct block_source *source = pipeline->source;
    while (source->work_ahead && pipeline->reading.serving != pipeline->next_ticket &&
           source->work_ahead(source))
        continue;
}

static void *work(void *context)
{
    struct worker *worker = context;
    const struct progress *progress = worker->pipeline->job->progress;
    const atomic_bool *heeded_before = matchers_heed(progress ? &progress->cancel : NULL);
    for (bool got = true; got; block_reset(&worker->block)) {
        work_ahead_while_others_read(worker->pipeline);
        uint64_t ticket = worker->pipeline->next_ticket++;
        if ((got = read_block(worker, ticket)))
            process_block(worker, ticket);
    }
    matchers_heed(heeded_before);
    return NULL;
}

bool pipeline_run(struct pipeline *pipeline, struct block_source *source, GError **error)
{
    pipeline->source = source;
    pipeline->source_is_done = false;
    pipeline->next_ticket = 0;
    pipeline->reading = pipeline->dating = pipeline->delivering = TICKET_LOCK_INIT;
    pipeline->failed_block = UINT64_MAX;
    pipeline->running = 1;

    /* This thread's small allocations would lie among those of the rules, which all threads read.
     */
    struct worker *first = pipeline->workers;
    pthread_t thread;
    if (pipeline->is_long && pipeline->job->limits.threads > 1 &&
        pthread_create(&thread, NULL, work, first) == 0)
        pthread_join(thread, NULL);
    else
        work(first);
    for (unsigned i = 1; i < pipeline->running; i++)
        pthread_join(pipeline->workers[i].thread, NULL);
    if (!pipeline->failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&pipeline->failure));
    return false;
}
