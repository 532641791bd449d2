/* What an unwrapper has not finished, as it passes to the next generation or is read again. */
#include "core/input/unwrap/unwrapper_state.h"
#include "core/input/unwrap/wrapped_blocks.h"

#include <fcntl.h>

void unwrapper_inherit(struct unwrapper *unwrapper, const struct handover *handover)
{
    GHashTableIter containers;
    g_hash_table_iter_init(&containers, handover->container_heads);
    for (void *name, *head; unwrapper->framer && !unwrapper->is_restored &&
                            g_hash_table_iter_next(&containers, &name, &head);) {
        struct stream_state *stream = stream_of_container(unwrapper, bytes_of(name));
        stream->head = record_head_ref(head);
        stream->started = true;
    }
    for (size_t i = 0; i < CONTAINER_STREAM_COUNT; i++) {
        struct stream_state *stream = &unwrapper->streams[i];
        const struct stream_handover *left = &handover->streams[i];
        if (unwrapper->is_restored && !lacks_beginning(stream->partial_flags))
            continue;
        bytes_append(stream->partial, bytes_in(left->partial));
        if (unwrapper->is_restored)
            continue;
        stream->head = unwrapper->framer ? record_head_ref(left->head) : NULL;
        stream->started = stream->head != NULL;
        stream->partial_mark =
            (struct mark){ .input = unwrapper->input, .time = left->partial_time };
        stream->partial_flags = left->start_is_lost  ? PARTIAL_LOST
                                : left->partial->len ? PARTIAL_INHERITED
                                                     : 0;
    }
}

void unwrapper_hand_over(const struct unwrapper *unwrapper, struct handover *handover)
{
    EACH_STREAM (stream, unwrapper) {
        if (stream->container->len) {
            if (stream->head)
                g_hash_table_insert(handover->container_heads, g_strdup(stream->container->str),
                                    record_head_ref(stream->head));
            continue;
        }
        struct stream_handover *left = &handover->streams[stream - unwrapper->streams];
        left->head = record_head_ref(stream->head);
        left->partial_time = stream->partial_mark.time;
        left->start_is_lost = stream->partial_flags & (PARTIAL_LOST | PARTIAL_UNREAD);
        if (!left->start_is_lost)
            bytes_append(left->partial, bytes_in(stream->partial));
    }
}

static void reread_block(struct unwrapper *unwrapper, const struct unwrapped_lines *lines)
{
    for (size_t i = 0; i < lines->count; i++) {
        struct stream_state *stream = &unwrapper->streams[lines->at[i].stream];
        struct bytes text = unwrapped_text(lines, i, i + 1);
        if (!(stream->partial_flags & PARTIAL_UNREAD) || !text.len)
            continue;
        const char *end = memrchr(text.data, '\n', text.len);
        if (end)
            buffer_clear(stream->partial);
        size_t from = end ? (size_t)(end + 1 - text.data) : 0;
        if (lines->offset + lines->at[i].offset >= stream->partial_mark.offset)
            bytes_append(stream->partial, bytes_slice(text, from, text.len));
    }
}

static bool reread(struct unwrapper *unwrapper, int fd, uint64_t from, uint64_t until,
                   GError **error)
{
    struct job unwatched = *unwrapper->job;
    unwatched.progress = NULL;
    struct cutter_options options = { .from.offset = from, .until = until, .lines_only = true };
    struct cutter *cutter =
        cutter_new(&unwatched, unwrapper->input, fcntl(fd, F_DUPFD_CLOEXEC, 0), &options, NULL);
    struct wrapped_blocks *blocks = wrapped_blocks_new(&unwatched, false);
    const struct unwrapped_lines *lines;
    enum read_status status;
    while ((status = wrapped_blocks_next(blocks, cutter, &lines, error)) == READ_BLOCK)
        reread_block(unwrapper, lines);
    wrapped_blocks_free(blocks);
    cutter_free(cutter);
    return status == READ_END;
}

bool unwrapper_reread(struct unwrapper *unwrapper, int fd, uint64_t until, GError **error)
{
    uint64_t from = until;
    EACH_STREAM (stream, unwrapper) {
        if (!(stream->partial_flags & PARTIAL_UNREAD))
            continue;
        if (fd < 0 || (stream->partial_flags & PARTIAL_INHERITED && !stream->partial->len))
            stream->partial_flags = PARTIAL_LOST;
        else
            from = MIN(from, stream->partial_mark.offset);
    }
    if (from < until && !reread(unwrapper, fd, from, until, error))
        return false;
    EACH_STREAM (stream, unwrapper) {
        stream->partial_flags &= ~PARTIAL_UNREAD;
        if (stream->partial_flags & PARTIAL_LOST)
            buffer_clear(stream->partial);
    }
    return true;
}
