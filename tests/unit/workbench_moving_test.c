#include "tests/unit/support.h"
#include "tests/unit/workbench_driver.h"
#include "tui/workbench/draw/draw.h"

static const char traced_log[] =
    "2024-03-07 10:00:00 INFO fine\n"
    "2024-03-07 10:00:01 ERROR failed\n"
    "java.lang.IllegalStateException: boom\n"
    "\tat a.A.one(A.java:1)\n\tat a.A.two(A.java:2)\n\tat a.A.three(A.java:3)\n"
    "\tat a.A.four(A.java:4)\n"
    "Caused by: java.io.IOException: pipe\n"
    "\tat a.B.five(B.java:5)\n\tat a.B.six(B.java:6)\n"
    "2024-03-07 10:00:02 INFO fine again\n";

START_TEST(keys_move_as_in_less)
{
    int page = drive(steps_log(5000), NULL)->viewport.height;
    press("jjk");
    assert_cursor_on("step 2;");
    press("g ");
    g_autofree char *next_page = g_strdup_printf("step %d;", page + 1);
    assert_cursor_on(next_page);
    assert_not_shown("step 1;");
    press("bk");
    assert_cursor_on("step 1;");
    press("Gj");
    assert_cursor_on("step 5000;");
    assert_shown("step 4990;");
    press("1234g");
    assert_cursor_on("step 1234;");
    assert_shown("line 1,234");
    press("500k");
    assert_cursor_on("step 734;");
    press("50%");
    assert_cursor_on("step 25");
}

START_TEST(moves_typed_ahead_are_all_made)
{
    drive(steps_log(5000), NULL);
    g_autofree char *downs = g_strnfill(700, 'j');
    press_at_once(downs);
    assert_cursor_on("step 701;");
    press_at_once("Gkkk");
    assert_cursor_on("step 4997;");
}

START_TEST(search_steps_both_ways_and_wraps)
{
    drive(steps_log(1000), NULL);
    press("/error\n");
    assert_cursor_on("step 100;");
    press_at_once("nnn");
    assert_cursor_on("step 400;");
    press("NNNN");
    assert_cursor_on("step 1000;");
    assert_shown("Went on from the end");
    press("/Error\n");
    assert_shown("Not found: Error");
    assert_cursor_on("step 1000;");
}

START_TEST(a_cancelled_search_goes_back)
{
    drive(steps_log(1000), NULL);
    press("jj/step 777");
    assert_cursor_on("step 777;");
    press(ESC);
    assert_cursor_on("step 3;");
}

START_TEST(a_line_gives_up_its_middle_to_show_its_match)
{
    g_autofree char *log = g_strdup_printf("short\nstart%200sneedle\n", "");
    drive(log, NULL);
    assert_not_shown("needle");
    press("/nee\n");
    assert_shown("start");
    assert_shown("needle");
    press(ESC);
    assert_not_shown("needle");
    for (int i = 0; i < 10; i++)
        press_event((struct event){ .key = PRESS_RIGHT });
    assert_shown("needle");
    assert_not_shown("start");
    press("w");
    assert_shown("needle");
    assert_shown("start");
}

START_TEST(leaving_a_view_keeps_the_place)
{
    drive(steps_log(1000), ERRORS_AND_WARNINGS);
    press("vjj");
    assert_shown("only rule 1");
    assert_cursor_on("step 300;");
    assert_not_shown("step 299;");
    press(ESC);
    assert_cursor_on("step 300;");
    assert_shown("step 299;");
    press("vv");
    assert_shown("only unmatched");
    assert_not_shown("step 300;");
    press("v");
    assert_cursor_on("step 300;");
}

START_TEST(dot_and_comma_step_through_a_rule)
{
    drive(steps_log(1000), ERRORS_AND_WARNINGS);
    press("...,");
    assert_cursor_on("step 200;");
    press("\tj\t.");
    assert_cursor_on("step 210;");
}

START_TEST(times_and_bars_can_be_gone_to)
{
    drive(steps_log(5800), NULL);
    assert_shown("10:00:01");
    assert_shown("▏11:00");
    press("t10:30\n");
    assert_cursor_on("step 1800;");
    press("t2024-03-07 11:00:05\n");
    assert_cursor_on("step 3605;");
    press("t23:00\n");
    assert_shown("No record is from that time");
    press("g]");
    g_autofree char *second_bar = g_strdup(cursor_text());
    press("]");
    ck_assert_str_gt(cursor_text(), second_bar);
    press("[");
    ck_assert_str_eq(cursor_text(), second_bar);
    press("[");
    assert_cursor_on("step 1;");
}

START_TEST(a_long_record_is_folded_around_its_match)
{
    drive(traced_log, "[input]\nmultiline = yes\n[rule c]\ncontains = Caused by\nto = c.log\n");
    assert_shown("7 more lines");
    assert_shown("Caused by: java.io");
    assert_not_shown("A.three");
    press("c");
    assert_shown("A.three");
    press("6g");
    assert_cursor_on("A.three");
}

