#include "core/format/codec.h"

extern const struct codec gzip_codec, zstd_codec;

const struct codec *const codecs[] = { &gzip_codec, &zstd_codec, NULL };

const struct codec *codec_for(const char *path)
{
    for (const struct codec *const *codec = codecs; *codec; codec++)
        if (g_str_has_suffix(path, (*codec)->ending))
            return *codec;
    return NULL;
}
