/* Tests that loop over `memories` must give the same results however often the tables spill. */
#include "core/aggregate/reduction.h"
#include "core/base/os.h"
#include "core/store/rule_store.h"
#include "rules/base/error.h"
#include "tests/unit/support.h"

#include <errno.h>

enum { AMPLE = 64 << 20 };
static const size_t memories[] = { AMPLE, 4000, 1 };

struct fixture {
    struct job job;
    struct progress progress;
    struct report *report;
    struct reduction *reduction;
    struct reduce_table *tables[2];
    uint64_t position;
    GString *results;
    size_t longest_piece;
};

static struct fixture *start(const char *rule_text, size_t memory)
{
    struct document *document = document_new("t.rules", bytes_of(rule_text));
    GError *error = NULL;
    const struct ruleset *rules =
        rule_store_compile(&(const struct document *){ document }, 1, NULL, &error);
    ck_assert_msg(rules, "%s", error->message);
    document_free(document);

    struct fixture *f = g_new0(struct fixture, 1);
    f->job = (struct job){ .rules = rules, .limits.threads = 2, .progress = &f->progress };
    f->report = report_new();
    f->reduction = reduction_new(&f->job, memory, f->report);
    for (size_t i = 0; i < G_N_ELEMENTS(f->tables); i++)
        f->tables[i] = reduction_table(f->reduction);
    f->results = g_string_new(NULL);
    return f;
}

static void stop(struct fixture *f)
{
    reduction_free(f->reduction);
    report_free(f->report);
    ruleset_unref(f->job.rules);
    g_string_free(f->results, TRUE);
    g_free(f);
}

#define RULE(name, keys) "[rule " name "]\nmatch = (.)(.)\nto = out\ncontinue = yes\n" keys
#define PAIRS(name, reducer) RULE(name, "key = {1}\nvalue = {2}\nreduce = " reducer "\n")
#define COUNTS(name) RULE(name, "key = {1}\nreduce = count\n")

/* Three values in a row share a position and a table, as the records of a block do. */
static bool try_add(struct fixture *f, size_t rule, const char *path, const char *key,
                    const char *value, GError **error)
{
    uint64_t block = f->position++ / 3;
    return reduce_table_add(
        f->tables[block % 2], reduction_group(f->reduction, &f->job.rules->rules[rule], path),
        key ? bytes_of(key) : (struct bytes){ 0 }, bytes_of(value), block, error);
}

/* Adds words such as "key=value", or "value" for no key. */
static void add(struct fixture *f, size_t rule, const char *path, const char *words)
{
    g_auto(GStrv) list = g_strsplit(words, " ", 0);
    for (char **word = list; *word; word++) {
        char *sign = strchr(*word, '=');
        if (sign)
            *sign = '\0';
        ck_assert(try_add(f, rule, path, sign ? *word : NULL, sign ? sign + 1 : *word, NULL));
    }
}

static bool spell_result(void *context, const struct reduced *result, GError **error G_GNUC_UNUSED)
{
    struct fixture *f = context;
    if (result->is_first_piece) {
        g_string_append_printf(f->results, "%s:", result->group->path);
        g_string_append_len(f->results, result->key.data, result->key.len);
        if (result->key.data && result->value.data)
            g_string_append_c(f->results, '=');
    }
    g_string_append_len(f->results, result->value.data, result->value.len);
    if (result->is_last_piece)
        g_string_append_c(f->results, ' ');
    f->longest_piece = MAX(f->longest_piece, result->value.len);
    return true;
}

static void assert_results(struct fixture *f, const char *expected)
{
    ck_assert(reduction_finish(f->reduction, spell_result, f, NULL));
    g_strchomp(f->results->str);
    ck_assert_msg(g_str_equal(f->results->str, expected), "got %.500s", f->results->str);
}

