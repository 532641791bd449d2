/* Hadoop's SequenceFile, version 6, as lines of `key TAB value`. A header, record or block is taken
 * only once all of it has come, so no length field is trusted with an allocation. */
#include "core/base/writable.h"
#include "core/input/decoders/decoder.h"

#include <inttypes.h>
#include <isa-l/igzip_lib.h>

enum {
    HEADER_LIMIT = 1 << 20,
    BLOCK_SLACK = 16 << 20, /* Hadoop closes a block after 1 MB, unless it is told otherwise */
    MAX_NAME_SHOWN_LENGTH = 200,
};

enum writable { TEXT, LONG, INT, NOTHING, WRITABLE_COUNT };
static const char *const class_names[WRITABLE_COUNT] = {
    HADOOP_IO "Text",
    HADOOP_IO "LongWritable",
    HADOOP_IO "IntWritable",
    HADOOP_IO "NullWritable",
};

struct reader {
    size_t record_limit;
    enum { HEADER, RECORDS, COMPRESSED_RECORDS, BLOCKS } expects;
    enum writable key_class, value_class;
    char sync_marker[SYNC_MARKER_SIZE];
    struct inflate_state inflater;
    uint32_t wrapper; /* ISAL_ZLIB or ISAL_GZIP */
    GString *inflated[SECTION_COUNT];

    /* For the present call. The steps below return false to stop, and set status if that is not
     * just for want of input. */
    struct decoding *work;
    enum decode_status status;
};

static bool stop(struct reader *reader, enum decode_status status, char *reason)
{
    reader->status = status;
    reader->work->reason = reason;
    return false;
}

static bool damaged(struct reader *reader, const char *reason)
{
    return stop(reader, DECODE_DAMAGED, g_strdup(reason));
}

static bool refuse(struct reader *reader, const char *what, struct bytes name, const char *known)
{
    g_autofree char *start = g_strndup(name.data, MIN(name.len, MAX_NAME_SHOWN_LENGTH));
    g_autofree char *shown = g_strescape(start, NULL);
    return stop(reader, DECODE_REFUSED,
                g_strdup_printf("this SequenceFile uses the %s %s, and only %s are read; pipe it "
                                "in through `hadoop fs -text`",
                                what, shown, known));
}

static bool check_length(struct reader *reader, int64_t len, size_t limit)
{
    if (len < 0)
        return damaged(reader, "a negative length");
    return (uint64_t)len <= limit || damaged(reader, "a length beyond --max-record");
}

static bool find_class(struct reader *reader, struct bytes name, enum writable *class)
{
    for (*class = TEXT; *class < WRITABLE_COUNT; ++*class)
        if (bytes_equal(name, bytes_of(class_names[*class])))
            return true;
    return refuse(reader, "class", name, "Text, LongWritable, IntWritable and NullWritable");
}

static bool take_codec(struct reader *reader, struct bytes *in)
{
    struct bytes name;
    if (!writable_take_text(in, &name))
        return false;
    if (bytes_equal(name, bytes_of(HADOOP_IO "compress.DefaultCodec")) ||
        bytes_equal(name, bytes_of(HADOOP_IO "compress.DeflateCodec"))) /* its alias */
        reader->wrapper = ISAL_ZLIB;
    else if (bytes_equal(name, bytes_of(HADOOP_IO "compress.GzipCodec")))
        reader->wrapper = ISAL_GZIP;
    else
        return refuse(reader, "codec", name, "DefaultCodec and GzipCodec");
    return true;
}

static bool skip_metadata(struct bytes *in)
{
    int64_t pairs;
    if (!writable_take_number(in, 4, &pairs))
        return false;
    struct bytes name, value;
    for (; pairs > 0; pairs--)
        if (!writable_take_text(in, &name) || !writable_take_text(in, &value))
            return false;
    return true;
}

