/* The output side of a live run: the folder, the engine for the current rules, and checkpoints. */
#pragma once

#include "core/engine/engine.h"
#include "core/live/journal.h"
#include "core/live/known_outputs.h"
#include "core/live/tracker.h"

/* The caller sets the first three fields, which are borrowed, and zeroes the rest. */
struct live_writer {
    const struct job *job;
    struct tracker *tracker;
    struct report *report;

    struct journal *journal; /* NULL without a state file */
    struct folder *folder;   /* NULL in a dry run */
    struct engine *engine;   /* NULL between two rule sets */
    GVariant *sink_state;    /* from sink_save; it passes from one engine to the next */
    struct known_outputs known;
};

/* Locks the folder, undoes what an interrupted run wrote after its checkpoint, and starts the
 * engine. The tracker must have made a rescan. */
bool live_writer_open(struct live_writer *writer, GError **error);
void live_writer_destroy(struct live_writer *writer);

/* Call these before and after a change of job->rules. Starting again reopens the outputs. */
bool live_writer_stop_engine(struct live_writer *writer, GError **error);
bool live_writer_start_engine(struct live_writer *writer, GError **error);

/* Puts the outputs on disk, and then the state that counts them as written. */
bool live_writer_checkpoint(struct live_writer *writer, GError **error);
/* Writes what is left, and takes the last checkpoint. */
bool live_writer_finish(struct live_writer *writer, GError **error);
