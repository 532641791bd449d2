#include "tests/unit/support.h"
#include "tests/unit/workbench_driver.h"
#include "tui/workbench/panels/panels.h"

#define CLEAR_LINE "\025"

static const char requests[] = "GET /a status=200 ms=5\nGET /b status=500 ms=7\n"
                               "PUT /a status=500 ms=9\nGET /c status=404 ms=1\n";

/* Selects the form's row for this key. */
static void go_to_key(struct workbench *workbench, enum rule_key key)
{
    press("g");
    for (int rows = 0; !strstr(screen(), rule_keys[key].help); rows++) {
        ck_assert_int_lt(rows, 2 * RULEKEY_COUNT);
        press("j");
    }
    ck_assert(form_is_open(workbench));
}

START_TEST(the_prompt_counts_hits_and_those_an_earlier_rule_takes)
{
    drive(steps_log(1000), ERRORS_AND_WARNINGS);
    press("astep 1\\d\\d;");
    assert_shown("100 hits, 10 taken by an earlier rule");
    assert_cursor_on("step 100;");
    press(ESC);
    assert_cursor_on("step 1;");
    ck_assert_str_eq(rules_text(), ERRORS_AND_WARNINGS);
}

START_TEST(a_hit_on_the_screen_keeps_the_log_where_it_is)
{
    drive(steps_log(1003), NULL);
    press("GaERROR");
    assert_cursor_on("step 1000;");
}

START_TEST(a_named_group_shows_its_values_and_proposes_a_file_for_each)
{
    drive(requests, NULL);
    press("astatus=(?<code>\\d+)");
    assert_shown("{code} 3 values: 500 2");
    press("\n");
    assert_shown("to: code/{code}.log");
    assert_shown("3 files: code/500.log 2");
    press("\n\t\nj");
    assert_shown("only code/200.log");
    assert_shown("GET /a");
    assert_not_shown("GET /c");
}

START_TEST(a_bad_pattern_or_destination_is_refused_in_place)
{
    struct workbench *workbench = drive(requests, NULL);
    press("aGET [z-a]\n");
    assert_shown("range out of order");
    ck_assert_uint_eq(workbench->prompt.objection_offset, 7);
    press(CLEAR_LINE "GET\n{nope}.log\n");
    assert_shown("to: {nope}.log");
    ck_assert_uint_eq(workbench->book.rules->rule_count, 0);
}

START_TEST(tab_makes_the_pattern_plain_text)
{
    drive("a (b\nA (B\nc\n", NULL);
    press("a(b\t");
    assert_shown("contains: (b");
    assert_shown("1 hit");
    press("\017");
    assert_shown("2 hits");
    press("\nb.log\n");
    assert_rules_hold("[rule b]\ncontains = (b\nignore-case = yes\nto = b.log\n");
}

START_TEST(an_empty_destination_drops)
{
    drive(requests, NULL);
    press("a404\n\177\n");
    assert_rules_hold("drop = yes");
    assert_shown("✗ dropped  GET /c");
}

START_TEST(a_new_rule_goes_above_one_that_takes_everything)
{
    struct workbench *workbench = drive(requests, "[rule all]\nto = all.log\n");
    press("aPUT\n\n");
    ck_assert_str_eq(workbench->book.rules->rules[0].name, "put");
}

START_TEST(a_shadowed_rule_says_by_which_and_can_be_moved_up)
{
    drive(requests, "[rule any]\nmatch = status\nto = any.log\n[rule put]\nmatch = PUT\nto = p\n");
    assert_shown("shadowed by 1");
    press("\tj");
    assert_shown("Rule 1 (any) takes all");
    press("K");
    assert_not_shown("shadowed");
    assert_shown("p          PUT /a");
}

START_TEST(each_change_can_be_undone_and_redone)
{
    struct workbench *workbench = drive(steps_log(100), ERRORS_AND_WARNINGS);
    press("\t ");
    assert_rules_hold("enabled = no");
    press("Jdu\n");
    g_autofree char *changed = g_strdup(rules_text());
    ck_assert_uint_eq(workbench->book.rules->rule_count, 1);
    press("zzzz");
    assert_shown("Undid switching off rule errors");
    ck_assert_str_eq(rules_text(), ERRORS_AND_WARNINGS);
    ck_assert(!rulebook_is_unsaved(&workbench->book));
    press("ZZZZ");
    ck_assert_str_eq(rules_text(), changed);
}

START_TEST(the_forms_explain_every_key_of_the_parser)
{
    struct workbench *workbench = drive(requests, ERRORS_AND_WARNINGS);
    for (enum rule_key key = 0; key < RULEKEY_COUNT; key++) {
        press(rule_keys[key].section == SECTION_RULE ? "e" : "E");
        go_to_key(workbench, key);
        press(ESC);
    }
}

START_TEST(a_form_holds_a_change_until_another_key_completes_it)
{
    struct workbench *workbench =
        drive(requests, "[rule ms]\nmatch = (/\\w).*ms=(\\d)\nto = ms.tsv\n");
    press("e");
    go_to_key(workbench, RULEKEY_TOP);
    press("\n3\n");
    assert_shown("Not in effect yet");
    go_to_key(workbench, RULEKEY_REDUCE);
    press("\n\n");
    assert_not_shown("Not in effect yet");
    go_to_key(workbench, RULEKEY_VALUE);
    press("\n{2}\n");
    go_to_key(workbench, RULEKEY_KEY);
    press("\n{1}\n" ESC);
    assert_rules_hold("key = {1}\nvalue = {2}\nreduce = sum\ntop = 3\n");
    press("\t\n");
    assert_shown("/a  14");
}

