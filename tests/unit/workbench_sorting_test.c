/* Sorting a log into files by kind, and putting the rules in order. */
#include "tests/unit/support.h"
#include "tests/unit/workbench_driver.h"

#define DOWN ((struct event){ .key = PRESS_DOWN })
#define RIGHT ((struct event){ .key = PRESS_RIGHT })

/* Kinds of 5, 3 and 2 parts in ten, and in the middle one accepted key. */
static const char *login_log(int count)
{
    static const char *const users[] = { "root", "admin", "git", "oracle", "pi", "www", "test" };
    static char *last;
    GString *log = g_string_new(NULL);
    for (int n = 0; n < count; n++) {
        if (n % 10 < 5)
            g_string_append_printf(log, "Failed password for %s port %d\n", users[n % 7], n);
        else if (n % 10 < 8)
            g_string_append_printf(log, "Connection closed by 10.0.0.%d\n", n % 200);
        else
            g_string_append_printf(log, "Invalid greeting of %d bytes\n", n);
        if (n == count / 2)
            g_string_append(log, "Accepted publickey at last\n");
    }
    g_free(last);
    return last = g_string_free(log, FALSE);
}

static uint64_t taken_by(const struct workbench *workbench, size_t rule)
{
    ck_assert_uint_lt(rule, workbench->book.rules->rule_count);
    return preview_counts(workbench->preview)->by_rule[rule].taken;
}

START_TEST(a_digit_sends_each_kind_to_its_file)
{
    struct workbench *workbench = drive(login_log(100), NULL);
    press("S1bad.log\n");
    assert_shown("1→bad.log  2→new file");
    assert_not_shown("Failed password for * port");
    press("d1");
    press("3good.log\n");
    assert_shown("Every kind has its rule");
    ck_assert_uint_eq(workbench->book.rules->rule_count, 3);
    ck_assert_uint_eq(taken_by(workbench, 0), 70);
    ck_assert(workbench->book.rules->rules[1].drops && taken_by(workbench, 1) == 30);
    press("r");
    assert_file("out/good.log", "Accepted publickey at last\n");
}

START_TEST(keys_typed_ahead_sort_alike)
{
    struct workbench *workbench = drive(login_log(100), NULL);
    press("S");
    press_at_once("1bad.log\nd13good.log\n");
    ck_assert(taken_by(workbench, 0) == 70 && taken_by(workbench, 2) == 1);
}

START_TEST(marked_kinds_go_to_one_file_and_undo_brings_them_back)
{
    struct workbench *workbench = drive(login_log(100), NULL);
    press("Smjm");
    assert_shown("2 marked");
    press("\nbad.log\n");
    ck_assert(workbench->book.rules->rule_count == 1 && taken_by(workbench, 0) == 70);
    assert_shown("(2 left)");
    press("z");
    assert_shown("(4 left)");
    press("mmd");
    ck_assert(workbench->book.rules->rules[0].drops && taken_by(workbench, 0) == 80);
}

START_TEST(a_search_narrows_the_list_and_a_star_marks_what_it_found)
{
    struct workbench *workbench = drive(login_log(100), NULL);
    press("S/nothing here\n");
    assert_shown("No row holds this text");
    press("1d");
    ck_assert_uint_eq(workbench->book.rules->rule_count, 0);
    press(ESC "/FAIL|invalid\n");
    assert_not_shown("Connection closed");
    press("*1bad.log\n");
    ck_assert_uint_eq(taken_by(workbench, 0), 70);
    assert_shown("Connection closed by");
}

START_TEST(the_rarest_kind_is_found_and_counted_beyond_the_sample)
{
    drive(login_log(200000), NULL);
    press("S");
    assert_shown(" 100,000  Failed password");
    assert_not_shown("~");
    press("-");
    assert_shown("The rarest kinds");
    press("\n");
    assert_rules_hold("match = Accepted publickey");
}

START_TEST(one_key_moves_the_kind_under_the_cursor_to_the_selected_rule)
{
    struct workbench *workbench =
        drive(login_log(100), "[rule all]\nmatch = port|closed by\nto = a\n"
                              "[rule odd]\nmatch = Accepted\nto = b\n");
    press("\tj\t9g+");
    ck_assert_uint_eq(workbench->book.rules->rule_count, 2);
    ck_assert_uint_eq(taken_by(workbench, 1), 21);
    press("g+");
    ck_assert(taken_by(workbench, 0) == 30 && taken_by(workbench, 1) == 71);
    press("+");
    assert_shown("takes this line already");
    press("\tk\t+");
    ck_assert(taken_by(workbench, 0) == 80 && taken_by(workbench, 1) == 21);
}

