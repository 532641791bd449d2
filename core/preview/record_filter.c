#include "core/preview/record_filter.h"

#include "core/preview/ids.h"

void record_filter_init(struct record_filter *record_filter, struct filter filter,
                        struct search search)
{
    *record_filter = (struct record_filter){
        .filter = filter,
        .has_search = search.pattern != NULL,
        .search = search.pattern ? pattern_compile(search.pattern, search.flags, NULL, NULL) : NULL,
        .id = filter.kind == FILTER_ID ? id_pattern(filter.text) : NULL,
        .matcher = matcher_new(),
    };
}

void record_filter_destroy(struct record_filter *record_filter)
{
    pattern_free(record_filter->search);
    pattern_free(record_filter->id);
    matcher_free(record_filter->matcher);
}

static bool holds(struct record_filter *record_filter, const struct pattern *pattern,
                  struct bytes text)
{
    if (!pattern || !text.data)
        return false;
    matcher_aim(record_filter->matcher, text);
    return matcher_find(record_filter->matcher, pattern) == MATCH_YES;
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

bool record_filter_passes(struct record_filter *record_filter, const struct routed *routed)
{
    const struct verdict *verdict = &routed->verdict;
    size_t rule = record_filter->filter.rule;
    switch (record_filter->filter.kind) {
    case FILTER_RULE:
        return is_among(verdict->hits, verdict->hit_count, rule) ||
               is_delivered(routed, rule, NULL);
    case FILTER_MATCHES:
        return is_among(verdict->hits, verdict->hit_count, rule) ||
               is_among(verdict->shadowed, verdict->shadowed_count, rule);
    case FILTER_FILE:
        return is_delivered(routed, rule, record_filter->filter.text);
    case FILTER_UNMATCHED:
        return verdict->outcome == OUTCOME_UNMATCHED;
    case FILTER_ID:
        return holds(record_filter, record_filter->id, routed->text);
    default:
        return true;
    }
}

bool record_filter_finds(struct record_filter *record_filter, const struct routed *routed)
{
    return !record_filter->has_search || holds(record_filter, record_filter->search, routed->text);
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
