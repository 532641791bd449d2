/* The index of a line's pairs finds what reading all of them does. */
#include "rules/field/key_value.h"
#include "tests/unit/support.h"

static const char *const keys[] = { "a", "ab", "b", "a.b", "é", "a b", "a=", "" };

static GString *random_line(GRand *random)
{
    static const char *const pieces[] = { "a",  "b", "ab", "a.b", "é",  "=",         "=", "=\"",
                                          "\"", " ", " ",  " a=", "\\", "\t",        ",", ";",
                                          "(",  ")", "[",  "]",   "/",  "0123456789" };
    GString *line = g_string_new(NULL);
    for (int left = g_rand_int_range(random, 0, 120); left; left--)
        g_string_append(line, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return line;
}

static struct pair last_read(struct bytes line, size_t until, struct bytes key)
{
    struct pair_reader reader = pair_reader_for(line);
    struct pair last = { 0 };
    for (struct pair pair;
         pair_reader_next(&reader, &pair) && pair.key.data + pair.key.len < line.data + until;)
        last = bytes_equal(pair.key, key) ? pair : last;
    return last;
}

START_TEST(the_index_agrees_with_the_reader_on_random_lines)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned found = 0;
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) text = random_line(random);
        g_autofree char *exact = g_memdup2(text->str, MAX(text->len, 1));
        struct bytes line = { exact, text->len };
        size_t until =
            round % 4 ? line.len : (size_t)g_rand_int_range(random, 0, (int)line.len + 1);
        struct pair_index index;
        if (!pair_index_fill(&index, line, until))
            ck_abort_msg("no index of %s", text->str);
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
            struct pair expected = last_read(line, until, bytes_of(keys[i])), pair;
            if (!pair_index_find(&index, bytes_of(keys[i]), &pair))
                pair = (struct pair){ 0 };
            if (pair.value.data != expected.value.data || pair.value.len != expected.value.len ||
                pair.has_escapes != expected.has_escapes)
                ck_abort_msg("`%s` in the first %zu bytes of %s", keys[i], until, text->str);
            found += pair.key.data != NULL;
        }
    }
    ck_assert_uint_gt(found, 10000);
}
END_TEST

START_TEST(a_line_with_too_many_signs_has_no_index)
{
    g_autofree char *signs = g_strnfill(MAX_INDEXED_SIGNS + 1, '=');
    struct pair_index index;
    ck_assert(!pair_index_fill(&index, bytes_of(signs), MAX_INDEXED_SIGNS + 1));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_index_agrees_with_the_reader_on_random_lines);
    tcase_add_test(tests, a_line_with_too_many_signs_has_no_index);
}
