/* The lines of a block with their wrapping off. Records can only be formed in order, but Docker's
 * JSON, which costs far more, is parsed on several threads. */
#pragma once

#include "core/input/records/records.h"
#include "core/input/wrapping.h"
#include "core/job/job.h"

struct wrapped_lines;
struct wrapped_lines *wrapped_lines_new(void);
void wrapped_lines_free(struct wrapped_lines *wrapped);

/* Borrows lines until the next load. */
void wrapped_lines_load(struct wrapped_lines *wrapped, const struct job *job,
                        const struct records *lines);
/* Valid until the next call. */
struct wrapped_line wrapped_lines_at(struct wrapped_lines *wrapped, size_t index);
