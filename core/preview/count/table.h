/* The task that builds a struct reduced_table. It publishes results for ever larger parts of the
 * log, so that the first come soon. */
#pragma once

#include "core/preview/reader.h"

/* With whole_only, a table that is shown already is not replaced by a partial one. */
void *table_order(struct subject subject, size_t rule, bool whole_only);
task_work table_work;
