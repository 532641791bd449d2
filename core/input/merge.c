#include "core/input/merge.h"

#include "core/base/os.h"
#include "core/input/feed.h"
#include "core/input/record_spool.h"
#include "core/input/records/cursor.h"
#include "rules/base/error.h"

#include <malloc.h>

enum { MIN_BLOCK_SIZE = 4 << 10, MIN_CHUNK_SIZE = 512, MAX_CHUNK_SIZE = 64 << 10 };
enum { MIN_SPARE_DESCRIPTORS = 8 };
enum { MIN_OPEN_INPUT_COST = 64 << 10 }; /* in bytes of memory */

/* One input, read from its feed or, if it has been copied there, from the spool. */
struct merge_input {
    struct block_source *feed;
    struct cursor *cursor;
    struct spooled_input spooled;
    struct bytes raw; /* its next record */
    struct mark mark;
};

struct merge {
    struct block_source base;
    const struct job *job;
    struct job input_job; /* with smaller blocks, if there are many inputs */
    struct report *report;
    struct merge_input *inputs;
    bool is_open;
    struct record_spool *spool; /* NULL until it is needed */
    struct merge_input *
        *heap; /* the earliest first; GLib's sorted containers allocate on each move */
    size_t count;
};

static bool is_earlier(const struct merge_input *a, const struct merge_input *b)
{
    int order = timestamp_compare(a->mark.time, b->mark.time);
    return order ? order < 0 : a < b;
}

