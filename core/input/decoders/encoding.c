#include "core/input/decoders/decoder.h"

#include <errno.h>
#include <iconv.h>

#define NO_CONVERTER ((iconv_t)-1)

enum { PIECE_SIZE = 64 << 10 };

struct encoding {
    iconv_t converter;
    char *name;
    size_t unit; /* how far to step over bad input and stay in phase; 0 until that is needed */
};

static void *encoding_new(const struct stream_options *options)
{
    struct encoding *encoding = g_new0(struct encoding, 1);
    encoding->converter = iconv_open("UTF-8", options->encoding);
    encoding->name = g_strdup(options->encoding);
    return encoding;
}

static void encoding_free(void *state)
{
    struct encoding *encoding = state;
    if (encoding->converter != NO_CONVERTER)
        iconv_close(encoding->converter);
    g_free(encoding->name);
    g_free(encoding);
}

size_t encoding_unit_size(const char *name)
{
    gsize one = 0, two = 0;
    g_free(g_convert("a", 1, name, "UTF-8", NULL, &one, NULL));
    g_free(g_convert("aa", 2, name, "UTF-8", NULL, &two, NULL));
    return two > one ? two - one : 1;
}

/* Appends a piece, and returns why iconv stopped, or 0. Without in, it gives up the character that
 * it holds back in case an accent follows. */
static int convert(struct encoding *encoding, struct bytes *in, GString *pieces)
{
    size_t start = pieces->len, room = PIECE_SIZE;
    g_string_set_size(pieces, start + room);
    char *out = pieces->str + start, *next = in ? (char *)in->data : NULL;
    size_t result = iconv(encoding->converter, &next, in ? &in->len : NULL, &out, &room);
    int stop = result == (size_t)-1 ? errno : 0;
    if (in)
        in->data = next;
    g_string_set_size(pieces, out - pieces->str);
    return stop;
}

static void pass_through(struct encoding *encoding, struct decoding *work)
{
    if (!encoding->unit)
        encoding->unit = encoding_unit_size(encoding->name);
    size_t len = MIN(encoding->unit, work->in.len);
    bytes_append(work->pieces, bytes_slice(work->in, 0, len));
    decoding_advance(work, len, 0);
    work->unconverted += len;
}

static enum decode_status encoding_decode(void *state, struct decoding *work)
{
    struct encoding *encoding = state;
    if (encoding->converter == NO_CONVERTER) {
        work->reason = g_strdup_printf("cannot convert from %s; `iconv -l` lists the encodings",
                                       encoding->name);
        return DECODE_REFUSED;
    }
    if (!work->in.len && work->in_ended) {
        convert(encoding, NULL, work->pieces);
        return DECODE_END;
    }
    int stop = convert(encoding, &work->in, work->pieces);
    if (stop == EILSEQ || (stop == EINVAL && work->in_ended))
        pass_through(encoding, work);
    return DECODE_MORE;
}

const struct decoder encoding_decoder = {
    .name = "text",
    .new = encoding_new,
    .free = encoding_free,
    .decode = encoding_decode,
};
