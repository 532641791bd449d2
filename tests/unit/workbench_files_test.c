#include "tests/unit/support.h"
#include "tests/unit/workbench_driver.h"

START_TEST(a_run_asks_before_replacing_or_appending)
{
    drive("ERROR a\nINFO b\n", ERRORS_AND_WARNINGS);
    press("r");
    assert_shown("wrote 2 files in out/");
    assert_shown("2 records read: 1 matched, 1 unmatched");
    press("r");
    assert_shown("already exist");
    press("a");
    assert_file("out/error.log", "ERROR a\nERROR a\n");
    press("r" ESC);
    assert_file("out/error.log", "ERROR a\nERROR a\n");
    press("ry");
    assert_file("out/error.log", "ERROR a\n");
    assert_shown("logsplit --batch -r t.rules -o out --force a.log");
}

START_TEST(a_failed_run_says_why)
{
    write_file("out", "a file");
    drive("ERROR a\n", ERRORS_AND_WARNINGS);
    press("r");
    assert_shown("The run failed");
}

START_TEST(quitting_during_a_run_lets_it_end)
{
    struct workbench *workbench = drive("ERROR a\n", ERRORS_AND_WARNINGS);
    press_at_once("rq");
    ck_assert(workbench->wants_quit);
    assert_file("out/error.log", "ERROR a\n");
}

START_TEST(a_name_is_asked_for_only_once)
{
    drive("ERROR a\n", NULL);
    press("aERROR\n\ns");
    assert_shown("save as: a\n saves ");
    assert_shown("config/logsplit/a.rules");
    press("mine\nu\ns");
    assert_file("config/logsplit/mine.rules", rules_text());
    assert_rules_hold("unmatched = rest.log");
    press("B");
    assert_shown("logsplit --batch -r mine -o out a.log");
}

START_TEST(a_save_notices_that_the_file_changed)
{
    drive("ERROR a\n", ERRORS_AND_WARNINGS);
    ck_assert(g_file_set_contents("t.rules", "# theirs\n", -1, NULL));
    press("u\ns");
    assert_shown("overwrite it");
    press("nother.rules\n");
    assert_file("t.rules", "# theirs\n");
    assert_file("other.rules", rules_text());
    press("Wt.rules\ny");
    assert_file("t.rules", rules_text());
}

START_TEST(quitting_offers_to_save)
{
    struct workbench *workbench = drive("ERROR a\n", ERRORS_AND_WARNINGS);
    press("u\nqx" ESC);
    ck_assert(!workbench->wants_quit);
    press("qy");
    ck_assert(workbench->wants_quit);
    assert_file("t.rules", rules_text());
}

START_TEST(opening_a_set_asks_about_unsaved_rules)
{
    write_file("kept.rules", "# What I kept\n" ERRORS_AND_WARNINGS);
    struct workbench *workbench = drive("ERROR a\n", NULL);
    press("aa\n\no");
    assert_shown("What I kept");
    assert_shown("error.log  ERROR a");
    press("\nn");
    ck_assert_uint_eq(workbench->book.rules->rule_count, 1);
    press("\ny");
    assert_file("kept.rules", rules_text());
    ck_assert_str_eq(workbench->book.source->name, "kept.rules");
}

START_TEST(presets_that_fit_come_first)
{
    struct workbench *workbench = drive(steps_log(300), NULL);
    assert_shown("preset that fits");
    press("o");
    assert_shown("✓ fits");
    press("a");
    ck_assert_uint_gt(preview_counts(workbench->preview)->outcomes[OUTCOME_MATCHED], 0);
}

START_TEST(several_sets_make_one_without_a_name)
{
    struct rulebook book;
    write_file("t.rules", ERRORS_AND_WARNINGS);
    ck_assert(rulebook_open(&book, (const char *[]){ "t.rules", "redact", NULL }, NULL, NULL));
    ck_assert(book.rules->rule_count == 2 && book.rules->mask_count > 0);
    ck_assert(!book.source && !rulebook_is_unsaved(&book));
    rulebook_clear(&book);
}

START_TEST(rates_are_records_per_second_since_the_last_sample)
{
    struct workbench *workbench = drive("ERROR a\n", ERRORS_AND_WARNINGS);
    struct rule_count by_rule[2] = { { .taken = 10 } };
    struct counts counts = { .rules = workbench->book.rules, .by_rule = by_rule, .complete = true };
    rates_sample(&workbench->rates, &counts, 0);
    by_rule[0].taken = 70;
    counts.outcomes[OUTCOME_UNMATCHED] = 8;
    rates_sample(&workbench->rates, &counts, 2 * G_USEC_PER_SEC);
    ck_assert_double_eq(rates_get(&workbench->rates, counts.rules, 0), 30);
    ck_assert_double_eq(rates_get(&workbench->rates, counts.rules, 1), 0);
    ck_assert_double_eq(rates_get(&workbench->rates, counts.rules, 2), 4);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, drive_no_more);
    tcase_add_test(tests, a_run_asks_before_replacing_or_appending);
    tcase_add_test(tests, a_failed_run_says_why);
    tcase_add_test(tests, quitting_during_a_run_lets_it_end);
    tcase_add_test(tests, a_name_is_asked_for_only_once);
    tcase_add_test(tests, a_save_notices_that_the_file_changed);
    tcase_add_test(tests, quitting_offers_to_save);
    tcase_add_test(tests, opening_a_set_asks_about_unsaved_rules);
    tcase_add_test(tests, presets_that_fit_come_first);
    tcase_add_test(tests, several_sets_make_one_without_a_name);
    tcase_add_test(tests, rates_are_records_per_second_since_the_last_sample);
}
