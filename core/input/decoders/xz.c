#include "core/input/decoder.h"

#include <lzma.h>

enum { MEMORY_LIMIT_MIB = 256 }; /* xz -9 needs 65 */

static enum magic xz_recognise(struct bytes head)
{
    return magic_bytes(head, 0, LITERAL("\3757zXZ\0"));
}

static void begin_member(lzma_stream *xz)
{
    if (lzma_stream_decoder(xz, (uint64_t)MEMORY_LIMIT_MIB << 20, 0) != LZMA_OK)
        g_error("out of memory");
}

static void *xz_new(const struct stream_options *options G_GNUC_UNUSED)
{
    lzma_stream *xz = g_new0(lzma_stream, 1);
    begin_member(xz);
    return xz;
}

static void xz_free(void *xz)
{
    lzma_end(xz);
    g_free(xz);
}

static enum decode_status xz_decode(void *state, struct decoding *work)
{
    lzma_stream *xz = state;
    xz->next_in = (const uint8_t *)work->in.data;
    xz->avail_in = work->in.len;
    xz->next_out = (uint8_t *)work->out;
    xz->avail_out = work->room;
    lzma_ret result = lzma_code(xz, LZMA_RUN);
    decoding_advance(work, work->in.len - xz->avail_in, work->room - xz->avail_out);

    switch (result) {
    case LZMA_OK:
    case LZMA_BUF_ERROR:
        return DECODE_MORE;
    case LZMA_STREAM_END:
        begin_member(xz);
        return DECODE_END;
    case LZMA_MEMLIMIT_ERROR:
        work->reason = g_strdup_printf(
            "its xz dictionary needs over %d MiB; pipe it in through `xz -dc`", MEMORY_LIMIT_MIB);
        return DECODE_REFUSED;
    default:
        return DECODE_DAMAGED;
    }
}

const struct decoder xz_decoder = {
    .name = "xz",
    .recognise = xz_recognise,
    .new = xz_new,
    .free = xz_free,
    .decode = xz_decode,
};