START_TEST(stack_traces_turn_multiline_on_without_making_work_to_save)
{
    struct workbench *workbench = drive(traced_log, NULL);
    assert_shown("multiline is on");
    assert_shown("3 records (multi-line)");
    press("z");
    assert_shown("nothing to undo");
    press("q");
    ck_assert(workbench->wants_quit);
}

START_TEST(a_saved_set_keeps_its_own_grouping)
{
    drive(traced_log, ERRORS_AND_WARNINGS);
    assert_shown("11 records");
    press("m^java|^2");
    assert_shown("4 records");
    press("\n");
    assert_rules_hold("record-start = ^java|^2\n");
    press("M");
    assert_shown("11 records");
}

START_TEST(one_key_shows_the_records_that_share_an_id)
{
    drive("GET req=9f31ab77 start\nGET req=00c2d4e1 start\nfailed req=9f31ab77\n", NULL);
    press("i");
    assert_shown("failed req=9f31ab77");
    assert_not_shown("00c2d4e1");
}

START_TEST(the_mouse_scrolls_and_selects)
{
    struct workbench *workbench = drive(steps_log(1000), ERRORS_AND_WARNINGS);
    struct geometry geometry = geometry_of(workbench);
    press_event((struct event){ PRESS_WHEEL_DOWN, .row = geometry.log_top });
    press_event((struct event){ PRESS_CLICK, .row = geometry.log_top + 2 });
    assert_cursor_on("step 6;");
    press_event((struct event){ PRESS_CLICK, .row = geometry.pane_top + 1 });
    ck_assert_uint_eq(workbench->selected, 1);
}

START_TEST(every_screen_is_sane_at_any_size)
{
    static const char *const keys[] = { "",  "a(超", "aERR\n", "e",  "\n", "?",
                                        "S", "o",    "B",      "vw", "r" };
    static const int sizes[][2] = { { 1, 1 },  { 2, 5 },   { 12, 3 },
                                    { 40, 2 }, { 33, 17 }, { 300, 90 } };
    drive(traced_log, ERRORS_AND_WARNINGS);
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++) {
        press(keys[k]);
        for (size_t s = 0; s < G_N_ELEMENTS(sizes); s++) {
            resize(sizes[s][0], sizes[s][1]);
            screen();
        }
        press(ESC ESC);
        assert_shown("fine again");
    }
}

static uint32_t random_key(GRand *random, const struct workbench *workbench)
{
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (const struct key_group *group = key_groups; group->title; group++)
        for (const struct binding *binding = group->bindings; binding->help; binding++)
            if (group->context & contexts_of(workbench) && binding->keys[0] != 'R') /* never ends */
                g_array_append_val(keys, binding->keys[0]);
    for (const char *c = "\r\r\r\r\r\033aaeyn1(.)E{}"; *c; c++)
        g_array_append_vals(keys, &(uint32_t){ (uint32_t)*c }, 1);
    return g_array_index(keys, uint32_t, g_rand_int_range(random, 0, (int)keys->len));
}

START_TEST(random_keys_leave_the_rules_and_the_screen_in_order)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *log = g_strconcat(traced_log, "{\"a\":{\"b\":1}}\n\n", steps_log(200), NULL);
    struct workbench *workbench = drive(log, _i % 2 ? ERRORS_AND_WARNINGS : NULL);
    for (int n = 0; n < 600; n++) {
        struct event event = { random_key(random, workbench), g_rand_int_range(random, 0, 24),
                               g_rand_int_range(random, 0, 80), NULL };
        /* Some keys come before the last one's work is done, or even begun. */
        int haste = g_rand_int_range(random, 0, 3);
        if (haste == 0)
            press_event(event);
        else
            workbench_press(workbench, event);
        if (haste == 1)
            workbench_settle(workbench);
        if (haste < 2)
            screen();
        ck_assert_uint_eq(workbench->book.rules->rule_count,
                          document_rule_count(workbench->book.document));
        ck_assert_uint_le(workbench->selected, workbench->book.rules->rule_count);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, drive_no_more);
    tcase_add_test(tests, keys_move_as_in_less);
    tcase_add_test(tests, moves_typed_ahead_are_all_made);
    tcase_add_test(tests, search_steps_both_ways_and_wraps);
    tcase_add_test(tests, a_cancelled_search_goes_back);
    tcase_add_test(tests, a_line_gives_up_its_middle_to_show_its_match);
    tcase_add_test(tests, leaving_a_view_keeps_the_place);
    tcase_add_test(tests, dot_and_comma_step_through_a_rule);
    tcase_add_test(tests, times_and_bars_can_be_gone_to);
    tcase_add_test(tests, a_long_record_is_folded_around_its_match);
    tcase_add_test(tests, stack_traces_turn_multiline_on_without_making_work_to_save);
    tcase_add_test(tests, a_saved_set_keeps_its_own_grouping);
    tcase_add_test(tests, one_key_shows_the_records_that_share_an_id);
    tcase_add_test(tests, the_mouse_scrolls_and_selects);
    tcase_add_test(tests, every_screen_is_sane_at_any_size);
    tcase_add_loop_test(tests, random_keys_leave_the_rules_and_the_screen_in_order, 0, 4);
}
