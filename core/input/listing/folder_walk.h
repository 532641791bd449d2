/* The files below a folder on disk. */
#pragma once

#include "core/job/input.h"
#include "rules/route/ruleset.h"

/* An input with this name and status. The caller sets its names. */
struct input *input_of_file(const char *name, const struct stat *status, bool is_regular);

struct folder_walk_options {
    const struct stat *output;   /* the output folder, which is not entered; may be NULL */
    const struct ruleset *rules; /* what `exclude` names is not looked at; may be NULL */
    GPtrArray *left_out;         /* may be NULL */
};

/* Appends a struct input * to inputs for each file, depth first in the order of entries_sort. What
 * cannot be looked at gives an unreadable one. Left out are names that start with `_` or `.`,
 * earlier outputs unless the folder is one, sockets, FIFOs, devices, and a link to something that
 * is listed anyway. */
void folder_walk(const char *path, const struct stat *status,
                 const struct folder_walk_options *options, GPtrArray *inputs);
