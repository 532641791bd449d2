/* Opening, saving and reloading rule sets; conditions and history at the prompt; lists and help. */
#include "tests/unit/support.h"
#include "tests/unit/workbench_driver.h"
#include "tui/workbench/actions/actions.h"

#include <sys/stat.h>

#define RIGHT ((struct event){ .key = PRESS_RIGHT })
#define TRACE "2024-03-07 09:15:00 ERROR failed\na.Bad: x\n\tat a.B.c(B.java:1)\n"
#define REQUESTS                                                                                   \
    "{\"level\":30,\"tenant\":\"acme\",\"took\":5}\n{\"level\":50,\"tenant\":\"globex\",\"took\":" \
    "900}\n"                                                                                       \
    "{\"level\":30,\"tenant\":\"globex\",\"took\":70}\n"

START_TEST(a_condition_on_a_seen_field_becomes_where)
{
    drive(REQUESTS, NULL);
    press("atook>=70");
    assert_shown("where: took>=70");
    assert_shown("2 hits");
    press("\n{.tenant}.log\n");
    assert_rules_hold("where = took>=70");
}

START_TEST(anything_else_is_a_pattern_until_tab_says_otherwise)
{
    drive(REQUESTS, NULL);
    press("auser=ann");
    assert_shown("match: user=ann");
    press("\t");
    assert_shown("contains: user=ann");
    press("\t");
    assert_shown("where: user=ann");
    press(ESC "atenant=(ac|glo)");
    assert_shown("match: ");
    press(ESC "atenant=ac+");
    assert_shown("match: ");
}

START_TEST(right_accepts_the_completion_of_a_name_and_a_value)
{
    drive(REQUESTS, NULL);
    press("aten");
    press_event(RIGHT);
    press(" = ");
    assert_shown("globex  acme");
    press("a");
    press_event(RIGHT);
    press(" or le");
    press_event(RIGHT);
    press(">=e");
    press_event(RIGHT);
    press("\n\n");
    assert_rules_hold("where = tenant = acme or level>=error\n");
}

START_TEST(a_pattern_that_is_edited_stays_one)
{
    drive(REQUESTS, "[rule t]\nmatch = took=5\nto = t.log\n");
    press("e\n0\n");
    assert_rules_hold("match = took=50");
}

START_TEST(history_is_there_the_next_time_for_the_owner_alone)
{
    drive("a\n", NULL);
    press("/needle\n");
    drive_no_more();
    struct stat file;
    ck_assert(stat("state/logsplit/history-patterns", &file) == 0 && (file.st_mode & 077) == 0);
    drive("a\n", NULL);
    press("a\020");
    assert_shown("match: needle");
}

START_TEST(the_sets_that_fit_are_offered_the_last_used_first)
{
    static const char *const made[] = { "aWARN\n\nsalpha\n", "aERROR\n\nsbeta\n",
                                        "anowhere\n\nsgamma\n" };
    for (size_t i = 0; i < G_N_ELEMENTS(made); i++) {
        drive(steps_log(200), NULL);
        press(made[i]);
        drive_no_more();
    }
    drive(steps_log(200), NULL);
    assert_shown("rules that fit this log: beta, alpha\n");
    press("oj\n");
    assert_rules_hold("WARN");
    drive_no_more();
    drive(steps_log(200), NULL);
    assert_shown("rules that fit this log: alpha, beta\n");
}

START_TEST(saving_a_preset_asks_for_a_name)
{
    drive(steps_log(20), NULL);
    press("o/by-day\n\ns");
    assert_shown("save as: my-by-day");
    press("by-day");
    assert_shown("this hides the preset");
    press(ESC "s\n");
    assert_file("config/logsplit/my-by-day.rules", rules_text());
    ck_assert(!g_file_test("config/logsplit/by-day.rules", G_FILE_TEST_EXISTS));
}

START_TEST(undo_goes_back_to_the_set_before_the_opened_one)
{
    struct workbench *workbench = drive(steps_log(20), ERRORS_AND_WARNINGS);
    press("u\no/by-day\n\ny");
    ck_assert_str_eq(workbench->book.source->name, "by-day");
    press("z");
    assert_shown("t.rules *");
    press("Z");
    ck_assert(rulebook_is_stored(&workbench->book));
    press("zs");
    assert_rules_hold("rest.log");
    assert_file("t.rules", rules_text());
}

