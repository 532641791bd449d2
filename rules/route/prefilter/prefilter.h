/* One pass over a block nominates, for each record, the rules or masks that might match it.
 * It looks only for required fragments, and PCRE2 judges every candidate. A prefilter is immutable
 * and shared between threads. */
#pragma once

#include "rules/route/prefilter/literal_search.h"
#include "rules/route/prefilter/pair_search.h"
#include "rules/route/ruleset.h"

struct prefilter {
    struct pair_search *few; /* one of these two is set */
    struct literal_search *many;
    size_t words;
    uint64_t *always; /* nominated for every record, for want of a useful fragment */
    bool has_always;  /* so no record can be passed over */
};

/* sample is some of the log: the fragments that are rarest in it are the ones looked for. These
 * return NULL if there is nothing worth looking for, or no fast way to look. The filters, taken
 * together, are the member after the last rule; the one after the last mask is a message of
 * journald's, whose bytes may hide any fragment. */
struct prefilter *prefilter_for_rules(const struct ruleset *rules, struct bytes sample);
struct prefilter *prefilter_for_masks(const struct ruleset *rules, struct bytes sample);
void prefilter_free(struct prefilter *prefilter); /* accepts NULL */

/* For --version: libhs's version, or why it is not active. The caller frees it. */
char *prefilter_library_version(void);
