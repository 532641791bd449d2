#include "core/preview/ids.h"
#include "tests/unit/preview_support.h"

static const struct row *first_rows(void)
{
    return window_for((struct window_request){ .after = 50 })->rows;
}

static struct seek_result seek(struct seek_request request)
{
    preview_ask_seek(preview, &request);
    wait_for(CHANGED_SEEK);
    return preview_seek_result(preview);
}

static const char *word_found(struct seek_request request)
{
    struct seek_result result = seek(request);
    return result.found ? words_at(result.position, 0, 1, EVERYTHING) + 1 : "nothing";
}

START_TEST(a_window_lies_around_its_position)
{
    write_numbered("a.log", 9, "x");
    open_preview("", "a.log");
    ck_assert_str_eq(words_at(LOG_START, 2, 3, EVERYTHING), ">n1 n2 n3");
    ck_assert(preview_window(preview)->at_start && !preview_window(preview)->at_end);
    ck_assert_str_eq(words_at(22, 2, 2, EVERYTHING), "n3 n4 >n5 n6");
    ck_assert(!preview_window(preview)->at_start && !preview_window(preview)->at_end);
    ck_assert_uint_eq(preview_window(preview)->rows[2].line, 5);
    ck_assert_str_eq(words_at(LOG_END, 2, 2, EVERYTHING), "n8 n9");
    ck_assert(!preview_window(preview)->at_start && preview_window(preview)->at_end);
    close_preview();
}

START_TEST(an_empty_log_has_an_empty_window)
{
    write_file("a.log", "");
    open_preview("", "a.log");
    ck_assert_str_eq(words_at(LOG_START, 5, 5, EVERYTHING), "");
    ck_assert(preview_window(preview)->at_start && preview_window(preview)->at_end);
    ck_assert_uint_eq(final_counts()->records, 0);
    ck_assert(!seek((struct seek_request){ .kind = SEEK_LINE, .line = 1 }).found);
    close_preview();
}

START_TEST(several_inputs_scroll_as_one)
{
    write_file("a.log", "a1\na2");
    write_file("empty.log", "");
    write_gzip("b.log.gz", bytes_of("b1\nb2\n"));
    open_preview("", "a.log empty.log b.log.gz");
    ck_assert_str_eq(words_at(LOG_END, 9, 0, EVERYTHING), "a1 a2 b1 b2");
    const struct row *row = &preview_window(preview)->rows[2];
    ck_assert_str_eq(row->input, "b.log.gz");
    ck_assert_uint_eq(row->line, 1);
    ck_assert_str_eq(words_at(preview_position_at(preview, 0.5), 1, 1, EVERYTHING), "a2 >b1");
    close_preview();
}

START_TEST(a_position_survives_a_change_of_record_start)
{
    write_file("a.log", "A1\nb\nA2\nc\nd\nA3\n");
    open_preview("", "a.log");
    ck_assert_str_eq(words_at(10, 1, 2, EVERYTHING), "c >d A3");
    change_rules("[input]\nrecord-start = ^A\n");
    wait_for(CHANGED_WINDOW);
    ck_assert_str_eq(words_of(preview_window(preview)), "A1 >A2 A3");
    assert_bytes(preview_window(preview)->rows[1].text, "A2\nc\nd");
    close_preview();
}

START_TEST(a_byte_order_mark_and_holes_do_not_shift_rows)
{
    static const char text[] = "\xef\xbb\xbf"
                               "a\r\n\0\0\0b\r\nc\r\n\0\0d";
    ck_assert(g_file_set_contents("a.log", text, sizeof text - 1, NULL));
    open_preview("", "a.log");
    ck_assert_str_eq(words_at(LOG_START, 9, 9, EVERYTHING), ">a b c d");
    const char *const expected[] = { ">a b", "a >b c", "b >c d", "c >d" };
    for (size_t i = 0; i < 4; i++) {
        const struct row *row = &first_rows()[i];
        ck_assert_uint_eq(row->line, i + 1);
        ck_assert_str_eq(words_at(row->position, 1, 2, EVERYTHING), expected[i]);
    }
    ck_assert_str_eq(words_at(1, 1, 2, EVERYTHING), ">a b");
    ck_assert_uint_eq(final_counts()->records, 4);
    close_preview();
}

