/* The files that a live run and the earlier runs with its state file have written. It adds to those
 * without --append, and --force does not replace them. */
#pragma once

#include "core/live/state.h"
#include "core/output/folder.h"

/* Starts zeroed. */
struct known_outputs {
    struct own_outputs files; /* in this run's output folder */
    const char *folder;       /* as -o gave it */
    char *real_folder;
    GPtrArray *elsewhere; /* the values of ENTRY_FILES for other output folders */
    size_t pruned_count;  /* of files, when those that are gone were last forgotten */
};

/* Borrows folder, which should exist by now. state may be NULL. */
void known_outputs_load(struct known_outputs *known, const char *folder, const struct state *state);
void known_outputs_clear(struct known_outputs *known);
/* Adds them to the state's next checkpoint. */
void known_outputs_save(struct known_outputs *known, struct state *state);
