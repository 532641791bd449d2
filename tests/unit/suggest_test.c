#include "core/suggest/suggest.h"

#include "support.h"

static const struct time_settings built_in = { 0 };

static bool takes(const char *source, struct bytes record)
{
    struct pattern *pattern = pattern_compile(source, 0, NULL, NULL);
    ck_assert_msg(pattern, "%s does not compile", source);
    struct matcher *matcher = matcher_new();
    matcher_aim(matcher, record);
    bool found = matcher_find(matcher, pattern) == MATCH_YES;
    matcher_free(matcher);
    pattern_free(pattern);
    return found;
}

/* One "records pattern" line for each kind, or one "files name" line for each field. */
static void assert_suggestions(const char *log, enum suggestion_type type, const char *wanted)
{
    struct suggester *suggester = suggester_new(&built_in);
    g_auto(GStrv) lines = g_strsplit(log, "\n", 0);
    for (char **line = lines; *line; line++)
        suggester_add(suggester, bytes_of(*line));
    g_autoptr(GPtrArray) list = suggester_suggest(suggester, 0, NULL);
    g_autoptr(GString) got = g_string_new(NULL);
    for (size_t i = 0; i < list->len; i++) {
        const struct suggestion *one = list->pdata[i];
        if (one->type == type && type == SUGGESTION_KIND)
            g_string_append_printf(got, "%zu %s\n", one->records, one->pattern);
        else if (one->type == type)
            g_string_append_printf(got, "%zu %s\n", one->files, one->name);
    }
    ck_assert_str_eq(got->str, wanted);
    suggester_free(suggester);
}

START_TEST(a_rule_from_one_record_has_its_words_without_header_and_values)
{
    static const struct {
        const char *record, *name, *pattern;
    } cases[] = {
        { "10:15:02.114 DEBUG [exec-4] Pool - took 12 ms to reach 192.0.2.1:80 again\n\tat a.B",
          "took-reach-again", "took \\d+ ms to reach \\S+ again" },
        { "Mar  7 09:15:00 web sshd[24]: Connection closed by 192.0.2.1 [preauth]",
          "connection-closed-preauth", "Connection closed by \\S+ \\[preauth\\]" },
        { "2024-03-07 09:15:00 Connection error while reading", "connection-error-while-reading",
          "Connection error while reading" },
        { "Caused by: java.io.IOException: Broken pipe", "caused-ioexception-broken",
          "Caused by: java\\.io\\.IOException: Broken pipe" },
        { "{\"level\":\"info\",\"msg\":\"done\",\"n\":7}", "done", ":\"done\"" },
        { "订单17支付失败", "订单-支付失败", "订单\\d+支付失败" },
        { "12 34", "values", "^\\d+ \\d+$" },
        { "", "blank", "^$" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct suggestion *rule = suggest_from_record(bytes_of(cases[i].record));
        ck_assert_str_eq(rule->pattern, cases[i].pattern);
        ck_assert_str_eq(rule->name, cases[i].name);
        suggestion_free(rule);
    }
}
END_TEST

static void fill_with_scraps(GString *text, GRand *dice)
{
    static const char *const scraps[] = {
        " ",        " ",
        " ",        " ",
        "\t",       "\r",
        "\v",       "word",
        "other",    "12",
        "ms",       "KB",
        "=",        "\"",
        "'",        ",",
        ":",        ".",
        "..",       "*",
        "\\",       "/",
        "[",        "]",
        "(",        "|",
        "-",        "é",
        "字",       "，",
        "\xff",     "\xe5",
        "\u2028",   "INFO",
        "ab:cd:12", "{\"msg\":\"",
        "msg=",     "2024-03-07 09:15:00",
        "Mar",      "null",
        "\\n",      "://",
    };
    g_string_truncate(text, 0);
    for (int count = g_rand_int_range(dice, 0, 14); count > 0; count--) {
        int pick = g_rand_int_range(dice, -1, G_N_ELEMENTS(scraps));
        g_string_append_len(text, pick < 0 ? "" : scraps[pick], pick < 0 ? 1 : -1);
    }
}

static void assert_one_clean_line(const char *text)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    ck_assert_str_eq(text, trimmed);
    ck_assert_msg(g_utf8_validate(text, -1, NULL) && !strpbrk(text, "\n\r\t\v"), "%s", text);
}

START_TEST(a_rule_from_any_record_takes_it)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    g_autoptr(GString) record = g_string_new(NULL);
    for (int i = 0; i < 3000; i++) {
        fill_with_scraps(record, dice);
        struct suggestion *rule = suggest_from_record(bytes_in(record));
        g_autofree char *shown = pattern_escape(bytes_in(record));
        ck_assert_msg(takes(rule->pattern, bytes_in(record)), "%s misses %s", rule->pattern, shown);
        assert_one_clean_line(rule->pattern);
        assert_one_clean_line(rule->example);
        ck_assert_msg(takes("^[\\p{L}\\d][\\p{L}\\d-]*\\.log$", bytes_of(rule->to)), "%s",
                      rule->to);
        suggestion_free(rule);
    }
}
END_TEST