START_TEST(a_set_of_masks_keeps_traces_whole_under_o)
{
    struct workbench *workbench = drive(TRACE TRACE, NULL);
    press("o/redact\n");
    ck_assert(workbench->draft.rules->mask_count && workbench->draft.rules->multiline);
    press("\n");
    assert_shown("2 records");
}

START_TEST(an_untouched_preset_raises_no_alarm)
{
    drive(TRACE TRACE, NULL);
    press("o/java-errors\n\n\tj");
    assert_not_shown("shadowed");
    assert_not_shown("takes all");
    assert_not_shown("lost to");
    assert_not_shown("matches nothing");
    press("k");
    assert_shown("Rule 1 is off; Space switches it on");
}

START_TEST(the_command_after_a_run_replaces_its_files)
{
    drive(steps_log(20), ERRORS_AND_WARNINGS);
    press("rB");
    assert_shown("-r t.rules -o out --force a.log");
    press("u\nB");
    assert_not_shown("--batch -r");
    press("s");
    assert_shown("--batch -r");
}

static int append_rule(void *text, char **words)
{
    g_autofree char *old = read_file(words[4]), *longer = g_strconcat(old, text, NULL);
    write_file(words[4], longer);
    return 0;
}

START_TEST(unsaved_rules_are_edited_as_a_copy_and_a_mistake_loses_nothing)
{
    struct workbench *workbench = drive(steps_log(20), ERRORS_AND_WARNINGS);
    press("u\nV");
    edit_rules_with(workbench, append_rule, "[rule info]\nmatch = INFO\n");
    assert_shown("has no destination");
    press("y");
    edit_rules_with(workbench, append_rule, "to = info.log\n");
    assert_rules_hold("match = INFO\nto = info.log");
    assert_rules_hold("rest.log");
    assert_file("t.rules", ERRORS_AND_WARNINGS);
}

START_TEST(files_come_largest_first_and_enter_shows_one)
{
    drive(steps_log(200), "[rule l]\nmatch = ERROR|WARN|INFO\nto = {0}.log\n");
    press("\t\n\n");
    assert_shown("only INFO.log");
    press(ESC "rjj\n");
    assert_shown("only WARN.log");
}

START_TEST(a_table_comes_largest_first_and_enter_shows_a_key)
{
    drive(steps_log(200), "[rule l]\nmatch = ERROR|WARN|INFO\nkey = {0}\nreduce = count\nto = n\n");
    press("\t\nj\n");
    assert_shown("only WARN");
    assert_not_shown("INFO step");
}

START_TEST(enter_on_an_aggregate_filters_by_its_row)
{
    drive(REQUESTS, "[rule t]\ncolumns = tenant, count()\nto = t.csv\n");
    press("\t\nj\n");
    assert_cursor_on("acme");
    assert_not_shown("globex");
}

START_TEST(help_begins_with_the_main_keys_and_can_be_searched)
{
    drive(steps_log(20), NULL);
    press("?");
    assert_shown("S suggest");
    assert_shown("q quit");
    assert_shown("E settings");
    press("/rarest\n");
    assert_shown("In the suggestions");
    assert_not_shown("Moving");
    press(ESC);
    assert_shown("S suggest");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, drive_no_more);
    tcase_add_test(tests, a_condition_on_a_seen_field_becomes_where);
    tcase_add_test(tests, anything_else_is_a_pattern_until_tab_says_otherwise);
    tcase_add_test(tests, right_accepts_the_completion_of_a_name_and_a_value);
    tcase_add_test(tests, a_pattern_that_is_edited_stays_one);
    tcase_add_test(tests, history_is_there_the_next_time_for_the_owner_alone);
    tcase_add_test(tests, the_sets_that_fit_are_offered_the_last_used_first);
    tcase_add_test(tests, saving_a_preset_asks_for_a_name);
    tcase_add_test(tests, undo_goes_back_to_the_set_before_the_opened_one);
    tcase_add_test(tests, a_set_of_masks_keeps_traces_whole_under_o);
    tcase_add_test(tests, an_untouched_preset_raises_no_alarm);
    tcase_add_test(tests, the_command_after_a_run_replaces_its_files);
    tcase_add_test(tests, unsaved_rules_are_edited_as_a_copy_and_a_mistake_loses_nothing);
    tcase_add_test(tests, files_come_largest_first_and_enter_shows_one);
    tcase_add_test(tests, a_table_comes_largest_first_and_enter_shows_a_key);
    tcase_add_test(tests, enter_on_an_aggregate_filters_by_its_row);
    tcase_add_test(tests, help_begins_with_the_main_keys_and_can_be_searched);
}
