#include "rules/expr/columns.h"
#include "tests/unit/support.h"

static struct columns *compile(const char *source)
{
    GError *error = NULL;
    struct columns *columns = columns_compile(source, NULL, NULL, &error);
    ck_assert_msg(columns, "%s: %s", source, error->message);
    return columns;
}

/* Each cell and a bar; ~ for an absent one, and # before a number. */
static void assert_cells(struct bytes row, const char *expected)
{
    g_autoptr(GString) got = g_string_new(NULL);
    for (struct cell cell; cells_next(&row, &cell); g_string_append_c(got, '|')) {
        g_string_append(got, cell.is_number ? "#" : cell.text.data ? "" : "~");
        bytes_append(got, cell.text);
    }
    ck_assert_str_eq(got->str, expected);
}

START_TEST(a_name_is_the_text_as_typed_or_follows_as)
{
    struct columns *columns =
        compile(" a,\"b c\" , P99.9( took ),count(*) AS n, time(5m) as 'it''s', count, as as as");
    g_autoptr(GString) row = g_string_new(NULL);
    columns_append_names(columns, row);
    assert_cells(bytes_in(row), "a|b c|P99.9( took )|n|it's|count|as|");
    ck_assert_uint_eq(columns->all[2].part, 999);
    ck_assert_uint_eq(columns->all[2].whole, 1000);
    ck_assert_uint_eq(columns->plain_count, 5);
    columns_free(columns);
}

START_TEST(plain_terms_are_read_first_and_each_other_once)
{
    struct columns *columns = compile("sum(n), a, max(\"n\"), count(), distinct(e), route(p), z");
    struct fields *fields = fields_new(NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GString) row = g_string_new(NULL);
    fields_load(fields, bytes_of("{\"a\":\"7\",\"n\":1.50,\"p\":\"/u/12\",\"e\":\"\",\"z\":null}"));
    assert_cells(columns_read(columns, fields, scratch, row), "7|/u/:id|~|#1.50||");
    ck_assert_uint_eq(columns->all[0].term, 3);
    ck_assert_uint_eq(columns->all[2].term, 3);
    ck_assert_uint_eq(columns->all[4].term, 4);
    fields_free(fields);
    columns_free(columns);
}

START_TEST(columns_are_equal_by_meaning_and_names)
{
    struct columns *a = compile("k, sum(n) as s"), *same = compile("k,SUM( n ) as s"),
                   *named_alike = compile("k, max(n) as s"), *other = compile("k, sum(n)");
    ck_assert(columns_equal(a, same) && columns_equal(NULL, NULL) && !columns_equal(a, NULL));
    ck_assert(!columns_equal(a, named_alike) && columns_are_named_alike(a, named_alike));
    ck_assert(!columns_equal(a, other) && !columns_are_named_alike(a, other));
    columns_free(a);
    columns_free(same);
    columns_free(named_alike);
    columns_free(other);
}

static const struct {
    const char *source;
    size_t offset;
    const char *reason;
} mistakes[] = {
    { "", 0, "expected a field" },
    { "a,", 2, "expected a field" },
    { "a b", 2, "expected a comma" },
    { "a, avg(n)", 3, "no function avg(); write count, distinct, sum, min, max, mean" },
    { "p999(n)", 0, "from p0 to p100" },
    { "p100.1(n)", 0, "from p0 to p100" },
    { "p99.(n)", 0, "from p0 to p100" },
    { "sum()", 4, "expected a field" },
    { "sum(a, b)", 5, "takes one field" },
    { "sum(max(a))", 4, "no function max() here" },
    { "a as", 4, "name after `as`" },
    { "a, b as a", 3, "two columns are named a" },
    { "a # note", 2, "comment" },
};

START_TEST(a_mistake_has_its_place_and_remedy)
{
    g_autoptr(GError) error = NULL;
    size_t offset;
    ck_assert_ptr_null(columns_compile(mistakes[_i].source, NULL, &offset, &error));
    ck_assert_msg(strstr(error->message, mistakes[_i].reason), "%s", error->message);
    ck_assert_uint_eq(offset, mistakes[_i].offset);
}

START_TEST(too_many_columns_are_refused)
{
    g_autoptr(GString) source = g_string_new("a");
    for (int i = 1; i < MAX_COLUMNS; i++)
        g_string_append(source, ",a");
    columns_free(compile(source->str));
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(columns_compile(g_string_append(source, ",a")->str, NULL, NULL, &error));
    ck_assert_ptr_nonnull(strstr(error->message, "at most 256 columns"));
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_name_is_the_text_as_typed_or_follows_as);
    tcase_add_test(tests, plain_terms_are_read_first_and_each_other_once);
    tcase_add_test(tests, columns_are_equal_by_meaning_and_names);
    tcase_add_loop_test(tests, a_mistake_has_its_place_and_remedy, 0, G_N_ELEMENTS(mistakes));
    tcase_add_test(tests, too_many_columns_are_refused);
}
