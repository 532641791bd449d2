#include "core/input/decoders/decoder.h"

#include <lz4frame.h>

static enum magic lz4_recognise(struct bytes head)
{
    return magic_bytes(head, 0, LITERAL("\x04\x22\x4d\x18"));
}

static void *lz4_new(const struct stream_options *options G_GNUC_UNUSED)
{
    LZ4F_dctx *context;
    if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)))
        g_error("out of memory");
    return context;
}

static void lz4_free(void *context)
{
    LZ4F_freeDecompressionContext(context);
}

/* The library does not tell. It keeps a block both packed and unpacked, of up to 4 MiB. */
static size_t lz4_memory(const void *context G_GNUC_UNUSED)
{
    return 8 << 20;
}

/* A call that fails does not tell what it wrote before. So what is decoded comes out first, and no
 * call gets both a block and the header after it, which the library's hint includes. */
static enum decode_status lz4_decode(void *context, struct decoding *work)
{
    size_t taken = 0, made = work->room;
    size_t hint = LZ4F_decompress(context, work->out, &made, work->in.data, &taken, NULL);
    if (hint && !LZ4F_isError(hint) && !made) {
        size_t wanted = hint > LZ4F_BLOCK_HEADER_SIZE ? hint - LZ4F_BLOCK_HEADER_SIZE : hint;
        taken = MIN(work->in.len, wanted);
        made = work->room;
        hint = LZ4F_decompress(context, work->out, &made, work->in.data, &taken, NULL);
    }
    if (LZ4F_isError(hint)) {
        work->reason = g_strdup(LZ4F_getErrorName(hint));
        return DECODE_DAMAGED;
    }
    decoding_advance(work, taken, made);
    return hint ? DECODE_MORE : DECODE_END;
}

const struct decoder lz4_decoder = {
    .name = "lz4",
    .recognise = lz4_recognise,
    .new = lz4_new,
    .free = lz4_free,
    .decode = lz4_decode,
    .memory = lz4_memory,
};
