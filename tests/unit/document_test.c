#include "tests/unit/support.h"

#include "core/store/rule_store.h"

static struct document *parse(const char *text)
{
    return document_new("t.rules", bytes_of(text));
}

#define assert_text(document, expected)                                                            \
    do {                                                                                           \
        g_autoptr(GString) text_ = document_text(document);                                        \
        assert_bytes(bytes_in(text_), expected);                                                   \
    } while (0)

static struct document *reread(struct document *document)
{
    g_autoptr(GString) text = document_text(document);
    document_free(document);
    return document_new("t.rules", bytes_in(text));
}

static GString *random_text(GRand *random, const char *const *parts, int count, int longest)
{
    GString *text = g_string_new(NULL);
    for (int left = g_rand_int_range(random, 0, longest + 1); left > 0; left--)
        g_string_append(text, parts[g_rand_int_range(random, 0, count)]);
    return text;
}

START_TEST(any_bytes_come_out_as_they_went_in)
{
    static const char *const parts[] = {
        "\n", "\r\n", "\r",   "[rule a]", "[input]",      "[", "]", "#", " ", "to", "=", "\"",
        "\\", "\xff", "\xe3", "\u3000",   "\xef\xbb\xbf", "x"
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 5000; round++) {
        g_autoptr(GString) text = random_text(random, parts, G_N_ELEMENTS(parts), 20);
        if (round % 9 == 0)
            g_string_insert_c(text, (gssize)text->len / 2, '\0');
        struct document *document = document_new("t.rules", bytes_in(text));
        g_autoptr(GString) again = document_text(document);
        if (!g_string_equal(text, again))
            ck_abort_msg("changed: %s", text->str);
        g_autoptr(GError) error = NULL;
        const struct ruleset *rules =
            rule_store_compile((const struct document *[]){ document }, 1, NULL, &error);
        if (!rules && !g_str_has_prefix(error->message, "t.rules:"))
            ck_abort_msg("no place: %s", error->message);
        ruleset_unref(rules);
        document_free(document);
    }
}
END_TEST

START_TEST(an_edit_keeps_the_style_of_the_file)
{
    struct document *document = parse("\xef\xbb\xbf; mine\r\n[Rule a] # why\r\n"
                                      "  MATCH=x  \r\n  To = 'a b.log'  # here");
    document_set(document, 0, RULEKEY_MATCH, 0, "y");
    document_set(document, 0, RULEKEY_TO, 0, "a b.log");
    document_set(document, 0, RULEKEY_UNLESS, 0, "z");
    document_set(document, 0, RULEKEY_ENABLED, 0, "no");
    document_rename_rule(document, 0, "b[1]");
    assert_text(document, "\xef\xbb\xbf; mine\r\n[Rule b(1)] # why\r\n  MATCH=y  \r\n"
                          "  unless = z\r\n  To = 'a b.log'  # here\r\n  enabled = no\r\n");
    document_free(document);
}
END_TEST

static const char three_rules[] = "# title\n\n# about a\n[rule a]\nto = a\n\n# -- loose --\n\n"
                                  "# about b\n[rule b]\n# inside\nto = b\n# under\n\n"
                                  "[rule c]\nto = c\n";

START_TEST(a_rule_moves_with_its_comments)
{
    struct document *document = parse(three_rules), *before = document_copy(document);
    document_move_rule(document, 0, 2);
    assert_text(document, "# title\n\n# about b\n[rule b]\n# inside\nto = b\n# under\n\n"
                          "# -- loose --\n\n[rule c]\nto = c\n\n# about a\n[rule a]\nto = a\n");
    ck_assert_uint_eq(document_find_rule(document, "a"), 2);
    assert_text(before, three_rules);
    ck_assert(!document_same_text(document, before));
    document_move_rule(document, 2, 0);
    ck_assert(document_same_text(document, before));
    document_free(document);
    document_free(before);
}
END_TEST

START_TEST(deleting_a_rule_keeps_loose_comments)
{
    struct document *document = parse(three_rules);
    document_delete_rule(document, 0);
    document_delete_rule(document, 0);
    assert_text(document, "# title\n\n# -- loose --\n\n[rule c]\nto = c\n");
    document_free(document);
}
END_TEST

START_TEST(adding_and_deleting_leaves_no_trace)
{
    struct document *document = parse(three_rules);
    document_insert_rule(document, _i, "new");
    document_set(document, _i, RULEKEY_TO, 0, "new.log");
    document_set(document, NO_RULE, RULEKEY_UNMATCHED, 0, "rest.log");
    document = reread(document);
    ck_assert_uint_eq(document_find_rule(document, "new"), _i);
    document_delete_rule(document, _i);
    document_remove(document, NO_RULE, RULEKEY_UNMATCHED, 0);
    assert_text(document, three_rules);
    document_free(document);
}
END_TEST

