#include "rules/route/prefilter/prefilter.h"

#include "rules/base/bitset.h"
#include "rules/field/journal_bytes.h"
#include "rules/route/prefilter/condition_fragments.h"

enum {
    SAMPLE_SIZE = 32 << 10,
    /* A longer fragment is no more selective, and takes longer to compile. */
    MAX_FRAGMENT_LENGTH = 48,
    /* Reporting an occurrence costs about as much as PCRE2 takes to reject a line, so a fragment
     * that occurs more often than this is no help. */
    MIN_BYTES_PER_OCCURRENCE = 200,
};

struct builder {
    struct prefilter *prefilter;
    GArray *literals;
    GStringChunk *texts;
    struct bytes sample;
    GString *folded_sample;
};

static struct builder builder_new(size_t members, struct bytes sample)
{
    struct prefilter *prefilter = g_new0(struct prefilter, 1);
    prefilter->words = bitset_words(members);
    prefilter->always = g_new0(uint64_t, prefilter->words);
    /* The end of a block is more typical than its start, which may be a program's start-up. */
    sample = bytes_slice(sample, sample.len - MIN(sample.len, SAMPLE_SIZE), sample.len);
    return (struct builder){
        prefilter, g_array_new(FALSE, FALSE, sizeof(struct literal)), g_string_chunk_new(1024),
        sample, g_string_ascii_down(g_string_new_len(sample.data, (gssize)sample.len))
    };
}

/* Stops counting at `enough`. */
static size_t occurrences(const struct builder *builder, const struct fragment_set *set,
                          size_t enough)
{
    struct bytes sample = set->caseless ? bytes_in(builder->folded_sample) : builder->sample;
    const char *end = sample.data + sample.len;
    size_t count = 0;
    for (guint i = 0; i < set->strings->len; i++) {
        const char *string = set->strings->pdata[i];
        g_autofree char *text = set->caseless ? g_ascii_strdown(string, -1) : g_strdup(string);
        for (const char *at = sample.data;
             count < enough && (at = memmem(at, end - at, text, strlen(text))); at++)
            count++;
    }
    return count;
}

static int longest_first(const void *a, const void *b)
{
    return (int)fragment_set_shortest(b) - (int)fragment_set_shortest(a);
}

/* Takes sets. */
static void add_member(struct builder *builder, size_t member, GArray *sets)
{
    g_array_sort(sets, longest_first);
    const struct fragment_set *best = NULL;
    size_t fewest = builder->sample.len / MIN_BYTES_PER_OCCURRENCE + 8;
    /* A shorter fragment wins only if it is twice as rare, since the sample is small. */
    for (guint i = 0; i < sets->len && fewest > 0; i++) {
        const struct fragment_set *set = &g_array_index(sets, struct fragment_set, i);
        size_t count = occurrences(builder, set, fewest);
        if (count < fewest) {
            best = set;
            fewest = count / 2;
        }
    }
    for (guint i = 0; best && i < best->strings->len; i++) {
        const char *text = best->strings->pdata[i];
        text += strlen(text) - MIN(strlen(text), MAX_FRAGMENT_LENGTH);
        struct literal literal = { g_string_chunk_insert(builder->texts, text), best->caseless,
                                   member };
        g_array_append_val(builder->literals, literal);
    }
    if (!best) {
        bitset_add(builder->prefilter->always, member);
        builder->prefilter->has_always = true;
    }
    g_array_unref(sets);
}

static struct prefilter *builder_finish(struct builder *builder)
{
    struct prefilter *prefilter = builder->prefilter;
    const struct literal *literals = (struct literal *)builder->literals->data;
    prefilter->few = pair_search_new(literals, builder->literals->len, builder->sample);
    if (!prefilter->few)
        prefilter->many = literal_search_new(literals, builder->literals->len);
    g_array_unref(builder->literals);
    g_string_chunk_free(builder->texts);
    g_string_free(builder->folded_sample, TRUE);
    if (!prefilter->few && !prefilter->many)
        g_clear_pointer(&prefilter, prefilter_free);
    return prefilter;
}

/* The sets from `first` on are of decoded text. A fragment of that stands in the record as it is,
 * unless JSON or key=value has a short escape for one of its characters, or the record uses \u. */
static void allow_for_escapes(GArray *sets, guint first)
{
    for (guint i = first; i < sets->len; i++) {
        GPtrArray *strings = g_array_index(sets, struct fragment_set, i).strings;
        const char *escape = "\\u";
        for (guint k = 0; k < strings->len; k++)
            escape = strpbrk(strings->pdata[k], "\"\\/\t") ? "\\" : escape;
        g_ptr_array_add(strings, g_strdup(escape));
    }
}

static GArray *sets_of_tests(const struct pattern_test *tests, size_t count)
{
    GArray *sets = fragment_sets_new();
    for (const struct pattern_test *test = tests; test < tests + count; test++) {
        guint first = sets->len;
        if (test->kind == TEST_WHERE)
            condition_add_fragments(test->condition, sets);
        else if (test->kind != TEST_UNLESS)
            fragment_sets_add(sets, test->pattern);
        if (test->kind == TEST_WHERE || test->kind == TEST_JSON)
            allow_for_escapes(sets, first);
    }
    return sets;
}

struct prefilter *prefilter_for_rules(const struct ruleset *rules, struct bytes sample)
{
    struct builder builder = builder_new(rules->rule_count, sample);
    for (const struct rule *rule = rules->rules; rule < rules->rules + rules->rule_count; rule++)
        if (rule->enabled)
            add_member(&builder, rule->index, sets_of_tests(rule->tests, rule->test_count));
    if (rules->filter_count) {
        /* Whatever the rules need, a record that cannot pass the filters needs no look. */
        builder.prefilter->has_always = false;
        add_member(&builder, rules->rule_count, sets_of_tests(rules->filters, rules->filter_count));
    }
    return builder_finish(&builder);
}

struct prefilter *prefilter_for_masks(const struct ruleset *rules, struct bytes sample)
{
    struct builder builder = builder_new(rules->mask_count, sample);
    for (size_t i = 0; i < rules->mask_count; i++) {
        GArray *sets = fragment_sets_new();
        fragment_sets_add(sets, rules->masks[i]);
        allow_for_escapes(sets, 0);
        add_member(&builder, i, sets);
    }
    if (builder.literals->len) {
        GArray *sets = fragment_sets_new();
        fragment_sets_add_text(sets, JOURNAL_MESSAGE_KEY);
        add_member(&builder, rules->mask_count, sets);
    }
    return builder_finish(&builder);
}

void prefilter_free(struct prefilter *prefilter)
{
    if (!prefilter)
        return;
    pair_search_free(prefilter->few);
    literal_search_free(prefilter->many);
    g_free(prefilter->always);
    g_free(prefilter);
}

char *prefilter_library_version(void)
{
    return g_strdup(literal_search_version());
}
