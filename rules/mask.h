/* `mask`: replacing secrets in a record with ***. One masker per thread. */
#pragma once

#include "rules/ruleset.h"

struct masker;
/* Borrows rules. */
struct masker *masker_new(const struct ruleset *rules);
void masker_free(struct masker *masker); /* accepts NULL */

/* Every mask is tried on the record's visible text, so neither a colour code nor another mask can
 * hide a secret from it. nominees has a bit for each mask that may match; NULL tries them all.
 * Returns raw itself if there is nothing to mask, a copy that is valid until the next call if
 * there is, and absent bytes if a mask gave up. Colour codes stay. */
struct bytes masker_apply(struct masker *masker, struct bytes raw, const uint64_t *nominees);
