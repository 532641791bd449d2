#include "tests/unit/support.h"

#include "core/format/format.h"
#include "core/format/formats/mybatis/parameters.h"

#define PREPARING "==>  Preparing: "
#define PARAMETERS "==> Parameters: "
#define A "10:00:00.001 [a] DEBUG m.find - "
#define B "10:00:00.002 [b] DEBUG m.find - "
#define NO_THREAD "10:00:00.003 DEBUG m.find - "

static struct rule rule;
static const struct output_format *format;
static void *writer;
static GString *written;
static uint64_t records_given, records_written;
static struct unit_output output;

static void put(void *context G_GNUC_UNUSED, struct bytes unit, uint64_t records)
{
    bytes_append(written, unit);
    records_written += records;
}

static void begin(enum sql_dialect dialect)
{
    for (size_t i = 0; output_formats[i]; i++)
        if (strcmp(output_formats[i]->name, "mybatis") == 0)
            format = output_formats[i];
    rule.dialect = dialect;
    writer = format->writer->new (&rule);
    written = written ? g_string_truncate(written, 0) : g_string_new(NULL);
    report_free(output.report);
    output = (struct unit_output){ put, NULL, report_new() };
}

/* `~` stands for NUL. */
static void give(const char *text)
{
    g_autofree char *record = g_strdelimit(g_strdup(text), "~", '\0');
    g_autoptr(GString) encoded = g_string_new(NULL);
    format->encode(&(struct output_record){ .text = { record, strlen(text) } }, encoded);
    format->writer->write(writer, bytes_in(encoded), &output);
    records_given++;
}

