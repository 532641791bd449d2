/* `mask`: replacing secrets in a record with ***. One masker per thread. */
#pragma once

#include "rules/route/ruleset.h"

#define MASK_TEXT "***"

struct span {
    size_t from, until;
};

struct masker;
/* Borrows rules. */
struct masker *masker_new(const struct ruleset *rules);
void masker_free(struct masker *masker); /* accepts NULL */

/* Every mask is tried on the record's visible text, so neither a colour code nor another mask can
 * hide a secret from it. candidates has a bit for each mask that may match; with NULL it finds
 * them. Returns raw itself if there is nothing to mask, a copy that is valid until the next call if
 * there is, and absent bytes if a mask gave up. Colour codes stay. */
struct bytes masker_apply(struct masker *masker, struct bytes raw, const uint64_t *candidates);

/* The visible text of an unmasked record, masked for a format that writes SQL: the types and commas
 * between MyBatis's values stay, and a mask with a group named `parameters` is left out, because
 * that format can tell the secret values by their columns. Valid until the next call. */
struct bytes masker_apply_for_sql(struct masker *masker, struct bytes raw);

/* Is there such a mask? */
bool masker_hides_parameters(const struct masker *masker);

/* What the masks would hide in a visible text: struct span, in order and not overlapping. Valid
 * until the next call; NULL if a mask gave up. */
const GArray *masker_find(struct masker *masker, struct bytes text);
