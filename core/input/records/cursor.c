#include "core/input/records/cursor.h"

#include "core/input/records/dater.h"
#include "core/input/records/records.h"

struct cursor {
    struct report *report;
    struct dater *dater;
    struct block block;
    struct records records;
    size_t next, next_undecided;
    struct clock own_clock; /* for blocks that bring none */
};

struct cursor *cursor_new(const struct job *job, bool dates, struct report *report)
{
    struct cursor *cursor = g_new0(struct cursor, 1);
    cursor->report = report;
    cursor->dater = dates ? dater_new(job->rules, job_needs_time(job)) : NULL;
    block_init(&cursor->block);
    records_init(&cursor->records, job->rules);
    return cursor;
}

void cursor_free(struct cursor *cursor)
{
    if (!cursor)
        return;
    dater_free(cursor->dater);
    block_destroy(&cursor->block);
    records_destroy(&cursor->records);
    g_free(cursor);
}

enum read_status cursor_advance(struct cursor *cursor, struct block_source *source, GError **error)
{
    block_reset(&cursor->block);
    cursor->next = cursor->next_undecided = cursor->records.count = 0;
    enum read_status status = source->next(source, &cursor->block, error);
    if (status != READ_BLOCK)
        return status;
    if (!block_detach(&cursor->block, error))
        return READ_FAILED;
    records_load(&cursor->records, &cursor->block);
    if (cursor->dater)
        dater_load(cursor->dater, &cursor->records);
    report_tally(cursor->report, TALLY_RECORD_STARTS, cursor->records.started);
    report_tally(cursor->report, TALLY_NULS_SKIPPED, cursor->records.nuls_skipped);
    return READ_BLOCK;
}

bool cursor_next(struct cursor *cursor, struct bytes *raw, struct mark *mark)
{
    const struct records *records = &cursor->records;
    const struct block *block = &cursor->block;
    if (cursor->next == records->count)
        return false;
    size_t index = cursor->next++;
    *raw = records_at(records, index);
    if (block->marks->len) {
        *mark = g_array_index(block->marks, struct mark, index);
        if (!block->marks_lack_times)
            return true;
    } else {
        *mark = (struct mark){ .input = block->input,
                               .offset = block->offset + records_offset(records, index),
                               .continues = block_head_at(block, index) };
        mark->offset -= index ? 0 : block->padding;
        mark->undecided =
            cursor->next_undecided < records->undecided->len &&
            g_array_index(records->undecided, uint32_t, cursor->next_undecided) == index;
        cursor->next_undecided += mark->undecided;
    }
    struct clock *clock = block->clock ? block->clock : &cursor->own_clock;
    if (cursor->dater)
        mark->time = mark->continues ? clock->last : dater_next(cursor->dater, *raw, index, clock);
    return true;
}

const struct block *cursor_block(const struct cursor *cursor)
{
    return &cursor->block;
}
