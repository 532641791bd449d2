/* One table of aggregates that belongs to no rule, for a caller that chooses the records itself. It
 * is made as a rule's is. One thread at a time. */
#pragma once

#include "core/job/job.h"
#include "rules/expr/columns.h"

struct table_builder;
/* Borrows what job points to, and columns, which must have an aggregate. top is how many rows to
 * keep, or 0 for all. It uses about `memory` bytes, and spills past that. */
struct table_builder *table_builder_new(const struct job *job, const struct columns *columns,
                                        unsigned top, size_t memory);
void table_builder_free(struct table_builder *builder); /* accepts NULL */

/* Adds the record that fields has loaded. Fails if a run cannot be spilled. */
bool table_builder_add(struct table_builder *builder, struct fields *fields, GError **error);
/* Gives each row of cells, in the table's order and without the header. Once. Stops if take fails
 * or the job is cancelled. */
bool table_builder_finish(struct table_builder *builder,
                          bool (*take)(void *context, struct bytes row, GError **error),
                          void *context, GError **error);
