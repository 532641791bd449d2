#include "core/preview/reader.h"

#include "core/preview/log/blocks.h"

enum { BLOCK_SIZE = 32 << 10, FIRST_PAGE_SIZE = 32 << 10, MAX_PAGE_SIZE = 4 << 20 };

void *request_new(size_t size, struct subject subject, GDestroyNotify clear)
{
    struct subject *request = shared_new(size, clear ? clear : (GDestroyNotify)subject_clear);
    *request = (struct subject){ shared_ref(subject.log), shared_ref(subject.routing) };
    return request;
}

void subject_clear(struct subject *subject)
{
    shared_unref(subject->log);
    shared_unref(subject->routing);
}

/* Compiles a private plan, because a shared one blocks every reader while it compiles. Only a plan
 * with `related` values has to be shared. */
struct routing *routing_for_run(struct routing *given, struct task_run *task_run,
                                enum routing_depth depth)
{
    if (depth == ROUTING_WHOLE && plan_related(given->plan))
        return shared_ref(given);
    struct routing *routing = routing_new(&given->job, given->rules, depth);
    routing->job.progress = task_run_progress(task_run);
    return routing;
}

void reader_init(struct reader *reader, struct task_run *task_run, const struct subject *subject,
                 enum routing_depth depth)
{
    *reader = (struct reader){ .task_run = task_run, .log = subject->log };
    reader->routing = routing_for_run(subject->routing, task_run, depth);
    reader->job = reader->routing->job;
    reader->job.progress = task_run_progress(task_run);
    reader->job.limits.block_size = MIN(reader->job.limits.block_size, BLOCK_SIZE);
    reader->scanner = scanner_new(reader->routing->plan);
    block_init(&reader->block);
}

void reader_destroy(struct reader *reader)
{
    scanner_free(reader->scanner);
    block_destroy(&reader->block);
    shared_unref(reader->routing);
}

uint64_t record_offset(const struct scanner *scanner, const struct block *block, size_t index)
{
    const struct mark *marks = (const struct mark *)block->marks->data;
    if (block->marks->len == 0)
        return index ? block->offset + scanner_record_offset(scanner, index)
                     : block->offset - block->padding;
    if (index < block->marks->len)
        return marks[index].offset;
    return marks[index - 1].offset + marks[index - 1].end - (index > 1 ? marks[index - 2].end : 0);
}

struct walk {
    size_t part;
    log_position from, until;
    visitor *visit;
    void *context;
    bool is_over; /* it has reached until */
};

static bool walk_block(struct reader *reader, struct walk *walk)
{
    struct visit visit = { .scanner = reader->scanner };
    const struct routed *routed = &visit.routed;
    scanner_load(reader->scanner, &reader->block);
    scanner_pass_clock(reader->scanner);
    while (!walk->is_over && !task_run_is_cancelled(reader->task_run) &&
           scanner_next(reader->scanner, reader->allows_runs, &visit.routed)) {
        if (routed->is_context)
            continue;
        size_t next = routed->first + routed->count;
        visit.position =
            position_in(walk->part, record_offset(reader->scanner, &reader->block, routed->first));
        visit.end = position_in(walk->part, record_offset(reader->scanner, &reader->block, next));
        walk->is_over = visit.end >= walk->until;
        if (visit.position >= walk->from && visit.position < walk->until &&
            !walk->visit(walk->context, &visit))
            return false;
    }
    return true;
}

static bool walk_part(struct reader *reader, struct walk *walk)
{
    struct task_run *listener = reader->routing->depth == ROUTING_LINES ? NULL : reader->task_run;
    struct block_source *source = extent_blocks_in_context(
        &reader->log->extents[walk->part], position_offset(walk->from), &reader->job, listener);
    GError *error = NULL;
    bool goes_on = true;
    while (goes_on && !walk->is_over &&
           source->next(source, &reader->block, &error) == READ_BLOCK) {
        goes_on = walk_block(reader, walk) && !task_run_is_cancelled(reader->task_run);
        block_reset(&reader->block);
        if (scanner_path_count(reader->scanner) > MAX_PATHS_PER_SCANNER) {
            scanner_free(reader->scanner);
            reader->scanner = scanner_new(reader->routing->plan);
        }
    }
    task_run_post_error(reader->task_run, &error);
    block_reset(&reader->block);
    block_source_free(source);
    return goes_on && !task_run_is_cancelled(reader->task_run);
}

bool reader_walk(struct reader *reader, log_position from, log_position until, visitor *visit,
                 void *context)
{
    const struct log *log = reader->log;
    for (size_t part = position_part(from); part < log->count && part <= position_part(until);
         part++) {
        struct walk walk = { .part = part,
                             .from = MAX(from, position_in(part, 0)),
                             .until = MIN(until, position_in(part, log->extents[part].input.size)),
                             .visit = visit,
                             .context = context };
        if (walk.from < walk.until && !walk_part(reader, &walk))
            return false;
    }
    return true;
}

log_position reader_record_at(struct reader *reader, log_position position)
{
    size_t part = position_part(position);
    uint64_t offset = position_offset(position);
    if (part >= reader->log->count || offset >= reader->log->extents[part].input.size)
        return position;
    const struct extent *extent = &reader->log->extents[part];
    return position_in(part, offset ? extent_step_back(extent, offset + 1, 1, &reader->job) : 0);
}

bool reader_turn_back(struct reader *reader, struct page *page)
{
    uint64_t before = log_bytes_before(reader->log, page->from);
    if (before == 0 || task_run_is_cancelled(reader->task_run))
        return false;
    page->size =
        CLAMP(4 * page->size, MIN(FIRST_PAGE_SIZE, reader->job.limits.block_size), MAX_PAGE_SIZE);
    page->until = page->from;
    page->from =
        reader_record_at(reader, log_position_after(reader->log, before - MIN(page->size, before)));
    return true;
}
