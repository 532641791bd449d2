/* From the INPUT arguments to the inputs of a run. The lists are arrays of struct input * that own
 * their elements, and `arguments` is a NULL-terminated list in which none means `-`. */
#pragma once

#include "core/input/listing/content.h"
#include "core/job/left_out.h"
#include "core/job/policy.h"

/* A folder is read as folder_walk.h says, and so is a zip or a tar; families are arranged as
 * family.h says. Of the files found in those, it leaves out what job->rules, which may be NULL, do
 * not choose, and what is no text. With job->left_out, it notes there what it passes over, and
 * also leaves out copies of other inputs.
 *
 * ERROR_FAILED is a missing argument, or an archive that is past a limit or does not fit in TMPDIR.
 * ERROR_USAGE is an argument that is the output folder, or an archive in a mode other than
 * RUN_BATCH. In such a mode an archive in a folder stays an input, which its stream refuses. */
GPtrArray *inputs_list_for(const struct job *job, const char *const *arguments, enum run_mode mode,
                           GError **error);
/* For a caller that lists again and again: it opens no archive, refuses none, and notes nothing.
 * cache may be NULL. */
GPtrArray *inputs_list_again(const struct job *job, const char *const *arguments,
                             struct content_cache *cache, GError **error);
/* The same without rules. output_folder may be NULL or missing. */
GPtrArray *inputs_list(const char *const *arguments, const char *output_folder, GError **error);

/* Replaces each pipe in job->inputs that brings an archive by its members. Any other keeps what was
 * read from it as its head. Named pipes and terminals are not touched. The first pipe's bytes are
 * awaited for that long, and those of the others briefly, since one writer may serve them in turn.
 * Fails as inputs_list_for does, or with ERROR_CANCELLED. */
enum { WAIT_FOR_PIPE = -1, BRIEF_WAIT_MS = 300 };
bool inputs_open_pipes(const struct job *job, int wait_ms, GError **error);
