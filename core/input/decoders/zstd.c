#include "core/input/decoders/decoder.h"

#include <zstd.h>
#include <zstd_errors.h>

static enum magic zstd_recognise(struct bytes head)
{
    return magic_bytes(head, 0, LITERAL("\x28\xb5\x2f\xfd"));
}

static void *zstd_new(const struct stream_options *options G_GNUC_UNUSED)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (!context)
        g_error("out of memory");
    return context;
}

static void zstd_free(void *context)
{
    ZSTD_freeDCtx(context);
}

static size_t zstd_memory(const void *context)
{
    return ZSTD_sizeof_DCtx(context);
}

/* libzstd does not report the output of a call that fails. Each call therefore either flushes
 * output or consumes input, so that no text before the damage is lost. */
static enum decode_status zstd_decode(void *context, struct decoding *work)
{
    ZSTD_inBuffer in = { work->in.data, 0, 0 };
    ZSTD_outBuffer out = { work->out, work->room, 0 };
    size_t result = ZSTD_decompressStream(context, &out, &in);
    if (result && !ZSTD_isError(result) && !out.pos) {
        in.size = work->in.len;
        out.size = 0;
        result = ZSTD_decompressStream(context, &out, &in);
    }
    decoding_advance(work, in.pos, out.pos);

    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge) {
        work->reason = g_strdup("its zstd window is over 128 MiB; pipe it in through "
                                "`zstd -dc --long=31`");
        return DECODE_REFUSED;
    }
    if (ZSTD_isError(result)) {
        work->reason = g_strdup(ZSTD_getErrorName(result));
        return DECODE_DAMAGED;
    }
    return result ? DECODE_MORE : DECODE_END;
}

const struct decoder zstd_decoder = {
    .name = "zstd",
    .recognise = zstd_recognise,
    .new = zstd_new,
    .free = zstd_free,
    .decode = zstd_decode,
    .memory = zstd_memory,
};
