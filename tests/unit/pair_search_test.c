#include "core/input/records/lines.h"
#include "rules/route/prefilter/pair_search.h"
#include "tests/unit/support.h"

static int note(unsigned id, unsigned long long start G_GNUC_UNUSED, unsigned long long end,
                unsigned flags G_GNUC_UNUSED, void *list)
{
    g_string_append_printf(list, "%u@%llu ", id, end);
    return 0;
}

/* @ and ` differ in the bit that folds letters, and so do the two bytes above ASCII. */
static void fill(GRand *random, char *text, size_t len)
{
    static const char alphabet[] = "aAb@`\xC1\xE1";
    for (size_t i = 0; i < len; i++)
        text[i] = alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)];
}

static void search_plainly(const struct literal *literals, size_t count, struct bytes text,
                           GString *list)
{
    for (size_t at = 0; at < text.len; at++) {
        for (const struct literal *literal = literals; literal < literals + count; literal++) {
            size_t len = strlen(literal->text);
            if (len <= text.len - at && (literal->caseless ? g_ascii_strncasecmp : strncmp)(
                                            text.data + at, literal->text, len) == 0)
                note(literal->id, at, at + len, 0, list);
        }
    }
}

/* Without AVX2 there is never a search. */
static bool can_search(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}

START_TEST(every_occurrence_is_found_whatever_the_sample)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    size_t len = g_rand_int_range(random, 50, _i % 2 ? 300 : 40000), count = 1 + _i / 2 % 4;
    char *text = g_malloc(len); /* so that the sanitizer sees a read past its end */
    fill(random, text, len);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    struct literal literals[4];
    for (unsigned i = 0; i < count; i++) {
        size_t size = g_rand_int_range(random, 1, g_rand_boolean(random) ? 6 : 49);
        size_t from = i == 0 ? len - size : i == 1 ? 0 : g_rand_int(random) % (len - size);
        literals[i] = (struct literal){ g_string_chunk_insert_len(texts, text + from, (gssize)size),
                                        _i % 5 > 2 && g_rand_boolean(random), i };
    }
    struct pair_search *search = pair_search_new(literals, count, bytes_of(_i % 3 ? "aA@" : ""));
    ck_assert_ptr_nonnull(search);

    g_autoptr(GString) found = g_string_new(NULL);
    g_autoptr(GString) wanted = g_string_new(NULL);
    pair_search_run(search, (struct bytes){ text, len }, NULL, note, found);
    search_plainly(literals, count, (struct bytes){ text, len }, wanted);
    ck_assert_msg(wanted->len && g_string_equal(found, wanted), "%.200s", found->str);

    struct pair_leads leads = { .probes = pair_search_probes(search) };
    struct lines lines = { .leads = &leads };
    lines_find(&lines, (struct bytes){ text, len });
    ck_assert_uint_ge(leads.end + 2 * LEAD_STEP, len);
    pair_search_run(search, (struct bytes){ text, len }, &leads, note, g_string_truncate(found, 0));
    ck_assert_msg(g_string_equal(found, wanted), "with leads: %.200s", found->str);
    g_free(leads.all);
    lines_destroy(&lines);
    pair_search_free(search);
    g_free(text);
}
END_TEST

START_TEST(a_literal_with_no_telling_pair_is_left_to_libhs)
{
    struct literal literal = { .text = "abc" };
    ck_assert_ptr_null(pair_search_new(&literal, 1, bytes_of("ab- a-c -bc ")));
}
END_TEST

void add_tests(TCase *tests)
{
    if (can_search())
        tcase_add_loop_test(tests, every_occurrence_is_found_whatever_the_sample, 0, 96);
    tcase_add_test(tests, a_literal_with_no_telling_pair_is_left_to_libhs);
}
