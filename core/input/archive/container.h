/* The entries of a zip or a tar, in their own order. This is the only user of libarchive, which
 * gets its bytes from a stream: its own filters miss damage, and would start other programs. */
#pragma once

#include "core/input/decoders/stream.h"

struct container;
/* Borrows stream, from which `head` has been read, and whose input has `size` bytes. A zip's stream
 * must be plain, and libarchive_load must have succeeded. Reads nothing yet. */
struct container *container_new(struct stream *stream, struct bytes head, uint64_t size,
                                bool is_zip);
void container_free(struct container *container);

struct container_entry {
    const char *name; /* as stored, and not to be trusted; valid until the next entry */
    enum { ENTRY_FILE, ENTRY_FOLDER, ENTRY_SPECIAL } type;
    bool is_encrypted, is_sparse;
    uint64_t size; /* as the header states it; UINT32_MAX if it does not */
    struct timespec changed;
    /* If not 0, the bytes lie at this offset of the input as they are. It may end before they do.
     */
    uint64_t offset;
};

enum container_status {
    CONTAINER_OK,
    CONTAINER_END,
    CONTAINER_DAMAGED, /* *why is set, for the caller to free */
};

/* Call it until the end: after damage it goes on with what can still be found. */
enum container_status container_next(struct container *container, struct container_entry *entry,
                                     char **why);
/* The next piece of the entry, valid until the next call, and where it belongs. The end and damage
 * may come with a last piece; for a sparse file that can be an empty one behind a hole. */
enum container_status container_read(struct container *container, struct bytes *data,
                                     uint64_t *offset, char **why);
/* After the end: why the stream failed, or NULL. The caller frees it. */
GError *container_take_failure(struct container *container);

#define CONTAINER_ENDS_WITHIN "the archive ends within it; what comes before was read"
