#include "rules/route/prefilter/fragments.h"
#include "tests/unit/support.h"

static GArray *sets_of(const struct pattern *pattern)
{
    GArray *sets = fragment_sets_new();
    fragment_sets_add(sets, pattern);
    return sets;
}

static const struct {
    const char *pattern;
    unsigned flags;
    const char *sets; /* each ended by ";", with "|" between its strings */
} known[] = {
    { "Caused by:", 0, "Caused by:;" },
    { "a.b(", PATTERN_LITERAL, "a.b(;" },
    { "^GET /api/\\w+ status=40[13]$", 0, "GET /api/; status=401| status=403;" },
    { "colou?r", 0, "colour|color;" },
    { "ab+c", 0, "ab;bc;" },
    { "ab*c", 0, "a;c;" },
    { "foo\\d+|\\s*quux", 0, "foo|quux;" },
    { "foo|\\d+", 0, "" },
    { "(?=.*one)(?!.*two)", 0, "one;" },
    { "a\\nb", 0, "a;b;" },
    { "(?x) a b", 0, "" },
    { "a(*ACCEPT)b", 0, "" },
    { "ab{,2}", 0, "" },
    { "a[[.:]b]", 0, "a[b]|a.b]|a:b];" },
    { "a[[:digit:]]b", 0, "a;b;" },
    { "\\Qa|\\Eb", 0, "" },
    { "错误 task", PATTERN_CASELESS, "错误 ta;" },
};

START_TEST(the_fragments_of_known_patterns)
{
    struct pattern *pattern = pattern_compile(known[_i].pattern, known[_i].flags, NULL, NULL);
    g_autoptr(GArray) sets = sets_of(pattern);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < sets->len; i++) {
        const GPtrArray *strings = g_array_index(sets, struct fragment_set, i).strings;
        for (guint k = 0; k < strings->len; k++)
            g_string_append_printf(found, "%s%c", (char *)strings->pdata[k],
                                   k + 1 < strings->len ? '|' : ';');
    }
    ck_assert_str_eq(found->str, known[_i].sets);
    pattern_free(pattern);
}
END_TEST

static char *random_text(GRand *random, const char *const *pieces, int piece_count, int longest)
{
    GString *text = g_string_new(NULL);
    for (int i = g_rand_int_range(random, 1, longest + 1); i > 0; i--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, piece_count)]);
    return g_string_free(text, FALSE);
}

static bool holds_one(const struct fragment_set *set, const char *text)
{
    g_autofree char *folded_text = g_ascii_strdown(text, -1);
    for (guint i = 0; i < set->strings->len; i++) {
        g_autofree char *folded = g_ascii_strdown(set->strings->pdata[i], -1);
        if (set->caseless ? strstr(folded_text, folded) : strstr(text, set->strings->pdata[i]))
            return true;
    }
    return false;
}

static void assert_holds_fragments(const GArray *sets, const struct pattern *pattern,
                                   const char *text)
{
    for (guint k = 0; k < sets->len; k++)
        if (!holds_one(&g_array_index(sets, struct fragment_set, k), text))
            ck_abort_msg("/%s/ matches \"%s\" without a fragment", pattern_source(pattern), text);
}

/* Returns whether the pattern matched, so that there was something to check. */
static bool check_if_matched(struct matcher *matcher, GArray *sets, const struct pattern *pattern,
                             const char *text)
{
    matcher_aim(matcher, bytes_of(text));
    if (matcher_find(matcher, pattern) != MATCH_YES)
        return false;
    assert_holds_fragments(sets, pattern, text);
    return true;
}

/* Returns how many matches it checked. */
static int check_on_random_texts(GRand *random, const struct pattern *pattern,
                                 struct matcher *matcher)
{
    static const char *const letters[] = { "a", "a",      "a", "b",    "b", "A",  "k",
                                           "K", "\u212a", "é", "É",    " ", "\n", "-",
                                           "]", "{",      "1", "\xff", "\b" };
    g_autoptr(GArray) sets = sets_of(pattern);
    int checked = 0;
    for (int i = 0; i < 60 && sets->len; i++) {
        g_autofree char *text = random_text(random, letters, G_N_ELEMENTS(letters), 6);
        checked += check_if_matched(matcher, sets, pattern, text);
    }
    return checked;
}

