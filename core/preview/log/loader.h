/* The work that makes a log of the inputs and keeps it up to date. It publishes a struct log after
 * each change, until it is cancelled. */
#pragma once

#include "core/preview/log/log.h"
#include "core/preview/log/pipe_copy.h"

/* What a preview was opened on. Shared (shared.h). */
struct log_sources {
    GPtrArray *inputs;
    GPtrArray *pipes; /* for each input, its struct pipe_copy or NULL */
    char **arguments; /* may be NULL */
    char *output_folder;
    atomic_bool following;
};

/* Copies its arguments. The caller has the pipes copied. */
struct log_sources *log_sources_new(const struct job *job, const char *const *arguments,
                                    GError **error);
/* The log before anything has been read. */
struct log *log_sources_unread(const struct log_sources *sources);

/* Takes references to sources and to job's rules. */
void *loader_request(struct log_sources *sources, const struct job *job);
task_work loader_work;
/* Would job give the same log under these rules? */
bool loader_reads_alike(const struct job *job, const struct ruleset *rules);
