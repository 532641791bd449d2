/* From the INPUT arguments to the inputs of a run. */
#pragma once

#include "core/job/input.h"
#include "core/job/left_out.h"

/* Expands arguments, a NULL-terminated list in which none means `-`, to an array of struct input *
 * that owns its elements. A directory is read recursively in natural name order, and families are
 * arranged as family.h says. Left out of a directory are names that start with `_` or `.`,
 * output_folder (which may be NULL or missing), earlier outputs unless the directory is one,
 * sockets, FIFOs, devices, and a link to something that is read anyway. A missing argument is
 * ERROR_FAILED, and one that is the output folder ERROR_USAGE. */
GPtrArray *inputs_list(const char *const *arguments, const char *output_folder, GError **error);
/* The same, and adds what it passes over to left_out, which is from left_out_list_new. This one
 * also leaves out copies of other inputs, which takes reading them. */
GPtrArray *inputs_list_noting(const char *const *arguments, const char *output_folder,
                              GPtrArray *left_out, GError **error);
