/* Conditions: what they take, what they warn of, and how their mistakes are named. */
#include "rules/expr/condition.h"
#include "rules/route/prefilter/condition_fragments.h"
#include "tests/unit/support.h"

static struct timestamp thursday(void *owner G_GNUC_UNUSED)
{
    return (struct timestamp){ 1709803062, 0, 0, true }; /* 2024-03-07 09:17:42 UTC */
}

/* y or n, in capitals if there is a warning; or ? if a pattern gave up. */
static char judge(const char *source, unsigned flags, struct bytes record)
{
    g_autoptr(GError) error = NULL;
    struct condition *condition = condition_compile(source, NULL, flags, NULL, &error);
    ck_assert_msg(condition, "%s: %s", source, error ? error->message : "");
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier("+01:00");
    condition_set_zone(condition, zone);
    struct fields *fields = fields_new(&(struct record_context){
        .zone = zone, .now = { .seconds = 1709803062 + 5400, .known = true }, .time = thursday });
    struct condition_tester *tester = condition_tester_new();
    fields_load(fields, record);
    struct truth truth = condition_test(condition, fields, tester);
    condition_tester_free(tester);
    fields_free(fields);
    condition_free(condition);
    return (truth.unlike ? "NY?" : "ny?")[truth.result];
}

#define HARD "a=aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa! b=1"

/* condition, record, verdict */
static const char *const verdicts[][3] = {
    { "n = 200", "n=200.0", "y" },
    { "n == 2e2", "{\"n\":\"200\"}", "y" },
    { "n = \"200\"", "n=200.0", "n" },
    { "n > 9007199254740992", "n=9007199254740993", "y" },
    { "n < 1e400", "n=9e399", "y" },
    { "n < -1.5", "n=-1.51", "y" },
    { "n >= 0.001", "n=0.00099", "n" },
    { "n = 0", "n=-0.0e5", "y" },
    { "n <= 10", "n=9", "y" },
    { "n <= '10'", "n=9", "n" },
    { "n != 1", "n=abc", "y" },
    { "n != 1", "m=1", "n" },
    { "n !~ x", "m=1", "n" },
    { "n not in (1)", "m=1", "n" },
    { "not n = 1", "m=1", "y" },
    { "has n", "n=", "y" },
    { "HAS(n)", "{\"n\":null}", "n" },
    { "n = ''", "n=", "y" },
    { "day > 2024-03-01", "day=2024-03-07", "y" },

    { "took > 500ms", "took=1m3s", "y" },
    { "took > 500ms", "took=900µs", "n" },
    { "took = 1s", "took=1000ms", "y" },
    { "took_ms >= 1.5s", "took_ms=1500", "y" },
    { "took_ms > 200", "took_ms=1s", "y" },

    { "n > 1", "n=abc", "N" },
    { "n > 1", "n=-", "n" },
    { "n > abc", "n=5", "N" },
    { "took > 100ms", "took=250", "N" },
    { "took > 100", "took=250ms", "N" },
    { "not n > 1", "n=abc", "Y" },
    { "n > 1 and m = 1", "n=abc m=1", "N" },
    { "n > 1 and m = 1", "n=abc m=2", "n" },
    { "n > 1 or m = 1", "n=abc m=1", "y" },
    { "n > 1 or m = 1", "n=abc m=2", "N" },

    { "level >= warn", "level=SEVERE", "y" },
    { "level > 'WARNING'", "{\"level\":40}", "n" },
    { "level = 50", "level=err", "y" },
    { "level in (info, Chatty)", "level=chatty", "y" },
    { "level != info", "level=chatty", "y" },
    { "level < warn", "level=chatty", "N" },

    { "time >= '2024-03-07 10:17:42'", "x", "y" },
    { "time > 2024-03-07T10:17:42", "x", "n" },
    { "time < 2024-03-07T09:18Z", "x", "y" },
    { "time > 2h and time < 1h", "x", "y" },
    { "time(5m) = 2024-03-07T10:15:00", "x", "y" },
    { "\"time(1h)\" < '2024-03-07 10:01'", "x", "y" },
    { "time ~ T10:17", "x", "y" },
    { "route(p) = /a/:id", "p=/a/7", "y" },

    { "ip in 10.0.0.0/8", "ip=10.1.2.3", "y" },
    { "ip in 10.0.0.0/8", "ip=110.1.2.3", "n" },
    { "ip in 172.16.0.0/12", "ip=172.31.0.1:443", "y" },
    { "ip in 172.16.0.0/12", "ip=172.32.0.1", "n" },
    { "ip in '10.0.0.0/8'", "ip=::ffff:10.0.0.1", "y" },
    { "ip in 0.0.0.0/0", "ip=::1", "n" },
    { "ip in (local, 2001:db8::/32)", "ip=[2001:DB8::7]:80", "y" },
    { "b in(y,'it''s')", "b=it's", "y" },
    { "b = it's", "b=it's", "y" },
    { "n NOT IN (1, 2)", "n=2.0", "n" },

    { "a=2||a>0&&b~'^x'", "a=2", "y" },
    { "(a=2||a>0)&&b~'^x'", "a=2", "n" },
    { "!a=1 AND b=1", "a=2 b=2", "n" },
    { "not (a=1 or b=1)", "a=2 b=2", "y" },
    { "(p ~ ^/(a|b)$)", "p=/b", "y" },
    { "p ~ \"\\d\\\\\"", "p=1\\", "y" },
    { "not = 1 and has = 2 and in = or", "not=1 has=2 in=or", "y" },
    { "'my key'\u00a0=\u30001", "{\"my key\":1}", "y" },

    { "a ~ ^(a+)+$", HARD, "?" },
    { "a !~ ^(a+)+$", HARD, "?" },
    { "a ~ ^(a+)+$ and b = 2", HARD, "n" },
    { "a ~ ^(a+)+$ or b = 1", HARD, "y" },
};