static bool take_header(struct reader *reader, struct bytes *in)
{
    struct bytes magic, key, value, flags, marker;
    if (!writable_take_bytes(in, strlen(SEQUENCEFILE_MAGIC), &magic))
        return false;
    if (!bytes_equal(magic, bytes_of(SEQUENCEFILE_MAGIC)))
        return stop(reader, DECODE_REFUSED,
                    g_strdup_printf("this SequenceFile has version %d, and only version 6 is read",
                                    magic.data[3]));
    if (!writable_take_text(in, &key) || !find_class(reader, key, &reader->key_class) ||
        !writable_take_text(in, &value) || !find_class(reader, value, &reader->value_class) ||
        !writable_take_bytes(in, 2, &flags))
        return false;
    bool compressed = flags.data[0], in_blocks = flags.data[1];
    if ((compressed && !take_codec(reader, in)) || !skip_metadata(in) ||
        !writable_take_bytes(in, SYNC_MARKER_SIZE, &marker))
        return false;
    memcpy(reader->sync_marker, marker.data, marker.len);
    reader->expects = !compressed ? RECORDS : in_blocks ? BLOCKS : COMPRESSED_RECORDS;
    return true;
}

/* Replaces *data with what it inflates to, which lasts until this section is next inflated. */
static bool inflate_section(struct reader *reader, enum block_section section, size_t limit,
                            struct bytes *data)
{
    struct inflate_state *inflater = &reader->inflater;
    GString *out = reader->inflated[section];
    isal_inflate_init(inflater);
    inflater->crc_flag = reader->wrapper;
    inflater->next_in = (uint8_t *)data->data;
    inflater->avail_in = data->len;
    size_t len = 0;
    do {
        size_t room = MIN(len + 4096, limit + 1 - len);
        g_string_set_size(out, len + room);
        inflater->next_out = (uint8_t *)out->str + len;
        inflater->avail_out = room;
        if (isal_inflate(inflater) != ISAL_DECOMP_OK ||
            (inflater->avail_out && inflater->block_state != ISAL_BLOCK_FINISH))
            return damaged(reader, "compressed data that does not inflate");
        len += room - inflater->avail_out;
        if (!check_length(reader, (int64_t)len, limit))
            return false;
    } while (inflater->block_state != ISAL_BLOCK_FINISH);
    *data = (struct bytes){ out->str, len };
    return true;
}

static bool print_writable(enum writable class, struct bytes stored, GString *out)
{
    struct bytes text;
    int64_t number;
    if (class == TEXT) {
        if (!writable_take_text(&stored, &text))
            return false;
        bytes_append(out, text);
    } else if (class != NOTHING) {
        if (!writable_take_number(&stored, class == LONG ? 8 : 4, &number))
            return false;
        char digits[24];
        g_snprintf(digits, sizeof digits, "%" PRId64, number);
        bytes_append(out, bytes_of(digits));
    }
    return stored.len == 0;
}

static bool print_pair(struct reader *reader, struct bytes key, struct bytes value)
{
    GString *out = reader->work->pieces;
    size_t start = out->len;
    bool sound = print_writable(reader->key_class, key, out);
    if (reader->key_class != NOTHING && reader->value_class != NOTHING)
        g_string_append_c(out, '\t');
    if (!sound || !print_writable(reader->value_class, value, out)) {
        g_string_truncate(out, start);
        return damaged(reader, "a key or value that does not fit its length");
    }
    g_string_append_c(out, '\n');
    return true;
}

static bool take_record(struct reader *reader, int64_t len, struct bytes *in)
{
    int64_t key_len;
    struct bytes key, value;
    if (!check_length(reader, len, reader->record_limit) ||
        !writable_take_number(in, 4, &key_len) || !writable_take_bytes(in, len, &value))
        return false;
    if (!writable_take_bytes(&value, key_len, &key))
        return damaged(reader, "a key that is longer than its record");
    if (reader->expects == COMPRESSED_RECORDS &&
        !inflate_section(reader, VALUES, reader->record_limit, &value))
        return false;
    return print_pair(reader, key, value);
}

