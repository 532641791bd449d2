/* What is learnt of fields across records: their counts, and the names that no record had. */
#include "rules/field/field_counts.h"
#include "rules/field/field_watch.h"
#include "tests/unit/support.h"

static void add_number(struct field_counts *counts, const char *name, int number)
{
    char digits[16];
    g_snprintf(digits, sizeof digits, "%d", number);
    field_counts_add(counts, bytes_of(name), bytes_of(digits));
}

static struct value_count top_of(const GArray *list, size_t field, size_t rank)
{
    return g_array_index(g_array_index(list, struct field_count, field).top, struct value_count,
                         rank);
}

START_TEST(counts_are_exact_up_to_the_limit)
{
    struct field_counts *counts = field_counts_new(SIZE_MAX);
    add_number(counts, "rare", 1);
    for (int i = 0; i < MAX_EXACT_VALUES + 30; i++)
        add_number(counts, "n", i % MAX_EXACT_VALUES);
    add_number(counts, "n", 7);
    g_autoptr(GArray) list = field_counts_list(counts, 3);
    struct field_count n = g_array_index(list, struct field_count, 0);
    assert_bytes(n.name, "n");
    ck_assert(n.is_exact && n.distinct == MAX_EXACT_VALUES && n.records == MAX_EXACT_VALUES + 31);
    ck_assert_uint_eq(n.top->len, 3);
    assert_bytes(top_of(list, 0, 0).value, "7");
    ck_assert_uint_eq(top_of(list, 0, 0).records, 3);
    assert_bytes(top_of(list, 0, 2).value, "1");
    field_counts_free(counts);
}
END_TEST

/* The second time, memory is the limit. */
START_TEST(estimates_are_near_and_keep_a_common_value_that_begins_late)
{
    int values = _i ? 8000 : 200000;
    struct field_counts *counts = field_counts_new(_i ? 64 << 10 : SIZE_MAX);
    for (int i = 0; i < values; i++) {
        add_number(counts, "id", i);
        if (i >= values / 2 && i % 50 == 0)
            add_number(counts, "id", -1);
    }
    add_number(counts, "few", 1);
    g_autoptr(GArray) list = field_counts_list(counts, 1);
    struct field_count id = g_array_index(list, struct field_count, 0);
    ck_assert(!id.is_exact && g_array_index(list, struct field_count, 1).is_exact);
    ck_assert_double_eq_tol((double)id.distinct, values, values * 0.05);
    assert_bytes(top_of(list, 0, 0).value, "-1");
    ck_assert_double_eq_tol((double)top_of(list, 0, 0).records, values * 0.01, values * 0.001);
    field_counts_free(counts);
}
END_TEST

START_TEST(long_values_are_told_apart_and_cut_between_characters)
{
    g_autoptr(GString) value = g_string_new("x");
    while (value->len < MAX_SHOWN_VALUE + 10)
        g_string_append(value, "错");
    struct field_counts *counts = field_counts_new(SIZE_MAX);
    field_counts_add(counts, bytes_of("a"), bytes_in(value));
    field_counts_add(counts, bytes_of("a"), bytes_in(g_string_append(value, "!")));
    g_autoptr(GArray) list = field_counts_list(counts, 5);
    ck_assert_uint_eq(g_array_index(list, struct field_count, 0).distinct, 2);
    struct value_count first = top_of(list, 0, 0);
    ck_assert(first.is_cut && g_utf8_validate_len(first.value.data, first.value.len, NULL));
    field_counts_free(counts);
}
END_TEST

/* a field, or after a colon a JSON path, and a part of the warning */
static const char *const warnings[][2] = {
    { "req.route", NULL },
    { ":req.route", NULL },
    { "user", NULL },
    { "req.rout", "did you mean `req.route`?" },
    { "route", "did you mean `req.route`?" },
    { "USER", "did you mean `user`?" },
    { ":user", "{.user}" },
    { "zebra", "--fields" },
};

START_TEST(a_field_that_no_record_had_gets_the_nearest_name)
{
    const char *name = warnings[_i][0];
    struct field *field = *name == ':' ? field_resolve_json(name + 1) : field_resolve(NULL, name);
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    g_ptr_array_add(wanted, field);
    atomic_bool seen = false;
    g_autoptr(GHashTable) names = seen_names_new();
    static const char *const records[] = { "user=al", "{\"req\":{\"route\":\"/a\"}}" };
    for (size_t i = 0; i < G_N_ELEMENTS(records); i++) {
        struct field_watch *watch = field_watch_new(wanted, &seen);
        struct fields *fields = fields_new(NULL);
        fields_load(fields, bytes_of(records[i]));
        if (!field_watch_is_done(watch))
            field_watch_look(watch, fields);
        field_watch_take_names(watch, names);
        fields_free(fields);
        field_watch_free(watch);
    }
    bool has_nearest;
    g_autofree char *warning = seen_names_warning(names, field, &has_nearest);
    ck_assert(!warning == !warnings[_i][1] && seen == !warning);
    if (warning)
        assert_contains(warning, warnings[_i][1]);
    field_free(field);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, counts_are_exact_up_to_the_limit);
    tcase_add_loop_test(tests, estimates_are_near_and_keep_a_common_value_that_begins_late, 0, 2);
    tcase_add_test(tests, long_values_are_told_apart_and_cut_between_characters);
    tcase_add_loop_test(tests, a_field_that_no_record_had_gets_the_nearest_name, 0,
                        G_N_ELEMENTS(warnings));
}
