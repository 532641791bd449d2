#include "core/format/codec.h"
#include "core/format/deflate.h"

#include <isa-l/igzip_lib.h>

enum { MAX_MEMBER_SIZE = 1 << 30 };

static void gzip_compress(void **scratch, struct bytes data, GString *out)
{
    while (data.len > MAX_MEMBER_SIZE) {
        deflate_append(scratch, DEFLATE_GZIP, bytes_slice(data, 0, MAX_MEMBER_SIZE), out);
        data = bytes_slice(data, MAX_MEMBER_SIZE, data.len);
    }
    deflate_append(scratch, DEFLATE_GZIP, data, out);
}

static void gzip_read_start(struct bytes members, GString *out)
{
    struct inflate_state *state = g_new(struct inflate_state, 1);
    size_t filled = 0;
    do {
        isal_inflate_init(state);
        state->crc_flag = ISAL_GZIP;
        state->next_in = (uint8_t *)members.data;
        state->avail_in = members.len;
        state->next_out = (uint8_t *)out->str + filled;
        state->avail_out = out->len - filled;
        if (isal_inflate(state) != ISAL_DECOMP_OK)
            break;
        filled = out->len - state->avail_out;
        members = bytes_slice(members, members.len - state->avail_in, members.len);
    } while (filled < out->len && members.len && state->block_state == ISAL_BLOCK_FINISH);
    g_free(state);
    g_string_truncate(out, filled);
}

const struct codec gzip_codec = { ".gz", gzip_compress, g_free, gzip_read_start };
