/* The tracker keeps the trails in step with the file system. A survey lists the inputs
 * (sightings.c), recognises the files that it knows (survey.c), and works out what the others are
 * (identify.c, logs.c): an old trail in a new file, a copy, a generation that it has not seen, or a
 * new log. Then it sorts the trails (order.c) and reports what may be missing (gaps.c). */
#pragma once

#include "core/live/events.h"
#include "core/live/follow.h"
#include "core/live/state.h"
#include "core/live/trail.h"

struct tracker {
    const struct job *job;
    const struct follow_options *options;
    struct state *state; /* may be NULL */
    struct report *report;
    struct events *events; /* NULL unless following */

    GPtrArray *trails; /* in reading order */
    GPtrArray *pipes;  /* trails too, which are never surveyed or saved */
    GPtrArray *inputs; /* struct input *, what must not be written */
    bool has_files;    /* some INPUT is not a pipe */
    bool wants_survey; /* what it knows is out of date */
    bool has_news;     /* for the state file */

    /* The file INPUTs of earlier surveys, as absolute paths. The value is NULL for another run's.
     */
    GHashTable *roots;
    struct input *standard_input;
    bool has_surveyed;
    GQueue open; /* the trails that hold descriptors, least recently used first */
    unsigned max_open;
};

/* Borrows its arguments, and takes up the trails of state. Fails if those are unusable. */
struct tracker *tracker_new(const struct job *job, const struct follow_options *options,
                            struct state *state, struct report *report, GError **error);
void tracker_free(struct tracker *tracker); /* accepts NULL */

/* Fails only the first time, if an INPUT cannot be used. Later trouble is a problem in the report.
 */
bool tracker_survey(struct tracker *tracker, GError **error);
/* Makes the trails whose files have been written due, or asks for a survey. */
void tracker_collect_events(struct tracker *tracker);
/* Adds the trails to the state's next checkpoint. */
void tracker_save(struct tracker *tracker);

/* Sets trail->fd, closing other trails to stay under the descriptor limit. It differs, and a survey
 * is asked for, if the trail's name has gone to another file. A failure is reported. */
enum finding tracker_open(struct tracker *tracker, struct trail *trail);
/* Frees the feed too. */
void tracker_close(struct tracker *tracker, struct trail *trail);
/* Closes a trail that has no file any more, and stops watching it. */
void tracker_lose(struct tracker *tracker, struct trail *trail);
/* A warning that, unlike one in a report, is given each time that it happens. */
void tracker_warn(struct tracker *tracker, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Notes, with errno, a problem with the file. */
void tracker_cannot_read(struct tracker *tracker, const struct input *input);
/* Opens the file that has this id and is called as input is. Otherwise as tracker_open. */
enum finding tracker_open_file(struct tracker *tracker, const struct input *input,
                               const struct file_id *id, int *fd, struct file_look *look);
