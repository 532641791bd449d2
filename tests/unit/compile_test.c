#include "tests/unit/support.h"

#include "core/store/rule_store.h"
#include "rules/base/size.h"
#include "rules/file/mistakes.h"
#include "rules/route/examples.h"

static struct rule_fault fault;
static char message[1024];

/* Takes the documents. */
static const struct ruleset *compile_all(struct document **documents, size_t count)
{
    g_autoptr(GError) error = NULL;
    const struct ruleset *rules =
        rule_store_compile((const struct document *const *)documents, count, &fault, &error);
    g_strlcpy(message, error ? error->message : "", sizeof message);
    for (size_t i = 0; i < count; i++)
        document_free(documents[i]);
    return rules;
}

static struct document *parse(const char *text)
{
    return document_new("t", bytes_of(text));
}

static const struct ruleset *compile(const char *text)
{
    const struct ruleset *rules = compile_all((struct document *[]){ parse(text) }, 1);
    ck_assert_msg(rules, "%s", message);
    return rules;
}

#define RULE "[rule a]\nto = a\n"

static const struct mistake {
    const char *text, *place, *words;
} mistakes[] = {
    { "match = x\n", "t:1:1:", "under [rule NAME]" },
    { RULE "  unmatched = x\n", "t:3:3:", "under [output]" },
    { RULE "macth = x\n", "t:3:1:", "did you mean `match`" },
    { RULE "regex = x\n", "t:3:1:", "did you mean `match`" },
    { "[output]\ncolours = strip\n", "t:2:1:", "did you mean `colors`" },
    { "[output]\nzzzzzz = 1\n",
      "t:2:1:", "the keys are unmatched, max-unmatched, newline, colors" },
    { RULE "to = b\n", "t:3:1:", "already set in line 2" },
    { "[input]\nyear = 2020\n[input]\nyear = 2021\n", "t:4:1:", "already set in line 2" },
    { RULE RULE, "t:3:7:", "line 1 has a rule named \"a\"" },
    { RULE "match: a=b\n", "t:3:6:", "key = value" },
    { RULE "match ＝ a\n", "t:3:7:", "full-width" },
    { "【rule a】\n", "t:1:1:", "full-width" },
    { RULE "|more\n", "t:3:1:", "second line" },
    { "[rule a\n", "t:1:8:", "add ]" },
    { "[rule a] to = x\n", "t:1:9:", "line of its own" },
    { "[rule]\n", "t:1:6:", "no name" },
    { "[sql]\n", "t:1:2:", "[rule NAME]" },
    { "[rule:a]\n", "t:1:2:", "unknown section [rule:a]" },
    { "[ouput]\n", "t:1:2:", "did you mean [output]" },
    { "[input a]\n", "t:1:8:", "takes no name" },
    { RULE "match = 错误(\n", "t:3:12:", "missing closing parenthesis" },
    { RULE "match = a\\ \n", "t:3:11:", "\\x20" },
    { RULE "match = *.log\n", "t:3:9:", ".* stands for" },
    { RULE "match = caf\xe9\n", "t:3:12:", "save the rules as UTF-8" },
    { RULE "match = \033[31mERROR\n", "t:3:9:", "colour code" },
    { RULE "match =\n", "t:3:8:", "no value" },
    { RULE "json = level\n", "t:3:13:", "a space and a pattern" },
    { RULE "json = level (\n", "t:3:15:", "parenthesis" },
    { RULE "value = \"a\n", "t:3:9:", "not closed" },
    { RULE "value = \"a\",\"b\"\n", "t:3:12:", "other kind" },
    { RULE "value = # none\n", "t:3:8:", "in quotes" },
    { RULE "enabled = maybe\n", "t:3:11:", "no or yes" },
    { RULE "reduce = avg\n", "t:3:10:", "count, sum" },
    { RULE "before = 1,000\n", "t:3:10:", "whole number" },
    { RULE "partitions = 0\n", "t:3:14:", "from 1" },
    { RULE "max-size = 1,5M\n", "t:3:12:", "no size" },
    { "[rule a]\nmatch = x\n", "t:1:2:", "add to = FILE" },
    { RULE "drop = yes\n", "t:2:1:", "`to` does not go with drop" },
    { "[rule a]\ndrop = yes\nafter = 1\n", "t:3:1:", "`after` does not go with drop" },
    { RULE "reduce = count\nvalue = {0}\n", "t:4:1:", "write `key`" },
    { RULE "top = 3\nreduce = join\n", "t:3:1:", "reduce = count, sum, min, max or mean" },
    { RULE "separator = |\n", "t:3:1:", "reduce = join" },
    { RULE "dialect = mysql\n", "t:3:1:", "format = mybatis" },
    { RULE "format = mybatis\nreduce = unique\n", "t:4:1:", "does not go with format" },
    { RULE "reduce = unique\nbefore = 1\n", "t:4:1:", "does not go with reduce" },
    { RULE "reduce = unique\nrelated = (x)\n", "t:4:1:", "does not go with reduce" },
    { RULE "related = x\n", "t:3:11:", "no group" },
    { RULE "key = {0}\npartitions = 2\n", "t:4:1:", "{part}" },
    { "[rule a]\nto = {part}\npartitions = 2\n", "t:3:1:", "key = {1}" },
    { RULE "max-size = 1M\n", "t:3:1:", "{index}" },
    { "[rule a]\nto = x/{key}\n", "t:2:8:", "has a `key`" },
    { RULE "value = {part}\n", "t:3:9:", "only in a rule's `to`" },
    { "[rule a]\nmatch = a\nmatch = (b)\nto = {1}\n", "t:4:6:", "first pattern has 0" },
    { "[rule a]\nunless = (?<x>a)\nto = \"{x}\"\n", "t:3:7:", "unknown field {x}" },
    { "[output]\nunmatched = {0}\n", "t:2:13:", "no pattern" },
    { "[input]\nencoding = klingon\n", "t:2:12:", "iconv -l" },
    { "[input]\nencoding = GBK//IGNORE\n", "t:2:12:", "unknown encoding" },
    { "[input]\ntimezone = Mars/Olympus\n", "t:2:12:", "unknown time zone" },
    { "[input]\ntimezone = UTC+8\n", "t:2:12:", "+08:00" },
    { "[input]\ntime-match = \\d+\n", "t:2:14:", "no group" },
    { "[input]\ntime-format = yyyy-MM-dd\n", "t:2:15:", "strptime" },
    { "[input]\nyear = 24\n", "t:2:8:", "1000 to 9999" },
};

