/* The text of an extent as the engine takes it: blocks of whole records. */
#pragma once

#include "core/input/block.h"
#include "core/preview/log/log.h"
#include "core/preview/task.h"

/* The records that start at or after `from`. It may give some past the extent's size, if the file
 * has grown. It skips a record that is too long, and ends early if the file cannot be read or the
 * job is cancelled, so it never fails; it tells errand, unless that is NULL. Borrows its arguments.
 * The job's rules must ask for no decoding, which has been done. */
struct block_source *extent_blocks(const struct extent *extent, uint64_t from,
                                   const struct job *job, struct errand *errand);

/* Where the count-th record that starts before offset does so; 0 if there are fewer. */
uint64_t extent_step_back(const struct extent *extent, uint64_t offset, size_t count,
                          const struct job *job);

/* As extent_blocks, with the context that `before` and `after` need. For that it may begin with
 * some records before `from`, whose verdicts are not to be trusted. */
struct block_source *extent_blocks_in_context(const struct extent *extent, uint64_t from,
                                              const struct job *job, struct errand *errand);

/* As extent_blocks, for each extent of the log in turn. */
struct block_source *log_blocks(const struct log *log, const struct job *job,
                                struct errand *errand);
