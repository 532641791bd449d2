#include "core/format/codec.h"
#include "core/format/deflate.h"

enum { LARGEST_MEMBER = 1 << 30 };

static void gzip_compress(void **scratch, struct bytes data, GString *out)
{
    while (data.len > LARGEST_MEMBER) {
        deflate_append(scratch, DEFLATE_GZIP, bytes_slice(data, 0, LARGEST_MEMBER), out);
        data = bytes_slice(data, LARGEST_MEMBER, data.len);
    }
    deflate_append(scratch, DEFLATE_GZIP, data, out);
}

const struct codec gzip_codec = { ".gz", gzip_compress, g_free };