START_TEST(a_condition_has_its_verdict)
{
    char verdict = judge(verdicts[_i][0], 0, bytes_of(verdicts[_i][1]));
    ck_assert_msg(verdict == *verdicts[_i][2], "%s on %s: %c", verdicts[_i][0], verdicts[_i][1],
                  verdict);
}
END_TEST

START_TEST(a_long_list_holds_just_its_members)
{
    g_autoptr(GString) source = g_string_new("n in (5m, 10.0.0.0/8");
    for (int i = 0; i < 40; i++)
        g_string_append_printf(source, ", %d, u%d", i * 14 % 80, i * 14 % 80);
    g_string_append_c(source, ')');
    for (int i = -1; i < 82; i++) {
        g_autofree char *number = g_strdup_printf("n=%d.0", i), *text = g_strdup_printf("n=u%d", i);
        char wanted = i >= 0 && i < 80 && i % 2 == 0 ? 'y' : 'n';
        ck_assert_int_eq(judge(source->str, 0, bytes_of(number)), wanted);
        ck_assert_int_eq(judge(source->str, 0, bytes_of(text)), wanted);
    }
    ck_assert_int_eq(judge(source->str, 0, bytes_of("n=300s")), 'y');
    ck_assert_int_eq(judge(source->str, 0, bytes_of("n=10.1.1.1")), 'y');
}
END_TEST

START_TEST(ignoring_case_holds_for_patterns_and_texts)
{
    ck_assert_int_eq(judge("a = É.x and a ~ ^é", PATTERN_CASELESS, bytes_of("a=é.X")), 'y');
    ck_assert_int_eq(judge("a = É.x", PATTERN_CASELESS, bytes_of("a=é.Xy")), 'n');
    ck_assert_int_eq(judge("a = x", 0, bytes_of("a=X")), 'n');
}
END_TEST

/* what is sound, what follows from the mistake on, and a part of the message */
static const char *const mistakes[][3] = {
    { "", "", "expected a field" },
    { "status >=", "", "expected a value" },
    { "status ", "500", "expected an operator" },
    { "'a = 1'", "", "take them off" },
    { "a = 1 or 2", "", "FIELD in (a, b)" },
    { "a = 1 and ", "", "expected a field" },
    { "msg = disk ", "full", "in quotes" },
    { "a = 1 ", "# why", "comment" },
    { "a =", "> 1", "no such operator" },
    { "a = ", "'x", "not closed" },
    { "a = ", "“x”", "typographic" },
    { "a = 1 and ", "(b = 2", "not closed" },
    { "a = 1", ")", "closes nothing" },
    { "a in (1 ", "2)", "comma" },
    { "a in ", "b", "list in brackets" },
    { "a in (", "10.0.0.0/33)", "range of addresses" },
    { "a ~ 'it''s", ")'", "unmatched closing parenthesis" },
    { "level > ", "wran", "trace, debug" },
    { "severity > ", "warn", "`level`" },
    { "size > ", "10MB", "no number or duration" },
    { "time > ", "yesterday", "not a time" },
    { "time > ", "02:10", "needs the date" },
    { "time(", "5) = 1", "interval" },
    { "time(", "1500ms) = 1", "whole seconds" },
    { "", "len(a) > 1", "no function len()" },
    { "route(a ", "= b", "expected )" },
};

