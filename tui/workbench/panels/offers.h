/* The list behind the suggestions: what is on offer, what is marked, and in which order. */
#pragma once

#include "core/suggest/suggest.h"
#include "tui/workbench/state.h"

struct offer {
    struct suggestion *suggestion; /* its records are scaled to the whole log */
    size_t rank;                   /* a kind's pattern may take records of kinds of a lower rank */
    enum log_level level;          /* of its example */
    bool is_marked;
};

struct offers {
    GPtrArray *all;    /* struct offer *, by rank; owns them */
    GPtrArray *listed; /* those that no rule has, in the order shown */
    const struct ruleset *listed_for;
    bool has_arrived, is_exact, rarest_first;
};

struct offers *offers_new(void);
void offers_free(void *data);

static inline bool offer_is_kind(const struct offer *offer)
{
    return offer->suggestion->type == SUGGESTION_KIND;
}

/* Replaces the offers by better ones, keeping the marks and what the rules have adopted. */
void offers_take(struct offers *offers, const struct suggestions *suggestions,
                 const struct ruleset *rules);
/* Makes `listed` anew, after a change of the rules or of the order. */
void offers_list(struct offers *offers, const struct ruleset *rules);
size_t offers_count_marked(const struct offers *offers);

/* Gives the kinds (struct offer *) to a rule of the document, which may have no test yet. The rule
 * leaves alone the records that the list shows under other kinds. */
void offers_add_to_rule(const struct offers *offers, const GPtrArray *kinds,
                        struct document *document, size_t rule, bool is_new);
