/* The decoder table. A decoder turns one member of a packed input into bytes; it never sees a
 * file, and leaves what lies between members to stage.h. */
#pragma once

#include "core/input/decoders/stream.h"

/* Ordered so that MIN is "and" and MAX is "or". */
enum magic { MAGIC_NO, MAGIC_MAYBE, MAGIC_YES };

/* Does head hold these bytes, or one byte in this range, at offset? MAYBE if it ends too soon. */
enum magic magic_bytes(struct bytes head, size_t offset, struct bytes wanted);
enum magic magic_range(struct bytes head, size_t offset, uint8_t low, uint8_t high);
#define LITERAL(text) ((struct bytes){ text, sizeof(text) - 1 })

struct decoding {
    struct bytes in;
    bool in_ended; /* nothing will follow in */
    char *out;
    size_t room;
    /* For a decoder whose output comes in pieces that may not fit: it appends them here and leaves
     * out alone. Empty at each call. */
    GString *pieces;
    char *reason;         /* of a failure; may stay NULL for DECODE_DAMAGED */
    uint64_t unconverted; /* bytes that were passed through */
};

static inline void decoding_advance(struct decoding *work, size_t taken, size_t made)
{
    work->in = bytes_slice(work->in, taken, work->in.len);
    work->out += made;
    work->room -= made;
}

enum decode_status {
    DECODE_MORE, /* if nothing was taken or made, the next call has more input behind the same */
    DECODE_END,  /* of a member, and all of it is out; the next call begins another */
    DECODE_DAMAGED,
    DECODE_REFUSED, /* it may be sound, but we do not read it */
};

struct decoder {
    const char *name;
    enum magic (*recognise)(struct bytes head);
    void *(*new)(const struct stream_options *options);
    void (*free)(void *state);
    /* Advances work, also when it fails. in.len and room fit in 32 bits, and room is not 0. */
    enum decode_status (*decode)(void *state, struct decoding *work);
    size_t (*memory)(const void *state); /* at most, for this member; NULL if that is little */
    bool gives_text; /* so its output is not searched for another magic number */
};

/* The decoder for what begins with head. Failing that, *undecided tells if more bytes may help. */
const struct decoder *decoder_for(struct bytes head, bool *undecided);

/* Converts from options->encoding to UTF-8. It has no magic number. */
extern const struct decoder encoding_decoder;
/* What one more ASCII letter takes: 2 bytes in UTF-16, 4 in UTF-32, else 1. */
size_t encoding_unit_size(const char *name);
