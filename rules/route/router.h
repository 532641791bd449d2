/* Routing: a pure function from a record's visible text to a verdict. One router per thread. */
#pragma once

#include "rules/route/ruleset.h"

/* Every record read has exactly one outcome. */
enum outcome {
    OUTCOME_UNMATCHED,
    OUTCOME_MATCHED,   /* a rule with a destination took it */
    OUTCOME_DROPPED,   /* only rules with `drop` took it */
    OUTCOME_UNDECIDED, /* a pattern gave up */
    OUTCOME_FILTERED,  /* by a `where` of [input]; the scanner adds --since and --until */
    OUTCOME_COUNT,
};

struct hit {
    const struct rule *rule;
    const struct bytes *groups; /* by slot; parts of the text, or of a decoded JSON field */
};

struct verdict {
    enum outcome outcome;
    const struct hit *hits; /* the rules that took the record, in order; then those that look */
    size_t hit_count, taker_count;
    /* If the router looks for them: later rules that match too, but never saw the record. */
    const struct hit *shadowed;
    size_t shadowed_count;
    const struct rule *gave_up; /* with OUTCOME_UNDECIDED; NULL if no rule's pattern is to blame */
    const char *culprit;        /* or what else gave up, in words, if the router knows */
};

struct router;
/* Borrows rules. */
struct router *router_new(const struct ruleset *rules, bool finds_shadowed);
void router_free(struct router *router); /* accepts NULL */

/* candidates has a bit for each rule, clear if the rule cannot match, and then one for the filters;
 * NULL tries everything. The verdict is valid until the router's next call. */
void router_route(struct router *router, struct bytes text, const uint64_t *candidates,
                  struct verdict *verdict);
/* Tries one rule by itself, enabled or not. Unless it matches, *obstacle is the condition that
 * failed or gave up. */
enum match_result router_try(struct router *router, const struct rule *rule, struct bytes text,
                             const struct pattern_test **obstacle);
/* The fields of the text last routed or tried. Their context has no time and no origin until the
 * caller gives it those. */
struct fields *router_fields(struct router *router);
/* For examples: from now on every record passes the filters. */
void router_ignore_filters(struct router *router);
/* The warnings of the conditions, as const char *, each once. The caller may empty it. */
GPtrArray *router_warnings(struct router *router);
/* Promises that the next texts hold no LF, which lets a pattern with ^ fail sooner. */
void router_expect_lines(struct router *router, bool single_lines);
