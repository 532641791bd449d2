/* Patterns, visible text, masks and JSON fields. */
#include "rules/field/json_fields.h"
#include "rules/route/mask.h"
#include "rules/text/visible.h"
#include "tests/unit/preview_support.h"

static enum match_result find(const char *source, unsigned flags, struct bytes text)
{
    struct pattern *pattern = pattern_compile(source, flags, NULL, NULL);
    ck_assert_msg(pattern, "%s", source);
    struct matcher *matcher = matcher_new();
    matcher_aim(matcher, text);
    enum match_result result = matcher_find(matcher, pattern);
    if (!memchr(text.data, '\n', text.len)) {
        matcher_aim_at_line(matcher, text);
        ck_assert_int_eq(matcher_find(matcher, pattern), result);
    }
    matcher_free(matcher);
    pattern_free(pattern);
    return result;
}

static const struct {
    const char *pattern, *text;
    enum match_result result;
} matches[] = {
    { "^ERROR.*end$", "ERROR \xb4\xed end", MATCH_YES },
    { "错误.*end", "错误 \xff\xe4 end", MATCH_YES },
    { "^[库存]{2}$", "库存", MATCH_YES },
    { "^\\p{Han}$", "库", MATCH_YES },
    { "\\bERROR\\b", "发生ERROR了", MATCH_YES },
    { "(?i)é", "É", MATCH_YES },
    { "\\h", "à", MATCH_NO },
    { "(*UTF)^a.b$",
      "a\xff"
      "b",
      MATCH_YES },
    { "(*NO_JIT)^a+$", "aaa", MATCH_YES },
    { "^b$", "a\nb\nc", MATCH_YES },
    { "^$", "a\n", MATCH_YES },
    { "^a|b", "xb", MATCH_YES },
    { "^(\\w+ ?)+:$", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!:", MATCH_GAVE_UP },
};

START_TEST(patterns_see_characters_lines_and_stray_bytes)
{
    ck_assert_int_eq(find(matches[_i].pattern, 0, bytes_of(matches[_i].text)), matches[_i].result);
}
END_TEST

START_TEST(a_long_record_alone_never_makes_a_pattern_give_up)
{
    g_autofree char *text = g_strnfill(12 << 20, 'x');
    text[(12 << 20) - 1] = '!';
    ck_assert_int_eq(find("^(?:.|\\n)*!", 0, (struct bytes){ text + (11 << 20), 1 << 20 }),
                     MATCH_YES);
    ck_assert_int_eq(find("^(?:x|y)*?!", 0, bytes_of(text)), MATCH_YES);
}
END_TEST

START_TEST(an_escaped_text_matches_itself_and_survives_a_rule_file)
{
    static const char *const texts[] = { " a.b(c) [d] ", "错误\t\\$", "caf\xe9", "é \xff\r" };
    g_autofree char *escaped = pattern_escape(bytes_of(texts[_i]));
    g_autofree char *whole = g_strconcat("\\A", escaped, "\\z", NULL);
    ck_assert_int_eq(find(whole, 0, bytes_of(texts[_i])), MATCH_YES);
    ck_assert(g_utf8_validate(escaped, -1, NULL));
    size_t len = strlen(escaped);
    ck_assert_uint_eq(strlen(g_strstrip(escaped)), len);
}
END_TEST

static const char *const visibles[][2] = {
    { "a\r\n", "a" },
    { "a\r\nb\rc\r\n\r\n", "a\nb\rc\n" },
    { "\033[1;31mred\033[0m\033[K\n", "red" },
    { "a\r\033[m\n", "a" },
    { "\033[31mred\033(B\033[m db\n", "red db" },
    { "\033[2J\033[1\n", "\033[2J\033[1" },
};

START_TEST(rules_see_what_a_terminal_shows)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    assert_bytes(visible_text(bytes_of(visibles[_i][0]), scratch), visibles[_i][1]);
}
END_TEST