START_TEST(a_mistake_is_located_and_explained)
{
    ck_assert_ptr_null(compile_all((struct document *[]){ parse(mistakes[_i].text) }, 1));
    ck_assert_msg(g_str_has_prefix(message, mistakes[_i].place), "%s", message);
    assert_contains(message, mistakes[_i].words);
}
END_TEST

START_TEST(a_fault_points_into_the_value)
{
    struct document *documents[] = { parse(RULE),
                                     parse(RULE "[rule b]\nto = b\nmatch = x\nmatch = é)\n") };
    ck_assert_ptr_null(compile_all(documents, 2));
    ck_assert(fault.document == 1 && fault.rule == 1 && fault.key == RULEKEY_MATCH);
    ck_assert(fault.nth == 1 && fault.offset == 2 && fault.line == 6 && fault.column == 10);
    ck_assert(g_str_has_prefix(fault.reason, "unmatched closing parenthesis"));
}
END_TEST

START_TEST(a_mistake_on_the_command_line_names_its_option)
{
    struct document *options = document_for_options();
    document_set(options, NO_RULE, RULEKEY_RECORD_START, 0, "(");
    ck_assert_ptr_null(compile_all(&options, 1));
    ck_assert_msg(g_str_has_prefix(message, "--record-start '(': missing"), "%s", message);
}
END_TEST

