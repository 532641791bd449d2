#include "tests/unit/preview_support.h"

#include <utime.h>

enum { HOURS = 72, LINES_AN_HOUR = 60, CHANGED = 1709855999 /* 2024-03-07T23:59:59Z */ };

START_TEST(a_window_anywhere_has_the_day_that_a_split_gives)
{
    g_autoptr(GString) log = g_string_new(NULL);
    for (int minute = 0; minute < HOURS * LINES_AN_HOUR; minute++)
        g_string_append_printf(log, "%02d:%02d:00.000 INFO a\n", minute / 60 % 24, minute % 60);
    write_file("a.log", log->str);
    ck_assert_int_eq(utime("a.log", &(struct utimbuf){ CHANGED, CHANGED }), 0);
    open_preview("[input]\ntimezone = UTC\n", "a.log");
    for (int hour = HOURS - 1; hour >= 0; hour -= 7) {
        const struct window *window = window_for((struct window_request){
            .position = position_in(0, log->len / HOURS * hour), .after = 1 });
        ck_assert_int_eq(window->rows[window->anchor].time.seconds,
                         CHANGED + 1 - (HOURS - hour) * 3600);
    }
    close_preview();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_window_anywhere_has_the_day_that_a_split_gives);
}
