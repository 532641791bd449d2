/* The field panel, columns, and marks. */
#include "tests/unit/support.h"
#include "tests/unit/workbench_driver.h"

#include <glob.h>
#include <sys/stat.h>

#define RIGHT ((struct event){ .key = PRESS_RIGHT })

/* A third is acme's, and each tenth has a retry. */
static const char *requests(void)
{
    static char *last;
    GString *log = g_string_new(NULL);
    for (int n = 0; n < 30; n++)
        g_string_append_printf(log,
                               "{\"time\":\"2024-03-07T10:00:%02dZ\",\"msg\":\"request %d;\","
                               "\"tenant\":\"%s\"%s}\n",
                               n, n, n % 3 ? "globex" : "acme", n % 10 == 5 ? ",\"retry\":1" : "");
    g_free(last);
    return last = g_string_free(log, FALSE);
}

static uint64_t records_in_view(const struct workbench *workbench)
{
    bool is_exact;
    return view_size(workbench, &is_exact);
}

static bool a_row_matches(const char *pattern)
{
    return g_regex_match_simple(pattern, screen(), G_REGEX_MULTILINE, 0);
}

START_TEST(the_panel_lists_the_fields_and_their_values_in_the_view)
{
    drive(requests(), NULL);
    press("@");
    ck_assert_msg(a_row_matches("^ tenant +acme +33.3% \n +globex +66.7%"), "%s", screen());
    ck_assert(a_row_matches("^ retry +\\(not in this record\\)"));
    press_event(RIGHT);
    ck_assert(a_row_matches("^ tenant +globex +66.7% \n +acme +33.3%"));
}

START_TEST(on_a_wide_screen_it_is_beside_the_log)
{
    drive(requests(), NULL);
    resize(160, 45);
    press("@");
    ck_assert_msg(a_row_matches("request \\d+;.*│ tenant +acme"), "%s", screen());
    for (int width = 1; width < 125; width += 17)
        for (int height = 1; height < 12; height += 2) {
            resize(width + 3, height);
            screen();
        }
}

START_TEST(one_key_keeps_or_hides_a_value_and_the_shares_follow)
{
    struct workbench *workbench = drive(requests(), NULL);
    press("@/tenant\nj\n");
    ck_assert_uint_eq(records_in_view(workbench), 20);
    ck_assert_msg(a_row_matches("^ tenant +globex +100%"), "%s", screen());
    press(ESC "/retry\nj!");
    ck_assert_uint_eq(records_in_view(workbench), 18);
}

START_TEST(one_key_counts_by_a_field_or_splits_by_it)
{
    drive(requests(), NULL);
    press("@/tenant\n#");
    assert_shown("By tenant: 2 values");
    press(ESC "@/tenant\nA\n\nr");
    ck_assert(g_file_test("out/acme.log", G_FILE_TEST_EXISTS));
}

START_TEST(a_column_stays_until_it_is_switched_off)
{
    drive(requests(), NULL);
    press("@/tenant\nc" ESC ESC);
    ck_assert_msg(a_row_matches("^· acme   .*request 0;.*\n· globex .*request 1;"), "%s", screen());
    press("@/tenant\nc" ESC ESC);
    ck_assert(!a_row_matches("^· acme"));
}

START_TEST(marks_are_shown_listed_and_written_in_time_order)
{
    drive(steps_log(600), NULL);
    press("400g\"pool, empty\n100g*");
    ck_assert_msg(a_row_matches("◆ .*step 100;"), "%s", screen());
    press("g");
    ck_assert_msg(a_row_matches("\\A.*\n.*◆.*◆"), "%s", screen());
    press("'j\n");
    assert_cursor_on("step 400;");
    press("*'X\n");
    assert_file(
        "timeline.csv",
        "time,note,input,line,record\n"
        "2024-03-07 10:01:40,,a.log,100,2024-03-07 10:01:40 ERROR step 100;\n"
        "2024-03-07 10:06:40,\"pool, empty\",a.log,400,2024-03-07 10:06:40 ERROR step 400;\n");
    press("dd" ESC);
    assert_not_shown("◆");
}

START_TEST(marks_come_back_and_keep_no_secret)
{
    static const char log[] =
        "2024-03-07 10:00:00 INFO up\n2024-03-07 10:00:01 INFO password=hunter2\n";
    drive(log, NULL);
    press("j\"leak\nk\"never" ESC);
    drive_no_more();
    glob_t found;
    struct stat file;
    ck_assert(glob("state/logsplit/*.marks", 0, NULL, &found) == 0);
    ck_assert(stat(found.gl_pathv[0], &file) == 0 && (file.st_mode & 077) == 0);
    g_autofree char *stored = read_file(found.gl_pathv[0]);
    globfree(&found);
    ck_assert(strstr(stored, "leak") && !strstr(stored, "hunter2") && !strstr(stored, "never"));
    drive(log, NULL);
    ck_assert(a_row_matches("◆ .*hunter2"));
}

START_TEST(a_mark_in_a_log_that_has_changed_goes_by_its_time)
{
    drive(steps_log(600), NULL);
    press("400g*");
    drive_no_more();
    g_autofree char *shorter = g_strdup(strstr(steps_log(600), "2024-03-07 10:01:00"));
    drive(shorter, NULL);
    press("'");
    assert_cursor_on("step 400;");
    assert_shown("The log has changed");
    ck_assert(!a_row_matches("◆ .*step"));
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, drive_no_more);
    tcase_add_test(tests, the_panel_lists_the_fields_and_their_values_in_the_view);
    tcase_add_test(tests, on_a_wide_screen_it_is_beside_the_log);
    tcase_add_test(tests, one_key_keeps_or_hides_a_value_and_the_shares_follow);
    tcase_add_test(tests, one_key_counts_by_a_field_or_splits_by_it);
    tcase_add_test(tests, a_column_stays_until_it_is_switched_off);
    tcase_add_test(tests, marks_are_shown_listed_and_written_in_time_order);
    tcase_add_test(tests, marks_come_back_and_keep_no_secret);
    tcase_add_test(tests, a_mark_in_a_log_that_has_changed_goes_by_its_time);
}
