/* Applies a filter and a search to the records of a walk. One thread. */
#pragma once

#include "core/explain/record_prefilter.h"
#include "core/preview/reader.h"
#include "core/preview/rows.h"

struct record_filter {
    struct filter filter;
    bool has_search;
    struct pattern *search, *id; /* NULL if there is none, or it does not compile */
    struct matcher *matcher;
    struct condition_tester *tester;
    struct record_prefilter *prefilter; /* its one member is the stack */
};

/* Borrows the filter's text and stack. */
void record_filter_init(struct record_filter *record_filter, struct filter filter,
                        struct search search);
void record_filter_destroy(struct record_filter *record_filter);

/* For the record that scanner last returned. One on which a filter of the stack gives up passes, so
 * that nothing is hidden without a verdict. */
bool record_filter_passes(struct record_filter *record_filter, struct scanner *scanner,
                          const struct routed *routed);
/* The pattern whose matches a row shows: the search, the id, or the last filter's; or NULL. */
const struct pattern *record_filter_highlight(const struct record_filter *record_filter);
/* Is the search pattern in the record? True if there is no search. */
bool record_filter_finds(struct record_filter *record_filter, const struct routed *routed);
/* The first tells whether the filter needs the rules' verdicts. The second tells whether it rejects
 * every unmatched record, so that those can be skipped in runs. */
bool filter_needs_rules(struct filter filter);
bool filter_ignores_runs(struct filter filter);

/* own_strings replaces the borrowed strings by copies, and free_strings frees the copies. */
void own_strings(struct filter *filter, struct search *search);
void free_strings(struct filter *filter, struct search *search);
