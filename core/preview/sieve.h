/* Applies a filter and a search to the records of a walk. One thread. */
#pragma once

#include "core/preview/reader.h"
#include "core/preview/rows.h"

struct sieve {
    struct filter filter;
    bool has_search;
    struct pattern *search, *id; /* NULL if there is none, or it does not compile */
    struct matcher *matcher;
};

/* Borrows the filter's text. */
void sieve_init(struct sieve *sieve, struct filter filter, struct search search);
void sieve_destroy(struct sieve *sieve);

bool sieve_passes(struct sieve *sieve, const struct routed *routed);
/* Is the search pattern in the record? True if there is no search. */
bool sieve_finds(struct sieve *sieve, const struct routed *routed);
/* The first tells whether the filter needs the rules' verdicts. The second tells whether it rejects
 * every unmatched record, so that those can be skipped in runs. */
bool filter_needs_rules(struct filter filter);
bool filter_ignores_runs(struct filter filter);

/* own_strings replaces the borrowed strings by copies, and free_strings frees the copies. */
void own_strings(struct filter *filter, struct search *search);
void free_strings(struct filter *filter, struct search *search);