START_TEST(keys_reach_the_rule_set)
{
    const struct ruleset *rules = compile(
        "[input]\nunwrap = Docker\ntimezone = +08:00\nyear = 2015\nencoding = 'gbk' ; why\n"
        "[output]\nnewline = CRLF\ncolors = strip\n"
        "[rule \"a b\"]\njson = \"x y\" (?<j>J)\nunless = (u)\ncontains = C(\nmatch = (?<m>M)(2)\n"
        "related = (r)\nIgnore_Case = On\nto = “{2}-{j}-{index}”\nmax size = 1.5 KiB\nafter = 2\n"
        "[rule off]\nenabled = no\nto = -\nreduce = join\nseparator = ;\n");
    ck_assert(rules->unwrap == UNWRAP_DOCKER && rules->newline == NEWLINE_CRLF);
    ck_assert(rules->strips_colours && rules->time.first_year == 2015);
    ck_assert_int_eq(g_time_zone_get_offset(rules->time.zone, 0), 8 * 3600);
    ck_assert_str_eq(rules->encoding, "gbk");

    const struct rule *rule = &rules->rules[0];
    ck_assert_str_eq(rule->name, "a b");
    ck_assert_uint_eq(rule->max_size, 1536);
    for (enum test_kind kind = 0; kind <= TEST_JSON; kind++) {
        ck_assert_int_eq(rule->tests[kind].kind, kind);
        ck_assert(pattern_flags(rule->tests[kind].pattern) & PATTERN_CASELESS);
    }
    ck_assert(pattern_flags(rule->related) & PATTERN_CASELESS);
    ck_assert_str_eq(field_name(rule->tests[TEST_JSON].field), "x y");
    ck_assert_uint_eq(rule->group_count, 6);
    ck_assert_str_eq(rule->group_names[1], "m");
    ck_assert_str_eq(rule->group_names[4], "j");
    ck_assert_uint_eq(rule->tests[TEST_CONTAINS].first_slot, 5);
    ck_assert_str_eq(rules->rules[1].separator, ";");

    struct ruleset_needs needs = ruleset_needs(rules);
    ck_assert(needs.fields == (USES_GROUP | USES_INDEX) && needs.after == 2 && needs.relates);
    ck_assert(needs.writes_files && !needs.writes_stdout && !needs.reduces);
    ruleset_unref(rules);
}
END_TEST

START_TEST(documents_combine)
{
    struct document *options = document_for_options();
    document_insert_rule(options, 0, "a");
    document_set(options, 0, RULEKEY_TO, 0, "-");
    document_set(options, NO_RULE, RULEKEY_MULTILINE, 0, "yes");
    struct document *documents[] = {
        parse("[input]\nmask = 1\nyear = 2001\nunwrap = cri\n" RULE),
        options,
        parse("[input]\nmask = 2\nyear = 2002\nrecord-start = x\n" RULE "[rule a-2]\nto = b\n"),
    };
    const struct ruleset *rules = compile_all(documents, 3);
    static const char *const names[] = { "a-4", "a", "a-3", "a-2" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        ck_assert_str_eq(rules->rules[i].name, names[i]);
        ck_assert_uint_eq(rules->rules[i].index, i);
    }
    ck_assert(rules->mask_count == 2 && rules->unwrap == UNWRAP_CRI);
    ck_assert(rules->time.first_year == 2002 && rules->multiline && !rules->record_start);
    ruleset_unref(rules);
}
END_TEST

static const char *const suspects[][2] = {
    { "match = \"a\"", "quoted" },      { "contains = “a”", "quoted" },
    { "match = a  # why", "comment" },  { "match = /a/i", "slashes" },
    { "contains = a\u00a0b", "space" }, { "contains = can’t", "typographic" },
    { "contains = a.*b", "`match`" },   { "json = .level x", "first key" },
};

