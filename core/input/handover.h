/* What one generation of a rotated log leaves to the next: the time, from which `year` goes on;
 * the lines that a container runtime had not finished; and the records that later lines may
 * continue. feed.h makes and takes these. */
#pragma once

#include "core/input/records/head.h"
#include "core/input/wrapping.h"

struct stream_handover {
    struct record_head *head; /* may be NULL */
    GString *partial;
    struct timestamp partial_time;
    bool start_is_lost; /* a line is unfinished, and its text so far is not known */
};

struct handover {
    struct timestamp last;
    /* Without `unwrap`, only the head of FROM_NO_CONTAINER is used. */
    struct stream_handover streams[CONTAINER_STREAM_COUNT];
    GHashTable *container_heads; /* under compose: struct record_head, by the container's name */
};

struct handover *handover_new(void);
void handover_free(struct handover *handover); /* accepts NULL */

/* Does a newer generation that can be opened follow inputs[index]? */
static inline bool has_successor(const GPtrArray *inputs, size_t index)
{
    const struct input *next = index + 1 < inputs->len ? inputs->pdata[index + 1] : NULL;
    return next && next->continues_family && !next->unreadable;
}

/* Can a generation not be read rightly without reading all of the one before it? */
bool handover_ties_inputs(const struct job *job);
/* What `input` inherits from `earlier`, which itself inherited `its_own` (may be NULL), for a
 * reader that does not come through `earlier`. Reads that only if the result can matter, and else
 * returns NULL, as it does if input continues no family. Faults are left to the inputs' readers. */
struct handover *handover_find(const struct job *job, const struct input *earlier,
                               const struct handover *its_own, const struct input *input);
