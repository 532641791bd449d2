#include "tests/unit/support.h"

#include "core/base/writable.h"
#include "core/format/deflate.h"
#include "core/format/format.h"
#include "core/input/decoders/decoder.h"

static const struct output_format *format_named(const char *name)
{
    const struct output_format *const *format = output_formats;
    while (strcmp((*format)->name, name) != 0)
        format++;
    return *format;
}

static void assert_encodes(const char *format, struct output_record record, struct bytes wanted)
{
    g_autoptr(GString) out = g_string_new(NULL);
    format_named(format)->encode(&record, out);
    ck_assert_msg(bytes_equal(bytes_in(out), wanted), "got %s", out->str);
}

START_TEST(text_has_a_tab_after_any_key_even_an_empty_one)
{
    struct output_record record = { .value = LITERAL("a\0b"), .line_end = LITERAL("\r\n") };
    assert_encodes("text", record, LITERAL("a\0b\r\n"));
    record.key = LITERAL("");
    assert_encodes("text", record, LITERAL("\ta\0b\r\n"));
}

START_TEST(jsonl_is_valid_whatever_the_bytes)
{
    struct output_record record = { .key = LITERAL("\xed\xa0\x80"),
                                    .value = LITERAL("\"\\\n\0\033é\xe9 \xe9\x94"),
                                    .file = "caf\xe9" };
    assert_encodes("jsonl", record,
                   LITERAL("{\"key\":\"���\",\"text\":\"\\\"\\\\\\n\\u0000\\u001Bé� ��\","
                           "\"file\":\"caf�\",\"rule\":null,\"fields\":{}}\n"));
}

START_TEST(jsonl_has_each_group_name_once)
{
    const char *names[] = { NULL, "id", "gone", "id", "gone", "id" };
    const struct bytes groups[] = {
        LITERAL("all"), { 0 }, { 0 }, LITERAL("7"), { 0 }, LITERAL("8")
    };
    struct rule rule = { .name = "r", .group_names = names, .group_count = G_N_ELEMENTS(names) };
    assert_encodes("jsonl",
                   (struct output_record){ .value = LITERAL(""), .rule = &rule, .groups = groups },
                   LITERAL("{\"text\":\"\",\"file\":null,\"rule\":\"r\","
                           "\"fields\":{\"id\":\"7\",\"gone\":null}}\n"));
}

START_TEST(vints_are_as_hadoop_writes_them)
{
    const struct {
        int64_t value;
        struct bytes stored;
    } cases[] = {
        { 0, LITERAL("\0") },
        { 127, LITERAL("\x7f") },
        { 128, LITERAL("\x8f\x80") },
        { 300, LITERAL("\x8e\1\x2c") },
        { 65536, LITERAL("\x8d\1\0\0") },
        { -112, LITERAL("\x90") },
        { -113, LITERAL("\x87\x70") },
        { -257, LITERAL("\x86\1\0") },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct bytes in = cases[i].stored;
        int64_t value;
        ck_assert(writable_take_vint(&in, &value) && !in.len);
        ck_assert_int_eq(value, cases[i].value);
        if (value >= 0) {
            g_autoptr(GString) out = g_string_new(NULL);
            writable_put_vint(out, value);
            ck_assert(bytes_equal(bytes_in(out), cases[i].stored));
        }
    }
}

/* Files that earlier versions wrote can be appended to only while this holds. */
START_TEST(a_sequencefile_always_has_the_same_header)
{
    g_autoptr(GString) out = g_string_new(NULL);
    format_named("sequencefile")->header(out);
    ck_assert(bytes_equal(bytes_in(out),
                          LITERAL("SEQ\6\31org.apache.hadoop.io.Text\31org.apache.hadoop.io.Text"
                                  "\0\0\0\0\0\0\x9c\x1e\xd3\x47\xb8\x05\xf1\x6a"
                                  "\xc2\x8d\x33\xe9\x74\xaf\x10\xdb")));
    assert_encodes("sequencefile", (struct output_record){ .value = LITERAL("ab") },
                   LITERAL("\0\0\0\4\0\0\0\1\0\2ab"));
}

static GString *noise(size_t len)
{
    GString *text = g_string_sized_new(len);
    g_autoptr(GRand) random = g_rand_new_with_seed(len);
    while (text->len < len)
        g_string_append_c(text, (char)g_rand_int(random));
    return text;
}

START_TEST(noise_deflates_within_the_bound)
{
    const size_t sizes[] = { 0, 1, 2, 7, 8, 9, 300, 65534, 65535, 65536, 131070, 131071, 1000000 };
    g_autofree void *scratch = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autoptr(GString) data = noise(sizes[i]);
        g_autoptr(GString) out = g_string_new(NULL);
        deflate_append(&scratch, i % 2 ? DEFLATE_GZIP : DEFLATE_ZLIB, bytes_in(data), out);
        ck_assert_uint_gt(out->len, sizes[i]);
        ck_assert_uint_le(out->len, deflate_bound(i % 2 ? DEFLATE_GZIP : DEFLATE_ZLIB, sizes[i]));
    }
}

struct units {
    uint64_t count, records, largest, synced;
};

static void measure(void *context, struct bytes unit, uint64_t records)
{
    struct units *units = context;
    units->count++;
    units->records += records;
    units->largest = MAX(units->largest, unit.len);
    units->synced += bytes_start_with(unit, "\xff\xff\xff\xff");
}

static struct units write_noise(const char *name, uint64_t max_size, unsigned records)
{
    const struct output_format *format = format_named(name);
    struct units units = { 0 };
    struct unit_output out = { measure, &units, NULL };
    struct rule rule = { .max_size = max_size };
    void *writer = format->writer->new (&rule);
    g_autoptr(GString) data = noise((size_t)records * 1000);
    for (size_t at = 0; at < data->len; at += 1000) {
        g_autoptr(GString) encoded = g_string_new(NULL);
        format->encode(&(struct output_record){ .value = { data->str + at, 1000 } }, encoded);
        format->writer->write(writer, bytes_in(encoded), &out);
    }
    format->writer->flush(writer, true, &out);
    ck_assert_uint_eq(format->writer->buffered(writer), 0);
    format->writer->free(writer);
    ck_assert_uint_eq(units.records, records);
    return units;
}

START_TEST(sequencefiles_have_syncs_for_hadoop_to_split_at)
{
    ck_assert_uint_eq(write_noise("sequencefile", 0, 2100).synced, 20);
    ck_assert_uint_eq(write_noise("sequencefile-block", 0, 2100).synced, 3);
}

START_TEST(a_block_fits_in_max_size_after_the_header)
{
    g_autoptr(GString) header = g_string_new(NULL);
    format_named("sequencefile-block")->header(header);
    for (uint64_t max_size = 3100; max_size < 3400; max_size += 7) {
        struct units units = write_noise("sequencefile-block", max_size, 6);
        ck_assert_uint_le(header->len + units.largest, max_size);
        ck_assert_uint_le(units.count, 3);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, text_has_a_tab_after_any_key_even_an_empty_one);
    tcase_add_test(tests, jsonl_is_valid_whatever_the_bytes);
    tcase_add_test(tests, jsonl_has_each_group_name_once);
    tcase_add_test(tests, vints_are_as_hadoop_writes_them);
    tcase_add_test(tests, a_sequencefile_always_has_the_same_header);
    tcase_add_test(tests, noise_deflates_within_the_bound);
    tcase_add_test(tests, sequencefiles_have_syncs_for_hadoop_to_split_at);
    tcase_add_test(tests, a_block_fits_in_max_size_after_the_header);
}
