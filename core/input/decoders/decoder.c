#include "core/input/decoders/decoder.h"

extern const struct decoder gzip_decoder, zstd_decoder, xz_decoder, bzip2_decoder, lz4_decoder,
    skippable_decoder, sequencefile_decoder, lzma_decoder;

static const struct decoder *const decoders[] = {
    &gzip_decoder, &zstd_decoder,      &xz_decoder,           &bzip2_decoder,
    &lz4_decoder,  &skippable_decoder, &sequencefile_decoder, &lzma_decoder,
};

const struct decoder *decoder_for(struct bytes head, bool *undecided)
{
    *undecided = false;
    for (size_t i = 0; i < G_N_ELEMENTS(decoders); i++) {
        enum magic magic = decoders[i]->recognise(head);
        if (magic == MAGIC_YES)
            return decoders[i];
        *undecided |= magic == MAGIC_MAYBE;
    }
    return NULL;
}

enum magic magic_range(struct bytes head, size_t offset, uint8_t low, uint8_t high)
{
    if (offset >= head.len)
        return MAGIC_MAYBE;
    uint8_t byte = head.data[offset];
    return byte >= low && byte <= high ? MAGIC_YES : MAGIC_NO;
}

enum magic magic_bytes(struct bytes head, size_t offset, struct bytes wanted)
{
    enum magic magic = MAGIC_YES;
    for (size_t i = 0; i < wanted.len && magic == MAGIC_YES; i++)
        magic = magic_range(head, offset + i, wanted.data[i], wanted.data[i]);
    return magic;
}