START_TEST(a_rule_that_cannot_be_widened_gets_a_twin)
{
    struct workbench *workbench =
        drive(login_log(100), "[rule odd]\nmatch = (?x) Accepted\nto = b.log\n");
    press("+");
    ck_assert(taken_by(workbench, 0) == 1 && taken_by(workbench, 1) == 50);
    ck_assert_str_eq(template_source(workbench->book.rules->rules[1].to), "b.log");
}

START_TEST(a_new_rule_goes_above_the_one_that_takes_its_records)
{
    struct workbench *workbench = drive(steps_log(300), ERRORS_AND_WARNINGS);
    press("astep 1.;");
    assert_shown("Ctrl-X puts it above rule 2 (warnings)");
    press("\030");
    assert_not_shown("taken by an earlier rule");
    press("\nteens.log\n");
    ck_assert(taken_by(workbench, 1) == 10 && workbench->selected == 1);
    assert_shown("1 lost to 2");
}

static const char *many_rules(int count)
{
    static char *last;
    GString *rules = g_string_new(NULL);
    for (int n = 1; n <= count; n++)
        g_string_append_printf(rules, "[rule r%d]\nmatch = step %d;\nto = f%d.log\n", n, n, n);
    g_free(last);
    return last = g_string_free(rules, FALSE);
}

START_TEST(a_rule_moves_to_a_number_or_the_top)
{
    struct workbench *workbench = drive(steps_log(30), many_rules(12));
    press("\tjjjjjjjjjj=13");
    assert_shown("from 1 to 12");
    press("\0253\n");
    ck_assert_str_eq(workbench->book.rules->rules[2].name, "r11");
    press("^");
    ck_assert_str_eq(workbench->book.rules->rules[0].name, "r11");
    press("zz");
    ck_assert_str_eq(workbench_selected_rule(workbench)->name, "r11");
}

START_TEST(the_unmatched_stay_in_view_under_a_small_pane)
{
    drive(steps_log(50), many_rules(30));
    assert_shown(" 3 ● r3  step 3;");
    assert_not_shown("● r4");
    assert_shown("      unmatched");
    press("\t");
    for (int n = 0; n < 30; n++) {
        assert_shown("      unmatched");
        press_event(DOWN);
    }
}

START_TEST(undo_selects_the_rule_that_it_restores)
{
    struct workbench *workbench = drive(steps_log(30), many_rules(3));
    press("\tjdzd");
    ck_assert_uint_eq(document_find_rule(workbench->book.document, "r2"), NO_RULE);
    ck_assert_uint_eq(workbench->book.rules->rule_count, 2);
    press("kz");
    ck_assert_str_eq(workbench_selected_rule(workbench)->name, "r2");
}

START_TEST(a_destination_completes_the_files_in_use)
{
    drive(steps_log(30), ERRORS_AND_WARNINGS);
    press("aINFO\n");
    assert_shown("in use:  error.log  warn.log");
    press("\t\t");
    assert_shown("to: warn.log");
    press("\025e");
    press_event(RIGHT);
    press("\n");
    assert_rules_hold("match = INFO\nto = error.log");
}

START_TEST(an_invalid_destination_is_not_called_dropped)
{
    struct workbench *workbench = drive(steps_log(30), NULL);
    press("aINFO\n\177/tmp/x.log");
    assert_not_shown("dropped");
    assert_shown("O chooses");
    press(ESC "Oelsewhere\naINFO\n\nr");
    ck_assert(g_file_test("elsewhere/info.log", G_FILE_TEST_EXISTS));
    ck_assert_str_eq(workbench->job.output.folder, "elsewhere");
}

