#include "tui/workbench/panels/offers.h"

#include "core/preview/kind_counts.h"
#include "tui/workbench/kinds.h"

static void offer_free(void *data)
{
    struct offer *offer = data;
    if (offer)
        suggestion_free(offer->suggestion);
    g_free(offer);
}

struct offers *offers_new(void)
{
    struct offers *offers = g_new0(struct offers, 1);
    offers->all = g_ptr_array_new_with_free_func(offer_free);
    offers->listed = g_ptr_array_new();
    return offers;
}

void offers_free(void *data)
{
    struct offers *offers = data;
    g_ptr_array_unref(offers->all);
    g_ptr_array_unref(offers->listed);
    ruleset_unref(offers->listed_for);
    g_free(offers);
}

static GHashTable *adopted_patterns(const struct ruleset *rules)
{
    GHashTable *patterns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    kinds_in_rules(rules, patterns);
    return patterns;
}

/* The splits by a field come first, except where the rare kinds are looked for. */
static int in_order(const void *a, const void *b, void *context)
{
    const struct offer *one = *(struct offer *const *)a, *other = *(struct offer *const *)b;
    int direction = ((const struct offers *)context)->rarest_first ? -1 : 1;
    size_t mine = one->suggestion->records, theirs = other->suggestion->records;
    if (offer_is_kind(one) != offer_is_kind(other))
        return offer_is_kind(one) ? direction : -direction;
    if (offer_is_kind(one) && mine != theirs)
        return mine < theirs ? direction : -direction;
    return one->rank < other->rank ? -1 : 1;
}

void offers_list(struct offers *offers, const struct ruleset *rules)
{
    g_autoptr(GHashTable) adopted = adopted_patterns(rules);
    g_ptr_array_set_size(offers->listed, 0);
    for (guint i = 0; i < offers->all->len; i++) {
        struct offer *offer = offers->all->pdata[i];
        if (offer_is_kind(offer) && g_hash_table_contains(adopted, offer->suggestion->pattern))
            offer->is_marked = false;
        else
            g_ptr_array_add(offers->listed, offer);
    }
    /* The splits by a field were counted on records that the adopted kinds have taken. */
    bool has_adopted = offers->listed->len < offers->all->len;
    for (guint i = offers->listed->len; has_adopted && i-- > 0;)
        if (!offer_is_kind(offers->listed->pdata[i]))
            g_ptr_array_remove_index(offers->listed, i);
    g_ptr_array_sort_with_data(offers->listed, in_order, offers);
    ruleset_ref(rules);
    ruleset_unref(offers->listed_for);
    offers->listed_for = rules;
}

static gboolean is_same_kind(const void *offer, const void *suggestion)
{
    return offer_is_kind(offer) && !g_strcmp0(((const struct offer *)offer)->suggestion->pattern,
                                              ((const struct suggestion *)suggestion)->pattern);
}

void offers_take(struct offers *offers, const struct suggestions *suggestions,
                 const struct ruleset *rules)
{
    g_autoptr(GPtrArray) old = offers->all;
    offers->all = g_ptr_array_new_with_free_func(offer_free);
    struct fields *fields = fields_new(NULL);
    for (guint i = 0, at; i < suggestions->list->len; i++) {
        const struct suggestion *one = suggestions->list->pdata[i];
        if (!one->records || (one->type == SUGGESTION_FIELD && one->files < 2))
            continue;
        struct offer *offer = g_new(struct offer, 1);
        fields_load(fields, bytes_of(one->example));
        *offer =
            (struct offer){ suggestion_copy(one), offers->all->len, fields_level(fields), false };
        offer->suggestion->records = (size_t)((double)one->records * suggestions->scale + 0.5);
        if (g_ptr_array_find_with_equal_func(old, one, is_same_kind, &at)) {
            offer->is_marked = ((struct offer *)old->pdata[at])->is_marked;
            g_ptr_array_remove_index(old, at);
        }
        g_ptr_array_add(offers->all, offer);
    }
    fields_free(fields);
    /* An undo brings these back. */
    g_autoptr(GHashTable) adopted = adopted_patterns(rules);
    for (guint i = 0; i < old->len; i++) {
        struct offer *offer = old->pdata[i];
        offer->rank = offers->all->len;
        if (offer_is_kind(offer) && g_hash_table_contains(adopted, offer->suggestion->pattern))
            g_ptr_array_add(offers->all, g_steal_pointer(&old->pdata[i]));
    }
    offers->has_arrived = true;
    offers->is_exact = suggestions->is_exact;
    offers_list(offers, rules);
}

size_t offers_count_marked(const struct offers *offers)
{
    size_t count = 0;
    for (guint i = 0; i < offers->listed->len; i++)
        count += ((const struct offer *)offers->listed->pdata[i])->is_marked;
    return count;
}

static void leave_narrower_kinds(const struct offers *offers, const struct offer *kind,
                                 GHashTable *in_rule, struct document *document, size_t rule)
{
    struct pattern *pattern = pattern_compile(kind->suggestion->pattern, 0, NULL, NULL);
    struct matcher *matcher = matcher_new();
    for (size_t rank = 0; rank < kind->rank; rank++) {
        const struct offer *other = offers->all->pdata[rank];
        matcher_aim(matcher, bytes_of(other->suggestion->example));
        if (offer_is_kind(other) && !g_hash_table_contains(in_rule, other->suggestion->pattern) &&
            matcher_find(matcher, pattern) == MATCH_YES)
            kind_release(document, rule, other->suggestion->pattern);
    }
    matcher_free(matcher);
    pattern_free(pattern);
}

void offers_add_to_rule(const struct offers *offers, const GPtrArray *kinds,
                        struct document *document, size_t rule, bool is_new)
{
    for (guint i = 0; i < kinds->len; i++) {
        const char *pattern = ((const struct offer *)kinds->pdata[i])->suggestion->pattern;
        if (is_new && i == 0)
            document_set(document, rule, RULEKEY_MATCH, 0, pattern);
        else
            rule = kind_add(document, rule, pattern);
    }
    g_autoptr(GHashTable) in_rule = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    kinds_in_pattern(document_value(document, rule, RULEKEY_MATCH, 0), in_rule);
    for (guint i = 0; i < kinds->len; i++)
        leave_narrower_kinds(offers, kinds->pdata[i], in_rule, document, rule);
}
