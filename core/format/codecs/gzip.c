#include "core/format/codec.h"
#include "core/format/deflate.h"

enum { MAX_MEMBER_SIZE = 1 << 30 };

static void gzip_compress(void **scratch, struct bytes data, GString *out)
{
    while (data.len > MAX_MEMBER_SIZE) {
        deflate_append(scratch, DEFLATE_GZIP, bytes_slice(data, 0, MAX_MEMBER_SIZE), out);
        data = bytes_slice(data, MAX_MEMBER_SIZE, data.len);
    }
    deflate_append(scratch, DEFLATE_GZIP, data, out);
}

const struct codec gzip_codec = { ".gz", gzip_compress, g_free };