START_TEST(a_row_is_masked_and_has_its_hits_and_what_was_searched)
{
    write_file("a.log", "\033[31mERROR\033[0m user=ann pw=hunter2 ann\n");
    open_preview("[input]\nmask = pw=(\\S+)\n[rule user]\nmatch = user=(?<who>\\w+)\n"
                 "to = {who}.log\n[rule late]\ncontains = ERROR\ndrop = yes\n",
                 "a.log");
    const struct row *row =
        window_for((struct window_request){ .after = 1, .search = { "ANN", PATTERN_CASELESS } })
            ->rows;
    assert_bytes(row->text, "ERROR user=ann pw=*** ann");
    ck_assert(row->hit_count == 2 && !row->hits[0].shadowed && row->hits[1].shadowed);
    const struct row_group *groups = row->hits[0].groups;
    assert_bytes(groups[1].value, "ann");
    ck_assert(groups[0].is_whole && groups[0].span.from == 6 && groups[0].span.until == 14);
    ck_assert(!groups[1].is_whole && groups[1].span.from == 11 && groups[1].span.until == 14);
    ck_assert_str_eq(row->destinations[0].path, "ann.log");
    ck_assert_ptr_null(row->destinations[0].written.data);
    ck_assert(row->found_count == 2 && row->found[1].from == 22 && row->found[1].until == 25);
    close_preview();
}

START_TEST(filters_choose_their_records)
{
    write_file("a.log", "a E x id=7\nb W id=71\nc E y\nd\ne E x W\nf 7\n");
    open_preview("[rule e]\nmatch = E (.)\nto = {1}\n[rule w]\nmatch = W\nto = w\nafter = 1\n",
                 "a.log");
    ck_assert_str_eq(words_at(0, 9, 9, (struct filter){ FILTER_RULE, .rule = 0 }), ">a c e");
    ck_assert_str_eq(words_at(0, 9, 9, (struct filter){ FILTER_RULE, .rule = 1 }), ">b c");
    ck_assert_str_eq(words_at(0, 9, 9, (struct filter){ FILTER_MATCHES, .rule = 1 }), ">b e");
    ck_assert_str_eq(words_at(12, 9, 9, (struct filter){ FILTER_FILE, .text = "x" }), "a >e");
    ck_assert_str_eq(words_at(0, 9, 9, (struct filter){ FILTER_UNMATCHED, .rule = 0 }), ">d f");
    ck_assert_str_eq(words_at(0, 9, 9, (struct filter){ FILTER_ID, .text = "7" }), ">a f");
    close_preview();
}

START_TEST(rows_show_what_would_be_written)
{
    write_file("a.log", "k a=1\nj x\n");
    open_preview("[rule k]\nmatch = (\\w)=(\\d)\nkey = {1}\nvalue = {2}\nformat = sequencefile\n"
                 "to = k\n[rule j]\nmatch = (?<v>x)\nformat = jsonl\nto = j\n",
                 "a.log");
    const struct row *rows = first_rows();
    assert_bytes(rows[0].destinations[0].written, "a\t1");
    assert_contains(rows[1].destinations[0].written.data, "\"fields\":{\"v\":\"x\"}");
    close_preview();
}

START_TEST(sql_is_paired_with_a_statement_before_the_window)
{
    write_file("a.log", "10:00:00 DEBUG [t1] M.find - ==>  Preparing: SELECT a WHERE b = ?\n");
    for (int i = 0; i < 2000; i++)
        append_file("a.log", "10:00:00 INFO [t2] something else goes on in between\n");
    append_file("a.log", "10:00:01 DEBUG [t1] M.find - ==> Parameters: it's(String)\n");
    open_preview("[rule sql]\ncontains = ==>\nformat = mybatis\nto = sql\n", "a.log");
    const struct row *row =
        window_for((struct window_request){ .position = LOG_END, .before = 1 })->rows;
    assert_contains(row->destinations[0].written.data, "SELECT a WHERE b = 'it''s';");
    close_preview();
}

START_TEST(an_detail_names_what_stopped_each_rule)
{
    write_file("a.log", "x\n{\"level\":\"warn\",\"http\":{\"status\":503},\"trace_id\":\"t-9\"}\n");
    open_preview("[rule a]\nmatch = warn\nunless = 503\nto = a\n[rule off]\nenabled = no\nto = a\n"
                 "[rule b]\njson = http.status ^5\nto = b\n[rule c]\nto = c\n",
                 "a.log");
    preview_ask_detail(preview, 9);
    wait_for(CHANGED_DETAIL);
    const struct detail *detail = preview_detail(preview);
    const struct trial *trials = detail->trials;
    ck_assert(trials[0].result == TRIAL_STOPPED && trials[0].obstacle->kind == TEST_UNLESS);
    ck_assert(trials[1].result == TRIAL_DISABLED && trials[2].result == TRIAL_TOOK &&
              trials[3].result == TRIAL_SHADOWED);
    ck_assert_uint_eq(detail->field_count, 4);
    assert_bytes(detail->fields[2].path, "http.status");
    assert_bytes(detail->fields[2].value, "503");
    ck_assert_str_eq(detail->ids[0], "t-9");
    close_preview();
}

static const char *const likeliest_ids[][2] = {
    { "10:15:02 INFO [exec-4] user_id=17 requestId=ab-12 done", "ab-12" },
    { "INFO [exec-4] 0f8fad5b-d9cb-469f-a165-70867728950e failed",
      "0f8fad5b-d9cb-469f-a165-70867728950e" },
    { "INFO Receiving block blk_-1608999687919862906 src", "blk_-1608999687919862906" },
    { "Dec 10 06:55:46 host sshd[24200]: Invalid user from 10.0.0.1", "sshd[24200]" },
    { "[2024-01-02 10:00:00] [INFO] [main] a valid: thing", "main" },
    { "[exec-4] order 99 ticket<T5>", "T5" },
};