START_TEST(keys_sort_as_unsigned_bytes_within_paths)
{
    struct fixture *f = start(COUNTS("r"), memories[_i]);
    add(f, 0, "y", "😀= a= Z= ，= a= = ab= 0123456789b= 0123456789a=");
    add(f, 0, "x", "z=");
    assert_results(f, "x:z=1 y:=1 y:0123456789a=1 y:0123456789b=1 y:Z=1 y:a=2 y:ab=1 y:，=1 y:😀=1");
    stop(f);
}

START_TEST(values_that_are_no_numbers_are_left_out_and_tallied)
{
    struct fixture *f = start(PAIRS("r", "mean"), memories[_i]);
    add(f, 0, "o", "b=10 a=-2 b=9 b=- a=0.5 c=nan");
    assert_results(f, "o:a=-0.75 o:b=9.5");
    ck_assert_uint_eq(f->report->tallies[TALLY_NOT_NUMBERS], 2);
    stop(f);
}

START_TEST(without_a_key_there_is_one_bare_result)
{
    struct fixture *f = start(RULE("s", "value = {2}\nreduce = sum\ntop = 1\n")
                                  RULE("j", "reduce = join\n") RULE("u", "reduce = unique\n"),
                              memories[_i]);
    for (size_t rule = 3; rule--;)
        add(f, rule, "o", "3 1 3 2");
    assert_results(f, "o:9 o:3,1,3,2 o:1 o:2 o:3");
    stop(f);
}

START_TEST(rules_that_reduce_alike_share_their_keys)
{
    struct fixture *f = start(COUNTS("a") PAIRS("b", "max") COUNTS("c"), AMPLE);
    add(f, 2, "o", "k=");
    add(f, 1, "o", "k=7");
    add(f, 0, "o", "k=");
    const struct rule *rules = f->job.rules->rules;
    ck_assert_ptr_eq(reduction_group(f->reduction, &rules[2], "o")->rule, &rules[0]);
    assert_results(f, "o:k=2 o:k=7");
    stop(f);
}

START_TEST(join_keeps_input_order_and_empty_values)
{
    struct fixture *f = start(PAIRS("r", "join") "separator = <>\n", memories[_i]);
    add(f, 0, "o", "b= a=9 b=8 a=7 a=6 b= a=4 a=3 a=2 a=1 c=");
    assert_results(f, "o:a=9<>7<>6<>4<>3<>2<>1 o:b=<>8<> o:c=");
    stop(f);
}

START_TEST(a_joined_value_larger_than_memory_comes_in_pieces)
{
    struct fixture *f = start(PAIRS("r", "join"), 100000);
    g_autoptr(GString) expected = g_string_new("o:k=");
    for (int i = 0; i < 5000; i++) {
        g_autofree char *value = g_strdup_printf("%0200d", i);
        ck_assert(try_add(f, 0, "o", "k", value, NULL));
        g_string_append_printf(expected, "%s%s", i ? "," : "", value);
    }
    assert_results(f, expected->str);
    ck_assert_uint_lt(f->longest_piece, 100000);
    stop(f);
}

START_TEST(keys_may_be_larger_than_memory_and_any_buffer)
{
    struct fixture *f = start(COUNTS("r"), 1000);
    g_autofree char *key = g_strnfill(200000, 'k');
    g_autofree char *words = g_strdup_printf("z= %s= a= %s=", key, key);
    g_autofree char *expected = g_strdup_printf("o:a=1 o:%s=2 o:z=1", key);
    add(f, 0, "o", words);
    assert_results(f, expected);
    stop(f);
}

START_TEST(top_ranks_by_value_with_ties_in_key_order)
{
    struct fixture *f = start(PAIRS("r", "sum") "top = 11\n", memories[_i]);
    add(f, 0, "o", "a=-10 b=-9.5 c=-9 d=-0.5 e=0 f=0.05 g=0.5 h=9 i=9.5 j=10 k=9 l=-9.55");
    add(f, 0, "p", "a=1");
    assert_results(f, "o:j=10 o:i=9.5 o:h=9 o:k=9 o:g=0.5 o:f=0.05 o:e=0 o:d=-0.5 o:c=-9 o:b=-9.5 "
                      "o:l=-9.55 p:a=1");
    stop(f);
}

