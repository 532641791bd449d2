/* --max-record. A record's last LF does not count. */
#pragma once

#include "core/input/records/block.h"
#include "core/job/job.h"

/* Fails with ERROR_FAILED, naming the likely cause, and returns false. record may be a beginning.
 */
bool refuse_long_record(const struct job *job, const struct input *input, struct bytes record,
                        uint64_t offset, GError **error);
/* Costs nothing unless the block is itself past the limit. Without groups_lines, each line counts
 * by itself. */
bool check_record_lengths(const struct job *job, const struct block *block, bool groups_lines,
                          GError **error);

/* Has text CRs before its end and no LF, as a file with the line ends of the old Mac OS has? */
bool has_only_crs(struct bytes text);
