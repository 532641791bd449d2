/* The pattern and the name of a kind. */
#pragma once

#include "core/suggest/outline.h"
#include "rules/pattern/pattern.h"

/* The shortest readable pattern that takes as few of the other kinds as any could. The kinds that
 * it takes even so are added to overlaps. NULL if the kind has nothing to be known by. */
struct pattern *word_pattern(const struct outline *outline, const struct kind *kind,
                             GPtrArray *kinds, GPtrArray *overlaps);

/* Moves to variants those of overlaps that are rarer than kind, and differ from it only in having a
 * word where it has a value. */
void pick_out_variants(const struct outline *outline, const struct kind *kind, GPtrArray *overlaps,
                       GHashTable *variants);

/* Lower-case words joined by dashes, fit to name a rule and a file. The name is not yet in taken,
 * a set of strings, which gets a copy. The caller frees it. */
char *word_name(const struct outline *outline, GHashTable *taken);
