/* xz, and its forerunner .lzma. */
#include "core/input/decoders/decoder.h"

#include <lzma.h>

enum { MEMORY_LIMIT_MIB = 256 }; /* xz -9 needs 65 */

static enum magic xz_recognise(struct bytes head)
{
    return magic_bytes(head, 0, LITERAL("\3757zXZ\0"));
}

/* .lzma has no magic number. Its header holds a byte of properties, the size of the dictionary and
 * that of the text, which all ones leaves open; the data then begins with 0. The sizes are taken to
 * be what encoders write, as `xz` itself does. */
static enum magic lzma_recognise(struct bytes head)
{
    enum { MAX_PROPERTIES = (4 * 5 + 4) * 9 + 8, DATA_OFFSET = 13, MAX_TEXT_BITS = 38 };
    enum magic magic = magic_range(head, 0, 0, MAX_PROPERTIES);
    magic = MIN(magic, magic_range(head, 1, 0, 0));
    magic = MIN(magic, magic_range(head, DATA_OFFSET, 0, 0));
    if (magic != MAGIC_YES) /* a short line does not wait for the rest of a header */
        return memchr(head.data, '\n', MIN(head.len, DATA_OFFSET)) ? MAGIC_NO : magic;

    uint32_t dictionary;
    uint64_t text;
    memcpy(&dictionary, head.data + 1, sizeof dictionary);
    memcpy(&text, head.data + 1 + sizeof dictionary, sizeof text);
    dictionary = GUINT32_FROM_LE(dictionary);
    text = GUINT64_FROM_LE(text);
    uint32_t leading_bits =
        dictionary >= LZMA_DICT_SIZE_MIN ? dictionary >> __builtin_ctz(dictionary) : 0;
    bool is_likely = (leading_bits == 1 || leading_bits == 3) &&
                     (text == UINT64_MAX || (head.data[0] == 0x5d && !(text >> MAX_TEXT_BITS)));
    return is_likely ? MAGIC_YES : MAGIC_NO;
}

/* lzma_auto_decoder reads both formats. */
static void begin_member(lzma_stream *xz)
{
    if (lzma_auto_decoder(xz, (uint64_t)MEMORY_LIMIT_MIB << 20, 0) != LZMA_OK)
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

static size_t xz_memory(const void *xz)
{
    return lzma_memusage(xz);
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

const struct decoder lzma_decoder = {
    .name = "lzma",
    .recognise = lzma_recognise,
    .new = xz_new,
    .free = xz_free,
    .decode = xz_decode,
    .memory = xz_memory,
};

const struct decoder xz_decoder = {
    .name = "xz",
    .recognise = xz_recognise,
    .new = xz_new,
    .free = xz_free,
    .decode = xz_decode,
    .memory = xz_memory,
};