static const char *const maskings[][3] = {
    { "mask = pw=(\\S+)", "pw=a pw=bb\r\n", "pw=*** pw=***\r\n" },
    { "mask = pw=(\\S+)", "p\033[1mw=s3\033[0mcret x\n", "p\033[1mw=***\033[0m x\n" },
    { "mask = \\d+", "a1\r\nb22\r\n", "a***\r\nb***\r\n" },
    { "mask = (?s)BEGIN(.*)END", "BEGIN\r\nkey\r\nEND\r\n", "BEGIN***END\r\n" },
    { "mask = pw=(\\w+)", "{\"m\":\"pw\\u003ds3\\u0063ret x\"}\n", "{\"m\":\"pw\\u003d*** x\"}\n" },
    { "mask = \\bpw=(\\w+)", "{\"m\":\"\\ud83d\\ude00\\npw=a\"}\n",
      "{\"m\":\"\\ud83d\\ude00\\npw=***\"}\n" },
    { "mask = abc\nmask = bcd", "abcde\n", "***e\n" },
    { "mask = key\nmask = key=(\\w+)", "key=s3cret\n", "***=***\n" },
    { "mask = a=(\\w+)|b=(\\w+)", "a=1 b=2\n", "a=*** b=***\n" },
    { "mask = pw=(\\S*)", "pw= x\n", "pw= x\n" },
    { "mask = ^(\\w+ ?)+:$", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!:\n", "" },
};

START_TEST(masks_hide_every_occurrence_and_nothing_else)
{
    g_autofree char *text = g_strconcat("[input]\n", maskings[_i][0], "\n", NULL);
    const struct ruleset *rules = rules_from(text);
    struct masker *masker = masker_new(rules);
    assert_bytes(masker_apply(masker, bytes_of(maskings[_i][1]), NULL), maskings[_i][2]);
    masker_free(masker);
    ruleset_unref(rules);
}
END_TEST

static const char *const fields[][3] = {
    { "{\"ctx\":{\"level\":\"a\"},\"level\":\"b\"}", "level", "b" },
    { "{\"ctx\":{\"level\":\"a\"}}", "level", NULL },
    { "{\"log.level\":\"a\"}", "log.level", "a" },
    { "{\"a\":{\"x\":1},\"a.b\":{\"c\":1.50}}", "a.b.c", "1.50" },
    { "{\"t\":[\"x\",{\"y\":null}]}", "t.1.y", "null" },
    { " {\"t\": [1, 2] } ", "t", "[1, 2]" },
    { "{\"k\\u0065y\":\"\\u00e9\\n\\ud83d\\ude00\",\"z\":\"\\t\"}", "key", "é\n😀" },
    { "{\"a\":\"caf\xe9\"}", "a", "caf\xe9" },
    { "{\"a\":1,\"a\":2}", "a", "2" },
    { "{\"a\":1} {\"a\":2}", "a", NULL },
    { "{\"a\":1} \"}", "a", NULL },
    { "{\"a\":{\"b\":1}", "a", NULL },
    { "[{\"a\":1}]", "0.a", NULL },
};

START_TEST(a_json_field_is_found_by_its_path_and_leaves_the_next_record_alone)
{
    struct json_fields *json = json_fields_new();
    json_fields_aim(json, bytes_of(fields[_i][0]));
    struct bytes value = json_fields_get(json, fields[_i][1]);
    if (fields[_i][2])
        assert_bytes(value, fields[_i][2]);
    else
        ck_assert_ptr_null(value.data);

    json_fields_aim(json, bytes_of("{\"n\":{\"m\":[true]}}"));
    ck_assert_uint_eq(json_fields_count(json), 3);
    assert_bytes(json_fields_at(json, 2).path, "n.m.0");
    assert_bytes(json_fields_at(json, 2).value, "true");
    json_fields_free(json);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, patterns_see_characters_lines_and_stray_bytes, 0,
                        G_N_ELEMENTS(matches));
    tcase_add_test(tests, a_long_record_alone_never_makes_a_pattern_give_up);
    tcase_add_loop_test(tests, an_escaped_text_matches_itself_and_survives_a_rule_file, 0, 4);
    tcase_add_loop_test(tests, rules_see_what_a_terminal_shows, 0, G_N_ELEMENTS(visibles));
    tcase_add_loop_test(tests, masks_hide_every_occurrence_and_nothing_else, 0,
                        G_N_ELEMENTS(maskings));
    tcase_add_loop_test(tests, a_json_field_is_found_by_its_path_and_leaves_the_next_record_alone,
                        0, G_N_ELEMENTS(fields));
}
