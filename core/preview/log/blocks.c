#include "core/preview/log/blocks.h"

#include "core/base/os.h"
#include "core/input/context.h"
#include "core/input/feed.h"
#include "core/input/records/cursor.h"
#include "core/preview/log/inheritance.h"
#include "rules/base/error.h"

enum { MARKS_AT_ONCE = 1024, FIRST_REACH = 4 << 10 };

struct blocks {
    struct block_source base;
    const struct extent *extent;
    const struct job *job;
    struct task_run *task_run;
    uint64_t offset; /* the records that start before this have been returned */
    struct block_source *feed;
    struct clock clock; /* kept here because blocks point to it after their feed is freed */
    uint64_t next_mark;
};

/* Stops reading. Reports damage, except truncation, which the loader reports. */
static enum read_status give_up(struct blocks *blocks, GError *error)
{
    const struct extent *extent = blocks->extent;
    char last;
    if (blocks->task_run && error->code == ERROR_DAMAGED &&
        part_read(extent->part, &last, 1, extent->input.size - 1) != 0)
        task_run_post(blocks->task_run, "%s", error->message);
    g_error_free(error);
    blocks->offset = extent->input.size;
    return READ_END;
}

static void skip_long_record(struct blocks *blocks)
{
    const struct job *job = blocks->job;
    if (blocks->task_run)
        task_run_post(
            blocks->task_run,
            "%s: a record longer than %zu bytes is left out, and would stop a run; %sraise "
            "--max-record",
            blocks->extent->input.name, job->limits.max_record,
            ruleset_groups_lines(job->rules) ? "check what starts a record, or " : "");
    g_clear_pointer(&blocks->feed, block_source_free);
    blocks->offset += job->limits.max_record;
}

static bool open_feed(struct blocks *blocks, GError **error)
{
    const struct input *input = &blocks->extent->input;
    int fd = input_open(input, error);
    struct inheritance *inheritance = extent_inheritance(blocks->extent, blocks->job);
    struct midnight_cache *midnights =
        blocks->job->shows_times ? blocks->extent->part->midnight_cache : NULL;
    struct feed_options options = { .from = blocks->offset,
                                    .inherited = inheritance ? inheritance->handover : NULL,
                                    .without_context = true,
                                    .clock = &blocks->clock,
                                    .midnight_cache = midnights };
    if (fd >= 0)
        blocks->feed = feed_new(blocks->job, input, fd, &options, NULL);
    shared_unref(inheritance);
    return fd >= 0;
}

static enum read_status next_of_text(struct block_source *base, struct block *block,
                                     GError **never G_GNUC_UNUSED)
{
    struct blocks *blocks = (struct blocks *)base;
    while (blocks->offset < blocks->extent->input.size && job_goes_on(blocks->job, NULL)) {
        GError *error = NULL;
        enum read_status status = blocks->feed || open_feed(blocks, &error)
                                      ? blocks->feed->next(blocks->feed, block, &error)
                                      : READ_FAILED;
        if (status == READ_BLOCK)
            blocks->offset = feed_offset(blocks->feed);
        if (status != READ_FAILED)
            return status;
        if (error->code != ERROR_FAILED)
            return give_up(blocks, error);
        g_error_free(error);
        block_reset(block);
        skip_long_record(blocks);
    }
    return READ_END;
}

static bool read_marks(const struct extent *extent, struct stored_mark *marks, size_t count,
                       uint64_t first)
{
    size_t size = count * sizeof *marks;
    return os_pread(extent->part->marks_fd, marks, size, first * sizeof *marks) == (ssize_t)size;
}

