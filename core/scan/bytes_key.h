/* For a GHashTable whose keys begin with a struct bytes. */
#pragma once

#include "rules/base/bytes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static inline guint bytes_key_hash(const void *key)
{
    const struct bytes *bytes = key;
    return (guint)XXH3_64bits(bytes->data, bytes->len);
}

static inline gboolean bytes_key_equal(const void *a, const void *b)
{
    return bytes_equal(*(const struct bytes *)a, *(const struct bytes *)b);
}
