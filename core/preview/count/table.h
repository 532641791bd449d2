/* The work that makes a struct reduced_table: first of the log's start, then of more and more. */
#pragma once

#include "core/preview/reader.h"

/* With whole_only, a table that is shown already is not replaced by a partial one. */
void *table_order(struct subject subject, size_t rule, bool whole_only);
task_work table_work;
