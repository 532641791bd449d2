/* The engine: blocks in, files out. engine_split is a whole batch run; the other calls are its
 * steps, for runs that follow their inputs or are spread over machines. */
#pragma once

#include "core/aggregate/reduction.h"
#include "core/input/records/block.h"
#include "core/output/sink.h"

/* Reads, routes, writes and publishes. Returns the concluded report, whose problems tell whether
 * the run was only partly done. On failure returns NULL, and nothing has been published. */
struct report *engine_split(const struct job *job, GError **error);

struct engine;
/* Borrows job, folder and report. With no folder, as in a dry run, bytes are counted and not
 * written. Opens the destinations that have no fields. */
struct engine *engine_new(const struct job *job, struct folder *folder, struct report *report,
                          GError **error);
void engine_free(struct engine *engine); /* accepts NULL */

/* Routes what source has until it ends or is idle, and adds the counts to the report. Fails as the
 * source does; after ERROR_DAMAGED the engine can go on with another source. */
bool engine_pump(struct engine *engine, struct block_source *source, GError **error);
/* Writes the reducers' results and all that is buffered, and lists the outputs in the report. */
bool engine_finish(struct engine *engine, GError **error);

struct sink *engine_sink(struct engine *engine);
struct reduction *engine_reduction(struct engine *engine); /* NULL if no rule reduces */
