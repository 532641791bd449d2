/* The sink's files: buffers under one budget, and the writes that empty them. Putting is for one
 * thread at a time, in output order; the writes that it queues may run on any thread. */
#pragma once

#include "core/format/codec.h"
#include "core/output/sink.h"

struct files;
struct file;

/* Borrows job and folder, which may be NULL. */
struct files *files_new(const struct job *job, struct folder *folder, size_t memory);
void files_free(struct files *files);

/* Claims the file and queues its header, or checks that of a file to be appended to. The same path
 * gives the same file. codec may be NULL. */
struct file *files_open(struct files *files, const char *path, const struct output_format *format,
                        struct bytes header, const struct codec *codec, struct write_queue *queue,
                        GError **error);
/* With `lasts`, data stays valid until the queue is drained, and a large piece is not copied. */
void files_put(struct files *files, struct file *file, struct bytes data, uint64_t records,
               bool lasts, struct write_queue *queue);
/* Prefetches the end of its buffer, ahead of files_put. Accepts NULL. */
void file_prefetch(const struct file *file);
/* Would len more bytes take a file that holds a record past limit? */
bool file_would_pass(const struct file *file, size_t len, uint64_t limit);

bool files_are_over_budget(const struct files *files, size_t held_elsewhere);
/* Waits for other threads' writes, if a slow disk has let them pile up. The caller has none queued.
 */
void files_wait_for_room(struct files *files);
void files_flush_one(struct files *files, struct file *file, struct write_queue *queue);
void files_flush_all(struct files *files, struct write_queue *queue);
/* Flushes the files without a codec, once it does not pay to hold more for them. */
void files_flush_if_enough(struct files *files, struct write_queue *queue);

/* Does the queued writes, on several threads if they are many, and empties the queue. After one
 * failure, every later write fails. */
bool files_drain(struct files *files, struct write_queue *queue, GError **error);

/* Adds what has been written since the last call to report->outputs. */
void files_report(struct files *files, struct report *report);

/* For --max-files. */
bool counts_as_a_file(const char *path);
/* These two return false. */
bool fail_too_many_files(GError **error, const struct job *job, const char *path);
bool fail_two_formats(GError **error, const char *path);
