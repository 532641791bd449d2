#include "tests/unit/support.h"

#include "core/base/os.h"
#include "core/base/writable.h"
#include "core/format/codec.h"
#include "core/format/deflate.h"
#include "core/input/decoders/decoder.h"
#undef fail /* Check has a macro of this name */
#include "rules/base/error.h"

#include <bzlib.h>
#include <lz4frame.h>
#include <lzma.h>
#include <sys/stat.h>
#include <unistd.h>

enum packing { GZIP, ZSTD, XZ, BZIP2, LZ4, PACKING_COUNT };

static void pack(enum packing packing, struct bytes text, GString *out)
{
    if (packing <= ZSTD) {
        const struct codec *codec = codec_for(packing == GZIP ? "a.gz" : "a.zst");
        void *scratch = NULL;
        codec->compress(&scratch, text, out);
        codec->free_scratch(scratch);
        return;
    }
    unsigned room = 2 * text.len + 1000;
    size_t start = out->len;
    char *packed = g_string_set_size(out, start + room)->str + start;
    size_t len = 0;
    if (packing == XZ) {
        ck_assert_int_eq(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, NULL, (uint8_t *)text.data,
                                                 text.len, (uint8_t *)packed, &len, room),
                         LZMA_OK);
    } else if (packing == BZIP2) {
        ck_assert(!BZ2_bzBuffToBuffCompress(packed, &room, (char *)text.data, text.len, 1, 0, 0));
        len = room;
    } else {
        LZ4F_preferences_t checked = { .frameInfo.contentChecksumFlag = 1 };
        len = LZ4F_compressFrame(packed, room, text.data, text.len, &checked);
    }
    g_string_truncate(out, start + len);
}

static GString *numbered_lines(unsigned count)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(text, "line %u is %x\n", i, i * 2654435761U);
    return text;
}

/* A stream, what it has given so far, and the other end of its file or pipe. */
typedef struct {
    struct input input;
    struct stream *stream;
    int writer;
    size_t read_size;
    GString *text;
    GError *error;
} Reading;

static void reading_free(Reading *reading)
{
    stream_free(reading->stream);
    close(reading->input.fd);
    close(reading->writer);
    g_string_free(reading->text, true);
    g_clear_error(&reading->error);
    g_free(reading);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reading, reading_free)

static Reading *reading_new(bool is_regular, struct stream_options options)
{
    int ends[2];
    if (is_regular) {
        ends[0] = os_temporary_file(NULL);
        ends[1] = dup(ends[0]);
    } else {
        ck_assert_int_eq(pipe(ends), 0);
    }
    options.max_record = 1 << 20;
    Reading *reading = g_new(Reading, 1);
    *reading = (Reading){ .input = { .name = "in", .fd = ends[0], .is_regular = is_regular },
                          .writer = ends[1],
                          .read_size = 100000,
                          .text = g_string_new(NULL) };
    reading->stream = stream_new(&reading->input, ends[0], &options);
    return reading;
}

/* Writes more and reads what there is, without waiting. Returns why the reading stopped. */
static ssize_t feed(Reading *reading, struct bytes more)
{
    if (!os_write(reading->writer, more))
        ck_abort();
    g_autofree char *buffer = g_malloc(reading->read_size);
    ssize_t got;
    while ((got = stream_read(reading->stream, buffer, reading->read_size, false,
                              &reading->error)) > 0)
        bytes_append(reading->text, (struct bytes){ buffer, got });
    return got;
}

static ssize_t close_pipe(Reading *reading)
{
    close(reading->writer);
    reading->writer = -1;
    return feed(reading, LITERAL(""));
}

static Reading *read_whole(struct bytes file, const char *encoding)
{
    Reading *reading = reading_new(true, (struct stream_options){ .encoding = encoding });
    reading->input.size = file.len;
    if (feed(reading, file) == STREAM_IDLE)
        ck_abort_msg("a finished file is idle");
    return reading;
}