/* Ends the run. wanted is its output without the comments. */
static void assert_sql(const char *wanted, unsigned unsettled)
{
    format->writer->flush(writer, true, &output);
    format->writer->free(writer);
    ck_assert_uint_eq(strlen(written->str), written->len);
    g_autoptr(GRegex) comments = g_regex_new("(*LF)^--.*\n", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *sql = g_regex_replace_literal(comments, written->str, -1, 0, "", 0, NULL);
    ck_assert_str_eq(sql, wanted);
    ck_assert_uint_eq(output.report->tallies[TALLY_UNSETTLED_SQL], unsettled);
    ck_assert_uint_eq(records_written, records_given);
}

static void run(const char *const *records)
{
    begin(DIALECT_STANDARD);
    for (; *records; records++)
        give(*records);
}
#define RUN(...) run((const char *const[]){ __VA_ARGS__, NULL })

static void run_one(enum sql_dialect dialect, const char *sql, const char *values)
{
    g_autofree char *preparing = g_strconcat(A PREPARING, sql, NULL);
    g_autofree char *parameters = g_strconcat(A PARAMETERS, values, NULL);
    begin(dialect);
    give(preparing);
    give(parameters);
}

static const struct {
    const char *sql, *values, *wanted;
    enum sql_dialect dialect;
} settled[] = {
    { "select 1 ", "", "select 1;\n", 0 },
    { "select 1;", " ", "select 1;\n", 0 },
    { "select ?, ?, ?", "null, null(String), (String)", "select NULL, 'null', '';\n", 0 },
    { "select ?, ?", "true(Boolean), 1.5E-7(Double) ", "select TRUE, 1.5E-7;\n", 0 },
    { "select ?", "2024-03-01 10:00:00.0(Timestamp)", "select '2024-03-01 10:00:00.0';\n", 0 },
    { "select ?, ?", "PAID(State),  x (String)", "select 'PAID', ' x ';\n", 0 },
    { "select 'it''s ?', \"?\", `?`, /* ? */ ?", "?'(String)",
      "select 'it''s ?', \"?\", `?`, /* ? */ '?''';\n", 0 },
    { "select ? -- why?", "1(Long)", "select 1 -- why?\n;\n", 0 },
    { "select ? -- AND b = ?", "1(Long)", "select 1 -- AND b = ?\n;\n", 0 },
    { "select ? -- a\nFROM t WHERE ?", "1(Long), 2(Long)", "select 1 -- a\nFROM t WHERE 2;\n", 0 },
    { "select 1-?, 1+?", "-5(Long), -5(Long)", "select 1- -5, 1+-5;\n", 0 },
    { "select x?from t limit?", "a(String), 5(Long)", "select x 'a' from t limit 5;\n", 0 },
    { "select j ?? ?, E'\\'?'", "k(String)", "select j ? 'k', E'\\'?';\n", 0 },
    { "select $$it's ?$$, $a$ $$ ? $a$, v$x$, $1, ?", "1(Long)",
      "select $$it's ?$$, $a$ $$ ? $a$, v$x$, $1, 1;\n", 0 },
    { "{call p(?)}", "1(Long)", "call p(1);\n", 0 },
    { "select ?, ?", "a, b(String), f(x), null, c(String)", "select 'a, b', 'f(x), null, c';\n",
      0 },
    { "select ?, ?", "1(Long), Acme (UK), Ltd(String)", "select 1, 'Acme (UK), Ltd';\n", 0 },
    { "select ?, ?", "a(String), b(String), 1(Long)", "select 'a(String), b', 1;\n", 0 },
    { "select ?, ?", "a(String), null, b(String)", "select 'a', 'null, b';\n", 0 },
    { "select ?", "a\n" PREPARING "b(String)", "select 'a\n" PREPARING "b';\n", 0 },
    { "select ?", "1(Long)\n\nstray output\n\tat x(X.java:1)", "select 1;\n", 0 },
    { "select '\\', ?", "\\(String)", "select '\\', '\\';\n", 0 },
    { "select '\\'?', ? # ?", "\\'~\r(String)", "select '\\'?', '\\\\''\\0\\r' # ?\n;\n",
      DIALECT_MYSQL },
    { "select 1--?", "2(Long)", "select 1--2;\n", DIALECT_MYSQL },
};

START_TEST(values_take_the_place_of_placeholders)
{
    run_one(settled[_i].dialect, settled[_i].sql, settled[_i].values);
    assert_sql(settled[_i].wanted, 0);
}

static const struct {
    const char *sql, *values, *reason;
} unsettled[] = {
    { "select ?, ?", "a(String), b(String), c(String)", "more than one way" },
    { "select ?, ?", "1(Long)", "number of values" },
    { "select 1", "1(Long)", "number of values" },
    { "select ?", "", "number of values" },
    { "select ?, ?", "1(Long), first line", "multiline = yes" },
    { "select ?", "1 or 1(Long)", "cut off" },
    { "select ?", "[B@1b6d3586(byte[])", "binary data" },
    { "select ?", "java.io.StringReader@6d06d69c(StringReader)", "a stream" },
    { "select ?", "NaN(Double)", "not a number" },
    { "select ?", "a~\rdrop table t;\ndrop table u;(String)", "NUL byte" },
    { "select ~", "", "NUL byte" },
    { "select 'cut, ?", "1(Long)", "not closed" },
    { "select $$cut, ?", "1(Long)", "not closed" },
    { "delete from t -- old ones WHERE age > 9", "", "end of its comment" },
    { "", "", "no SQL" },
};

START_TEST(what_cannot_be_settled_is_a_comment_with_the_reason)
{
    run_one(DIALECT_STANDARD, unsettled[_i].sql, unsettled[_i].values);
    assert_sql("", 1);
    assert_contains(written->str, unsettled[_i].reason);
    assert_contains(written->str, "\n-- " A PREPARING);
    assert_contains(written->str, "\n-- " A PARAMETERS);
    ck_assert_ptr_null(strchr(written->str, '\r'));
}

/* Each takes a thread's number and then a number that goes up with time. */
static const char *const layouts[] = {
    "2024-03-01 10:00:0%2$d.871 DEBUG 18555 --- [nio-8080-exec-%1$d] c.e.Mapper.find   : ",
    "2024-03-01T10:00:0%2$d.871+08:00 DEBUG 7 --- [shop] [   task-%1$d] c.e.Mapper.find : ",
    "2024-03-01 10:00:01.00%2$d DEBUG 1%1$d --- [main] c.e.Mapper.find : ",
    "10:00:00.00%2$d [Worker %1$d] DEBUG c.e.Mapper.find - ",
    "2024-03-0%2$d 10:00:00,00%2$d [%1$d] DEBUG (BaseJdbcLogger.java:159) - ",
    "2024-03-01 10:00:0%2$d|DEBUG|pool-1-thread-%1$d|c.e.Mapper.find|",
    "12%2$d [t%1$d] DEBUG c.e.Mapper.find - ",
    "2024-03-01 10:00:00  [ t%1$d:12%2$d ] - [ DEBUG ]  ",
    "Mar  1 10:00:0%2$d host app[7]: DEBUG c.e.Mapper.find%1$d - ",
    "Mar 01, 2024 10:00:0%2$d AM c.e.Mapper%1$d debug\nFINE: ",
};

START_TEST(interleaved_threads_and_batches_pair_up_in_any_layout)
{
    const struct {
        int thread;
        const char *message;
    } lines[] = {
        { 1, PREPARING "select ?" }, { 2, PREPARING "values (?)" }, { 1, PARAMETERS "1(Long)" },
        { 2, PARAMETERS "2(Long)" }, { 1, PARAMETERS "3(Long)" },
    };
    begin(DIALECT_STANDARD);
    for (int i = 0; i < (int)G_N_ELEMENTS(lines); i++) {
        g_autofree char *prefix = g_strdup_printf(layouts[_i], lines[i].thread, i + 1);
        g_autofree char *record = g_strconcat(prefix, lines[i].message, NULL);
        give(record);
    }
    assert_sql("select 1;\nvalues (2);\nselect 3;\n", 0);
}

START_TEST(a_statement_stands_under_its_time_and_mapper_and_other_records_are_comments)
{
    RUN(A PREPARING "select ?", A PARAMETERS "1(Long)", A "<==  Row: " PREPARING "x\ny");
    assert_sql("select 1;\n", 0);
    ck_assert_str_eq(written->str, "-- 10:00:00.001 [a] DEBUG m.find\nselect 1;\n"
                                   "-- " A "<==  Row: " PREPARING "x\n-- y\n");
}

START_TEST(a_nested_query_leaves_the_outer_one_alone)
{
    RUN(A PREPARING "select ?", A PARAMETERS "1(Long)", A "==" PREPARING "values (?)",
        A "==" PARAMETERS "2(Long)", A PARAMETERS "3(Long)");
    assert_sql("select 1;\nvalues (2);\nselect 3;\n", 0);
}

START_TEST(a_line_without_its_partner_is_kept_as_a_comment)
{
    RUN(A PREPARING "select broken ?", B PARAMETERS "7(Long)", A PREPARING "select ?",
        A PARAMETERS "1(Long)", B PREPARING "select last");
    assert_sql("select 1;\n", 3);
    assert_contains(written->str, "no Preparing line came before\n-- " B PARAMETERS "7(Long)\n");
    assert_contains(written->str, "no Parameters line followed\n-- " A PREPARING "select broken");
    assert_contains(written->str, "select last\n");
}

START_TEST(without_threads_the_count_or_equal_sql_decides)
{
    RUN(NO_THREAD PREPARING "select ?", NO_THREAD PREPARING "select ?",
        NO_THREAD PREPARING "values (?, ?)", NO_THREAD PARAMETERS "a(String), b(String)",
        NO_THREAD PARAMETERS "1(Long)", NO_THREAD PARAMETERS "2(Long)");
    assert_sql("values ('a', 'b');\nselect 1;\nselect 2;\n", 0);
}

START_TEST(without_threads_overlapping_statements_are_not_guessed)
{
    RUN(NO_THREAD PREPARING "select ?", NO_THREAD PREPARING "values (?)",
        NO_THREAD PARAMETERS "1(Long)", NO_THREAD PARAMETERS "2(Long)",
        NO_THREAD PREPARING "select -?", NO_THREAD PARAMETERS "3(Long)");
    assert_sql("select -3;\n", 2);
    assert_contains(written->str, "values (?)");
}

START_TEST(lines_printed_without_a_prefix_may_share_a_record)
{
    RUN(A "request\nCreating a new SqlSession\n" PREPARING "select ?\n" PARAMETERS
          "a\nb(String)\n<==    Row: x(String)\n" PREPARING "select 2\n==> Parameters:\nClosing");
    assert_sql("select 'a\nb';\nselect 2;\n", 0);
    assert_contains(written->str, "-- Closing\n");
}

START_TEST(only_so_many_statements_are_remembered)
{
    begin(DIALECT_STANDARD);
    for (int i = 0; i < 5000; i++) {
        g_autofree char *record = g_strdup_printf("[t%d] " PREPARING "select ?", i);
        give(record);
    }
    ck_assert_uint_eq(records_written, 5000 - 4096);
    give("[t4999] " PARAMETERS "1(Long)");
    assert_sql("select 1;\n", 4999);
}

START_TEST(a_later_run_goes_on_from_the_saved_statements)
{
    RUN(A PREPARING "select ?", A PARAMETERS "1(Long)", B PREPARING "values (?)");
    g_autoptr(GVariant) saved = g_variant_ref_sink(format->writer->save(writer));
    g_autoptr(GVariant) foreign = g_variant_ref_sink(g_variant_new_int32(1));
    format->writer->free(writer);
    begin(DIALECT_STANDARD);
    format->writer->restore(writer, foreign);
    format->writer->restore(writer, saved);
    give(B PARAMETERS "2(Long)");
    give(A PARAMETERS "3(Long)");
    assert_sql("values (2);\nselect 3;\n", 0);
}

START_TEST(what_release_1_0_saved_is_restored_and_saved_again_masked)
{
    struct pattern *mask = pattern_compile("pin = '(\\w+)", 0, NULL, NULL);
    struct ruleset rules = { .masks = &mask, .mask_count = 1 };
    static const char text[] = A PREPARING "insert into t (pin, n) values ('hunter2', ?)";
    g_autoptr(GVariant) old = g_variant_ref_sink(g_variant_new_parsed(
        "('mybatis 1', [(%@ay, false, @u 0, @u 1)])",
        g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, text, strlen(text), 1)));
    rule.set = &rules;
    begin(DIALECT_UNSET);
    format->writer->restore(writer, old);
    records_given++;
    g_autoptr(GVariant) saved = g_variant_ref_sink(format->writer->save(writer));
    ck_assert_ptr_null(memmem(g_variant_get_data(saved), g_variant_get_size(saved), "hunter2", 7));
    give(A PARAMETERS "1(Long)");
    assert_sql("insert into t (pin, n) values ('***', 1);\n", 0);
    rule.set = NULL;
    pattern_free(mask);
}

