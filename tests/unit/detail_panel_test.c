#include "tests/unit/support.h"
#include "tests/unit/workbench_driver.h"

START_TEST(a_json_field_becomes_a_condition)
{
    drive("{\"msg\":\"a\",\"http\":{\"status\":500}}\n{\"msg\":\"b\",\"http\":{\"status\":5000}}\n",
          NULL);
    press("\n");
    assert_shown("http.status  500");
    press("ja\n\025failed.log\n");
    assert_rules_hold("where = http.status = \"500\"\nto = failed.log\n");
}
END_TEST

START_TEST(the_fields_of_a_header_and_of_pairs_are_listed_and_split_by)
{
    drive("10:00:01.000 [main] WARN shop.Pay - slow user=ann\n"
          "10:00:02.000 [main] INFO shop.Pay - done user=bo\n",
          NULL);
    press("\n");
    assert_shown("message  slow user=ann");
    assert_shown("level    warn");
    assert_shown("logger   shop.Pay");
    press("jjjjjA\n");
    assert_shown("2 files: ann.log 1  bo.log 1");
    press("\n");
    assert_rules_hold("where = has user\nto = {.user}.log\n");
}
END_TEST

START_TEST(the_message_gives_a_rule_for_records_like_it)
{
    drive("10:00:01 INFO user 7 logged in\n10:00:02 INFO user 8 logged in\n10:00:03 INFO idle\n",
          NULL);
    press("\na");
    assert_shown("2 hits");
}
END_TEST

START_TEST(the_same_level_is_viewed_however_it_is_spelled)
{
    drive("10:00:01 WARN first\n10:00:02 INFO second\n10:00:03 WARNING third\n", NULL);
    press("\nji");
    assert_shown("third");
    assert_not_shown("second");
}
END_TEST

START_TEST(a_trace_within_json_is_shown_as_lines)
{
    drive("{\"msg\":\"a\",\"stack\":\"a.Bad: x\\r\\n at a.B.c(B.java:1)\\n at a.B.d(B.java:2)\"}\n",
          NULL);
    press("\n");
    assert_shown("     at a.B.c(B.java:1)\n");
    assert_shown("     at a.B.d(B.java:2)\n");
    press("jjjjA\n\n");
    assert_rules_hold("{.stack}");
}
END_TEST

START_TEST(a_long_record_keeps_little_of_its_values)
{
    g_autoptr(GString) log = g_string_new("10:00:01 ERROR ");
    g_autofree char *value = g_strnfill(100000, 'x');
    for (int i = 0; i < 40; i++)
        g_string_append_printf(log, "k%d=%s ", i, value);
    struct workbench *workbench = drive(g_string_append_c(log, '\n')->str, NULL);
    press("\n");
    const struct detail *detail = preview_detail(workbench->preview);
    size_t kept = 0;
    for (size_t i = 0; i < detail->field_count; i++)
        kept += detail->fields[i].value.len;
    ck_assert_uint_lt(kept, 1 << 20);
    assert_shown("level    error");
}
END_TEST

START_TEST(json_of_megabytes_has_fields)
{
    g_autofree char *value = g_strnfill(2 << 20, 'x');
    g_autofree char *log = g_strdup_printf("{\"body\":\"%s\",\"tenant\":\"acme\"}\n", value);
    struct workbench *workbench = drive(log, NULL);
    press("\n");
    const struct detail *detail = preview_detail(workbench->preview);
    ck_assert_uint_eq(detail->field_count, 2);
    assert_bytes(detail->fields[1].value, "acme");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, drive_no_more);
    tcase_add_test(tests, a_json_field_becomes_a_condition);
    tcase_add_test(tests, the_fields_of_a_header_and_of_pairs_are_listed_and_split_by);
    tcase_add_test(tests, the_message_gives_a_rule_for_records_like_it);
    tcase_add_test(tests, the_same_level_is_viewed_however_it_is_spelled);
    tcase_add_test(tests, a_trace_within_json_is_shown_as_lines);
    tcase_add_test(tests, a_long_record_keeps_little_of_its_values);
    tcase_add_test(tests, json_of_megabytes_has_fields);
}