START_TEST(top_finds_the_largest_among_many)
{
    struct fixture *f = start(PAIRS("r", "max") "top = 3\n", memories[_i]);
    for (int i = 0; i < 1000; i++) {
        g_autofree char *word = g_strdup_printf("%03d=%d", i, i * 37 % 500);
        add(f, 0, "o", word);
    }
    assert_results(f, "o:027=499 o:527=499 o:054=498");
    stop(f);
}

static bool import_state(void *context, const struct reduced *state, GError **error)
{
    struct fixture *f = context;
    const struct rule *rule = &f->job.rules->rules[state->group->rule->index];
    return reduce_table_import(f->tables[0],
                               reduction_group(f->reduction, rule, state->group->path), state->key,
                               state->value, error);
}

START_TEST(exported_states_add_up_in_another_reduction)
{
    static const char rules[] = PAIRS("m", "mean") PAIRS("j", "join");
    static const char *const parts[] = { "a=4 b=1 a=3 a=2", "a=1 c=5" };
    struct fixture *whole = start(rules, memories[_i]);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        struct fixture *part = start(rules, memories[_i]);
        add(part, 0, "m", parts[i]);
        add(part, 1, "j", parts[i]);
        ck_assert(reduction_export(part->reduction, import_state, whole, NULL));
        stop(part);
    }
    assert_results(whole, "j:a=4,3,2,1 j:b=1 j:c=5 m:a=2.5 m:b=1 m:c=5");
    stop(whole);
}

START_TEST(finishing_notices_cancellation)
{
    struct fixture *f = start(COUNTS("r"), memories[_i]);
    add(f, 0, "o", "a= b=");
    f->progress.cancel = true;
    g_autoptr(GError) error = NULL;
    ck_assert(!reduction_finish(f->reduction, spell_result, f, &error));
    ck_assert_int_eq(error->code, ERROR_CANCELLED);
    ck_assert_str_eq(f->results->str, "");
    stop(f);
}

static ssize_t write_to_full_disk(int fd G_GNUC_UNUSED, const struct iovec *parts G_GNUC_UNUSED,
                                  int count G_GNUC_UNUSED)
{
    errno = ENOSPC;
    return -1;
}

START_TEST(a_failed_spill_names_cause_and_remedy)
{
    struct fixture *f = start(COUNTS("r"), 1);
    os.writev = write_to_full_disk;
    g_autoptr(GError) error = NULL;
    ck_assert(!try_add(f, 0, "o", "k", "", &error));
    assert_contains(error->message, "TMPDIR");
    assert_contains(error->message, "No space left");
    stop(f);
}

void add_tests(TCase *tests)
{
    int count = G_N_ELEMENTS(memories);
    tcase_add_loop_test(tests, keys_sort_as_unsigned_bytes_within_paths, 0, count);
    tcase_add_loop_test(tests, values_that_are_no_numbers_are_left_out_and_tallied, 0, count);
    tcase_add_loop_test(tests, without_a_key_there_is_one_bare_result, 0, count);
    tcase_add_test(tests, rules_that_reduce_alike_share_their_keys);
    tcase_add_loop_test(tests, join_keeps_input_order_and_empty_values, 0, count);
    tcase_add_test(tests, a_joined_value_larger_than_memory_comes_in_pieces);
    tcase_add_test(tests, keys_may_be_larger_than_memory_and_any_buffer);
    tcase_add_loop_test(tests, top_ranks_by_value_with_ties_in_key_order, 0, count);
    tcase_add_loop_test(tests, top_finds_the_largest_among_many, 0, count);
    tcase_add_loop_test(tests, exported_states_add_up_in_another_reduction, 0, count);
    tcase_add_loop_test(tests, finishing_notices_cancellation, 0, count);
    tcase_add_test(tests, a_failed_spill_names_cause_and_remedy);
}
