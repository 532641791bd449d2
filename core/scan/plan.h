/* What all the threads that route for one job share: the prefilters, compiled when the input
 * proves large enough to repay that, and the values that `related` has gathered. */
#pragma once

#include "core/input/records/block.h"
#include "core/job/job.h"
#include "rules/route/prefilter/prefilter.h"

struct plan;
struct related;

/* Borrows job. With finds_shadowed, verdicts also list the later rules that match. */
struct plan *plan_new(const struct job *job, bool finds_shadowed);
void plan_free(struct plan *plan); /* accepts NULL */
const struct job *plan_job(const struct plan *plan);

/* The first pass of `related`: reads source to its end and keeps the values captured in the
 * records that such rules take. Until it returns, no scanner of this plan may run; without it,
 * `related` copies nothing. */
bool plan_gather_related(struct plan *plan, struct block_source *source, GError **error);

/* For scanners. Any thread. */

struct prefilters {
    const struct prefilter *rules, *masks; /* NULL: try everything */
};
/* text is the block about to be scanned. */
struct prefilters plan_prefilters(struct plan *plan, struct bytes text);
bool plan_finds_shadowed(const struct plan *plan);
/* A flag for each of the rule set's wanted fields, set once a record has had it. */
atomic_bool *plan_fields_seen(struct plan *plan);
const struct related *plan_related(const struct plan *plan); /* NULL until gathered */