START_TEST(a_new_file_is_laid_out_in_the_usual_order)
{
    struct document *document = parse("");
    document_insert_rule(document, 0, "a");
    document_add(document, 0, RULEKEY_EXAMPLE, bytes_of("x y"));
    document_set(document, 0, RULEKEY_TO, 0, "a.log");
    document_add(document, 0, RULEKEY_MATCH, bytes_of("x"));
    document_add(document, 0, RULEKEY_MATCH, bytes_of("y"));
    document_set(document, NO_RULE, RULEKEY_UNMATCHED, 0, "#rest");
    document_set(document, NO_RULE, RULEKEY_MULTILINE, 0, "yes");
    assert_text(document, "[input]\nmultiline = yes\n\n[output]\nunmatched = \"#rest\"\n\n"
                          "[rule a]\nmatch = x\nmatch = y\nto = a.log\nexample = x y\n");
    ck_assert_uint_eq(document_value_count(document, 0, RULEKEY_MATCH), 2);
    ck_assert_ptr_null(document_value(document, 0, RULEKEY_MATCH, 2));
    document_free(document);
}
END_TEST

static const struct spelling {
    enum rule_key key;
    const char *value, *line;
} spellings[] = {
    { RULEKEY_MATCH, " a b ", "match = \\x20a b\\x20" },
    { RULEKEY_MATCH, "a\\ ", "match = a\\x20" },
    { RULEKEY_MATCH, "a\\\\ ", "match = a\\\\\\x20" },
    { RULEKEY_MATCH, "\\Qa. ", "match = \\Qa.\\E\\x20\\Q" },
    { RULEKEY_MATCH, "(?x) a # one\n b ", "match = (?x) a   b " },
    { RULEKEY_MATCH, "(?x: a ) ", "match = (?x: a )\\x20" },
    { RULEKEY_MATCH, "a\nb\u3000", "match = a\\nb\\x{3000}" },
    { RULEKEY_MATCH, "\xb4\xed\xc3\xa9", "match = \\xb4\\xed\\xc3\\xa9" },
    { RULEKEY_MATCH, "", "match = (?:)" },
    { RULEKEY_CONTAINS, "a.b #c", "contains = a.b #c" },
    { RULEKEY_CONTAINS, "a.b ", "match = a\\.b\\x20" },
    { RULEKEY_JSON, "\"a b\" x ", "json = \"a b\" x\\x20" },
    { RULEKEY_EXAMPLE, "a\\n", "example = a\\n" },
    { RULEKEY_EXAMPLE, "\tat a\\n\nb ", "escaped-example = \\tat a\\\\n\\nb\\x20" },
    { RULEKEY_COUNTER_EXAMPLE, " a", "escaped-counter-example = \\x20a" },
    { RULEKEY_SEPARATOR, "", "separator = \"\"" },
    { RULEKEY_SEPARATOR, "\t", "separator = \"\\t\"" },
    { RULEKEY_VALUE, "\"{1}\"", "value = \"\\\"{1}\\\"\"" },
};

START_TEST(a_value_is_written_in_a_form_that_survives)
{
    struct document *document = parse("[rule a]\n");
    document_set(document, 0, spellings[_i].key, 0, spellings[_i].value);
    g_autofree char *expected = g_strdup_printf("[rule a]\n%s\n", spellings[_i].line);
    assert_text(document, expected);
    document_free(document);
}
END_TEST

START_TEST(text_that_becomes_a_pattern_does_not_take_over_the_groups)
{
    struct document *document = parse("[rule a]\ncontains = x\nmatch = (y)\n[rule b]\n"
                                      "# why\ncontains = x\n");
    ck_assert_int_eq(document_set(document, 0, RULEKEY_CONTAINS, 0, "x "), RULEKEY_MATCH);
    document_set(document, 1, RULEKEY_CONTAINS, 0, "x ");
    assert_text(document,
                "[rule a]\nmatch = (y)\nmatch = x\\x20\n[rule b]\n# why\nmatch = x\\x20\n");
    document_free(document);
}
END_TEST

static bool same_verdict(struct matcher *matcher, struct pattern *a, struct pattern *b)
{
    enum match_result first = matcher_find(matcher, a);
    struct bytes found = first == MATCH_YES ? matcher_group(matcher, 0) : bytes_of("");
    return first == matcher_find(matcher, b) &&
           (first != MATCH_YES || bytes_equal(found, matcher_group(matcher, 0)));
}

