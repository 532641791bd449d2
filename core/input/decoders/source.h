/* The bottom of a stream: the bytes of a file or a pipe as they are, and the first failure that
 * anything above them met. */
#pragma once

#include "core/input/decoders/stream.h"

/* In every message that refuses an input for its encoding. */
#define ENCODING_REMEDY "; pass --encoding "

/* In the message about compressed data that ends too soon. */
#define DATA_IS_TRUNCATED " data is truncated at byte "

struct source {
    const struct input *input;
    int fd;
    struct stream_options options;
    bool may_wait; /* during the present stream_read */
    uint64_t offset;
    bool ended;
    GError *failure;
};

/* As stream_read, but the reason for STREAM_FAILED is left in source->failure. */
ssize_t source_read(struct source *source, char *buffer, size_t size);
/* Records ERROR_DAMAGED, with the input's name before the message, unless an earlier failure is
 * the real cause. Returns STREAM_FAILED. */
ssize_t source_fail(struct source *source, const char *format, ...) G_GNUC_PRINTF(2, 3);
