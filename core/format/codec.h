/* Compression of output. A file is a series of whole members, so that it needs no state between
 * writes and can be appended to. */
#pragma once

#include "rules/base/bytes.h"

struct codec {
    const char *ending;
    /* Appends one member that holds data, which may be empty. *scratch is NULL at first; the codec
     * keeps its working memory there, one per thread. */
    void (*compress)(void **scratch, struct bytes data, GString *out);
    void (*free_scratch)(void *scratch);
    /* Fills out, as far as its length, with the text that members begin with; shortens it if they
     * end or are damaged sooner. */
    void (*read_start)(struct bytes members, GString *out);
};

/* Ended by NULL. */
extern const struct codec *const codecs[];

/* The codec whose ending the path has, or NULL. */
const struct codec *codec_for(const char *path);
