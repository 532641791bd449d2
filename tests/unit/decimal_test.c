#include "rules/base/decimal.h"
#include "tests/unit/support.h"

#define NINES_18 "999999999999999999"
#define ZEROS_18 "000000000000000000"

static struct decimal number(const char *text)
{
    struct decimal parsed;
    ck_assert_msg(decimal_parse(bytes_of(text), &parsed), "%s was refused", text);
    return parsed;
}

static void assert_prints(struct decimal value, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    decimal_print(&value, text);
    ck_assert_str_eq(text->str, expected);
}

START_TEST(numbers_print_in_shortest_form)
{
    static const char *const cases[][2] = {
        { "+0317", "317" },
        { "-0.50", "-0.5" },
        { ".5", "0.5" },
        { "5.", "5" },
        { "-0.000", "0" },
        { "1000", "1000" },
        { "0.00000015", "0.00000015" },
        { NINES_18, NINES_18 },
        { NINES_18 "9", NINES_18 "9" },
        { ".12345678901234567", "0.12345678901234567" },
        { " \t12 ", "12" },
        { "-1" ZEROS_18, "-1" ZEROS_18 },
        { "0." ZEROS_18 "1", "0." ZEROS_18 "1" },
        { ZEROS_18 ZEROS_18 ZEROS_18 "07.5" ZEROS_18 ZEROS_18, "7.5" },
        { "-" NINES_18 NINES_18 NINES_18 "." NINES_18 NINES_18,
          "-" NINES_18 NINES_18 NINES_18 "." NINES_18 NINES_18 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_prints(number(cases[i][0]), cases[i][1]);
}

START_TEST(only_decimals_within_the_limits_are_read)
{
    g_auto(GStrv) texts = g_strsplit(
        "| |-|+|.|-.|nan|inf|0x10|1e|e3|1e3|12E345|1.5e-07|1,000|1.2.3|--1|- 1|1 2|12ms|１"
        "|1" ZEROS_18 ZEROS_18 ZEROS_18 "|0." ZEROS_18 ZEROS_18 "1",
        "|", 0);
    struct decimal parsed;
    for (char **text = texts; *text; text++)
        ck_assert_msg(!decimal_parse(bytes_of(*text), &parsed), "\"%s\" was read", *text);
    ck_assert(!decimal_parse((struct bytes){ "1\0", 2 }, &parsed));
    ck_assert(!decimal_parse((struct bytes){ 0 }, &parsed));
}

START_TEST(sums_are_exact)
{
    static const char *const cases[][3] = {
        { "0.1", "0.2", "0.3" },
        { "-2", "0.5", "-1.5" },
        { "-0.25", "0.25", "0" },
        { "18446744073709551615", "1", "18446744073709551616" },
        { "1" ZEROS_18, "-0." ZEROS_18 "1", NINES_18 "." NINES_18 "9" },
        { NINES_18 NINES_18 NINES_18, "1", "1" ZEROS_18 ZEROS_18 ZEROS_18 },
        { "-" NINES_18 NINES_18 NINES_18, "-1", "-1" ZEROS_18 ZEROS_18 ZEROS_18 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct decimal sum = number(cases[i][0]), more = number(cases[i][1]);
        decimal_add(&sum, &more);
        assert_prints(sum, cases[i][2]);
    }
}

START_TEST(numbers_compare_by_value)
{
    static const char *const rising[] = { "-10", "-9.5", "-0.01", "0", "0.001", "9", "10" };
    for (int i = 0; i < (int)G_N_ELEMENTS(rising); i++) {
        for (int j = 0; j < (int)G_N_ELEMENTS(rising); j++) {
            struct decimal a = number(rising[i]), b = number(rising[j]);
            ck_assert_int_eq(decimal_compare(&a, &b), (i > j) - (i < j));
        }
    }
}

START_TEST(quotients_are_exact_or_rounded)
{
    static const struct {
        const char *dividend;
        uint64_t divisor;
        const char *quotient;
    } cases[] = {
        { "-1.5", 2, "-0.75" },
        { "0.30000000000000004", 1, "0.30000000000000004" },
        { "10", 3, "3.3333333333333335" },
        { "-2", 3, "-0.6666666666666666" },
        { "0.001", 3, "0.0003333333333333333" },
        { "2000000000", 3, "666666666.6666666" },
        { "20000000000", 3, "6666666666.666667" },
        { "2" ZEROS_18, 3, "666666666666666666.666667" },
        { "2." NINES_18 "8", 3, "1" },
        { "0." ZEROS_18 "000000000000000002", 3, "0." ZEROS_18 "000000000000000001" },
        { "-0." ZEROS_18 "000000000000000001", 3, "0" },
        { "18446744073709551615", UINT64_MAX, "1" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_prints(decimal_divide(number(cases[i].dividend), cases[i].divisor),
                      cases[i].quotient);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, numbers_print_in_shortest_form);
    tcase_add_test(tests, only_decimals_within_the_limits_are_read);
    tcase_add_test(tests, sums_are_exact);
    tcase_add_test(tests, numbers_compare_by_value);
    tcase_add_test(tests, quotients_are_exact_or_rounded);
}