START_TEST(the_likeliest_id_comes_first)
{
    const struct ruleset *rules = rules_from("[rule r]\nrelated = ticket<(\\w+)>\nto = r\n");
    g_auto(GStrv) ids = ids_in(bytes_of(likeliest_ids[_i][0]), rules);
    ck_assert_pstr_eq(ids[0], likeliest_ids[_i][1]);
    ruleset_unref(rules);
}

START_TEST(seeks_find_matches_and_hits_in_both_directions)
{
    write_numbered("a.log", 30000, "some padding");
    open_preview("[rule r]\nmatch = ^n\\d+000\\b\nto = r\n", "a.log");
    struct seek_request search = { .kind = SEEK_NEXT, .search = { "^n(1|29999) ", 0 } };
    ck_assert_str_eq(word_found(search), "n29999");
    search.inclusive = true;
    ck_assert_str_eq(word_found(search), "n1");

    search.kind = SEEK_PREVIOUS;
    search.from = LOG_END;
    search.from = seek(search).position + 1;
    ck_assert_str_eq(word_found(search), "n1");
    search.search.pattern = "(";
    ck_assert_str_eq(word_found(search), "nothing");

    struct seek_request hit = { SEEK_PREVIOUS, search.from, .filter = { FILTER_RULE, .rule = 0 } };
    ck_assert_str_eq(word_found(hit), "n29000");
    hit.kind = SEEK_NEXT;
    ck_assert_str_eq(word_found(hit), "n30000");
    close_preview();
}

START_TEST(lines_are_numbered_and_found_far_into_a_file)
{
    write_numbered("a.log", 200000, "some padding");
    open_preview("", "a.log");
    preview_ask_window(preview, &(struct window_request){ .position = LOG_END, .before = 1 });
    wait_until(preview_window(preview) && preview_window(preview)->rows[0].line == 200000);
    ck_assert_str_eq(word_found((struct seek_request){ SEEK_LINE, .line = 123456 }), "n123456");
    ck_assert_str_eq(word_found((struct seek_request){ SEEK_LINE, .line = 1 }), "n1");
    ck_assert_str_eq(word_found((struct seek_request){ SEEK_LINE, .line = 999999 }), "n200000");
    close_preview();
}

START_TEST(a_time_is_found_by_bisection)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 20000; i += 2)
        g_string_append_printf(text, "n%d 2024-01-01T%02d:%02d:%02dZ\n  undated\n", i, i / 3600,
                               i / 60 % 60, i % 60);
    write_file("a.log", text->str);
    open_preview("", "a.log");
    struct seek_request request = { SEEK_TIME, .time = { 1704067200 + 12345, .known = true } };
    ck_assert_str_eq(word_found(request), "n12346");
    request.time.seconds = 0;
    ck_assert_str_eq(word_found(request), "n0");
    request.time.seconds = 1804067200;
    ck_assert_str_eq(word_found(request), "nothing");
    close_preview();
}

START_TEST(a_long_record_is_cut_between_characters)
{
    g_autoptr(GString) text = g_string_new(NULL);
    while (text->len < 300000)
        g_string_append(text, "错");
    write_file("a.log", text->str);
    open_preview("", "a.log");
    const struct row *row = first_rows();
    ck_assert(row->length == 300000 && row->text.len > 1000 && row->text.len < 100000);
    ck_assert(g_utf8_validate(row->text.data, -1, NULL));
    close_preview();
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_window_lies_around_its_position);
    tcase_add_test(tests, an_empty_log_has_an_empty_window);
    tcase_add_test(tests, several_inputs_scroll_as_one);
    tcase_add_test(tests, a_position_survives_a_change_of_record_start);
    tcase_add_test(tests, a_byte_order_mark_and_holes_do_not_shift_rows);
    tcase_add_test(tests, a_row_is_masked_and_has_its_hits_and_what_was_searched);
    tcase_add_test(tests, filters_choose_their_records);
    tcase_add_test(tests, rows_show_what_would_be_written);
    tcase_add_test(tests, sql_is_paired_with_a_statement_before_the_window);
    tcase_add_test(tests, an_detail_names_what_stopped_each_rule);
    tcase_add_loop_test(tests, the_likeliest_id_comes_first, 0, G_N_ELEMENTS(likeliest_ids));
    tcase_add_test(tests, seeks_find_matches_and_hits_in_both_directions);
    tcase_add_test(tests, lines_are_numbered_and_found_far_into_a_file);
    tcase_add_test(tests, a_time_is_found_by_bisection);
    tcase_add_test(tests, a_long_record_is_cut_between_characters);
}