/* By trying them all: a value is a number on its own, or any pieces up to a string. */
static unsigned count_divisions(const char *pieces, size_t values)
{
    if (!*pieces || !values)
        return !*pieces && !values;
    unsigned ways = *pieces == 'n' ? count_divisions(pieces + 1, values - 1) : 0;
    for (; *pieces; pieces++)
        ways += *pieces == 's' ? count_divisions(pieces + 1, values - 1) : 0;
    return ways;
}

START_TEST(a_list_is_ambiguous_exactly_if_it_divides_in_several_ways)
{
    enum { PIECES = 7, LISTS = 3 * 3 * 3 * 3 * 3 * 3 * 3 };
    struct parameters *parameters = parameters_new();
    for (int code = 0; code < LISTS; code++) {
        char pieces[PIECES + 1] = "";
        const char *texts[PIECES + 1] = { NULL };
        for (int i = 0, rest = code; i < PIECES; i++, rest /= 3) {
            pieces[i] = "nsx"[rest % 3];
            texts[i] = (const char *[]){ "1(Long)", "s(String)", "x" }[rest % 3];
        }
        g_autofree char *list = g_strjoinv(", ", (char **)texts);
        parameters_read(parameters, bytes_of(list));
        for (size_t count = 0; count <= PIECES; count++) {
            const struct sql_value *values;
            enum fit fit = parameters_divide(parameters, count, &values);
            unsigned ways = fit == FIT_NONE ? 0 : fit == FIT_AMBIGUOUS ? 2 : 1;
            if (ways != MIN(count_divisions(pieces, count), 2))
                ck_abort_msg("%s into %zu", list, count);
        }
    }
    parameters_free(parameters);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, values_take_the_place_of_placeholders, 0, G_N_ELEMENTS(settled));
    tcase_add_loop_test(tests, what_cannot_be_settled_is_a_comment_with_the_reason, 0,
                        G_N_ELEMENTS(unsettled));
    tcase_add_loop_test(tests, interleaved_threads_and_batches_pair_up_in_any_layout, 0,
                        G_N_ELEMENTS(layouts));
    tcase_add_test(tests,
                   a_statement_stands_under_its_time_and_mapper_and_other_records_are_comments);
    tcase_add_test(tests, a_nested_query_leaves_the_outer_one_alone);
    tcase_add_test(tests, a_line_without_its_partner_is_kept_as_a_comment);
    tcase_add_test(tests, without_threads_the_count_or_equal_sql_decides);
    tcase_add_test(tests, without_threads_overlapping_statements_are_not_guessed);
    tcase_add_test(tests, lines_printed_without_a_prefix_may_share_a_record);
    tcase_add_test(tests, only_so_many_statements_are_remembered);
    tcase_add_test(tests, a_later_run_goes_on_from_the_saved_statements);
    tcase_add_test(tests, what_release_1_0_saved_is_restored_and_saved_again_masked);
    tcase_add_test(tests, a_list_is_ambiguous_exactly_if_it_divides_in_several_ways);
}
