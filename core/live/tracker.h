/* The tracker keeps the tracked logs in step with the file system. A rescan lists the inputs
 * (found_files.c), recognises the files that it knows (rescan.c), and works out what the others are
 * (identify.c, logs.c): an old tracked log in a new file, a copy, a generation that it has not
 * seen, or a new log. Then it sorts the tracked logs (order.c) and reports what may be missing
 * (gaps.c). */
#pragma once

#include "core/live/events.h"
#include "core/live/follow.h"
#include "core/live/state.h"
#include "core/live/tracked_log.h"

struct tracker {
    const struct job *job;
    const struct follow_options *options;
    struct state *state; /* may be NULL */
    struct report *report;
    struct events *events; /* NULL unless following */

    GPtrArray *tracked_logs; /* in reading order */
    GPtrArray *pipes;        /* tracked logs too, which are never rescanned or saved */
    GPtrArray *inputs;       /* struct input *, what must not be written */
    bool has_files;          /* some INPUT is not a pipe */
    bool wants_rescan;       /* what it knows is out of date */
    bool has_changes;        /* for the state file */

    /* The file INPUTs of earlier rescans, as absolute paths. The value is NULL for another run's.
     */
    GHashTable *roots;
    struct input *standard_input;
    struct content_cache *contents; /* so that a rescan opens only the files that have changed */
    bool has_rescanned;
    GQueue open; /* the tracked logs that hold descriptors, least recently used first */
    unsigned max_open;
};

/* Borrows its arguments, and takes up the tracked logs of state. Fails if those are unusable. */
struct tracker *tracker_new(const struct job *job, const struct follow_options *options,
                            struct state *state, struct report *report, GError **error);
void tracker_free(struct tracker *tracker); /* accepts NULL */

/* Fails only the first time, if an INPUT cannot be used. Later trouble is a problem in the report.
 */
bool tracker_rescan(struct tracker *tracker, GError **error);
/* Makes the tracked logs whose files have been written due, or asks for a rescan. */
void tracker_collect_events(struct tracker *tracker);
/* Adds the tracked logs to the state's next checkpoint. */
void tracker_save(struct tracker *tracker);

/* Sets tracked log->fd, closing other tracked logs to stay under the descriptor limit. It differs,
 * and a rescan is asked for, if the tracked log's name has gone to another file. A failure is
 * reported. */
enum finding tracker_open(struct tracker *tracker, struct tracked_log *tracked_log);
/* Frees the feed too. */
void tracker_close(struct tracker *tracker, struct tracked_log *tracked_log);
/* Closes a tracked log that has no file any more, and stops watching it. */
void tracker_lose(struct tracker *tracker, struct tracked_log *tracked_log);
/* A note that, unlike one in a report, is given each time that it happens. */
void tracker_note(struct tracker *tracker, enum note_kind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Notes, with errno, a problem with the file. */
void tracker_cannot_read(struct tracker *tracker, const struct input *input);
/* Opens the file that has this id and is called as input is. Otherwise as tracker_open. */
enum finding tracker_open_file(struct tracker *tracker, const struct input *input,
                               const struct file_id *id, int *fd, struct file_look *look);