START_TEST(a_mistake_has_its_place_and_a_remedy)
{
    g_autofree char *source = g_strconcat(mistakes[_i][0], mistakes[_i][1], NULL);
    g_autoptr(GError) error = NULL;
    size_t offset = SIZE_MAX;
    ck_assert_ptr_null(condition_compile(source, NULL, 0, &offset, &error));
    assert_contains(error->message, mistakes[_i][2]);
    ck_assert_uint_eq(offset, strlen(mistakes[_i][0]));
}
END_TEST

START_TEST(length_and_depth_have_their_limits)
{
    g_autoptr(GString) deep = g_string_new("a=1");
    g_autoptr(GString) wide = g_string_new("a=1");
    for (int i = 0; i < MAX_CONDITION_DEPTH; i++)
        g_string_append_c(g_string_prepend_c(deep, '('), ')');
    while (wide->len + strlen("&&a=1") <= MAX_CONDITION_LENGTH)
        g_string_append(wide, "&&a=1");
    GString *sources[] = { deep, wide };
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        ck_assert_int_eq(judge(sources[i]->str, 0, bytes_of("a=1")), 'y');
        g_autoptr(GError) error = NULL;
        g_string_prepend(sources[i], "not ");
        ck_assert_ptr_null(condition_compile(sources[i]->str, NULL, 0, NULL, &error));
        assert_contains(error->message, i ? "longer than 65536" : "more than 64 deep");
    }
}
END_TEST

/* value, how JSON spells it, and how the condition comes out */
static const char *const written[][3] = {
    { "eu-west", "eu-west", "k = eu-west" },
    { "2.10", "2.10", "k = \"2.10\"" },
    { "", "", "k = \"\"" },
    { "or", "or", "k = \"or\"" },
    { "a \"b\"", "a \\\"b\\\"", "k = 'a \"b\"'" },
    { "'\"", "'\\\"", "k = \"'\"\"\"" },
    { "a\n\xff", "a\\n\xff", "k ~ \"\\Aa\\x0a[\\xff\\x1a]\\z\"" },
};

START_TEST(a_written_condition_takes_just_its_value)
{
    g_autoptr(GString) source = g_string_new(NULL);
    condition_append_equals(source, bytes_of("k"), bytes_of(written[_i][0]));
    ck_assert_str_eq(source->str, written[_i][2]);
    g_autofree char *same = g_strdup_printf("{\"k\":\"%s\"}", written[_i][1]);
    g_autofree char *other = g_strdup_printf("{\"k\":\"%s0\"}", written[_i][1]);
    ck_assert_int_eq(judge(source->str, 0, bytes_of(same)), 'y');
    ck_assert_int_eq(judge(source->str, 0, bytes_of(other)), 'n');
}
END_TEST

static const char *const fragments[][2] = {
    { "user = u1 and n > 5 and path ~ '^/a\\d+z'", "u1;/a;z;" },
    { "a in (x, y) or (b = z and c = long)", "x|y|long;" },
    { "a = x or has b", "" },
    { "a != x and not b = y", "" },
    { "n = 0.1230", "123|1.23|12.3;" },
    { "n = 0 and took_ms = 5 and level = info and @file = a and route(p) = /a/:id", "" },
    { "message = up", "up|\"MESSAGE\";" },
};

START_TEST(a_condition_gives_the_prefilter_what_it_cannot_do_without)
{
    struct condition *condition = condition_compile(fragments[_i][0], NULL, 0, NULL, NULL);
    g_autoptr(GArray) sets = fragment_sets_new();
    condition_add_fragments(condition, sets);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < sets->len; i++) {
        const GPtrArray *strings = g_array_index(sets, struct fragment_set, i).strings;
        for (guint k = 0; k < strings->len; k++)
            g_string_append_printf(found, "%s%c", (char *)strings->pdata[k],
                                   k + 1 < strings->len ? '|' : ';');
    }
    ck_assert_str_eq(found->str, fragments[_i][1]);
    condition_free(condition);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_condition_has_its_verdict, 0, G_N_ELEMENTS(verdicts));
    tcase_add_test(tests, a_long_list_holds_just_its_members);
    tcase_add_test(tests, ignoring_case_holds_for_patterns_and_texts);
    tcase_add_loop_test(tests, a_mistake_has_its_place_and_a_remedy, 0, G_N_ELEMENTS(mistakes));
    tcase_add_test(tests, length_and_depth_have_their_limits);
    tcase_add_loop_test(tests, a_written_condition_takes_just_its_value, 0, G_N_ELEMENTS(written));
    tcase_add_loop_test(tests, a_condition_gives_the_prefilter_what_it_cannot_do_without, 0,
                        G_N_ELEMENTS(fragments));
}
