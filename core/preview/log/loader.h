/* The task that reads the inputs into a log and keeps it up to date. It publishes a struct log
 * after each change, until it is cancelled. */
#pragma once

#include "core/preview/log/log.h"
#include "core/preview/log/pipe_copy.h"

/* What a preview was opened on. Shared (shared.h). */
struct log_sources {
    GPtrArray *inputs;
    GPtrArray *pipes; /* for each input, its struct pipe_copy or NULL */
    char **arguments; /* may be NULL */
    char *output_folder;
    const struct ruleset *chosen_by; /* the rules under which the inputs were listed */
    GPtrArray *left_out;             /* what that left out, and the user should be told of */
    atomic_bool following;
};

/* Copies its arguments. The caller starts a pipe_copy_work task for each pipe. */
struct log_sources *log_sources_new(const struct job *job, const char *const *arguments,
                                    GError **error);
/* The log before anything has been read. */
struct log *log_sources_unread(const struct log_sources *sources);

/* Takes references to sources, previous and job's rules. previous is the last log that a loader
 * published, or NULL. Its files are read again, so that those rotated away since are not lost. */
void *loader_request(struct log_sources *sources, struct log *previous, const struct job *job);
task_work loader_work;
/* Would the loader produce the same text under these rules as under job's? If not, it must start
 * again. */
bool loader_reads_alike(const struct job *job, const struct ruleset *rules);
