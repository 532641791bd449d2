/* Each quick way gives what the general one would. */
#include "tests/unit/support.h"

#include "core/input/listing/rotation.h"
#include "core/input/records/framer.h"
#include "rules/pattern/pattern.h"
#include "rules/text/plain_line.h"

START_TEST(a_byte_that_hides_text_is_seen_at_every_place)
{
    char line[80];
    memset(line, 'a', sizeof line);
    ck_assert(is_surely_plain((struct bytes){ line, sizeof line }));
    for (int tabs = 0; tabs < 2; tabs++)
        for (size_t len = 1; len <= sizeof line; len++)
            for (size_t at = 0; at < len; at++)
                for (size_t i = 0; i < 4; i++) {
                    memset(line, 'a', sizeof line);
                    memset(line, '\t', tabs);
                    line[at] = "\0\r\033\xef"[i];
                    if (is_surely_plain((struct bytes){ line, len }))
                        ck_abort_msg("missed at %zu of %zu", at, len);
                }
}

static void assert_same_on_a_line(struct matcher *matcher, const struct pattern *pattern,
                                  const char *text)
{
    matcher_aim(matcher, bytes_of(text));
    enum match_result wanted = matcher_find(matcher, pattern);
    struct bytes group = matcher_group(matcher, 1);
    matcher_aim_at_line(matcher, bytes_of(text));
    ck_assert_int_eq(matcher_find(matcher, pattern), wanted);
    if (wanted == MATCH_YES) {
        ck_assert_ptr_eq(matcher_group(matcher, 1).data, group.data);
        ck_assert_uint_eq(matcher_group(matcher, 1).len, group.len);
    }
}

START_TEST(a_dot_matches_the_same_in_a_single_line)
{
    const char *dots[] = { ".", ".*", ".*+", ".*?", ".+", ".++", ".{2,}", ".{0,3}", "(?-s).*" };
    const char *tails[] = { "", "$", "b", "(?<=b)", "\\r", "é", "\\b.", "x|(b.*)" };
    const char *texts[] = { "", "a", "ab", "a\rb", "abab\r", "aéb é", "a\xff b", "b\v\f\x85" };
    struct matcher *matcher = matcher_new();
    for (size_t i = 0; i < G_N_ELEMENTS(dots) * G_N_ELEMENTS(tails); i++) {
        g_autofree char *source = g_strdup_printf("^a?(%s)%s", dots[i % G_N_ELEMENTS(dots)],
                                                  tails[i / G_N_ELEMENTS(dots)]);
        struct pattern *pattern = pattern_compile(source, 0, NULL, NULL);
        for (size_t k = 0; k < G_N_ELEMENTS(texts); k++)
            assert_same_on_a_line(matcher, pattern, texts[k]);
        pattern_free(pattern);
    }
    matcher_free(matcher);
}

START_TEST(a_match_gets_as_much_stack_as_it_needs)
{
    struct pattern *pattern = pattern_compile("^(?:(a)|b)*$", 0, NULL, NULL);
    struct matcher *matcher = matcher_new();
    const size_t lengths[] = { 10, 5000, 500000, 5000, 10 };
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        g_autofree char *text = g_strnfill(lengths[i], 'a');
        matcher_aim(matcher, bytes_of(text));
        ck_assert_int_eq(matcher_find(matcher, pattern), MATCH_YES);
        ck_assert_uint_eq(matcher_group(matcher, 0).len, lengths[i]);
    }
    matcher_free(matcher);
    pattern_free(pattern);
}

START_TEST(a_name_loses_only_the_endings_of_compression)
{
    const char *names[][2] = {
        { "a.log.GZ", "a.log" },  { "a.lzma.tmp", "a" },    { "a.gz.xz", "a.gz" },
        { "a.1.tmp", "a.1" },     { "a.LOG.Tmp", "a.LOG" }, { "job.tmp", "job.tmp" },
        { ".gz", ".gz" },         { ".gz.tmp", ".gz.tmp" }, { ".tmp", ".tmp" },
        { "a.tmp.bz2", "a.tmp" }, { "a.gzip", "a.gzip" },   { "", "" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *bare = name_without_compression(names[i][0]);
        ck_assert_str_eq(bare, names[i][1]);
    }
}

/* Each matches the first line, and most of them depend on what follows their match. */
static const char *const record_starts[] = {
    "^20\\d\\d-",        "^\\d+\\b",           "^\\d{4}(?=.*x$)",   "^2024(?!.*y)",
    "^[\\d-]+ ",         "^\\d{4}(?<=4)-0\\B", "^(?:2024-.*x)",     "x$",
    "^2024-03-07 (?!b)", "^(?!.*y)",           "(?s)^(?!.{30})\\d", "^(?![\\s\\S]{30})\\d",
    "^(?!\\N{30})\\d",   "^(?!.{30})\\d",
};

START_TEST(a_record_starts_at_the_same_lines_after_many_alike)
{
    static const char *const lines[] = {
        "2024-03-07 a long line x\n", "2024-03-07 a long line y\n",
        "2024-03-07 b long line x\n", "2024a03-07 a long line x\n",
        "2024-0 -07 a long line x\n", "2024-03-07x\n",
        "2023-03-07 a long line z\n", "2024-03-07 a long line x and more of it\n",
        "\tat a.long.Line(x)\n",
    };
    struct ruleset rules = { .record_start = pattern_compile(record_starts[_i], 0, NULL, NULL) };
    struct framer *seasoned = framer_new(&rules);
    for (int i = 0; i < 1000; i++)
        ck_assert_int_eq(framer_test(seasoned, bytes_of(lines[0]), SOME_LINE), MATCH_YES);
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        struct framer *fresh = framer_new(&rules);
        ck_assert_int_eq(framer_test(seasoned, bytes_of(lines[i]), SOME_LINE),
                         framer_test(fresh, bytes_of(lines[i]), SOME_LINE));
        framer_free(fresh);
    }
    framer_free(seasoned);
    pattern_free(rules.record_start);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_byte_that_hides_text_is_seen_at_every_place);
    tcase_add_test(tests, a_dot_matches_the_same_in_a_single_line);
    tcase_add_test(tests, a_match_gets_as_much_stack_as_it_needs);
    tcase_add_test(tests, a_name_loses_only_the_endings_of_compression);
    tcase_add_loop_test(tests, a_record_starts_at_the_same_lines_after_many_alike, 0,
                        G_N_ELEMENTS(record_starts));
}
