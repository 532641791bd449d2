/* Reads an extent as blocks of whole records, which is what the engine takes. */
#pragma once

#include "core/input/records/block.h"
#include "core/preview/log/log.h"
#include "core/preview/task/task.h"

/* Returns a source of the records that start at or after `from`; if the file has grown, some may
 * lie past the extent's size. The source never fails: it skips a record that is too long, ends
 * early on a read error or a cancellation, and posts the reason to task run, which may be NULL.
 * Borrows its arguments. The text is decoded already, so the job's rules must not ask for that. */
struct block_source *extent_blocks(const struct extent *extent, uint64_t from,
                                   const struct job *job, struct task_run *task_run);

/* Steps back `count` record starts from offset, and returns that start; 0 if there are fewer. */
uint64_t extent_step_back(const struct extent *extent, uint64_t offset, size_t count,
                          const struct job *job);

/* In a merged extent, the line in its own input of the record that starts at offset; else 0. */
uint64_t extent_own_line(const struct extent *extent, uint64_t offset);
/* The reverse, within the input of the record at `near`: the record with that line, or its last. */
uint64_t extent_find_own_line(const struct extent *extent, uint64_t near, uint64_t line,
                              const struct job *job);

/* As extent_blocks, with the context that `before` and `after` need. For that it may begin with
 * some records before `from`, whose verdicts are not to be trusted. */
struct block_source *extent_blocks_in_context(const struct extent *extent, uint64_t from,
                                              const struct job *job, struct task_run *task_run);

/* As extent_blocks, for each extent of the log in turn. */
struct block_source *log_blocks(const struct log *log, const struct job *job,
                                struct task_run *task_run);
