/* The preview of a rule with `columns`. */
#include "tests/unit/preview_support.h"

#define LOG "k=a took=1s\nk=b\\c took=2ms\nk=a took=3ms\n"

START_TEST(a_summary_is_listed_with_its_header_for_each_file)
{
    append_file("a.log", LOG);
    open_preview("[rule t]\ncolumns = k, count(), max(took)\nto = t.csv\n", "a.log");
    preview_ask_table(preview, 0);
    wait_for(CHANGED_TABLE);
    const struct reduced_table *table = preview_table(preview);
    ck_assert(table->complete && table->count == 3 && table->total == 2);
    assert_bytes(table->lines[0].key, "k     count()  max(took)");
    assert_bytes(table->lines[1].key, "a           2       1000");
    assert_bytes(table->lines[2].key, "b\\\\c        1          2");

    change_rules("[rule t]\ncolumns = sum(took) as s\nto = {.k}.jsonl\n");
    wait_for(CHANGED_TABLE);
    table = preview_table(preview);
    ck_assert(table->count == 4 && table->total == 2);
    assert_bytes(table->lines[1].key, "1003");
    ck_assert_str_eq(table->lines[1].path, "a.jsonl");
    assert_bytes(table->lines[2].key, "s");
    close_preview();
}

START_TEST(a_record_is_shown_as_the_row_that_it_gives)
{
    append_file("a.log", LOG);
    open_preview("[rule n]\ncolumns = count()\nto = n.jsonl\n"
                 "[rule t]\ncolumns = took, k as key\nto = t.jsonl\n",
                 "a.log");
    const struct window *window =
        window_for((struct window_request){ LOG_START, .after = 3, .filter = EVERYTHING });
    const struct row_destination *destinations = window->rows[1].destinations;
    assert_bytes(destinations[0].written, "{\"took\":\"2ms\",\"key\":\"b\\\\c\"}");
    ck_assert_str_eq(destinations[1].path, "n.jsonl");
    ck_assert_ptr_null(destinations[1].written.data);
    close_preview();
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_summary_is_listed_with_its_header_for_each_file);
    tcase_add_test(tests, a_record_is_shown_as_the_row_that_it_gives);
}