START_TEST(the_pieces_of_the_preview_are_those_of_the_run)
{
    struct workbench *workbench =
        drive(steps_log(60000), "[rule all]\nto = part-{index}.log\nmax-size = 300k\n");
    press("r");
    const GArray *written = workbench->run.report->outputs;
    const struct file_count *file = preview_counts(workbench->preview)->by_rule[0].files;
    ck_assert_uint_gt(written->len, 5);
    ck_assert_uint_eq(file->piece_count, written->len);
    for (guint i = 0; i < written->len; i++) {
        const struct output_report *piece = &g_array_index(written, struct output_report, i);
        ck_assert(file->pieces[i].records == piece->records &&
                  file->pieces[i].bytes == piece->bytes);
    }
    g_autofree char *first = g_strdup_printf("step %d;", (int)file->pieces[0].records + 1);
    press("\n\t\nj");
    assert_shown("part-00001.log");
    assert_cursor_on(first);
}

START_TEST(each_piece_of_a_table_has_room_for_its_header)
{
    struct workbench *workbench = drive(
        steps_log(500), "[rule all]\ncolumns = level, message\nto = {index}.csv\nmax-size = 1k\n");
    press("r");
    const GArray *written = workbench->run.report->outputs;
    const struct file_count *file = preview_counts(workbench->preview)->by_rule[0].files;
    ck_assert_uint_eq(file->piece_count, written->len);
    for (guint i = 0; i < written->len; i++)
        ck_assert_uint_eq(file->pieces[i].bytes,
                          g_array_index(written, struct output_report, i).bytes);
}

START_TEST(sorting_goes_on_from_the_top_after_a_search)
{
    struct workbench *workbench = drive(login_log(100), NULL);
    press("S/invalid\n1odd.log\n1");
    ck_assert_uint_eq(taken_by(workbench, 0), 70);
}

START_TEST(a_pattern_without_hits_says_what_would_have_some)
{
    drive("ERROR one\nError two\n[main] foo(1)\nuser José in\nuser Ann in\n", NULL);
    press("aerror");
    assert_shown("Ignoring letter case gives 2");
    press("\025[main] foo(1)");
    assert_shown("As plain text it has 1");
    press("\025user (\\w+)");
    assert_shown("\\w misses non-ASCII letters in 1 record");
    press("\001" LETTERS_OF_ANY_SCRIPT);
    assert_not_shown("misses");
    assert_shown("José 1");
}

START_TEST(a_colour_stays_with_its_file)
{
    g_autofree char *rules =
        g_strconcat(many_rules(8), "[rule again]\nmatch = x\nto = f2.log\n", NULL);
    struct workbench *workbench = drive(steps_log(30), rules);
    unsigned seen = 0;
    for (size_t i = 0; i < 8; i++)
        seen |=
            1U << (colour_of_rule(workbench, &workbench->book.rules->rules[i]) - COLOUR_FIRST_FILE);
    ck_assert_uint_eq(seen, 0xff);
    enum colour second = file_colour(workbench, "f2.log");
    ck_assert_int_eq(colour_of_rule(workbench, &workbench->book.rules->rules[8]), second);
    press("\tdJJ");
    ck_assert_int_eq(file_colour(workbench, "f2.log"), second);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, drive_no_more);
    tcase_add_test(tests, a_digit_sends_each_kind_to_its_file);
    tcase_add_test(tests, keys_typed_ahead_sort_alike);
    tcase_add_test(tests, marked_kinds_go_to_one_file_and_undo_brings_them_back);
    tcase_add_test(tests, a_search_narrows_the_list_and_a_star_marks_what_it_found);
    tcase_add_test(tests, the_rarest_kind_is_found_and_counted_beyond_the_sample);
    tcase_add_test(tests, one_key_moves_the_kind_under_the_cursor_to_the_selected_rule);
    tcase_add_test(tests, a_rule_that_cannot_be_widened_gets_a_twin);
    tcase_add_test(tests, a_new_rule_goes_above_the_one_that_takes_its_records);
    tcase_add_test(tests, a_rule_moves_to_a_number_or_the_top);
    tcase_add_test(tests, the_unmatched_stay_in_view_under_a_small_pane);
    tcase_add_test(tests, undo_selects_the_rule_that_it_restores);
    tcase_add_test(tests, a_destination_completes_the_files_in_use);
    tcase_add_test(tests, an_invalid_destination_is_not_called_dropped);
    tcase_add_test(tests, the_pieces_of_the_preview_are_those_of_the_run);
    tcase_add_test(tests, each_piece_of_a_table_has_room_for_its_header);
    tcase_add_test(tests, sorting_goes_on_from_the_top_after_a_search);
    tcase_add_test(tests, a_pattern_without_hits_says_what_would_have_some);
    tcase_add_test(tests, a_colour_stays_with_its_file);
}