static bool take_from_block(struct bytes *lengths, struct bytes *items, struct bytes *item)
{
    int64_t len;
    return writable_take_vint(lengths, &len) && writable_take_bytes(items, len, item);
}

static bool take_block(struct reader *reader, struct bytes *in)
{
    size_t limit = reader->record_limit + BLOCK_SLACK;
    struct bytes sections[SECTION_COUNT], key, value;
    int64_t count, len;
    if (!writable_take_vint(in, &count))
        return false;
    for (enum block_section i = 0; i < SECTION_COUNT; i++)
        if (!writable_take_vint(in, &len) || !check_length(reader, len, limit) ||
            !writable_take_bytes(in, len, &sections[i]))
            return false;
    for (enum block_section i = 0; i < SECTION_COUNT; i++)
        if (!inflate_section(reader, i, limit, &sections[i]))
            return false;

    for (; count > 0 && take_from_block(&sections[KEY_LENGTHS], &sections[KEYS], &key) &&
           take_from_block(&sections[VALUE_LENGTHS], &sections[VALUES], &value);
         count--)
        if (!print_pair(reader, key, value))
            return false;
    return (count == 0 && !sections[KEY_LENGTHS].len) ||
           damaged(reader, "a block with the wrong number of records");
}

static bool take_from_body(struct reader *reader, struct bytes *in)
{
    /* The format has no trailer. Another header is where `cat` joined two files. */
    if ((!in->len && reader->work->in_ended) || bytes_start_with(*in, SEQUENCEFILE_MAGIC)) {
        reader->expects = HEADER;
        return stop(reader, DECODE_END, NULL);
    }
    int64_t len;
    if (!writable_take_number(in, 4, &len))
        return false;
    if (len != SYNC_ESCAPE)
        return reader->expects == BLOCKS ? damaged(reader, "a block without a sync marker")
                                         : take_record(reader, len, in);
    struct bytes marker;
    if (!writable_take_bytes(in, SYNC_MARKER_SIZE, &marker))
        return false;
    if (memcmp(marker.data, reader->sync_marker, marker.len) != 0)
        return damaged(reader, "a wrong sync marker");
    return reader->expects != BLOCKS || take_block(reader, in);
}

static enum decode_status sequencefile_decode(void *state, struct decoding *work)
{
    struct reader *reader = state;
    reader->work = work;
    reader->status = DECODE_MORE;
    struct bytes in = work->in;
    if (reader->expects == HEADER ? take_header(reader, &in) : take_from_body(reader, &in))
        work->in = in;
    else if (reader->status == DECODE_MORE && reader->expects == HEADER &&
             work->in.len > HEADER_LIMIT)
        damaged(reader, "a header without an end");
    return reader->status;
}

static enum magic sequencefile_recognise(struct bytes head)
{
    enum magic name = magic_bytes(head, 0, LITERAL("SEQ")), version = magic_range(head, 3, 1, 6);
    return MIN(name, version);
}

static void *sequencefile_new(const struct stream_options *options)
{
    struct reader *reader = g_new0(struct reader, 1);
    reader->record_limit = MIN(options->max_record, INT32_MAX) + 2 * (size_t)VINT_MAX_BYTES;
    for (enum block_section i = 0; i < SECTION_COUNT; i++)
        reader->inflated[i] = g_string_new(NULL);
    return reader;
}

static void sequencefile_free(void *state)
{
    struct reader *reader = state;
    for (enum block_section i = 0; i < SECTION_COUNT; i++)
        g_string_free(reader->inflated[i], true);
    g_free(reader);
}

const struct decoder sequencefile_decoder = {
    .name = "SequenceFile",
    .recognise = sequencefile_recognise,
    .new = sequencefile_new,
    .free = sequencefile_free,
    .decode = sequencefile_decode,
    .gives_text = true,
};
