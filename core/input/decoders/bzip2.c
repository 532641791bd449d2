#include "core/input/decoders/decoder.h"

#include <bzlib.h>

/* "BZh" could begin a line, so the level and the mark of a block, or of the end, must follow. */
static enum magic bzip2_recognise(struct bytes head)
{
    enum magic name = magic_bytes(head, 0, LITERAL("BZh")), level = magic_range(head, 3, '1', '9');
    enum magic block = magic_bytes(head, 4, LITERAL("1AY&SY"));
    enum magic end = magic_bytes(head, 4, LITERAL("\x17\x72\x45\x38\x50\x90"));
    return MIN(MIN(name, level), MAX(block, end));
}

static void begin_member(bz_stream *bzip2)
{
    if (BZ2_bzDecompressInit(bzip2, 0, 0) != BZ_OK)
        g_error("out of memory");
}

static void *bzip2_new(const struct stream_options *options G_GNUC_UNUSED)
{
    bz_stream *bzip2 = g_new0(bz_stream, 1);
    begin_member(bzip2);
    return bzip2;
}

static void bzip2_free(void *bzip2)
{
    BZ2_bzDecompressEnd(bzip2);
    g_free(bzip2);
}

/* The library does not tell. This is its manual's figure for the largest blocks. */
static size_t bzip2_memory(const void *state G_GNUC_UNUSED)
{
    return 3700 << 10;
}

static enum decode_status bzip2_decode(void *state, struct decoding *work)
{
    bz_stream *bzip2 = state;
    bzip2->next_in = (char *)work->in.data;
    bzip2->avail_in = work->in.len;
    bzip2->next_out = work->out;
    bzip2->avail_out = work->room;
    int result = BZ2_bzDecompress(bzip2);
    decoding_advance(work, work->in.len - bzip2->avail_in, work->room - bzip2->avail_out);

    if (result != BZ_STREAM_END)
        return result == BZ_OK ? DECODE_MORE : DECODE_DAMAGED;
    BZ2_bzDecompressEnd(bzip2);
    begin_member(bzip2);
    return DECODE_END;
}

const struct decoder bzip2_decoder = {
    .name = "bzip2",
    .recognise = bzip2_recognise,
    .new = bzip2_new,
    .free = bzip2_free,
    .decode = bzip2_decode,
    .memory = bzip2_memory,
};
