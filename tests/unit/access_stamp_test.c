/* An access log's stamp has a reader of its own, which only a closing bracket lets in. */
#include "rules/time/stamp.h"
#include "tests/unit/support.h"

static char *stamp_in(const char *start, char closer)
{
    g_autofree char *line =
        g_strdup_printf("%s%c \"GET /a/path/that/makes/the/line/long/enough\"", start, closer);
    struct stamp stamp;
    if (!stamp_find(bytes_of(line), strlen(line), &stamp))
        return g_strdup("none");
    return g_strdup_printf("%d..%d kind %d: %d-%d-%d %d.%d offset %d %d starts %d",
                           (int)stamp.start, (int)stamp.end, stamp.date, stamp.year, stamp.month,
                           stamp.day, (int)stamp.seconds, stamp.nanoseconds, stamp.has_offset,
                           stamp.utc_offset, stamp.starts_record);
}

START_TEST(it_reads_as_the_general_reader_does)
{
    static const char *const leads[] = { "192.0.2.7 - - [", "Caused by: bad [", "::1 - bob [", "" };
    static const char *const months[] = { "Jan", "feb", "MAR", "Dec", "okt", "Xyz", "M4r" };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned found = 0;
    for (size_t round = 0; round < 20000; round++) {
        GString *start = g_string_new(leads[round % G_N_ELEMENTS(leads)]);
        g_string_append_printf(start, "%02d/%s/", g_rand_int_range(random, 0, 33),
                               months[round % G_N_ELEMENTS(months)]);
        g_string_append_printf(start, "%d:", g_rand_int_range(random, 1850, 2100));
        g_string_append_printf(start, "%02d:", g_rand_int_range(random, 0, 25));
        g_string_append_printf(start, "%02d:", g_rand_int_range(random, 50, 61));
        g_string_append_printf(start, "%02d ", g_rand_int_range(random, 50, 62));
        g_string_append_printf(start, "%c%02d", "++-"[round % 3], g_rand_int_range(random, 0, 20));
        g_string_append_printf(start, "%02d", 5 * g_rand_int_range(random, 0, 14));
        g_autofree char *own = stamp_in(start->str, ']'), *general = stamp_in(start->str, ')');
        if (strcmp(own, general) != 0)
            ck_abort_msg("%s gives %s, not %s", start->str, own, general);
        found += strcmp(own, "none") != 0;
        g_string_free(start, TRUE);
    }
    ck_assert_uint_gt(found, 5000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, it_reads_as_the_general_reader_does);
}
