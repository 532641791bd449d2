/* Reading the tracked logs into the engine. */
#pragma once

#include "core/engine/engine.h"
#include "core/live/tracker.h"

/* Times are on the monotonic clock. */
struct reading {
    struct tracker *tracker;
    struct engine *engine;
    int64_t until;                /* a round pauses then, between two blocks */
    const atomic_bool *interrupt; /* or when this is set; may be NULL */
    bool is_last;                 /* nothing will be waited for, so held records are given */

    bool is_paused;    /* the round ended early */
    bool is_overtaken; /* by a rotation, so a rescan must come before the next round */
    bool has_read;     /* set when the engine was given something */
};

/* Reads each tracked log that is due, in order, and gives what has been held back long enough. A
 * file that cannot be read is a problem in the report; failure is the engine's. */
bool reading_round(struct reading *reading, GError **error);
/* When the next round will have work even if no file changes; G_MAXINT64 if never. */
int64_t reading_next_deadline(const struct tracker *tracker);
