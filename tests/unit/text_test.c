#include "tests/unit/support.h"

#include "tui/base/text.h"

/* Check's own macro would keep a pointer to the figure beyond its life. */
static void assert_figure(struct figure figure, const char *wanted)
{
    ck_assert_str_eq(figure.text, wanted);
}

static void assert_and_free(char *text, const char *wanted)
{
    ck_assert_str_eq(text, wanted);
    g_free(text);
}

START_TEST(counts_are_grouped_in_thousands)
{
    assert_figure(text_count(0), "0");
    assert_figure(text_count(999), "999");
    assert_figure(text_count(1002003), "1,002,003");
    assert_figure(text_count(UINT64_MAX), "18,446,744,073,709,551,615");
}

START_TEST(rounding_moves_on_to_the_next_unit)
{
    assert_figure(text_size(999), "999 B");
    assert_figure(text_size(1250), "1.3 kB");
    assert_figure(text_size(999960), "1.0 MB");
    assert_figure(text_size(UINT64_MAX), "18.4 EB");
    assert_figure(text_duration(0.0354), "35 ms");
    assert_figure(text_duration(0.9999), "1.0 s");
    assert_figure(text_duration(59.99), "1 min 00 s");
    assert_figure(text_duration(187), "3 min 07 s");
    assert_figure(text_duration(3599.7), "1 h 00 min");
}

START_TEST(a_share_is_all_or_nothing_only_if_exact)
{
    assert_figure(text_share(0, 0), "0%");
    assert_figure(text_share(1, 1000000), "<0.1%");
    assert_figure(text_share(73, 1000), "7.3%");
    assert_figure(text_share(999999, 1000000), "99.9%");
    assert_figure(text_share(5, 5), "100%");
}

START_TEST(safe_text_holds_nothing_that_a_terminal_obeys)
{
    assert_and_free(text_safe(bytes_of("库存 café")), "库存 café");
    assert_and_free(text_safe((struct bytes){ "\33[2J\0\t\n\177", 8 }),
                    "\\x1b[2J\\x00\\x09\\x0a\\x7f");
    assert_and_free(text_safe(bytes_of("\302\233 \377 \345\272")), "\\xc2\\x9b \\xff \\xe5\\xba");
    assert_and_free(text_safe(bytes_of("a\342\201\251b")), "a\\xe2\\x81\\xa9b");
}

START_TEST(text_is_shortened_by_cells)
{
    ck_assert_uint_eq(text_width("库e\314\201"), 3);
    assert_and_free(text_shorten("abcdefghij", 10), "abcdefghij");
    assert_and_free(text_shorten("abcdefghij", 8), "ab...hij");
    assert_and_free(text_shorten("一二三四五六", 8), "一...六");
    assert_and_free(text_shorten("abcdefghij", 2), "..");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, counts_are_grouped_in_thousands);
    tcase_add_test(tests, rounding_moves_on_to_the_next_unit);
    tcase_add_test(tests, a_share_is_all_or_nothing_only_if_exact);
    tcase_add_test(tests, safe_text_holds_nothing_that_a_terminal_obeys);
    tcase_add_test(tests, text_is_shortened_by_cells);
}