START_TEST(the_kinds_of_any_sample_take_every_record_that_has_a_word)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(2);
    g_autoptr(GString) record = g_string_new(NULL);
    for (int round = 0; round < 10; round++) {
        struct suggester *suggester = suggester_new(&built_in);
        for (int i = 0; i < 300; i++) {
            fill_with_scraps(record, dice);
            suggester_add(suggester, bytes_in(g_string_append(record, " the very end")));
        }
        g_autoptr(GPtrArray) list = suggester_suggest(suggester, 0, NULL);
        size_t taken = 0;
        for (size_t i = 0; i < list->len; i++) {
            const struct suggestion *one = list->pdata[i];
            taken += one->type == SUGGESTION_KIND ? one->records : 0;
            assert_one_clean_line(one->pattern);
        }
        ck_assert_uint_eq(taken, 300);
        suggester_free(suggester);
    }
}
END_TEST

START_TEST(a_word_with_many_values_is_a_variable_but_a_state_is_not)
{
    assert_suggestions("mail for ann was sent\nmail for bob was sent\nmail for cy was sent\n"
                       "mail for di was sent\nno room for ann today\nno room for bob today",
                       SUGGESTION_KIND, "4 mail for \\S+ was sent\n2 no room for \\S+ today\n");
    assert_suggestions(
        "the machine started\nthe machine stopped\nthe machine paused\nthe machine resumed",
        SUGGESTION_KIND,
        "1 the machine started\n1 the machine stopped\n1 the machine paused\n1 the machine "
        "resumed\n");
}
END_TEST

START_TEST(a_pattern_leaves_longer_messages_alone)
{
    assert_suggestions(
        "connection closed\nconnection closed\nconnection closed\n"
        "connection closed by peer\nconnection closed by peer\nidle connection closed",
        SUGGESTION_KIND,
        "3 ^connection closed$\n2 connection closed by peer\n1 idle connection closed\n");
}
END_TEST

START_TEST(a_kind_comes_after_those_that_its_pattern_must_take)
{
    assert_suggestions(
        "copied 1 2 to the archive\ncopied 3 to the archive\ncopied only 4 to the archive",
        SUGGESTION_KIND, "1 copied only \\d+ to the archive\n2 copied .* to the archive\n");
}
END_TEST

START_TEST(fields_are_offered_where_they_vary)
{
    assert_suggestions(
        "Mar  7 09:15:00 web sshd[1]: a\nMar  8 09:15:00 db cron[2]: b\nMar  8 09:15:00 db su: c",
        SUGGESTION_FIELD, "3 by-program\n2 by-host\n2 by-day\n");
    assert_suggestions("{\"level\":\"info\",\"host\":\"a\"}\n{\"level\":\"warn\",\"host\":\"a\"}",
                       SUGGESTION_FIELD, "2 by-level\n");
}
END_TEST

START_TEST(a_long_log_is_sampled_evenly_and_the_work_can_be_cancelled)
{
    struct suggester *suggester = suggester_new(&built_in);
    for (int i = 0; i < 40000; i++)
        suggester_add(suggester, bytes_of(i < 10000 ? "an early message" : "some later text"));
    ck_assert_uint_eq(suggester_sample_size(suggester), 10000);
    atomic_bool cancel = true;
    ck_assert_ptr_null(suggester_suggest(suggester, 1, &cancel));
    cancel = false;
    g_autoptr(GPtrArray) list = suggester_suggest(suggester, 1, &cancel);
    ck_assert_uint_eq(list->len, 1);
    const struct suggestion *commonest = list->pdata[0];
    ck_assert_str_eq(commonest->example, "some later text");
    ck_assert(commonest->records > 7300 && commonest->records < 7700);
    suggester_free(suggester);
}
END_TEST

START_TEST(multiline_is_for_dated_logs_with_traces)
{
    static const struct {
        const char *text;
        bool helps;
    } cases[] = {
        { "\033[2m09:15:00.1\033[0m a\r\njava.io.IOException\r\n\tat a.B.c(B.java:1)\r\n", true },
        { "2024-03-07 09:15:00 a\nTraceback (most recent call last):\n  File \"a.py\"\nKeyError",
          true },
        { "2024-03-07 09:15:00 a\n2024-03-07 09:15:00 b\n", false },
        { "failed\n\tat a.B.c(B.java:1)\n", false },
        { "2024-03-07 09:15:00 built\na\nb\nc\nd\n\tat a.B.c(B.java:1)\n", false },
        { "", false },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ck_assert_msg(suggest_multiline(bytes_of(cases[i].text), &built_in) == cases[i].helps, "%s",
                      cases[i].text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_rule_from_one_record_has_its_words_without_header_and_values);
    tcase_add_test(tests, a_rule_from_any_record_takes_it);
    tcase_add_test(tests, the_kinds_of_any_sample_take_every_record_that_has_a_word);
    tcase_add_test(tests, a_word_with_many_values_is_a_variable_but_a_state_is_not);
    tcase_add_test(tests, a_pattern_leaves_longer_messages_alone);
    tcase_add_test(tests, a_kind_comes_after_those_that_its_pattern_must_take);
    tcase_add_test(tests, fields_are_offered_where_they_vary);
    tcase_add_test(tests, a_long_log_is_sampled_evenly_and_the_work_can_be_cancelled);
    tcase_add_test(tests, multiline_is_for_dated_logs_with_traces);
}
