#include "core/preview/count/near_misses.h"

/* These searches have no prefilter, so a thread stops them after this much of the log. */
enum { MAX_SEARCHED_BYTES = 64 << 20 };

struct near_misses {
    const struct pattern *typed;
    struct pattern *variants[NEAR_MISS_COUNT]; /* NULL where it would make no difference */
    struct matcher *matcher;
    uint64_t searched;
};

struct near_misses *near_misses_new(const struct rule *rule)
{
    const struct pattern_test *test = rule->tests;
    if (rule->test_count != 1 || (test->kind != TEST_MATCH && test->kind != TEST_CONTAINS))
        return NULL;
    const char *source = pattern_source(test->pattern);
    unsigned flags = pattern_flags(test->pattern);
    struct near_misses *near = g_new0(struct near_misses, 1);
    near->typed = test->pattern;
    near->matcher = matcher_new();
    if (!(flags & PATTERN_CASELESS))
        near->variants[MISS_CASE] = pattern_compile(source, flags | PATTERN_CASELESS, NULL, NULL);
    if (test->kind == TEST_MATCH && strpbrk(source, "\\[(*+?|^${"))
        near->variants[MISS_TEXT] = pattern_compile(source, flags | PATTERN_LITERAL, NULL, NULL);
    g_autofree char *wide = g_strconcat(LETTERS_OF_ANY_SCRIPT, source, NULL);
    if (test->kind == TEST_MATCH && strstr(source, "\\w") && !strstr(source, "(*UCP)"))
        near->variants[MISS_LETTERS] = pattern_compile(wide, flags, NULL, NULL);
    return near;
}

void near_misses_free(struct near_misses *near)
{
    if (!near)
        return;
    for (size_t i = 0; i < NEAR_MISS_COUNT; i++)
        pattern_free(near->variants[i]);
    matcher_free(near->matcher);
    g_free(near);
}

static bool is_ascii(struct bytes text)
{
    unsigned char all = 0;
    for (size_t i = 0; i < text.len; i++)
        all |= (unsigned char)text.data[i];
    return all < 0x80;
}

/* Absent if there is no match. */
static struct bytes first_match(struct near_misses *near, const struct pattern *pattern)
{
    enum match_result result = matcher_find(near->matcher, pattern);
    if (result == MATCH_GAVE_UP)
        near->searched = MAX_SEARCHED_BYTES;
    return result == MATCH_YES ? matcher_group(near->matcher, 0) : (struct bytes){ 0 };
}

static void try_record(struct near_misses *near, struct bytes text, bool rule_has_hits,
                       struct near_miss_counts *found)
{
    matcher_aim(near->matcher, text);
    for (enum near_miss way = MISS_CASE; way <= MISS_TEXT && !rule_has_hits; way++)
        found->records[way] += near->variants[way] && first_match(near, near->variants[way]).data;
    if (near->variants[MISS_LETTERS] && !is_ascii(text)) {
        struct bytes wide = first_match(near, near->variants[MISS_LETTERS]);
        found->records[MISS_LETTERS] +=
            wide.data && !is_ascii(wide) && wide.len != first_match(near, near->typed).len;
    }
}

void near_misses_enter(struct near_misses *near, const struct scanner *scanner,
                       const struct routed *routed, bool rule_has_hits,
                       struct near_miss_counts *found)
{
    found->is_partial |= near->searched >= MAX_SEARCHED_BYTES;
    if (near->searched >= MAX_SEARCHED_BYTES || (rule_has_hits && !near->variants[MISS_LETTERS]) ||
        routed->verdict.outcome == OUTCOME_FILTERED || routed->verdict.outcome == OUTCOME_UNDECIDED)
        return;
    near->searched += routed->raw.len;
    if (routed->text.data) {
        try_record(near, routed->text, rule_has_hits, found);
        return;
    }
    size_t start = scanner_record_offset(scanner, routed->first);
    for (size_t i = routed->first; i < routed->first + routed->count; i++) {
        size_t from = scanner_record_offset(scanner, i) - start,
               until = scanner_record_offset(scanner, i + 1) - start;
        if (until <= routed->raw.len)
            try_record(near, bytes_slice(routed->raw, from, until), rule_has_hits, found);
    }
}
