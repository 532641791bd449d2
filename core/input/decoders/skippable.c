/* The skippable frame that zstd and lz4 share. A file may begin with one, as those of pzstd do, and
 * only the frame after it tells which of the two the file is. */
#include "core/input/decoders/decoder.h"

enum { MAGIC_SIZE = 4, HEADER_SIZE = 8 };

static enum magic skippable_recognise(struct bytes head)
{
    enum magic first = magic_range(head, 0, 0x50, 0x5f);
    enum magic rest = magic_bytes(head, 1, LITERAL("\x2a\x4d\x18"));
    return MIN(first, rest);
}

static void *skippable_new(const struct stream_options *options G_GNUC_UNUSED)
{
    return g_new0(uint64_t, 1);
}

static enum decode_status skippable_decode(void *state, struct decoding *work)
{
    uint64_t *left = state;
    if (!*left) {
        if (work->in.len < HEADER_SIZE)
            return DECODE_MORE;
        uint32_t size;
        memcpy(&size, work->in.data + MAGIC_SIZE, sizeof size);
        *left = (uint64_t)HEADER_SIZE + GUINT32_FROM_LE(size);
    }
    size_t skipped = MIN(*left, work->in.len);
    decoding_advance(work, skipped, 0);
    *left -= skipped;
    return *left ? DECODE_MORE : DECODE_END;
}

const struct decoder skippable_decoder = {
    .name = "zstd or lz4",
    .recognise = skippable_recognise,
    .new = skippable_new,
    .free = g_free,
    .decode = skippable_decode,
};
