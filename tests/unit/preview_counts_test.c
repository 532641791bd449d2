#include "core/suggest/suggest.h"
#include "tests/unit/preview_support.h"

START_TEST(counts_tell_what_each_rule_takes_and_who_shadows_it)
{
    write_file("a.log", "E x\nE y W\nE x W\nD W\nW\nother\n");
    open_preview("[rule d]\nmatch = D\ndrop = yes\n[rule e]\nmatch = E (.)\nto = {1}.log\n"
                 "[rule w]\nmatch = W\nto = w\nafter = 1\n",
                 "a.log");
    ck_assert_uint_eq(preview_counts(preview)->by_rule[2].taken, 0);
    const struct counts *counts = final_counts();
    ck_assert(counts->records == 6 && counts->outcomes[OUTCOME_MATCHED] == 4 &&
              counts->outcomes[OUTCOME_DROPPED] == 1 && counts->progress == 1);
    const struct rule_count *e = &counts->by_rule[1], *w = &counts->by_rule[2];
    ck_assert(e->taken == 3 && e->shadowed == 0 && !e->shadowed_by && e->file_count == 2);
    ck_assert(g_str_equal(e->files[0].path, "x.log") && e->files[0].records == 2);
    ck_assert(w->taken == 1 && w->copies == 1 && w->shadowed == 3);
    ck_assert_str_eq(w->shadowed_by->name, "e");
    close_preview();
}

START_TEST(a_draft_is_counted_beside_the_rules)
{
    write_file("a.log", "a s=500\nb s=404\nc s=500\nd\n");
    open_preview("[rule a]\nmatch = ^a\nto = a\n", "a.log");
    const struct ruleset *draft =
        rules_from("[rule a]\nmatch = ^a\nto = a\n[rule new]\nmatch = s=(\\d+)\nto = b\n");
    preview_set_draft(preview, draft, 1);
    ruleset_unref(draft);
    ck_assert_uint_eq(final_counts()->outcomes[OUTCOME_MATCHED], 1);
    const struct counts *counts = preview_draft_counts(preview);
    ck_assert(counts->by_rule[1].taken == 2 && counts->by_rule[1].shadowed == 1);
    ck_assert(counts->group_count == 1 && counts->groups->slot == 1 && counts->groups->count == 2);
    assert_bytes(counts->groups->values[0].value, "500");
    ck_assert_uint_eq(counts->groups->values[0].records, 2);
    ck_assert_str_eq(words_at(0, 0, 9, (struct filter){ .kind = FILTER_UNMATCHED }), ">d");

    preview_set_draft(preview, NULL, 0);
    wait_for(CHANGED_WINDOW);
    ck_assert_ptr_null(preview_draft_counts(preview));
    ck_assert_str_eq(words_of(preview_window(preview)), ">b c d");
    close_preview();
}

START_TEST(countless_destinations_are_counted_and_not_all_listed)
{
    write_numbered("a.log", 70000, "x");
    open_preview("[rule r]\nmatch = ^n(\\d+)\nto = {1}\n", "a.log");
    const struct rule_count *count = final_counts()->by_rule;
    ck_assert(count->taken == 70000 && count->has_more_files && count->file_count < 70000);
    ck_assert_str_eq(words_at(0, 0, 1, (struct filter){ FILTER_FILE, .text = "69999" }), ">n69999");
    close_preview();
}

START_TEST(the_histogram_spreads_records_over_time_and_ignores_a_stray)
{
    g_autoptr(GString) text = g_string_new("1999-01-01T00:00:00Z stray\n");
    log_position bar_at = 0;
    for (int i = 0; i < 4000; i++) {
        bar_at = i == 2400 ? text->len : bar_at;
        g_string_append_printf(text, "2024-01-01T%02d:%02d:%02dZ %s\n", i / 3600, i / 60 % 60,
                               i % 60, i >= 3000 && i < 3500 ? "ERROR" : "ok");
    }
    write_file("a.log", text->str);
    open_preview("[rule e]\nmatch = ERROR\nto = e\n", "a.log");
    g_autofree struct histogram *histogram = counts_histogram(final_counts(), 4);
    ck_assert_int_eq(histogram->interval, 20 * 60 * 1000);
    ck_assert_int_eq(histogram->from.seconds, 1704067200);
    ck_assert_int_eq(histogram->until.seconds, 1704067200 + 3999);
    uint64_t records = 0;
    for (size_t i = 0; i < 4; i++) {
        ck_assert(histogram->bars[i].records == (i < 3 ? 1200U + (i == 0) : 400U));
        records += histogram->bars[i].records;
    }
    ck_assert_uint_eq(records, 4001);
    ck_assert(histogram->bars[0].by_rule[0] == 0 && histogram->bars[2].by_rule[0] == 500);
    ck_assert_uint_eq(histogram->bars[2].position, bar_at);
    close_preview();
}

