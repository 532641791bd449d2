/* Hadoop's SequenceFile with Text keys and values: plain, or in blocks under DefaultCodec. */
#include "core/base/writable.h"
#include "core/format/deflate.h"
#include "core/format/format.h"

/* Hadoop draws a marker for each file. Ours is fixed, so that equal runs give equal files and a
 * later run can append. It must never change. */
static const char sync_marker[SYNC_MARKER_SIZE] = {
    '\x9c', '\x1e', '\xd3', '\x47', '\xb8', '\x05', '\xf1', '\x6a',
    '\xc2', '\x8d', '\x33', '\xe9', '\x74', '\xaf', '\x10', '\xdb',
};

enum {
    SYNC_SIZE = 4 + SYNC_MARKER_SIZE,
    SYNC_INTERVAL = 102400, /* this and the next are Hadoop's own defaults */
    BLOCK_SIZE = 1000000,
};

static void put_sync(GString *out)
{
    writable_put_int(out, SYNC_ESCAPE);
    bytes_append(out, (struct bytes){ sync_marker, sizeof sync_marker });
}

static void put_header(GString *out, bool in_blocks)
{
    g_string_append(out, SEQUENCEFILE_MAGIC);
    writable_put_text(out, bytes_of(HADOOP_IO "Text"));
    writable_put_text(out, bytes_of(HADOOP_IO "Text"));
    g_string_append_c(out, in_blocks); /* compressed */
    g_string_append_c(out, in_blocks);
    if (in_blocks)
        writable_put_text(out, bytes_of(HADOOP_IO "compress.DefaultCodec"));
    writable_put_int(out, 0); /* pairs of metadata */
    bytes_append(out, (struct bytes){ sync_marker, sizeof sync_marker });
}

/* The largest unit that still fits in a file after its header. */
static uint64_t room_after_header(const struct rule *rule, bool in_blocks)
{
    if (!rule || !rule->max_size)
        return UINT64_MAX;
    g_autoptr(GString) header = g_string_new(NULL);
    put_header(header, in_blocks);
    return rule->max_size - MIN(rule->max_size, header->len);
}

/* A record as the plain form stores it: the length of the pair, that of the key, and the pair. */
static void encode_pair(const struct output_record *record, GString *out)
{
    uint32_t lengths[2];
    size_t start = out->len, pair = start + sizeof lengths;
    g_string_set_size(out, pair);
    writable_put_text(out, record->key);
    lengths[1] = GUINT32_TO_BE(out->len - pair);
    writable_put_text(out, record->value);
    lengths[0] = GUINT32_TO_BE(out->len - pair);
    memcpy(out->str + start, lengths, sizeof lengths);
}

/* The plain form. Its writer only adds the syncs at which Hadoop can split the file. */

struct plain_writer {
    uint64_t room, since_sync;
};

static void plain_header(GString *out)
{
    put_header(out, false);
}

static void *plain_new(const struct rule *rule)
{
    struct plain_writer *writer = g_new0(struct plain_writer, 1);
    writer->room = room_after_header(rule, false);
    return writer;
}

static void plain_write(void *state, struct bytes encoded, const struct unit_output *out)
{
    struct plain_writer *writer = state;
    if (writer->since_sync >= SYNC_INTERVAL && SYNC_SIZE + encoded.len <= writer->room) {
        g_autoptr(GString) unit = g_string_new(NULL);
        put_sync(unit);
        bytes_append(unit, encoded);
        out->put(out->context, bytes_in(unit), 1);
        writer->since_sync = 0;
    } else {
        out->put(out->context, encoded, 1);
    }
    writer->since_sync += encoded.len;
}

static void plain_flush(void *state G_GNUC_UNUSED, bool final G_GNUC_UNUSED,
                        const struct unit_output *out G_GNUC_UNUSED)
{
}

static size_t plain_buffered(const void *state G_GNUC_UNUSED)
{
    return 0;
}

