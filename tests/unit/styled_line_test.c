#include "tests/unit/support.h"
#include "tests/unit/workbench_driver.h"

#include <locale.h>

static void assert_drawn(struct bytes text, const char *expected, int width)
{
    struct styled_line *styled_line = styled_line_new();
    styled_line_add_bytes(styled_line, PLAIN, text);
    g_autofree char *drawn = text_of(styled_line);
    ck_assert_str_eq(drawn, expected);
    ck_assert_int_eq(styled_line->width, width);
    styled_line_free(styled_line);
}

START_TEST(control_bytes_are_spelled_out)
{
    assert_drawn((struct bytes){ "a\033[2J\b\r\0\x7f", 9 }, "a^[[2J^H^M^@^?", 14);
    assert_drawn(bytes_of("\xff\xe8\xb6"), "\\xff\\xe8\\xb6", 12);
    assert_drawn(bytes_of("\xc2\x9b"), "<U+009B>", 8);
    assert_drawn(bytes_of("a\u200bb"), "a<U+200B>b", 10);
    assert_drawn(bytes_of("ab\tc"), "ab  c", 5);
}

START_TEST(characters_are_measured_in_cells)
{
    assert_drawn(bytes_of("超时🙂"), "超时🙂", 6);
    assert_drawn(bytes_of("e\u0301"), "e\u0301", 1);
    ck_assert_uint_eq(styled_line_bytes_that_fit(bytes_of("a超时"), 4), 4);
    ck_assert_uint_eq(styled_line_bytes_that_fit(bytes_of("超时"), 1), 3);
}

START_TEST(an_ascii_locale_gets_only_ascii)
{
    setlocale(LC_CTYPE, "C");
    assert_drawn(bytes_of("─│●→█超"), "-|*>#<U+8D85>", 13);
}

START_TEST(half_a_wide_character_becomes_a_space)
{
    struct styled_line *whole = styled_line_new(), *part = styled_line_new();
    styled_line_add(whole, PLAIN, "库存不足");
    styled_line_add_part(part, whole, 1, 4);
    styled_line_shorten(whole, 4);
    g_autofree char *cut = text_of(part), *shortened = text_of(whole);
    ck_assert_str_eq(cut, " 存 ");
    ck_assert_str_eq(shortened, "库…");
    styled_line_free(whole);
    styled_line_free(part);
}

START_TEST(wrapping_breaks_at_spaces_and_indents)
{
    struct styled_line *text = styled_line_new();
    styled_line_add(text, PLAIN, "one two three abcdefghijk");
    g_autoptr(GPtrArray) rows = styled_line_wrap(text, 10, 2);
    g_autofree char *wrapped = text_of_rows(rows);
    ck_assert_str_eq(wrapped, "one two \n  three \n  abcdefgh\n  ijk\n");
    styled_line_free(text);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, control_bytes_are_spelled_out);
    tcase_add_test(tests, characters_are_measured_in_cells);
    tcase_add_test(tests, an_ascii_locale_gets_only_ascii);
    tcase_add_test(tests, half_a_wide_character_becomes_a_space);
    tcase_add_test(tests, wrapping_breaks_at_spaces_and_indents);
}