static void sift_down(struct merge *merge, size_t at)
{
    struct merge_input **heap = merge->heap, *moving = heap[at];
    for (size_t child; (child = 2 * at + 1) < merge->count; at = child) {
        child += child + 1 < merge->count && is_earlier(heap[child + 1], heap[child]);
        if (!is_earlier(heap[child], moving))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static void close_input(struct merge_input *source)
{
    g_clear_pointer(&source->cursor, cursor_free);
    g_clear_pointer(&source->feed, block_source_free);
    spooled_input_clear(&source->spooled);
}

static enum read_status next_of_feed(struct merge *merge, struct merge_input *source,
                                     GError **error)
{
    while (!cursor_next(source->cursor, &source->raw, &source->mark)) {
        GError *failure = NULL;
        if (cursor_advance(source->cursor, source->feed, &failure) != READ_BLOCK)
            return report_damage(merge->report, failure, error) ? READ_END : READ_FAILED;
    }
    return READ_BLOCK;
}

/* Loads the input's next record. */
static enum read_status advance(struct merge *merge, struct merge_input *source, GError **error)
{
    return source->feed ? next_of_feed(merge, source, error)
                        : record_spool_next(merge->spool, &source->spooled, &source->raw,
                                            &source->mark, error);
}

static size_t share_of_memory(const struct job *job, size_t min, size_t max)
{
    return MIN(MAX(job->limits.memory / 8 / MAX(job->inputs->len, 1), min), max);
}

/* Copies the input's record, and all that follow it, to the spool. */
static bool spool_rest(struct merge *merge, struct merge_input *source, GError **error)
{
    size_t chunk_size = share_of_memory(merge->job, MIN_CHUNK_SIZE, MAX_CHUNK_SIZE);
    if (!merge->spool && !(merge->spool = record_spool_new(chunk_size, error)))
        return false;
    const struct input *input = source->mark.input;
    enum read_status status = READ_BLOCK;
    for (; status == READ_BLOCK; status = next_of_feed(merge, source, error))
        if (!record_spool_add(merge->spool, source->raw, source->mark, error))
            return false;
    return status == READ_END && record_spool_finish(merge->spool, input, &source->spooled, error);
}

/* What is left for inputs that stay open, and what passes from each input to the next. */
struct opening {
    size_t memory, descriptors;
    struct handover *handover;
    bool handover_is_left; /* by the input before, which was read to its end; else it was its own */
};

/* How much a decoder takes is up to its file, and only the allocator can tell. */
static size_t heap_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* A pipe stays open in any case: its writer may be waiting for another input to be read. */
static bool may_stay_open(struct opening *opening, const struct input *input, size_t cost)
{
    if (input->is_regular && (cost > opening->memory || !opening->descriptors))
        return false;
    opening->memory -= MIN(cost, opening->memory);
    opening->descriptors -= opening->descriptors > 0;
    return true;
}

static void find_handover(const struct job *job, size_t index, struct opening *opening)
{
    if (index && !opening->handover_is_left) {
        struct handover *earlier = opening->handover;
        opening->handover =
            handover_find(job, job->inputs->pdata[index - 1], earlier, job->inputs->pdata[index]);
        handover_free(earlier);
    }
    opening->handover_is_left = false;
}

/* Leaves the input at its first record. */
static enum read_status open_input(struct merge *merge, size_t index, struct opening *opening,
                                   GError **error)
{
    const struct input *input = merge->job->inputs->pdata[index];
    struct merge_input *source = &merge->inputs[index];
    find_handover(merge->job, index, opening);
    GError *failure = NULL;
    int fd = input_open(input, &failure);
    if (fd < 0)
        return report_damage(merge->report, failure, error) ? READ_END : READ_FAILED;

    size_t heap_before = heap_in_use();
    struct feed_options options = { .without_context = true,
                                    .without_mapping = true,
                                    .inherited = opening->handover,
                                    .has_successor = has_successor(merge->job->inputs, index) };
    source->feed = feed_new(&merge->input_job, input, fd, &options, merge->report);
    source->cursor = cursor_new(merge->job, true, merge->report);
    enum read_status status = next_of_feed(merge, source, error);
    size_t cost = MAX(heap_in_use(), heap_before + MIN_OPEN_INPUT_COST) - heap_before;
    if (status != READ_BLOCK || may_stay_open(opening, input, cost))
        return status;

    if (!spool_rest(merge, source, error))
        return READ_FAILED;
    if (options.has_successor) {
        handover_free(opening->handover);
        opening->handover = feed_handover(source->feed);
        opening->handover_is_left = true;
    }
    g_clear_pointer(&source->cursor, cursor_free);
    g_clear_pointer(&source->feed, block_source_free);
    return advance(merge, source, error);
}

static bool open_inputs(struct merge *merge, GError **error)
{
    /* The rest of each is for the outputs. */
    size_t descriptors = os_descriptor_limit();
    struct opening opening = { .memory = merge->job->limits.memory / 2,
                               .descriptors = MAX(descriptors / 2, MIN_SPARE_DESCRIPTORS) -
                                              MIN_SPARE_DESCRIPTORS };
    enum read_status status = READ_END;
    for (size_t i = 0; i < merge->job->inputs->len && status != READ_FAILED; i++) {
        status = open_input(merge, i, &opening, error);
        if (status == READ_BLOCK)
            merge->heap[merge->count++] = &merge->inputs[i];
        else
            close_input(&merge->inputs[i]);
    }
    handover_free(opening.handover);
    merge->is_open = true;
    for (size_t i = merge->count / 2; i-- > 0;)
        sift_down(merge, i);
    return status != READ_FAILED;
}

static enum read_status next(struct block_source *base, struct block *block, GError **error)
{
    struct merge *merge = (struct merge *)base;
    if (!merge->is_open && !open_inputs(merge, error))
        return READ_FAILED;
    while (block->text.len < merge->job->limits.block_size && merge->count) {
        struct merge_input *source = merge->heap[0];
        block_add_record(block, source->raw, source->mark);
        enum read_status status = advance(merge, source, error);
        if (status == READ_FAILED)
            return status;
        if (status == READ_END) {
            close_input(source);
            merge->heap[0] = merge->heap[--merge->count];
        }
        sift_down(merge, 0);
    }
    return block->marks->len ? READ_BLOCK : READ_END;
}

static void merge_free(struct block_source *base)
{
    struct merge *merge = (struct merge *)base;
    for (size_t i = 0; i < merge->job->inputs->len; i++)
        close_input(&merge->inputs[i]);
    record_spool_free(merge->spool);
    g_free(merge->heap);
    g_free(merge->inputs);
    g_free(merge);
}

struct block_source *merge_new(const struct job *job, struct report *report)
{
    struct merge *merge = g_new(struct merge, 1);
    *merge = (struct merge){ .base = { .next = next, .free = merge_free },
                             .job = job,
                             .input_job = *job,
                             .report = report,
                             .inputs = g_new0(struct merge_input, job->inputs->len),
                             .heap = g_new(struct merge_input *, job->inputs->len) };
    merge->input_job.limits.block_size =
        share_of_memory(job, MIN_BLOCK_SIZE, job->limits.block_size);
    return &merge->base;
}