const struct output_format sequencefile_format = {
    .name = "sequencefile",
    .help = "Hadoop SequenceFile with Text keys and values",
    .encode = encode_pair,
    .header = plain_header,
    .writer = &(const struct record_writer){ .new = plain_new,
                                             .free = g_free,
                                             .write = plain_write,
                                             .flush = plain_flush,
                                             .buffered = plain_buffered },
};

/* The block form. */

struct block_writer {
    uint64_t room, records;
    GString *sections[SECTION_COUNT]; /* NULL while there are no records */
};

static void block_header(GString *out)
{
    put_header(out, true);
}

static void *block_new(const struct rule *rule)
{
    struct block_writer *writer = g_new0(struct block_writer, 1);
    writer->room = room_after_header(rule, true);
    return writer;
}

static void drop_sections(struct block_writer *writer)
{
    for (enum block_section i = 0; writer->records && i < SECTION_COUNT; i++)
        g_string_free(g_steal_pointer(&writer->sections[i]), true);
    writer->records = 0;
}

static void block_free(void *writer)
{
    drop_sections(writer);
    g_free(writer);
}

static size_t block_buffered(const void *state)
{
    const struct block_writer *writer = state;
    size_t total = 0;
    for (enum block_section i = 0; writer->records && i < SECTION_COUNT; i++)
        total += writer->sections[i]->len;
    return total;
}

/* The most that a block can take in the file, were len bytes not to compress at all. */
static size_t block_bound(size_t len)
{
    return SYNC_SIZE + VINT_MAX_BYTES + deflate_bound(DEFLATE_ZLIB, len) +
           SECTION_COUNT * (VINT_MAX_BYTES + deflate_bound(DEFLATE_ZLIB, 0));
}

static void block_flush(void *state, bool final G_GNUC_UNUSED, const struct unit_output *out)
{
    struct block_writer *writer = state;
    if (!writer->records)
        return;
    g_autoptr(GString) block = g_string_new(NULL);
    g_autoptr(GString) packed = g_string_new(NULL);
    g_autofree void *scratch = NULL;
    put_sync(block);
    writable_put_vint(block, writer->records);
    for (enum block_section i = 0; i < SECTION_COUNT; i++) {
        buffer_clear(packed);
        deflate_append(&scratch, DEFLATE_ZLIB, bytes_in(writer->sections[i]), packed);
        writable_put_text(block, bytes_in(packed));
    }
    uint64_t records = writer->records;
    drop_sections(writer);
    out->put(out->context, bytes_in(block), records);
}

static void block_write(void *state, struct bytes encoded, const struct unit_output *out)
{
    struct block_writer *writer = state;
    /* encoded.len is an upper bound: its two 4-byte lengths become two vints in the block. */
    if (block_bound(block_buffered(writer) + encoded.len) > writer->room)
        block_flush(writer, false, out);

    int64_t pair_len, key_len;
    struct bytes key;
    if (!writable_take_number(&encoded, 4, &pair_len) ||
        !writable_take_number(&encoded, 4, &key_len) ||
        !writable_take_bytes(&encoded, key_len, &key))
        g_return_if_reached();
    for (enum block_section i = 0; !writer->records && i < SECTION_COUNT; i++)
        writer->sections[i] = g_string_new(NULL);
    writer->records++;
    writable_put_vint(writer->sections[KEY_LENGTHS], key.len);
    bytes_append(writer->sections[KEYS], key);
    writable_put_vint(writer->sections[VALUE_LENGTHS], encoded.len);
    bytes_append(writer->sections[VALUES], encoded);
    if (block_buffered(writer) >= BLOCK_SIZE)
        block_flush(writer, false, out);
}

const struct output_format sequencefile_block_format = {
    .name = "sequencefile-block",
    .help = "Hadoop SequenceFile, block-compressed with DefaultCodec",
    .encode = encode_pair,
    .header = block_header,
    .writer = &(const struct record_writer){ .new = block_new,
                                             .free = block_free,
                                             .write = block_write,
                                             .flush = block_flush,
                                             .buffered = block_buffered },
};
