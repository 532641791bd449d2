/* A file or a folder on its way into a listing, and the order within one folder. */
#pragma once

#include "core/input/listing/rotation.h"

struct entry {
    char *path;
    const char *name; /* the last part of path */
    struct rotation rotation;
    bool is_folder;
};

/* Takes path. */
void entry_init(struct entry *entry, char *path);
void entry_clear(struct entry *entry);
/* Sets the rotations of one folder's entries, and sorts them: by natural name order, with each
 * family together and oldest first. The elements begin with a struct entry. */
void entries_sort(GPtrArray *entries);