/* The file gives this text at once, and also byte by byte through a pipe into a tiny buffer. */
static void assert_reads_as(struct bytes file, const char *encoding, struct bytes text)
{
    g_autoptr(Reading) whole = read_whole(file, encoding);
    ck_assert_msg(!whole->error, "%s", whole->error ? whole->error->message : "");
    ck_assert_msg(bytes_equal(bytes_in(whole->text), text), "got \"%.200s\"", whole->text->str);

    g_autoptr(Reading) slow = reading_new(false, (struct stream_options){ .encoding = encoding });
    slow->read_size = 3;
    for (size_t i = 0; i < file.len; i++)
        ck_assert_int_eq(feed(slow, bytes_slice(file, i, i + 1)), STREAM_IDLE);
    ck_assert_int_eq(close_pipe(slow), STREAM_END);
    ck_assert(bytes_equal(bytes_in(slow->text), text));
}

static void assert_fails_after(struct bytes file, const char *text, const char *message)
{
    g_autoptr(Reading) reading = read_whole(file, NULL);
    ck_assert(g_error_matches(reading->error, LOGSPLIT_ERROR, ERROR_DAMAGED));
    assert_contains(reading->error->message, message);
    assert_bytes(bytes_in(reading->text), text);
}

START_TEST(text_that_resembles_a_magic_number_stays_text)
{
    const struct bytes texts[] = {
        LITERAL(""),     LITERAL("B"),       LITERAL("BZh"),     LITERAL("BZh9 started\n"),
        LITERAL("SEQ"),  LITERAL("SEQ 1\n"), LITERAL("SEQ\n"),   LITERAL("SEQ\t"),
        LITERAL("PK\n"), LITERAL("P*M\n"),   LITERAL("\0\0\0a"), LITERAL("\xef\xbb\xbf"),
        LITERAL("\x1f"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_reads_as(texts[i], NULL, texts[i]);
}

START_TEST(a_short_first_line_does_not_wait_for_more)
{
    g_autoptr(Reading) reading = reading_new(false, (struct stream_options){ 0 });
    ck_assert_int_eq(feed(reading, LITERAL("B")), STREAM_IDLE);
    assert_bytes(bytes_in(reading->text), "");
    ck_assert_int_eq(feed(reading, LITERAL("\n")), STREAM_IDLE);
    assert_bytes(bytes_in(reading->text), "B\n");
}

START_TEST(members_are_read_in_turn_through_padding)
{
    g_autoptr(GString) text = numbered_lines(300);
    g_autoptr(GString) file = g_string_new(NULL);
    pack(_i, bytes_slice(bytes_in(text), 0, 1), file);
    pack(_i, LITERAL(""), file);
    bytes_append(file, LITERAL("\0\0\0\0"));
    pack(_i, bytes_slice(bytes_in(text), 1, 4000), file);
    pack((_i + 1) % PACKING_COUNT, bytes_slice(bytes_in(text), 4000, text->len), file);
    bytes_append(file, LITERAL("\0\0\0"));
    assert_reads_as(bytes_in(file), NULL, bytes_in(text));
}

START_TEST(a_large_member_outlasts_every_buffer)
{
    g_autoptr(GString) text = numbered_lines(60000);
    g_autoptr(GString) file = g_string_new(NULL);
    pack(_i, bytes_in(text), file);
    g_autoptr(Reading) reading = read_whole(bytes_in(file), NULL);
    ck_assert_ptr_null(reading->error);
    ck_assert(g_string_equal(reading->text, text));
    ck_assert(!stream_is_plain(reading->stream));
    ck_assert_uint_eq(stream_consumed(reading->stream), file->len);
}

START_TEST(a_cut_anywhere_is_damage_after_the_good_text)
{
    g_autoptr(GString) file = g_string_new(NULL);
    pack(_i, LITERAL("first\n"), file);
    size_t first_len = file->len;
    pack(_i, LITERAL("second\n"), file);
    for (size_t len = first_len + 1; len < file->len; len++) {
        g_autoptr(Reading) reading = read_whole((struct bytes){ file->str, len }, NULL);
        ck_assert(g_error_matches(reading->error, LOGSPLIT_ERROR, ERROR_DAMAGED));
        ck_assert(g_str_has_prefix(reading->text->str, "first\n"));
        ck_assert(g_str_has_prefix("first\nsecond\n", reading->text->str));
    }
    assert_fails_after((struct bytes){ file->str, file->len - 1 }, "first\nsecond\n", "truncated");
}

START_TEST(a_flipped_bit_never_changes_the_text_unnoticed)
{
    g_autoptr(GString) text = numbered_lines(20);
    g_autoptr(GString) file = g_string_new(NULL);
    pack(_i, bytes_in(text), file);
    for (size_t at = 10; at < file->len; at++) {
        file->str[at] ^= 4;
        g_autoptr(Reading) reading = read_whole(bytes_in(file), NULL);
        ck_assert_msg(reading->error || g_string_equal(reading->text, text), "byte %zu", at);
        file->str[at] ^= 4;
    }
}

START_TEST(a_bad_trailer_comes_after_all_the_text)
{
    g_autoptr(GString) file = g_string_new(NULL);
    pack(_i, LITERAL("text\n"), file);
    file->str[file->len - 2] ^= 1;
    assert_fails_after(bytes_in(file), "text\n", "damaged");
    file->str[file->len - 2] ^= 1;
    g_string_append(file, "appended by mistake\n");
    assert_fails_after(bytes_in(file), "text\n", "what follows it was not read");
}

START_TEST(a_growing_file_is_idle_until_it_stops_growing)
{
    g_autoptr(GString) file = g_string_new(NULL);
    pack(_i, LITERAL("text\n"), file);
    g_autoptr(Reading) reading = reading_new(true, (struct stream_options){ .growing = true });
    for (size_t i = 0; i < file->len; i++) {
        for (int look = 0; look < 20; look++)
            ck_assert_int_eq(feed(reading, LITERAL("")), STREAM_IDLE);
        ck_assert_int_eq(feed(reading, (struct bytes){ file->str + i, 1 }), STREAM_IDLE);
    }
    assert_bytes(bytes_in(reading->text), "text\n");
    stream_stop_growing(reading->stream);
    ck_assert_int_eq(feed(reading, LITERAL("")), STREAM_END);
}

START_TEST(a_gzip_header_may_have_every_optional_field)
{
    g_autoptr(GString) member = g_string_new(NULL);
    pack(GZIP, LITERAL("text\n"), member);
    g_autoptr(GString) file = g_string_new(NULL);
    bytes_append(file, LITERAL("\x1f\x8b\x08\x1e\0\0\0\0\0\3\4\0AB\0\0app.log\0note\0\xee\x85"));
    bytes_append(file, bytes_slice(bytes_in(member), 10, member->len));
    assert_reads_as(bytes_in(file), NULL, LITERAL("text\n"));
}

START_TEST(skippable_frames_are_skipped)
{
    const struct bytes skippable = LITERAL("\x5a\x2a\x4d\x18\3\0\0\0abc\x50\x2a\x4d\x18\0\0\0\0");
    g_autoptr(GString) file = g_string_new_len(skippable.data, skippable.len);
    pack(LZ4, LITERAL("a\n"), file);
    bytes_append(file, skippable);
    pack(ZSTD, LITERAL("b\n"), file);
    bytes_append(file, skippable);
    assert_reads_as(bytes_in(file), NULL, LITERAL("a\nb\n"));
}

START_TEST(packing_is_undone_four_times_and_no_more)
{
    g_autoptr(GString) file = g_string_new("text\n");
    for (enum packing packing = GZIP; packing < PACKING_COUNT; packing++) {
        assert_reads_as(bytes_in(file), NULL, LITERAL("text\n"));
        g_autoptr(GString) inner = file;
        file = g_string_new(NULL);
        pack(packing, bytes_in(inner), file);
    }
    assert_fails_after(bytes_in(file), "", "more than 4 times");
}

START_TEST(archives_are_refused_with_the_remedy)
{
    char tar[1024] = "app.log";
    g_strlcpy(tar + 257, "ustar", 8);
    g_autoptr(GString) file = g_string_new(NULL);
    pack(GZIP, (struct bytes){ tar, sizeof tar }, file);
    assert_fails_after(bytes_in(file), "", "in: it is a tar archive");
    assert_fails_after(LITERAL("PK\3\4\24\0"), "", "`unzip`");
}

START_TEST(a_file_that_shrank_is_damaged)
{
    g_autoptr(Reading) reading = reading_new(true, (struct stream_options){ 0 });
    reading->input.size = 10;
    ck_assert_int_eq(feed(reading, LITERAL("a\n")), STREAM_FAILED);
    assert_contains(reading->error->message, "ended at byte 2 of 10");
    assert_bytes(bytes_in(reading->text), "a\n");
}

START_TEST(a_plain_file_can_seek)
{
    g_autoptr(Reading) reading = read_whole(LITERAL("a\nb\n"), NULL);
    ck_assert(stream_is_plain(reading->stream));
    stream_seek(reading->stream, 2);
    ck_assert_int_eq(feed(reading, LITERAL("")), STREAM_END);
    assert_bytes(bytes_in(reading->text), "a\nb\nb\n");
}

START_TEST(cancelling_ends_the_wait_for_a_fifo_without_a_writer)
{
    ck_assert_int_eq(mkfifo("fifo", 0600), 0);
    struct input input = { .name = "fifo", .fd = -1 };
    atomic_bool cancel = true;
    int fd = input_open(&input, NULL);
    struct stream *stream = stream_new(&input, fd, &(struct stream_options){ .cancel = &cancel });
    g_autoptr(GError) error = NULL;
    char byte;
    ck_assert_int_eq(stream_read(stream, &byte, 1, true, &error), STREAM_FAILED);
    ck_assert_int_eq(error->code, ERROR_CANCELLED);
    stream_free(stream);
}

START_TEST(characters_survive_being_split_between_reads)
{
    assert_reads_as(LITERAL("\xb4\xed\xce\xf3\n"), "GBK", LITERAL("错误\n"));
    assert_reads_as(LITERAL("\x3d\xd8\x00\xde\n\0"), "UTF-16LE", LITERAL("😀\n"));
    assert_reads_as(LITERAL("\033$B8l\033(B\n"), "ISO-2022-JP", LITERAL("語\n"));
    assert_reads_as(LITERAL("a"), "CP1258", LITERAL("a")); /* held back until the flush */
}

START_TEST(bytes_that_do_not_convert_pass_and_are_counted)
{
    assert_reads_as(LITERAL("a\xff\xb4\xed\xb4\nb\xb4"), "GBK", LITERAL("a\xff错\xb4\nb\xb4"));
    assert_reads_as(LITERAL("a\0\x01\xdc"
                            "b\0c"),
                    "UTF-16LE",
                    LITERAL("a\x01\xdc"
                            "bc"));
    g_autoptr(Reading) reading = read_whole(LITERAL("a\xff\xb4\xed\xb4\nb\xb4"), "GBK");
    ck_assert_uint_eq(stream_unconverted(reading->stream), 3);
}

START_TEST(a_byte_order_mark_overrules_the_encoding_and_needs_one)
{
    assert_reads_as(LITERAL("\xfe\xff\0a"), "UTF-16LE", LITERAL("a"));
    assert_reads_as(LITERAL("\xff\xfe\0\0a\0\0\0"), "GBK", LITERAL("a"));
    assert_reads_as(LITERAL("\xef\xbb\xbf错"), "GBK", LITERAL("\xef\xbb\xbf错"));
    g_autoptr(GString) file = g_string_new(NULL);
    pack(GZIP,
         LITERAL("\xff\xfe"
                 "a\0"),
         file);
    assert_reads_as(bytes_in(file), "UTF-16", LITERAL("a"));
    assert_fails_after(bytes_in(file), "", "--encoding UTF-16");
}

#define MARKER "0123456789abcdef"
#define SYNC "\xff\xff\xff\xff" MARKER

static GString *sequencefile(const char *key, const char *value, const char *codec, bool in_blocks)
{
    GString *file = g_string_new(SEQUENCEFILE_MAGIC);
    writable_put_text(file, bytes_of(key));
    writable_put_text(file, bytes_of(value));
    g_string_append_c(file, codec != NULL);
    g_string_append_c(file, in_blocks);
    if (codec)
        writable_put_text(file, bytes_of(codec));
    bytes_append(file, LITERAL("\0\0\0\1\4host\3web" MARKER));
    return file;
}

static GString *deflated(enum deflate_wrapper wrapper, struct bytes data)
{
    GString *out = g_string_new(NULL);
    g_autofree void *scratch = NULL;
    deflate_append(&scratch, wrapper, data, out);
    return out;
}

static void put_record(GString *file, struct bytes key, struct bytes value)
{
    writable_put_int(file, (int32_t)(key.len + value.len));
    writable_put_int(file, (int32_t)key.len);
    bytes_append(file, key);
    bytes_append(file, value);
}

START_TEST(sequencefile_pairs_read_as_lines)
{
    g_autoptr(GString) file =
        sequencefile(HADOOP_IO "LongWritable", HADOOP_IO "IntWritable", NULL, false);
    put_record(file, LITERAL("\x80\0\0\0\0\0\0\0"), LITERAL("\xff\xff\xff\xfe"));
    bytes_append(file, LITERAL(SYNC));
    put_record(file, LITERAL("\0\0\0\0\0\0\1\0"), LITERAL("\0\0\0\7"));

    g_autoptr(GString) second = sequencefile(HADOOP_IO "NullWritable", HADOOP_IO "Text",
                                             HADOOP_IO "compress.GzipCodec", false);
    g_autoptr(GString) value = deflated(DEFLATE_GZIP, LITERAL("\3SEQ"));
    put_record(second, LITERAL(""), bytes_in(value));
    bytes_append(file, bytes_in(second));

    const struct bytes text = LITERAL("-9223372036854775808\t-2\n256\t7\nSEQ\n");
    assert_reads_as(bytes_in(file), NULL, text);
    g_autoptr(GString) packed = deflated(DEFLATE_GZIP, bytes_in(file));
    assert_reads_as(bytes_in(packed), NULL, text);
}

static GString *one_block(unsigned count, struct bytes keys)
{
    GString *file = sequencefile(HADOOP_IO "Text", HADOOP_IO "NullWritable",
                                 HADOOP_IO "compress.DefaultCodec", true);
    bytes_append(file, LITERAL(SYNC));
    writable_put_vint(file, count);
    const struct bytes sections[] = { LITERAL("\2\1"), keys, LITERAL("\0\0"), LITERAL("") };
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        g_autoptr(GString) section = deflated(DEFLATE_ZLIB, sections[i]);
        writable_put_text(file, bytes_in(section));
    }
    return file;
}

START_TEST(sequencefile_blocks_must_add_up)
{
    g_autoptr(GString) sound = one_block(2, LITERAL("\1a\0"));
    assert_reads_as(bytes_in(sound), NULL, LITERAL("a\n\n"));
    assert_fails_after((struct bytes){ sound->str, sound->len - 1 }, "", "truncated");
    g_autoptr(GString) too_many = one_block(3, LITERAL("\1a\0"));
    assert_fails_after(bytes_in(too_many), "a\n\n", "wrong number of records");
    g_autoptr(GString) too_few = one_block(1, LITERAL("\1a\0"));
    assert_fails_after(bytes_in(too_few), "a\n", "wrong number of records");

    g_autofree char *zeros = g_malloc0(18 << 20);
    g_autoptr(GString) bomb = one_block(2, (struct bytes){ zeros, 18 << 20 });
    assert_fails_after(bytes_in(bomb), "", "--max-record");
}

START_TEST(sequencefile_damage_is_named_after_the_good_records)
{
    const struct {
        struct bytes tail;
        const char *message;
    } cases[] = {
        { LITERAL("\x7f\xff\xff\xff"), "--max-record" },
        { LITERAL("\xff\xff\xff\xfe"), "negative length" },
        { LITERAL("\0\0\0\2\0\0\0\3\0\0"), "longer than its record" },
        { LITERAL("\0\0\0\2\0\0\0\1\0\5"), "does not fit" },
        { LITERAL("\xff\xff\xff\xff"
                  "0123456789abcdeX"),
          "wrong sync marker" },
        { LITERAL("\0\0\0\2\0\0"), "truncated" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) file = sequencefile(HADOOP_IO "Text", HADOOP_IO "Text", NULL, false);
        put_record(file, LITERAL("\1k"), LITERAL("\1v"));
        bytes_append(file, cases[i].tail);
        assert_fails_after(bytes_in(file), "k\tv\n", cases[i].message);
    }
}

START_TEST(other_sequencefiles_are_refused_by_name)
{
    g_autoptr(GString) class = sequencefile(HADOOP_IO "Text", "my.Pair\033", NULL, false);
    assert_fails_after(bytes_in(class), "", "the class my.Pair\\033,");
    g_autoptr(GString) codec = sequencefile(HADOOP_IO "Text", HADOOP_IO "Text", "x.Snappy", true);
    assert_fails_after(bytes_in(codec), "", "the codec x.Snappy,");
    assert_fails_after(LITERAL("SEQ\5"), "", "version 5");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, text_that_resembles_a_magic_number_stays_text);
    tcase_add_test(tests, a_short_first_line_does_not_wait_for_more);
    tcase_add_loop_test(tests, members_are_read_in_turn_through_padding, 0, PACKING_COUNT);
    tcase_add_loop_test(tests, a_large_member_outlasts_every_buffer, 0, PACKING_COUNT);
    tcase_add_loop_test(tests, a_cut_anywhere_is_damage_after_the_good_text, 0, PACKING_COUNT);
    tcase_add_loop_test(tests, a_flipped_bit_never_changes_the_text_unnoticed, 0, PACKING_COUNT);
    tcase_add_loop_test(tests, a_bad_trailer_comes_after_all_the_text, 0, PACKING_COUNT);
    tcase_add_loop_test(tests, a_growing_file_is_idle_until_it_stops_growing, 0, PACKING_COUNT);
    tcase_add_test(tests, a_gzip_header_may_have_every_optional_field);
    tcase_add_test(tests, skippable_frames_are_skipped);
    tcase_add_test(tests, packing_is_undone_four_times_and_no_more);
    tcase_add_test(tests, archives_are_refused_with_the_remedy);
    tcase_add_test(tests, a_file_that_shrank_is_damaged);
    tcase_add_test(tests, a_plain_file_can_seek);
    tcase_add_test(tests, cancelling_ends_the_wait_for_a_fifo_without_a_writer);
    tcase_add_test(tests, characters_survive_being_split_between_reads);
    tcase_add_test(tests, bytes_that_do_not_convert_pass_and_are_counted);
    tcase_add_test(tests, a_byte_order_mark_overrules_the_encoding_and_needs_one);
    tcase_add_test(tests, sequencefile_pairs_read_as_lines);
    tcase_add_test(tests, sequencefile_blocks_must_add_up);
    tcase_add_test(tests, sequencefile_damage_is_named_after_the_good_records);
    tcase_add_test(tests, other_sequencefiles_are_refused_by_name);
}