/* Returns the index of the first mark whose record starts at or after offset. */
static uint64_t find_mark(const struct extent *extent, uint64_t offset)
{
    uint64_t low = 0, high = extent->mark_count;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        struct stored_mark mark;
        if (read_marks(extent, &mark, 1, middle) && mark.offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct stored_mark mark_from(const struct extent *extent, uint64_t offset)
{
    struct stored_mark mark;
    bool is_there =
        extent->mark_count &&
        read_marks(extent, &mark, 1, MIN(find_mark(extent, offset), extent->mark_count - 1));
    return is_there ? mark : (struct stored_mark){ 0 };
}

uint64_t extent_own_line(const struct extent *extent, uint64_t offset)
{
    return mark_from(extent, offset).line;
}

uint64_t extent_find_own_line(const struct extent *extent, uint64_t near, uint64_t line,
                              const struct job *job)
{
    struct stored_mark found = mark_from(extent, near), marks[MARKS_AT_ONCE];
    for (uint64_t first = 0; first < extent->mark_count && job_goes_on(job, NULL);
         first += MARKS_AT_ONCE) {
        size_t count = MIN(MARKS_AT_ONCE, extent->mark_count - first);
        if (!read_marks(extent, marks, count, first))
            break;
        for (size_t i = 0; i < count; i++) {
            if (marks[i].input == found.input && marks[i].line > line)
                return found.offset;
            if (marks[i].input == found.input)
                found = marks[i];
        }
    }
    return found.offset;
}

static bool read_records(struct blocks *blocks, struct block *block)
{
    const struct part *part = blocks->extent->part;
    struct stored_mark stored[MARKS_AT_ONCE];
    size_t count = MIN(MARKS_AT_ONCE, blocks->extent->mark_count - blocks->next_mark), size = 0;
    if (!read_marks(blocks->extent, stored, count, blocks->next_mark))
        return false;
    for (size_t i = 0; i < count && size < blocks->job->limits.block_size; i++) {
        size += stored[i].length;
        struct mark mark = { .end = size,
                             .undecided = stored[i].undecided,
                             .input = part->record_inputs->pdata[stored[i].input],
                             .offset = stored[i].offset,
                             .time = stored[i].time,
                             .continues = stored[i].continues };
        g_array_append_val(block->marks, mark);
        if (mark.continues)
            block->heads = g_slist_prepend(block->heads, record_head_ref(mark.continues));
    }
    blocks->next_mark += block->marks->len;
    block->input = part->record_inputs->pdata[stored[0].input];
    block->offset = stored[0].offset;
    block->text = bytes_in(g_string_set_size(block->storage, size));
    return part_read(part, block->storage->str, size, block->offset) == (ssize_t)size;
}

static enum read_status next_of_records(struct block_source *base, struct block *block,
                                        GError **never G_GNUC_UNUSED)
{
    struct blocks *blocks = (struct blocks *)base;
    if (blocks->next_mark == blocks->extent->mark_count || !job_goes_on(blocks->job, NULL))
        return READ_END;
    if (read_records(blocks, block))
        return READ_BLOCK;
    GError *error = NULL;
    fail_errno(&error, ERROR_DAMAGED, "cannot read the copy of %s", blocks->extent->input.name);
    blocks->next_mark = blocks->extent->mark_count;
    return give_up(blocks, error);
}

static void blocks_free(struct block_source *base)
{
    block_source_free(((struct blocks *)base)->feed);
    g_free(base);
}

struct block_source *extent_blocks(const struct extent *extent, uint64_t from,
                                   const struct job *job, struct task_run *task_run)
{
    bool has_marks = extent->part->marks_fd >= 0;
    struct blocks *blocks = g_new(struct blocks, 1);
    *blocks = (struct blocks){ .base = { .next = has_marks ? next_of_records : next_of_text,
                                         .free = blocks_free },
                               .extent = extent,
                               .job = job,
                               .task_run = task_run,
                               .offset = from,
                               .next_mark = find_mark(extent, from) };
    return &blocks->base;
}

/* Sets starts to the offsets of the last `count` records that start in [from, until). */
static void list_starts(const struct extent *extent, uint64_t from, uint64_t until, size_t count,
                        const struct job *job, GArray *starts)
{
    struct block_source *source = extent_blocks(extent, from, job, NULL);
    struct cursor *cursor = cursor_new(job, false, NULL);
    g_array_set_size(starts, 0);
    for (uint64_t end = from; end < until && cursor_advance(cursor, source, NULL) == READ_BLOCK;) {
        struct bytes raw;
        for (struct mark mark; end < until && cursor_next(cursor, &raw, &mark);) {
            if (mark.offset < until)
                g_array_append_val(starts, mark.offset);
            end = mark.offset + raw.len;
        }
        if (starts->len > count)
            g_array_remove_range(starts, 0, starts->len - count);
    }
    cursor_free(cursor);
    block_source_free(source);
}

uint64_t extent_step_back(const struct extent *extent, uint64_t offset, size_t count,
                          const struct job *job)
{
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(uint64_t));
    struct job in_steps = *job;
    for (uint64_t reach = FIRST_REACH; count > 0 && offset > 0 && job_goes_on(job, NULL);
         reach *= 4) {
        uint64_t from = offset - MIN(reach, offset);
        in_steps.limits.block_size = MIN(reach, job->limits.block_size);
        list_starts(extent, from, offset, count, &in_steps, starts);
        if (starts->len == count)
            return g_array_index(starts, uint64_t, 0);
        count -= starts->len;
        offset = from;
    }
    return offset;
}

struct block_source *extent_blocks_in_context(const struct extent *extent, uint64_t from,
                                              const struct job *job, struct task_run *task_run)
{
    from = extent_step_back(extent, from, ruleset_needs(job->rules).after, job);
    return context_add_if_needed(job, extent_blocks(extent, from, job, task_run), NULL);
}

struct chain {
    struct block_source base;
    GPtrArray *sources;
    size_t current;
};

static enum read_status next_of_chain(struct block_source *base, struct block *block,
                                      GError **error)
{
    struct chain *chain = (struct chain *)base;
    for (; chain->current < chain->sources->len; chain->current++) {
        struct blocks *blocks = chain->sources->pdata[chain->current];
        if (blocks->base.next(&blocks->base, block, error) == READ_BLOCK)
            return READ_BLOCK;
        g_clear_pointer(&blocks->feed, block_source_free);
    }
    return READ_END;
}

static void chain_free(struct block_source *base)
{
    g_ptr_array_unref(((struct chain *)base)->sources);
    g_free(base);
}

struct block_source *log_blocks(const struct log *log, const struct job *job,
                                struct task_run *task_run)
{
    struct chain *chain = g_new0(struct chain, 1);
    chain->base = (struct block_source){ .next = next_of_chain, .free = chain_free };
    chain->sources = g_ptr_array_new_with_free_func((GDestroyNotify)block_source_free);
    for (size_t i = 0; i < log->count; i++)
        g_ptr_array_add(chain->sources, extent_blocks(&log->extents[i], 0, job, task_run));
    return &chain->base;
}
