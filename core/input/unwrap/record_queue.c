/* The order in which an unwrapper gives its records: that in which their first lines ended. */
#include "core/input/unwrap/unwrapper_state.h"

/* Finished records wait behind an open one of another stream, to keep their order. The open one
 * is closed once this many bytes wait, to bound the memory. */
enum { MAX_BYTES_WAITING = 8 << 20 };

static void give(struct unwrapper *unwrapper, struct bytes raw, struct mark mark, struct block *out)
{
    struct timestamp own = { 0 };
    struct year_clues clues = clock_clues(unwrapper->clock, mark.input);
    if (mark.time.known)
        clues.file_changed = mark.time.seconds;
    if (unwrapper->dater)
        own = dater_read(unwrapper->dater, raw, clues);
    if (own.known || mark.time.known)
        *unwrapper->clock = (struct clock){ own.known ? own : mark.time, mark.input };
    mark.time = clock_inherited(unwrapper->clock, mark.input);
    block_add_record(out, raw, mark);
}

static void give_entry(struct unwrapper *unwrapper, struct entry *entry, struct block *out)
{
    struct bytes raw = { unwrapper->waiting->str + entry->from, entry->len };
    struct record_head *head = entry->mark.continues;
    if (head) {
        entry->mark.time = head->time;
        block_add_record(out, raw, entry->mark);
    } else {
        give(unwrapper, raw, entry->mark, out);
    }
    if (entry->may_go_on_in) {
        record_head_unref(entry->may_go_on_in->head);
        entry->may_go_on_in->head = record_head_new(
            head, raw, unwrapper->input,
            g_array_index(out->marks, struct mark, out->marks->len - 1).time, unwrapper->job);
    }
    if (head)
        record_head_unref(head);
}

void record_queue_open(struct unwrapper *unwrapper, struct stream_state *stream, struct mark mark)
{
    struct entry entry = { .mark = mark };
    stream->entry = unwrapper->queue->len;
    g_array_append_val(unwrapper->queue, entry);
}

static void keep_text(struct unwrapper *unwrapper, struct entry *entry, struct bytes raw)
{
    entry->from = unwrapper->waiting->len;
    entry->len = raw.len;
    bytes_append(unwrapper->waiting, raw);
    unwrapper->waiting_bytes += raw.len;
}

void record_queue_close(struct unwrapper *unwrapper, struct stream_state *stream)
{
    if (!stream->record->len)
        return;
    keep_text(unwrapper, entry_at(unwrapper, stream->entry), bytes_in(stream->record));
    buffer_clear(stream->record);
}

void record_queue_close_early(struct unwrapper *unwrapper, struct stream_state *stream)
{
    if (stream->record->len)
        entry_at(unwrapper, stream->entry)->may_go_on_in = stream;
    record_queue_close(unwrapper, stream);
}

void record_queue_give(struct unwrapper *unwrapper, struct block *out)
{
    for (; unwrapper->head < unwrapper->queue->len; unwrapper->head++) {
        struct entry *entry = entry_at(unwrapper, unwrapper->head);
        if (!entry->len && unwrapper->waiting_bytes > MAX_BYTES_WAITING)
            EACH_STREAM (stream, unwrapper)
                if (stream->entry == unwrapper->head)
                    record_queue_close_early(unwrapper, stream);
        if (!entry->len)
            return;
        give_entry(unwrapper, entry, out);
        unwrapper->waiting_bytes -= entry->len;
    }
}

void record_queue_add(struct unwrapper *unwrapper, struct bytes raw, struct mark mark,
                      struct block *out)
{
    if (unwrapper->head == unwrapper->queue->len) {
        give(unwrapper, raw, mark, out);
        return;
    }
    struct entry entry = { .mark = mark };
    keep_text(unwrapper, &entry, raw);
    g_array_append_val(unwrapper->queue, entry);
    record_queue_give(unwrapper, out);
}

void record_queue_compact(struct unwrapper *unwrapper)
{
    if (!unwrapper->head)
        return;
    g_array_remove_range(unwrapper->queue, 0, unwrapper->head);
    EACH_STREAM (stream, unwrapper)
        stream->entry -= unwrapper->head;
    unwrapper->head = 0;

    size_t first_needed = unwrapper->waiting->len;
    for (guint i = 0; i < unwrapper->queue->len; i++)
        if (entry_at(unwrapper, i)->len)
            first_needed = MIN(first_needed, entry_at(unwrapper, i)->from);
    for (guint i = 0; i < unwrapper->queue->len; i++)
        entry_at(unwrapper, i)->from -= first_needed;
    g_string_erase(unwrapper->waiting, 0, (gssize)first_needed);
}