START_TEST(whatever_pcre2_matches_holds_a_fragment_of_each_set)
{
    static const char *const syntax[] = {
        "a",    "a",     "a",         "b",      "b",     "ab",          "k",       "K",
        "é",    " ",     "-",         "]",      "{",     "}",           "1",       ",",
        "#",    ".",     "^",         "$",      "|",     "|",           "(",       "(",
        ")",    ")",     ")",         "(?:",    "(?=",   "(?!",         "(?<=",    "(?<!",
        "(?>",  "(?|",   "(?<n>",     "(?i)",   "(?-i)", "(?i:",        "(?x)",    "(?#",
        "(?1)", "(?(1)", "(*ACCEPT)", "(*UTF)", "(a|b)", "(a)",         "[",       "[^",
        "[ab]", "[a-b]", "[]a]",      "[a-]",   "[\\b]", "[[:alpha:]]", "[[:<:]]", "?",
        "?",    "*",     "+",         "+",      "{0}",   "{2}",         "{0,1}",   "{1,}",
        "{,1}", "\\",    "\\b",       "\\K",    "\\1",   "\\d",         "\\n",     "\\x61",
        "\\x6", "\\141", "\\x{e9}",   "\\xe9",  "\\x1a", "\\Q",         "\\E",     "\\pL",
        "\\N",  "\\cA",
    };
    GRand *random = g_rand_new_with_seed(_i);
    struct matcher *matcher = matcher_new();
    int checked = 0;
    for (int i = 0; i < 15000; i++) {
        g_autofree char *source = random_text(random, syntax, G_N_ELEMENTS(syntax), 7);
        struct pattern *pattern = pattern_compile(source, i % 4 ? 0 : PATTERN_CASELESS, NULL, NULL);
        if (pattern)
            checked += check_on_random_texts(random, pattern, matcher);
        pattern_free(pattern);
    }
    ck_assert_int_gt(checked, 1000);
    matcher_free(matcher);
    g_rand_free(random);
}
END_TEST

/* Random texts would seldom match, so each text is a member, and then the rest of a branch. */
static int check_class(const struct pattern *pattern, struct matcher *matcher)
{
    static const char *const members[] = { "a", "b", "c", "A", "x",  "1", "8", "[", "]",  ":", ".",
                                           "=", "-", "^", "<", "\\", " ", "é", "É", "\t", "\b" };
    g_autoptr(GArray) sets = sets_of(pattern);
    int checked = 0;
    for (const char *end = pattern_source(pattern); sets->len && (end = strchr(end, ']')); end++) {
        for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
            g_autofree char *text = g_strconcat("x", members[i], end + 1, NULL);
            text[strcspn(text, "|")] = '\0';
            checked += check_if_matched(matcher, sets, pattern, text);
        }
    }
    return checked;
}

START_TEST(a_character_class_is_read_as_pcre2_reads_it)
{
    static const char *const syntax[] = {
        "a",     "b",   "c",   "1",   "é",   " ",   "[",   "]",     "]",         ":",
        ".",     "=",   "-",   "-",   "^",   "<",   "[:",  ":]",    "[.",        ".]",
        "[=",    "=]",  "\\",  "\\]", "\\b", "\\d", "\\t", "\\8",   "[:alpha:]", "[:^digit:]",
        "alpha", "\\1", "\\E", "\\Q", "\\-", "|",   "?",   "\\x61", "[:<:]",     "\\x{e9}",
    };
    GRand *random = g_rand_new_with_seed(_i);
    struct matcher *matcher = matcher_new();
    int checked = 0;
    for (int i = 0; i < 10000; i++) {
        g_autofree char *inside = random_text(random, syntax, G_N_ELEMENTS(syntax), 5);
        g_autofree char *source = g_strconcat("x[", inside, i % 3 ? "]y" : "]y|[z]w", NULL);
        struct pattern *pattern = pattern_compile(source, i % 4 ? 0 : PATTERN_CASELESS, NULL, NULL);
        if (pattern)
            checked += check_class(pattern, matcher);
        pattern_free(pattern);
    }
    ck_assert_int_gt(checked, 10000);
    matcher_free(matcher);
    g_rand_free(random);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_character_class_is_read_as_pcre2_reads_it, 0, 4);
    tcase_add_loop_test(tests, the_fragments_of_known_patterns, 0, G_N_ELEMENTS(known));
    tcase_add_loop_test(tests, whatever_pcre2_matches_holds_a_fragment_of_each_set, 0, 4);
}
