/* The parts of an unwrapper, for the files that share its work. */
#pragma once

#include "core/input/records/dater.h"
#include "core/input/records/framer.h"
#include "core/input/unwrap/unwrapper.h"

/* What is known of a stream's partial line. The bits are part of the state format. */
enum partial_flag {
    PARTIAL_UNREAD = 1 << 0,    /* its text in this input is not in `partial` yet */
    PARTIAL_INHERITED = 1 << 1, /* it began in the generation before */
    PARTIAL_LOST = 1 << 2,      /* its beginning cannot be had */
};

/* Each container under compose has a stream too. A state file numbers the streams in a byte, and
 * has this number for none. Past the limit, containers take turns in the last stream. */
enum { NO_STREAM = CONTAINER_STREAM_COUNT, MAX_STREAMS = UINT8_MAX };

struct stream_state {
    GString *container; /* empty for the runtime's own streams */
    GString *partial;
    struct mark partial_mark; /* its time is the one that the runtime wrote */
    unsigned partial_flags;
    bool started;
    struct record_head *head; /* its last record, if that was given and no line has followed */
    GString *record;          /* open, if not empty */
    size_t entry;             /* of the open record */
};

/* A record in the order of output. */
struct entry {
    struct mark mark;
    size_t from, len;                  /* in `waiting`; len is 0 while the record is open */
    struct stream_state *may_go_on_in; /* if it was closed before the next one started */
};

struct unwrapper {
    const struct job *job;
    const struct input *input;
    struct clock *clock;
    struct report *report;
    struct framer *framer;
    struct dater *dater;          /* NULL if nobody wants times */
    struct stream_state *streams; /* with room for all there can be, so that none moves */
    size_t stream_count;
    GArray *queue; /* struct entry */
    size_t head;   /* the entries before it have been given */
    GString *waiting;
    size_t waiting_bytes; /* of the closed entries from head on */
    bool is_restored;
    uint64_t starts; /* record starts that are not in the report yet */
};

#define EACH_STREAM(stream, unwrapper)                                                             \
    for (struct stream_state * (stream) = (unwrapper)->streams;                                    \
         (stream) < (unwrapper)->streams + (unwrapper)->stream_count; (stream)++)

static inline struct entry *entry_at(const struct unwrapper *unwrapper, size_t index)
{
    return &g_array_index(unwrapper->queue, struct entry, index);
}

static inline bool lacks_beginning(unsigned flags)
{
    return flags & PARTIAL_UNREAD && flags & PARTIAL_INHERITED;
}

/* unwrapper.c */

/* Adds the stream if it is new. */
struct stream_state *stream_of_container(struct unwrapper *unwrapper, struct bytes name);

/* record_queue.c */

/* Gives the stream's next record its place in the order. Its lines then go to stream->record. */
void record_queue_open(struct unwrapper *unwrapper, struct stream_state *stream, struct mark mark);
/* These do nothing if the stream has no open record. After the second, a later line may turn out to
 * continue the record, which must be given before the stream gets one. */
void record_queue_close(struct unwrapper *unwrapper, struct stream_state *stream);
void record_queue_close_early(struct unwrapper *unwrapper, struct stream_state *stream);
/* Adds a whole record, which goes straight to out if none is waiting. */
void record_queue_add(struct unwrapper *unwrapper, struct bytes raw, struct mark mark,
                      struct block *out);
/* Dates the records before the first that is open, and adds them to out. */
void record_queue_give(struct unwrapper *unwrapper, struct block *out);
/* Frees the room of those that have been given. */
void record_queue_compact(struct unwrapper *unwrapper);
