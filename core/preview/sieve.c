#include "core/preview/sieve.h"

#include "core/preview/ids.h"

void sieve_init(struct sieve *sieve, struct filter filter, struct search search)
{
    *sieve = (struct sieve){
        .filter = filter,
        .has_search = search.pattern != NULL,
        .search = search.pattern ? pattern_compile(search.pattern, search.flags, NULL, NULL) : NULL,
        .id = filter.kind == FILTER_ID ? id_pattern(filter.text) : NULL,
        .matcher = matcher_new(),
    };
}

void sieve_destroy(struct sieve *sieve)
{
    pattern_free(sieve->search);
    pattern_free(sieve->id);
    matcher_free(sieve->matcher);
}

static bool holds(struct sieve *sieve, const struct pattern *pattern, struct bytes text)
{
    if (!pattern || !text.data)
        return false;
    matcher_aim(sieve->matcher, text);
    return matcher_find(sieve->matcher, pattern) == MATCH_YES;
}

static bool is_among(const struct hit *hits, size_t count, size_t rule)
{
    for (size_t i = 0; i < count; i++)
        if (hits[i].rule->index == rule)
            return true;
    return false;
}

/* path may be NULL, for any. */
static bool is_delivered(const struct routed *routed, size_t rule, const char *path)
{
    for (size_t i = 0; i < routed->delivery_count; i++) {
        const struct destination *destination = routed->deliveries[i].destination;
        if (destination->rule && destination->rule->index == rule &&
            (!path || g_str_equal(destination->path, path)))
            return true;
    }
    return false;
}

bool sieve_passes(struct sieve *sieve, const struct routed *routed)
{
    const struct verdict *verdict = &routed->verdict;
    size_t rule = sieve->filter.rule;
    switch (sieve->filter.kind) {
    case FILTER_RULE:
        return is_among(verdict->hits, verdict->hit_count, rule) ||
               is_delivered(routed, rule, NULL);
    case FILTER_MATCHES:
        return is_among(verdict->hits, verdict->hit_count, rule) ||
               is_among(verdict->shadowed, verdict->shadowed_count, rule);
    case FILTER_FILE:
        return is_delivered(routed, rule, sieve->filter.text);
    case FILTER_UNMATCHED:
        return verdict->outcome == OUTCOME_UNMATCHED;
    case FILTER_ID:
        return holds(sieve, sieve->id, routed->text);
    default:
        return true;
    }
}

bool sieve_finds(struct sieve *sieve, const struct routed *routed)
{
    return !sieve->has_search || holds(sieve, sieve->search, routed->text);
}

bool filter_needs_rules(struct filter filter)
{
    return filter.kind != FILTER_ALL && filter.kind != FILTER_ID;
}

bool filter_ignores_runs(struct filter filter)
{
    return filter_needs_rules(filter) && filter.kind != FILTER_UNMATCHED;
}

void own_strings(struct filter *filter, struct search *search)
{
    bool has_text = filter->kind == FILTER_FILE || filter->kind == FILTER_ID;
    filter->text = g_strdup(has_text && filter->text ? filter->text : "");
    search->pattern = g_strdup(search->pattern);
}

void free_strings(struct filter *filter, struct search *search)
{
    g_free((char *)filter->text);
    g_free((char *)search->pattern);
}
