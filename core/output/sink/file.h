/* What files.c, which fills buffers, shares with writes.c, which empties them. */
#pragma once

#include "core/base/ticket_lock.h"
#include "core/output/sink/files.h"
#include "core/output/sink/pages.h"

struct file {
    struct buffer buffer;

    bool holds_records;  /* from this run or an earlier one */
    bool needs_line_end; /* the existing file does not end with one */
    bool needs_member;
    uint64_t size; /* before compression, with what was there and what is buffered */
    uint64_t records;
    const struct codec *codec;
    struct folder_file *claim; /* NULL for standard output, and without a folder */

    uint64_t writes_queued;
    struct ticket_lock order;
    uint64_t bytes_written;

    bool is_stdout;
    const struct output_format *format;
    char path[];
};

/* One queued write: the bytes of buffer, which it owns, followed by those of borrowed. */
struct write {
    struct file *file;
    uint64_t ticket;
    struct buffer buffer;
    struct bytes borrowed;
};

struct write_queue {
    GArray *writes;
    GArray *parts; /* struct bytes */
    GString *gathered, *compressed;
    void **codec_scratch; /* by codec */
};

struct files {
    const struct job *job;
    struct folder *folder;
    GHashTable *by_path;
    GPtrArray *all;
    size_t limited_count; /* those that --max-files counts */
    size_t memory;
    size_t plain_waiting; /* the bytes in the buffers of files without a codec */
    struct page_pool *pool;

    _Atomic(GError *) failure;
};

/* The member that holds data, valid until the queue's next use. */
struct bytes write_queue_compress(struct write_queue *queue, const struct codec *codec,
                                  struct bytes data);
