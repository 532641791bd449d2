/* Spikes, windows, filters and counts on logs that are larger than the shortcuts for small ones. */
#include "tests/unit/support.h"
#include "tests/unit/workbench_driver.h"
#include "tui/workbench/bars.h"
#include "tui/workbench/draw/draw.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE };

static void add_line(GString *log, int second, const char *rest)
{
    g_string_append_printf(log, "2024-03-07 %02d:%02d:%02d %s\n", second / HOUR,
                           second / MINUTE % 60, second % MINUTE, rest);
}

/* Six hours with an error each minute, and an outage of ten minutes. */
static struct workbench *drive_outage(int onset)
{
    g_autoptr(GString) log = g_string_new(NULL);
    for (int second = 0; second < 6 * HOUR; second += 2) {
        bool is_down = second >= onset && second < onset + 10 * MINUTE;
        add_line(log, second,
                 is_down                 ? "ERROR down"
                 : second % MINUTE == 10 ? "ERROR stray"
                                         : "INFO fine");
    }
    return drive(log->str, NULL);
}

/* A bar is 7 minutes, and one begins at 04:12. */
static const struct {
    int onset;
    const char *line, *window;
} outages[] = {
    { 4 * HOUR + 16 * MINUTE + 40, "04:16:40 ERROR down", "04:16-04:27" },
    { 4 * HOUR + 18 * MINUTE + 50, "04:18:50 ERROR down", "04:18-04:29" },
    { 4 * HOUR + 12 * MINUTE, "04:12:00 ERROR down", "04:12-04:22" },
};

START_TEST(a_spike_begins_where_its_errors_do)
{
    drive_outage(outages[_i].onset);
    press("}");
    assert_cursor_on(outages[_i].line);
    press("}");
    assert_shown("no later spike");
    press("G{");
    assert_cursor_on(outages[_i].line);
    press("g");
    press_at_once("}T\n");
    assert_shown(outages[_i].window);
}
END_TEST

START_TEST(a_window_finds_its_ends_in_a_log_that_is_out_of_order)
{
    g_autoptr(GString) log = g_string_new(NULL);
    add_line(log, 2 * HOUR + 30, "INFO early bird");
    for (int second = 0; second < 6 * HOUR; second += 2)
        add_line(log, second, "INFO fine");
    add_line(log, 2 * HOUR + 31, "INFO straggler");
    drive(log->str, NULL);
    press_at_once("T02:00-02:30\nG");
    press("G");
    assert_cursor_on("straggler");
    press("g");
    assert_cursor_on("early bird");
}
END_TEST

START_TEST(a_common_value_is_listed_however_late_it_first_comes)
{
    g_autoptr(GString) log = g_string_new(NULL);
    for (int i = 0; i < 210000; i++)
        g_string_append_printf(log, "id=%x\n", i);
    for (int i = 0; i < 5; i++)
        g_string_append(log, i < 2 ? "id=late\nid=7\n" : "id=late\n");
    struct workbench *workbench = drive(log->str, NULL);
    press("#id\n");
    assert_shown("210,001 values");
    const struct ranking *ranking = preview_ranking(workbench->preview);
    ck_assert_uint_eq(ranking->count, 2000);
    assert_bytes(ranking->rows[0].label, "late");
    ck_assert_uint_eq(ranking->rows[0].inside, 5);
    assert_bytes(ranking->rows[1].label, "7");
    ck_assert_uint_eq(ranking->rows[1].inside, 3);
    assert_bytes(ranking->rows[2].label, "0");
}
END_TEST

START_TEST(a_rare_value_is_found_however_it_is_spelled)
{
    g_autoptr(GString) log = g_string_new(NULL);
    for (int i = 0; i < 9000; i++)
        g_string_append_printf(log, "{\"msg\":\"request %d served\",\"user\":\"u%d\"}\n", i, i % 9);
    g_string_append(log, "{\"user\":\"zoe\"}\n{\"user\":\"z\\u006fe\"}\n"
                         "user=z\033[1moe\n{\"user\":\"u1\",\"msg\":\"zoe\"}\n");
    drive(log->str, NULL);
    press("&user = zoe\n");
    assert_shown(" 3 of 9,004 records");
    press(ESC "&\\w+oe\n&!msg\n");
    assert_shown(" 2 of 9,004 records");
}
END_TEST

START_TEST(the_errors_of_the_bars_follow_the_view)
{
    drive_outage(4 * HOUR);
    assert_shown("7 errors");
    press("&fine\n");
    assert_not_shown(" errors");
    press(ESC);
    assert_shown("7 errors");
}
END_TEST

START_TEST(the_key_bar_is_one_row_of_what_is_useful_now)
{
    drive_outage(4 * HOUR);
    assert_shown("\n a add  S suggest  } spike  & filter  T window  @ fields  ? help  q quit");
    resize(200, 45);
    assert_not_shown("r run");
    assert_not_shown("D differences");
    press("adown\n\n&ERROR\n");
    assert_shown("\n a add  u unmatched  S suggest  v view  & filter  D differences  X write  "
                 "| make rule  r run  s save  ? help  q quit");
}
END_TEST

START_TEST(an_access_log_opens_readable_if_its_status_would_be_cut_off)
{
    drive("203.0.113.140 - frank [07/Mar/2024:22:00:00 +0000] "
          "\"GET /api/v2/invoices/search HTTP/1.1\" 503 12\n",
          NULL);
    assert_shown("22:00:00 503 GET /api/v2/invoices/search");
}
END_TEST

START_TEST(a_condition_lists_no_groups_at_the_prompt)
{
    drive(steps_log(20), NULL);
    press("alevel>=warn");
    assert_shown("2 hits");
    assert_not_shown("{0}");
}
END_TEST

START_TEST(a_low_bar_is_red_only_if_most_of_it_is_errors)
{
    g_autoptr(GString) log = g_string_new(NULL);
    for (int i = 0; i < 280; i++)
        add_line(log, i < 200 ? 0 : 59 * MINUTE,
                 i >= 200 && i < (_i ? 270 : 201) ? "ERROR down" : "INFO fine");
    struct frame frame = draw_frame(drive(log->str, NULL));
    const struct styled_line *lowest = frame.rows->pdata[3];
    size_t red = 0;
    for (int i = 0; i < 80 - BARS_RIGHT; i++)
        red += i < (int)lowest->glyphs->len &&
               g_array_index(lowest->glyphs, struct glyph, i).style.colour == COLOUR_BAD;
    ck_assert_int_eq(red > 0, _i);
    g_ptr_array_unref(frame.rows);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, drive_no_more);
    tcase_add_loop_test(tests, a_spike_begins_where_its_errors_do, 0, G_N_ELEMENTS(outages));
    tcase_add_test(tests, a_window_finds_its_ends_in_a_log_that_is_out_of_order);
    tcase_add_test(tests, a_common_value_is_listed_however_late_it_first_comes);
    tcase_add_test(tests, a_rare_value_is_found_however_it_is_spelled);
    tcase_add_test(tests, the_errors_of_the_bars_follow_the_view);
    tcase_add_test(tests, an_access_log_opens_readable_if_its_status_would_be_cut_off);
    tcase_add_test(tests, a_condition_lists_no_groups_at_the_prompt);
    tcase_add_loop_test(tests, a_low_bar_is_red_only_if_most_of_it_is_errors, 0, 2);
    tcase_add_test(tests, the_key_bar_is_one_row_of_what_is_useful_now);
}
