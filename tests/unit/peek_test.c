/* A look at the text behind a key never leaves out the value that parsing gives. */
#include "rules/field/peek.h"
#include "tests/unit/support.h"

#define PICK(random, list) (list)[g_rand_int_range(random, 0, G_N_ELEMENTS(list))]

static const char *const names[] = { "status", "http.status", "s", "a.0", "a.0.s", "a/b", "pid" };

static void append_object(GRand *random, GString *out, int depth)
{
    static const char *const keys[] = { "status", "http",  "http.status", "st\\u0061tus", "s",
                                        "a",      "a\\/b", "xstatus",     "pid" };
    static const char *const colons[] = { ":", ":", ":", ":", ": ", " :", ":  ", ":\n" };
    static const char *const values[] = { "200",
                                          "503",
                                          "-1.5e3",
                                          "0",
                                          "7",
                                          "\"500\"",
                                          "null",
                                          "true",
                                          "[4]",
                                          "[{\"s\":9}]",
                                          "\"x status=1 \"",
                                          "\"\\\"status\\\":3\"" };
    g_string_append_c(out, '{');
    for (int left = g_rand_int_range(random, 1, 4); left--;) {
        g_string_append_printf(out, "\"%s\"", PICK(random, keys));
        g_string_append(out, PICK(random, colons));
        if (depth && g_rand_int_range(random, 0, 4) == 0)
            append_object(random, out, depth - 1);
        else
            g_string_append(out, PICK(random, values));
        g_string_append_c(out, left ? ',' : '}');
    }
}

static GString *random_record(GRand *random)
{
    static const char *const starts[] = {
        "",
        "",
        "",
        "2024-03-07 09:15:00 INFO ",
        "Mar  7 09:15:00 box job[71]: ",
        "192.0.2.7 - - [07/Mar/2024:09:15:00 +0000] \"GET /\" 404 1 "
    };
    static const char *const words[] = { "status=", "http.status=", "(s=", "s=", "pid=", "12",
                                         "5 ",      "7e ",          "ms",  " ",  "\"",   ",",
                                         ")",       "\t",           "\n" };
    GString *record = g_string_new(PICK(random, starts));
    for (int left = g_rand_int_range(random, -6, 10); left > 0; left--)
        g_string_append(record, PICK(random, words));
    if (g_rand_int_range(random, 0, 3))
        append_object(random, record, 2);
    if (record->len && g_rand_int_range(random, 0, 8) == 0)
        g_string_erase(record, g_rand_int_range(random, 0, (int)record->len), 1);
    return record;
}

START_TEST(the_value_is_among_the_peeked_numbers)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    struct field *field = field_resolve(NULL, names[_i]);
    struct fields *peeking = fields_new(NULL), *parsing = fields_new(NULL);
    unsigned found = 0;
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) record = random_record(random);
        g_autofree char *exact = g_memdup2(record->str, MAX(record->len, 1));
        fields_load(peeking, (struct bytes){ exact, record->len });
        fields_load(parsing, bytes_in(record));
        struct bytes value = field_text(field, parsing);
        struct peeked_numbers numbers;
        if (!field_peek_numbers(field, peeking, &numbers) || !value.data)
            continue;
        size_t i = 0;
        while (i < numbers.count && !bytes_equal(numbers.texts[i], value))
            i++;
        if (i == numbers.count)
            ck_abort_msg("`%s` is missed in %s", names[_i], record->str);
        found++;
    }
    ck_assert_int_eq(found > 0, field_last_key(field).data != NULL);
    fields_free(peeking);
    fields_free(parsing);
    field_free(field);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_value_is_among_the_peeked_numbers, 0, G_N_ELEMENTS(names));
}
