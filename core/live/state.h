/* The state file of a run: its lock, its checkpoints and the journal between them. One thread at a
 * time. */
#pragma once

#include "core/live/state_format.h"

#include <sys/stat.h>

struct state;
/* Locks and reads path, which may be missing. Fails if another run has it, or it is damaged. */
struct state *state_open(const char *path, GError **error);
void state_free(struct state *state); /* accepts NULL */

/* What the file held: struct state_entry, until the first state_commit. */
const GArray *state_entries(const struct state *state);
/* When it was last written, in seconds since 1970. */
int64_t state_written_at(const struct state *state);
/* Fails, with the advice that goes with a state file that cannot be used. */
bool state_refuse(const struct state *state, const char *reason, GError **error);
bool state_is_file(const struct state *state, const struct stat *status);

/* Adds to the next checkpoint. Like state_log, it consumes a floating value. */
void state_add(struct state *state, enum entry_kind kind, GVariant *value);
/* Replaces the file by that checkpoint, with an empty journal if the run goes on. */
bool state_commit(struct state *state, bool goes_on, GError **error);
/* Adds to the journal. An entry outlasts a kill at once, and a power cut if it is durable. */
bool state_log(struct state *state, enum entry_kind kind, GVariant *value, bool durable,
               GError **error);
