/* Finding where records begin in the middle of a plain file, without reading it from its start. */
#pragma once

#include "core/input/cutter.h"

/* The first record whose first line starts at or after offset; the end of the file if there is
 * none. Whether lines before it have started a record is judged from the last
 * job->limits.max_record bytes. Fails with ERROR_DAMAGED, or with ERROR_FAILED on a record past
 * that limit. */
bool range_find_boundary(const struct job *job, const struct input *input, int fd, uint64_t offset,
                         struct cut_position *boundary, GError **error);
/* The clock as the records before a boundary, which may be the file's size, leave it. On entry
 * *clock is zero or the previous generation's. Unless the job needs times, it looks back
 * only a little way. */
bool range_find_clock(const struct job *job, const struct input *input, int fd, uint64_t boundary,
                      struct midnights *midnights, struct clock *clock, GError **error);