START_TEST(an_undated_log_has_no_histogram)
{
    write_numbered("a.log", 3, "x");
    open_preview("", "a.log");
    ck_assert_ptr_null(counts_histogram(final_counts(), 80));
    close_preview();
}

START_TEST(a_reduced_table_is_previewed_and_follows_the_rules)
{
    write_file("a.log", "b 1\na 2\nb 3.5\n");
#define REDUCING "[rule r]\nmatch = (\\w) (\\S+)\nkey = {1}\nvalue = {2}\nto = t\nreduce = "
    open_preview(REDUCING "sum\n", "a.log");
    preview_ask_table(preview, 0);
    wait_for(CHANGED_TABLE);
    const struct reduced_table *table = preview_table(preview);
    ck_assert(table->complete && table->count == 2 && table->total == 2);
    assert_bytes(table->lines[1].key, "b");
    assert_bytes(table->lines[1].value, "4.5");
    change_rules(REDUCING "join\n");
    wait_for(CHANGED_TABLE);
    assert_bytes(preview_table(preview)->lines[1].value, "1,3.5");
    close_preview();
}

START_TEST(suggestions_are_for_what_is_unmatched)
{
    for (int i = 0; i < 30; i++)
        append_file("a.log", "cache miss for key\ncache miss for key\nuser logged in\n");
    open_preview("[rule c]\nmatch = cache\nto = c\n", "a.log");
    preview_ask_suggestions(preview, 5);
    wait_for(CHANGED_SUGGESTIONS);
    const struct suggestions *suggestions = preview_suggestions(preview);
    ck_assert(suggestions->sample_size == 30 && suggestions->scale == 1);
    ck_assert_str_eq(((struct suggestion *)suggestions->list->pdata[0])->example, "user logged in");
    close_preview();
}

START_TEST(suggestions_for_a_large_log_are_scaled_from_a_sample)
{
    g_autofree char *tail = g_strnfill(200, 'x');
    write_numbered("a.log", 100000, tail);
    open_preview("", "a.log");
    preview_ask_suggestions(preview, 5);
    wait_for(CHANGED_SUGGESTIONS);
    const struct suggestions *suggestions = preview_suggestions(preview);
    ck_assert_double_eq_tol(suggestions->scale * (double)suggestions->sample_size, 100000, 2000);
    close_preview();
}

START_TEST(hints_see_the_wrapping_and_then_the_traces_within)
{
    for (int i = 0; i < 5; i++)
        append_file("a.log", "2024-01-01T00:00:00Z stdout F 2024-01-01 00:00:00 ERROR failed\n"
                             "2024-01-01T00:00:00Z stdout F java.io.IOException: Broken pipe\n"
                             "2024-01-01T00:00:00Z stdout F \tat a.B.c(B.java:1)\n"
                             "2024-01-01T00:00:00Z stdout F \tat a.B.d(B.java:2)\n");
    open_preview("", "a.log");
    wait_for(CHANGED_HINTS);
    ck_assert(preview_hints(preview)->wrapping == UNWRAP_CRI);
    ck_assert(!preview_hints(preview)->has_stack_traces);
    change_rules("[input]\nunwrap = cri\n");
    wait_for(CHANGED_HINTS);
    const struct hints *hints = preview_hints(preview);
    ck_assert(hints->wrapping == UNWRAP_NONE && hints->has_stack_traces);
    ck_assert(g_strv_contains((const char *const *)hints->presets, "java-errors"));
    ck_assert(!g_strv_contains((const char *const *)hints->presets, "access-log"));
    close_preview();
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, counts_tell_what_each_rule_takes_and_who_shadows_it);
    tcase_add_test(tests, a_draft_is_counted_beside_the_rules);
    tcase_add_test(tests, countless_destinations_are_counted_and_not_all_listed);
    tcase_add_test(tests, the_histogram_spreads_records_over_time_and_ignores_a_stray);
    tcase_add_test(tests, an_undated_log_has_no_histogram);
    tcase_add_test(tests, a_reduced_table_is_previewed_and_follows_the_rules);
    tcase_add_test(tests, suggestions_are_for_what_is_unmatched);
    tcase_add_test(tests, suggestions_for_a_large_log_are_scaled_from_a_sample);
    tcase_add_test(tests, hints_see_the_wrapping_and_then_the_traces_within);
}
