/* Worker threads over a source of blocks. Each worker reads a block, scans it while the others
 * scan theirs, and delivers it when its turn comes, so results arrive in input order. */
#pragma once

#include "core/scan/scanner.h"

/* A step that returns false, with error set, stops the run. */
struct pipeline_steps {
    /* Called by one thread at a time, when a worker is first needed. The scanner is that worker's.
     */
    void *(*worker_new)(void *context, struct scanner *scanner);
    void (*worker_free)(void *worker);
    /* In parallel. The scanner is loaded with the block. */
    bool (*scan)(void *worker, const struct block *block, GError **error);
    /* In block order, one at a time; may be NULL. Skipped, like the next step, for a block whose
     * file shrank while it was scanned. */
    bool (*deliver)(void *worker, GError **error);
    /* In parallel again, whenever deliver was called, even if that failed; may be NULL. */
    bool (*follow_up)(void *worker, GError **error);
};

struct pipeline;
/* Borrows all its arguments. report, which may be NULL, gets the scanners' tallies and is told of
 * files that shrank. */
struct pipeline *pipeline_new(struct plan *plan, const struct pipeline_steps *steps, void *context,
                              struct report *report);
void pipeline_free(struct pipeline *pipeline); /* accepts NULL */

/* Works, on up to job->limits.threads threads, perhaps this one, until the source ends or is idle,
 * and returns when every block it gave is done. It may be called again. On failure, error is that
 * of the earliest block. */
bool pipeline_run(struct pipeline *pipeline, struct block_source *source, GError **error);