START_TEST(rewritten_values_masks_and_context_are_previewed)
{
    drive(requests, "[input]\nmask = ms=(\\d)\n[rule put]\nmatch = PUT (\\S+)\nto = p.log\n"
                    "value = put on {1}\n[rule lost]\nmatch = 200\nto = ok.log\nafter = 1\n");
    assert_shown("→ put on /a");
    assert_shown("+ok.log    GET /b status=500 ms=***");
    assert_not_shown("ms=7");
}

START_TEST(the_detail_tells_why_a_record_went_where_it_did)
{
    drive(requests, "[rule put]\ncontains = PUT\nto = p\n[rule bad]\nmatch = =(?<code>5..)\n"
                    "to = {code}.log\n[rule get]\nmatch = GET\nto = g\n");
    press("\nn");
    assert_shown("goes to  500.log");
    assert_shown("1 put does not find PUT");
    assert_shown("2 bad takes it");
    assert_shown("3 get matches too, but an earlier rule took it");
    assert_shown("{code} 500");
}

START_TEST(a_json_field_gives_a_file_for_each_value)
{
    drive("{\"user name\":\"ann\"}\n{\"user name\":\"bo\"}\n", NULL);
    press("\nA\n");
    assert_shown("2 files: ann.log 1  bo.log 1");
}

START_TEST(a_line_becomes_a_rule_and_an_example)
{
    drive("10:00:01 disk sda is full\n10:00:02 user 7 logged in\n10:00:03 user 8 logged in\n",
          NULL);
    press("jA");
    assert_shown("2 hits");
    press("\n\npgP");
    assert_rules_hold("example = 10:00:02 user 7 logged in\n");
    assert_rules_hold("counter-example = 10:00:01 disk sda is full\n");
    press("e\n" CLEAR_LINE "disk\n");
    assert_shown("An example fails");
}

START_TEST(a_record_is_pinned_whole_only_where_one_line_will_not_do)
{
    static const char *const pinned[] = { "example = 10:00:01 failed\\n  cause: disk\n",
                                          "example = \\x20\\x20cause: disk\n" };
    drive("10:00:01 failed\n  cause: disk\n",
          "[input]\nmultiline = yes\n[rule r]\nmatch = cause\nto = r.log\n");
    press(_i ? "jp" : "p");
    assert_rules_hold(pinned[_i]);
}

START_TEST(one_key_adopts_a_suggestion)
{
    struct workbench *workbench = drive(steps_log(1000), NULL);
    press("S");
    assert_shown("The commonest kinds of record");
    press("G\n" ESC);
    ck_assert_uint_eq(workbench->book.rules->rule_count, 1);
    ck_assert_uint_gt(preview_counts(workbench->preview)->by_rule[0].taken, 0);
}

START_TEST(a_wrapped_log_is_pointed_out)
{
    drive(
        "2024-03-07T10:00:00.000000001Z stdout P hel\n2024-03-07T10:00:00.000000002Z stdout F lo\n",
        NULL);
    assert_shown("U unwraps");
    press("U");
    assert_shown("hello");
    assert_rules_hold("unwrap = cri");
}

START_TEST(a_pinned_line_holds_no_secret)
{
    drive("ERROR login password=hunter2 failed\n", ERRORS_AND_WARNINGS);
    press("p");
    assert_rules_hold("example = ERROR login password=*** failed\n");
}

START_TEST(a_line_is_not_pinned_for_its_secret)
{
    drive("login password=hunter2\n", "[rule weak]\nmatch = hunter\\d\nto = weak.log\n");
    press("p");
    assert_shown("Not pinned");
    ck_assert_ptr_null(strstr(rules_text(), "example"));
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, drive_no_more);
    tcase_add_test(tests, a_pinned_line_holds_no_secret);
    tcase_add_test(tests, a_line_is_not_pinned_for_its_secret);
    tcase_add_test(tests, the_prompt_counts_hits_and_those_an_earlier_rule_takes);
    tcase_add_test(tests, a_hit_on_the_screen_keeps_the_log_where_it_is);
    tcase_add_test(tests, a_named_group_shows_its_values_and_proposes_a_file_for_each);
    tcase_add_test(tests, a_bad_pattern_or_destination_is_refused_in_place);
    tcase_add_test(tests, tab_makes_the_pattern_plain_text);
    tcase_add_test(tests, an_empty_destination_drops);
    tcase_add_test(tests, a_new_rule_goes_above_one_that_takes_everything);
    tcase_add_test(tests, a_shadowed_rule_says_by_which_and_can_be_moved_up);
    tcase_add_test(tests, each_change_can_be_undone_and_redone);
    tcase_add_test(tests, the_forms_explain_every_key_of_the_parser);
    tcase_add_test(tests, a_form_holds_a_change_until_another_key_completes_it);
    tcase_add_test(tests, rewritten_values_masks_and_context_are_previewed);
    tcase_add_test(tests, the_detail_tells_why_a_record_went_where_it_did);
    tcase_add_test(tests, a_json_field_gives_a_file_for_each_value);
    tcase_add_test(tests, a_line_becomes_a_rule_and_an_example);
    tcase_add_loop_test(tests, a_record_is_pinned_whole_only_where_one_line_will_not_do, 0, 2);
    tcase_add_test(tests, one_key_adopts_a_suggestion);
    tcase_add_test(tests, a_wrapped_log_is_pointed_out);
}
