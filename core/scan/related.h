/* `related`: the values captured in the records that rules took, and where those records went. */
#pragma once

#include "core/scan/plan.h"

struct related;

/* Reads source to its end. Returns NULL on failure, which includes values past job->limits.memory.
 */
struct related *related_gather(struct plan *plan, struct block_source *source, GError **error);
void related_free(struct related *related); /* accepts NULL */

/* The paths, as a list of strings, that get the records in which rule captures value. */
const GSList *related_paths(const struct related *related, const struct rule *rule,
                            struct bytes value);
