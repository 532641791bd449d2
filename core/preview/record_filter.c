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
        .tester = condition_tester_new(),
        .prefilter = record_prefilter_new(),
    };
    for (const struct filter_stack *top = filter.stack; top; top = top->below)
        if (!top->hides)
            record_prefilter_add(record_filter->prefilter, 0,
                                 (struct pattern_test){ top->condition ? TEST_WHERE : TEST_MATCH,
                                                        top->pattern,
                                                        .condition = top->condition });
}

void record_filter_destroy(struct record_filter *record_filter)
{
    pattern_free(record_filter->search);
    pattern_free(record_filter->id);
    matcher_free(record_filter->matcher);
    condition_tester_free(record_filter->tester);
    record_prefilter_free(record_filter->prefilter);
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

static bool is_of_kind(struct record_filter *record_filter, const struct routed *routed)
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

static bool rejects(const struct filter_stack *filter, enum match_result result)
{
    return result == (filter->hides ? MATCH_YES : MATCH_NO);
}

static bool passes_patterns(struct record_filter *record_filter, struct bytes text)
{
    for (const struct filter_stack *top = record_filter->filter.stack; top; top = top->below) {
        if (!top->pattern)
            continue;
        matcher_aim(record_filter->matcher, text);
        if (rejects(top, matcher_find(record_filter->matcher, top->pattern)))
            return false;
    }
    return true;
}

/* These come last, because they parse the record. */
static bool passes_conditions(struct record_filter *record_filter, struct scanner *scanner,
                              const struct routed *routed)
{
    struct fields *fields = NULL;
    for (const struct filter_stack *top = record_filter->filter.stack; top; top = top->below) {
        if (!top->condition)
            continue;
        fields = fields ? fields : scanner_fields(scanner, routed);
        if (rejects(top, condition_test(top->condition, fields, record_filter->tester).result))
            return false;
    }
    return true;
}

bool record_filter_passes(struct record_filter *record_filter, struct scanner *scanner,
                          const struct routed *routed)
{
    if (record_filter->filter.is_bounded && routed->verdict.outcome == OUTCOME_FILTERED)
        return false;
    if (!is_of_kind(record_filter, routed))
        return false;
    record_prefilter_load(record_filter->prefilter, routed->text);
    return record_prefilter_allows(record_filter->prefilter, 0) &&
           passes_patterns(record_filter, routed->text) &&
           passes_conditions(record_filter, scanner, routed);
}

const struct pattern *record_filter_highlight(const struct record_filter *record_filter)
{
    if (record_filter->has_search || record_filter->id)
        return record_filter->has_search ? record_filter->search : record_filter->id;
    for (const struct filter_stack *top = record_filter->filter.stack; top; top = top->below)
        if (top->pattern && !top->hides)
            return top->pattern;
    return NULL;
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

static const char *text_of(struct filter filter)
{
    bool has_text = filter.kind == FILTER_FILE || filter.kind == FILTER_ID;
    return has_text && filter.text ? filter.text : "";
}

struct filter filter_copy(struct filter filter)
{
    filter.text = g_strdup(text_of(filter));
    shared_ref(filter.stack);
    return filter;
}

void filter_clear(struct filter *filter)
{
    g_free((char *)filter->text);
    shared_unref(filter->stack);
    *filter = (struct filter){ .kind = FILTER_ALL };
}

bool filter_equal(struct filter a, struct filter b)
{
    return a.kind == b.kind && a.rule == b.rule && g_str_equal(text_of(a), text_of(b)) &&
           a.stack == b.stack && a.is_bounded == b.is_bounded;
}

void own_strings(struct filter *filter, struct search *search)
{
    *filter = filter_copy(*filter);
    search->pattern = g_strdup(search->pattern);
}

void free_strings(struct filter *filter, struct search *search)
{
    filter_clear(filter);
    g_free((char *)search->pattern);
}