START_TEST(a_saved_pattern_matches_what_the_typed_one_did)
{
    static const char *const syntax[] = { " ",    " ",   "\n",  "\t",     "a",
                                          "\\",   "\\Q", "\\E", "(?x)",   "(?-x)",
                                          "(?x:", "(",   ")",   "[",      "]",
                                          "[^",   "#",   "+",   "\u00a0", "[:digit:]" };
    static const char *const letters[] = { " ", " ", "\n", "\t", "a", "#", "\\", "\u00a0", "]" };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    struct matcher *matcher = matcher_new();
    for (int round = 0; round < 10000; round++) {
        g_autoptr(GString) source = random_text(random, syntax, G_N_ELEMENTS(syntax), 7);
        struct pattern *typed = pattern_compile(source->str, 0, NULL, NULL);
        if (!typed)
            continue;
        struct document *document = parse("[rule a]\n");
        document_set(document, 0, RULEKEY_MATCH, 0, source->str);
        document = reread(document);
        const char *spelled = document_value(document, 0, RULEKEY_MATCH, 0);
        struct pattern *saved = pattern_compile(spelled, 0, NULL, NULL);
        for (int i = 0; i < 20; i++) {
            g_autoptr(GString) text = random_text(random, letters, G_N_ELEMENTS(letters), 6);
            matcher_aim(matcher, bytes_in(text));
            if (!saved || !same_verdict(matcher, typed, saved))
                ck_abort_msg("<%s> was saved as <%s>", source->str, spelled);
        }
        pattern_free(typed);
        pattern_free(saved);
        document_free(document);
    }
    matcher_free(matcher);
}
END_TEST

START_TEST(any_string_and_any_example_read_back_the_same)
{
    static const char *const parts[] = { " ", "\n", "\r", "\t",   "a",      "\\",  "\"", "'",
                                         "#", ";",  "n",  "\xff", "\u3000", "x20", "“" };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 3000; round++) {
        g_autoptr(GString) text = random_text(random, parts, G_N_ELEMENTS(parts), 6);
        struct document *document = parse("[rule a]\nto = a\nreduce = join\nseparator = x # y\n");
        document_set(document, 0, RULEKEY_SEPARATOR, 0, text->str);
        document_rename_rule(document, 0, text->str);
        if (round % 2)
            g_string_append_c(text, '\0');
        document_add(document, 0, RULEKEY_EXAMPLE, bytes_in(text));
        document = reread(document);
        const struct ruleset *rules =
            rule_store_compile((const struct document *[]){ document }, 1, NULL, NULL);
        if (!rules || strcmp(rules->rules[0].separator, text->str) != 0 ||
            !g_string_equal(rules->rules[0].examples[0].text, text))
            ck_abort_msg("<%s> was saved as %s", text->str, document_text(document)->str);
        ruleset_unref(rules);
        document_free(document);
    }
}
END_TEST

static const char *const proposals[][3] = {
    { "x", "sql.log", "sql-2" },
    { "x", "errors/{time:%F}/{type}.log.gz", "errors" },
    { "\\bCaused by: (?:\\w+)\\x20[a-z]{2}", "-", "caused-by" },
    { "(?i)^(?<level>\\w+)", "{1}.log", "level" },
    { "订单 failed now and then", NULL, "订单-failed-now" },
    { "\\d+", NULL, "rule" },
};

START_TEST(a_proposed_name_is_readable_and_free)
{
    struct document *document = parse("[rule sql]\n");
    g_autofree char *name = document_propose_name(document, proposals[_i][0], proposals[_i][1]);
    ck_assert_str_eq(name, proposals[_i][2]);
    document_free(document);
}
END_TEST

START_TEST(options_merge_in_front_and_their_settings_win)
{
    struct document *document =
        parse("[input]\nrecord-start = ^x\nmask = a\n\n# mine\n[rule a]\nto = a\n");
    struct document *options = document_for_options();
    document_insert_rule(options, 0, "a");
    document_set(options, 0, RULEKEY_TO, 0, "-");
    document_set(options, NO_RULE, RULEKEY_MULTILINE, 0, "yes");
    document_set(options, NO_RULE, RULEKEY_MASK, 0, "b");
    document_merge(document, options);
    assert_text(document, "[input]\nmultiline = yes\nmask = a\nmask = b\n\n[rule a-2]\nto = -\n\n"
                          "# mine\n[rule a]\nto = a\n");
    document_free(document);
    document_free(options);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, any_bytes_come_out_as_they_went_in);
    tcase_add_test(tests, an_edit_keeps_the_style_of_the_file);
    tcase_add_test(tests, a_rule_moves_with_its_comments);
    tcase_add_test(tests, deleting_a_rule_keeps_loose_comments);
    tcase_add_loop_test(tests, adding_and_deleting_leaves_no_trace, 0, 4);
    tcase_add_test(tests, a_new_file_is_laid_out_in_the_usual_order);
    tcase_add_loop_test(tests, a_value_is_written_in_a_form_that_survives, 0,
                        G_N_ELEMENTS(spellings));
    tcase_add_test(tests, text_that_becomes_a_pattern_does_not_take_over_the_groups);
    tcase_add_test(tests, a_saved_pattern_matches_what_the_typed_one_did);
    tcase_add_test(tests, any_string_and_any_example_read_back_the_same);
    tcase_add_loop_test(tests, a_proposed_name_is_readable_and_free, 0, G_N_ELEMENTS(proposals));
    tcase_add_test(tests, options_merge_in_front_and_their_settings_win);
}
