#include "core/input/merge.h"

#include "core/input/feed.h"
#include "core/input/records/cursor.h"
#include "rules/error.h"

#include <errno.h>

enum { SMALLEST_SHARE = 4 << 10 };

struct strand {
    struct block_source *feed;
    struct cursor *cursor;
    struct bytes raw; /* its next record */
    struct mark mark;
};

struct merge {
    struct block_source base;
    const struct job *job;
    struct job strand_job; /* with smaller blocks, if there are many inputs */
    struct report *report;
    struct strand *strands;
    size_t opened;
    struct strand **heap; /* the earliest first; GLib's sorted containers allocate on each move */
    size_t count;
};

static bool is_earlier(const struct strand *a, const struct strand *b)
{
    int order = timestamp_compare(a->mark.time, b->mark.time);
    return order ? order < 0 : a < b;
}

static void sift_down(struct merge *merge, size_t at)
{
    struct strand **heap = merge->heap, *moving = heap[at];
    for (size_t child; (child = 2 * at + 1) < merge->count; at = child) {
        child += child + 1 < merge->count && is_earlier(heap[child + 1], heap[child]);
        if (!is_earlier(heap[child], moving))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static void close_strand(struct strand *strand)
{
    g_clear_pointer(&strand->cursor, cursor_free);
    g_clear_pointer(&strand->feed, block_source_free);
}

/* Loads the strand's next record, or closes it. */
static bool advance(struct merge *merge, struct strand *strand, GError **error)
{
    while (!cursor_next(strand->cursor, &strand->raw, &strand->mark)) {
        GError *failure = NULL;
        if (cursor_advance(strand->cursor, strand->feed, &failure) != READ_BLOCK) {
            close_strand(strand);
            return report_damage(merge->report, failure, error);
        }
    }
    return true;
}

static bool open_strands(struct merge *merge, GError **error)
{
    for (; merge->opened < merge->job->inputs->len; merge->opened++) {
        const struct input *input = merge->job->inputs->pdata[merge->opened];
        struct strand *strand = &merge->strands[merge->opened];
        GError *failure = NULL;
        errno = 0;
        int fd = input_open(input, &failure);
        if (fd < 0 && errno == EMFILE) {
            g_error_free(failure);
            return fail(error, ERROR_FAILED,
                        "%s: --merge keeps every input open, and ulimit -n allows no more",
                        input->name);
        }
        if (fd < 0) {
            if (!report_damage(merge->report, failure, error))
                return false;
            continue;
        }
        struct feed_options options = { .without_context = true };
        *strand = (struct strand){
            .feed = feed_new(&merge->strand_job, input, fd, &options, merge->report),
            .cursor = cursor_new(merge->job, true, merge->report),
        };
        if (!advance(merge, strand, error))
            return false;
        if (strand->cursor)
            merge->heap[merge->count++] = strand;
    }
    for (size_t i = merge->count / 2; i-- > 0;)
        sift_down(merge, i);
    return true;
}

static enum read_status next(struct block_source *base, struct block *block, GError **error)
{
    struct merge *merge = (struct merge *)base;
    if (!merge->opened && !open_strands(merge, error))
        return READ_FAILED;
    while (block->text.len < merge->job->block_size && merge->count) {
        struct strand *strand = merge->heap[0];
        block_add_record(block, strand->raw, strand->mark);
        if (!advance(merge, strand, error))
            return READ_FAILED;
        if (!strand->cursor)
            merge->heap[0] = merge->heap[--merge->count];
        sift_down(merge, 0);
    }
    return block->marks->len ? READ_BLOCK : READ_END;
}

static void merge_free(struct block_source *base)
{
    struct merge *merge = (struct merge *)base;
    for (size_t i = 0; i < merge->job->inputs->len; i++)
        close_strand(&merge->strands[i]);
    g_free(merge->heap);
    g_free(merge->strands);
    g_free(merge);
}

struct block_source *merge_new(const struct job *job, struct report *report)
{
    struct merge *merge = g_new(struct merge, 1);
    *merge = (struct merge){ .base = { next, merge_free },
                             .job = job,
                             .strand_job = *job,
                             .report = report,
                             .strands = g_new0(struct strand, job->inputs->len),
                             .heap = g_new(struct strand *, job->inputs->len) };
    size_t share = MAX(job->memory / 8 / MAX(job->inputs->len, 1), SMALLEST_SHARE);
    merge->strand_job.block_size = MIN(job->block_size, share);
    return &merge->base;
}
