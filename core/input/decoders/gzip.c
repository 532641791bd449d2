#include "core/input/decoders/decoder.h"

#include <isa-l/igzip_lib.h>

/* ISA-L counts a match as written before it checks the match, whose length is then a 10-bit symbol.
 * So after such a failure, up to this many of the last bytes are whatever the memory held. */
enum { MAX_UNWRITTEN = 1 << 10 };

struct gzip {
    struct inflate_state inflater;
    /* isal_inflate can read the header itself, but forgets its flags between two calls. */
    struct isal_gzip_header header;
    bool in_body;
};

static enum magic gzip_recognise(struct bytes head)
{
    return magic_bytes(head, 0, LITERAL("\x1f\x8b"));
}

static void begin_member(struct gzip *gzip)
{
    isal_inflate_init(&gzip->inflater);
    gzip->inflater.crc_flag = ISAL_GZIP_NO_HDR_VER;
    gzip->header = (struct isal_gzip_header){ 0 };
    gzip->in_body = false;
}

static void *gzip_new(const struct stream_options *options G_GNUC_UNUSED)
{
    struct gzip *gzip = g_new(struct gzip, 1);
    begin_member(gzip);
    return gzip;
}

static enum decode_status gzip_decode(void *state, struct decoding *work)
{
    struct gzip *gzip = state;
    struct inflate_state *inflater = &gzip->inflater;
    inflater->next_in = (uint8_t *)work->in.data;
    inflater->avail_in = work->in.len;
    inflater->next_out = (uint8_t *)work->out;
    inflater->avail_out = work->room;

    int result = ISAL_DECOMP_OK;
    if (!gzip->in_body) {
        result = isal_read_gzip_header(inflater, &gzip->header);
        gzip->in_body = result == ISAL_DECOMP_OK;
    }
    if (gzip->in_body)
        result = isal_inflate(inflater);
    size_t made = work->room - inflater->avail_out;
    if (result == ISAL_INVALID_SYMBOL || result == ISAL_INVALID_LOOKBACK)
        made -= MIN(made, MAX_UNWRITTEN);
    decoding_advance(work, work->in.len - inflater->avail_in, made);

    if (result == ISAL_INCORRECT_CHECKSUM)
        work->reason = g_strdup("wrong checksum, so the text that was read may be wrong too");
    if (result < 0)
        return DECODE_DAMAGED;
    if (inflater->block_state != ISAL_BLOCK_FINISH)
        return DECODE_MORE;
    begin_member(gzip);
    return DECODE_END;
}

const struct decoder gzip_decoder = {
    .name = "gzip",
    .recognise = gzip_recognise,
    .new = gzip_new,
    .free = g_free,
    .decode = gzip_decode,
};
