/* The preview reads the generations of a rotated log as one log, as a run does. */
#include "core/input/handover.h"
#include "tests/unit/preview_support.h"

#include <stdio.h>

#define BY_YEAR "[input]\nyear = 2023\n[rule all]\nto = {time:%Y}.log\n"
#define UNWRAPPED "[input]\nunwrap = cri\nmask = secret=(\\w+)\n[rule all]\nto = all.log\n"
#define CRI "2024-03-07T09:15:00.000000000Z stdout "

static const struct row *last_row(void)
{
    const struct window *window =
        window_for((struct window_request){ LOG_END, .before = 1, .filter = EVERYTHING });
    ck_assert_uint_eq(window->count, 1);
    return &window->rows[0];
}

static void write_january(const char *path)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 5000; i++)
        g_string_append(text, "Jan  1 00:00:01 host app: new\n");
    write_file(path, text->str);
}

START_TEST(the_year_turns_between_generations)
{
    write_file("d/syslog.1", "Dec 31 23:59:59 host app: old\n");
    if (_i) {
        remove("d/syslog.1");
        write_gzip("d/syslog.1.gz", bytes_of("Dec 31 23:59:59 host app: old\n"));
    }
    write_january("d/syslog");
    open_preview(BY_YEAR, "d");
    const struct rule_count *count = &final_counts()->by_rule[0];
    ck_assert_uint_eq(count->file_count, 2);
    ck_assert_str_eq(count->files[0].path, "2024.log");
    ck_assert_uint_eq(count->files[0].records, 5000);
    ck_assert_str_eq(last_row()->destinations[0].path, "2024.log");

    change_rules("[input]\nyear = 2010\n[rule all]\nto = {time:%Y}.log\n");
    ck_assert_str_eq(last_row()->destinations[0].path, "2011.log");
    close_preview();
}

START_TEST(a_partial_line_is_joined_and_masked)
{
    write_file("d/0.log.1", CRI "P secret=hun\n");
    write_file("d/0.log", CRI "F ter2 end\n");
    open_preview(UNWRAPPED, "d");
    ck_assert_uint_eq(final_counts()->records, 1);
    assert_bytes(last_row()->text, "secret=*** end");
    close_preview();
}

START_TEST(a_partial_line_is_shown_if_the_next_generation_is_empty)
{
    write_file("d/0.log.1", CRI "P secret=hun\n");
    write_file("d/0.log", "");
    open_preview(UNWRAPPED, "d");
    ck_assert_uint_eq(final_counts()->records, 1);
    close_preview();
}

START_TEST(a_partial_line_is_joined_across_a_followed_rotation)
{
    write_file("0.log", CRI "F first\n" CRI "P secret=hun\n");
    open_preview(UNWRAPPED, "0.log");
    final_counts();
    preview_follow(preview, true);
    rename("0.log", "0.log.1");
    write_file("0.log", CRI "F ter2 end\n");
    wait_until(preview_status(preview).input_count == 2 && strstr(last_row()->text.data, "end"));
    assert_bytes(last_row()->text, "secret=*** end");
    g_autoptr(GPtrArray) inputs = preview_inputs(preview);
    ck_assert(has_successor(inputs, 0));
    close_preview();
}

START_TEST(the_rest_of_a_trace_follows_its_record)
{
    write_file("d/app.log.1", _i ? CRI "F 2024-03-07 09:15:00 ERROR failed\n"
                                 : "2024-03-07 09:15:00 ERROR failed\n");
    write_file("d/app.log", _i ? CRI "F \tat a.B.c(B.java:1)\n" : "\tat a.B.c(B.java:1)\n");
    g_autofree char *rules =
        g_strdup_printf("[input]\nmultiline = yes\n%s[rule e]\nmatch = ERROR\nto = e.log\n",
                        _i ? "unwrap = cri\n" : "");
    open_preview(rules, "d");
    final_counts();
    const struct row *row = last_row();
    assert_bytes(row->text, "\tat a.B.c(B.java:1)");
    ck_assert_uint_eq(row->destination_count, 1);
    ck_assert_str_eq(row->destinations[0].path, "e.log");
    close_preview();
}

START_TEST(a_removed_generation_outlasts_a_change_of_encoding)
{
    write_file("a.log", "old\n");
    open_preview("", "a.log");
    final_counts();
    preview_follow(preview, true);
    remove("a.log");
    write_file("a.log", "new\n");
    wait_until(preview_counts(preview)->records == 2);
    change_rules("[input]\nencoding = latin1\n");
    wait_until(preview_counts(preview)->records == 2);
    ck_assert_str_eq(words_at(LOG_START, 0, 5, EVERYTHING), ">old new");
    close_preview();
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_removed_generation_outlasts_a_change_of_encoding);
    tcase_add_loop_test(tests, the_year_turns_between_generations, 0, 2);
    tcase_add_test(tests, a_partial_line_is_joined_and_masked);
    tcase_add_test(tests, a_partial_line_is_shown_if_the_next_generation_is_empty);
    tcase_add_test(tests, a_partial_line_is_joined_across_a_followed_rotation);
    tcase_add_loop_test(tests, the_rest_of_a_trace_follows_its_record, 0, 2);
}