START_TEST(a_suspect_pattern_is_pointed_out)
{
    g_autofree char *text =
        g_strconcat(RULE "match = \"a\":\"#b\"\n[rule b]\nto = b\n", suspects[_i][0], NULL);
    const struct ruleset *rules = compile(text);
    ck_assert_ptr_null(rule_likely_mistake(&rules->rules[0]));
    assert_contains(rule_likely_mistake(&rules->rules[1]), suspects[_i][1]);
    ruleset_unref(rules);
}
END_TEST

START_TEST(examples_run_through_masks_and_earlier_rules)
{
    const struct ruleset *rules = compile("[input]\nmask = pw=(\\w+)\n"
                                          "[rule wide]\nto = a\nmatch = E\ncounter-example = E1\n"
                                          "[rule db]\nto = b\ncontains = pw=***\nunless = test\n"
                                          "example = pw=x\nexample = E pw=x\nexample = pw=x test\n"
                                          "escaped-counter-example = pw=x\\ntest\n"
                                          "[rule off]\nto = c\nenabled = no\nexample = z\n");
    struct example_results results = examples_run(rules);
    ck_assert_uint_eq(results.run, 5);
    ck_assert_uint_eq(results.failure_count, 3);
    assert_contains(results.failures[0].message, "t:6:19: rule \"wide\" takes its counter-example");
    assert_contains(results.failures[1].message, "t:12:11: rule \"db\" does not take its example: "
                                                 "rule \"wide\" (t:3:7) takes it first");
    assert_contains(results.failures[2].message, "line 10 excludes it; no rule takes it");
    example_results_clear(&results);
    ruleset_unref(rules);
}
END_TEST

START_TEST(the_table_of_keys_is_complete)
{
    for (enum rule_key key = 0; key < RULEKEY_NONE; key++) {
        ck_assert_int_eq(rule_key_named(bytes_of(rule_keys[key].name), rule_keys[key].section),
                         key);
        ck_assert_uint_le(strlen(rule_keys[key].help), 76);
        if (rule_keys[key].kind == VALUE_CHOICE && rule_keys[key].usual)
            ck_assert_str_eq(rule_key_choice(key, 0, rule_store_vocabulary()),
                             rule_keys[key].usual);
    }
}
END_TEST

START_TEST(sizes_are_read_as_people_write_them)
{
    static const struct {
        const char *text;
        uint64_t size;
    } sizes[] = { { "10", 10 },
                  { "10b", 10 },
                  { "64k", 64 << 10 },
                  { "2 MiB", 2 << 20 },
                  { "1.5GiB", 3u << 29 },
                  { ".5K", 512 },
                  { "", 0 },
                  { "M", 0 },
                  { "0", 0 },
                  { "-1", 0 },
                  { "1.000", 0 },
                  { "1e3", 0 },
                  { "0x10", 0 },
                  { "1Ki", 0 },
                  { "99999999T", 0 } };
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        uint64_t size = 0;
        bool ok = size_parse(sizes[i].text, &size);
        ck_assert_msg(ok == (sizes[i].size > 0) && size == sizes[i].size, "%s", sizes[i].text);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_mistake_is_located_and_explained, 0, G_N_ELEMENTS(mistakes));
    tcase_add_test(tests, a_fault_points_into_the_value);
    tcase_add_test(tests, a_mistake_on_the_command_line_names_its_option);
    tcase_add_test(tests, keys_reach_the_rule_set);
    tcase_add_test(tests, documents_combine);
    tcase_add_loop_test(tests, a_suspect_pattern_is_pointed_out, 0, G_N_ELEMENTS(suspects));
    tcase_add_test(tests, examples_run_through_masks_and_earlier_rules);
    tcase_add_test(tests, the_table_of_keys_is_complete);
    tcase_add_test(tests, sizes_are_read_as_people_write_them);
}
