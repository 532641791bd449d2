#include "core/format/deflate.h"

#include <isa-l/igzip_lib.h>

/* What does not compress is stored, in blocks of at most 64 KiB. */
enum { STORED_BLOCK = 65535, STORED_HEADER = 5, GZIP_WRAPPING = 18, ZLIB_WRAPPING = 6 };

struct deflater {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL2_DEFAULT];
};

size_t deflate_bound(enum deflate_wrapper wrapper, size_t len)
{
    return len + (len / STORED_BLOCK + 1) * STORED_HEADER +
           (wrapper == DEFLATE_GZIP ? GZIP_WRAPPING : ZLIB_WRAPPING);
}

void deflate_append(void **scratch, enum deflate_wrapper wrapper, struct bytes data, GString *out)
{
    if (!*scratch)
        *scratch = g_new(struct deflater, 1);
    struct deflater *deflater = *scratch;
    struct isal_zstream *stream = &deflater->stream;
    size_t start = out->len, room = deflate_bound(wrapper, data.len);
    g_string_set_size(out, start + room);

    isal_deflate_stateless_init(stream);
    stream->level = 2;
    stream->level_buf = deflater->tables;
    stream->level_buf_size = sizeof deflater->tables;
    stream->gzip_flag = wrapper == DEFLATE_GZIP ? IGZIP_GZIP : IGZIP_ZLIB;
    stream->end_of_stream = 1;
    stream->next_in = (uint8_t *)(data.len ? data.data : "");
    stream->avail_in = data.len;
    stream->next_out = (uint8_t *)out->str + start;
    stream->avail_out = room;
    int result = isal_deflate_stateless(stream);
    if (result != COMP_OK)
        g_error("ISA-L failed with code %d", result);
    g_string_set_size(out, start + stream->total_out);
}
