#include "core/format/codec.h"

#include <zstd.h>

static void zstd_compress(void **scratch, struct bytes data, GString *out)
{
    if (!*scratch) {
        *scratch = ZSTD_createCCtx();
        if (!*scratch)
            g_error("out of memory");
        ZSTD_CCtx_setParameter(*scratch, ZSTD_c_checksumFlag, 1);
    }
    size_t start = out->len, room = ZSTD_compressBound(data.len);
    g_string_set_size(out, start + room);
    size_t len = ZSTD_compress2(*scratch, out->str + start, room, data.data, data.len);
    if (ZSTD_isError(len))
        g_error("zstd: %s", ZSTD_getErrorName(len));
    g_string_set_size(out, start + len);
}

static void zstd_free_scratch(void *scratch)
{
    ZSTD_freeCCtx(scratch);
}

static void zstd_read_start(struct bytes members, GString *out)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (!context)
        g_error("out of memory");
    ZSTD_inBuffer from = { members.data, members.len, 0 };
    ZSTD_outBuffer to = { out->str, out->len, 0 };
    while (!ZSTD_isError(ZSTD_decompressStream(context, &to, &from)) && to.pos < to.size &&
           from.pos < from.size)
        continue;
    ZSTD_freeDCtx(context);
    g_string_truncate(out, to.pos);
}

const struct codec zstd_codec = { ".zst", zstd_compress, zstd_free_scratch, zstd_read_start };
