#include "core/input/decoders/decoder.h"

#include <isa-l/igzip_lib.h>

struct gzip {
    struct inflate_state inflater, before_call;
    /* isal_inflate can read the header itself, but forgets its flags between two calls. */
    struct isal_gzip_header header;
    bool in_body, nears_damage;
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
    gzip->in_body = gzip->nears_damage = false;
}

static void *gzip_new(const struct stream_options *options G_GNUC_UNUSED)
{
    struct gzip *gzip = g_new(struct gzip, 1);
    begin_member(gzip);
    return gzip;
}

/* ISA-L counts a match as written before it finds it invalid, so the end of that call's text is
 * whatever the memory held. It also drops text that it had no room to give. */
static bool spoils_text(int result)
{
    return result == ISAL_INVALID_SYMBOL || result == ISAL_INVALID_LOOKBACK ||
           result == ISAL_INVALID_BLOCK;
}

/* Gives one more byte only once all text is out, so the failing call has none worth keeping. */
static int inflate_by_bytes(struct inflate_state *inflater)
{
    const uint8_t *end = inflater->next_in + inflater->avail_in;
    int result;
    for (inflater->avail_in = 0;; inflater->avail_in++) {
        uint32_t room = inflater->avail_out;
        if (spoils_text(result = isal_inflate(inflater)))
            inflater->avail_out = room;
        if (result < 0 || !inflater->avail_out || inflater->block_state == ISAL_BLOCK_FINISH ||
            inflater->next_in + inflater->avail_in == end)
            break;
    }
    inflater->avail_in = end - inflater->next_in;
    return result;
}

static int inflate_body(struct gzip *gzip, bool is_start)
{
    struct inflate_state *inflater = &gzip->inflater;
    if (gzip->nears_damage)
        return inflate_by_bytes(inflater);
    uint8_t *in = inflater->next_in, *out = inflater->next_out;
    uint32_t in_len = inflater->avail_in, room = inflater->avail_out;
    if (!is_start) /* the copy would slow a file of many small members */
        gzip->before_call = *inflater;
    int result = isal_inflate(inflater);
    if (!spoils_text(result))
        return result;
    if (is_start)
        begin_member(gzip);
    else
        *inflater = gzip->before_call;
    gzip->in_body = gzip->nears_damage = true;
    inflater->next_in = in;
    inflater->avail_in = in_len;
    inflater->next_out = out;
    inflater->avail_out = room;
    return inflate_by_bytes(inflater);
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
    bool is_start = !gzip->in_body;
    if (is_start) {
        result = isal_read_gzip_header(inflater, &gzip->header);
        gzip->in_body = result == ISAL_DECOMP_OK;
    }
    if (gzip->in_body)
        result = inflate_body(gzip, is_start);
    decoding_advance(work, work->in.len - inflater->avail_in, work->room - inflater->avail_out);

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
