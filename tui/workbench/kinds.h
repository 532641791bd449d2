/* A rule that takes several kinds of record has their patterns as the alternatives of its `match`.
 * These calls edit a document whose rules are numbered as those given. */
#pragma once

#include "rules/file/document.h"
#include "rules/route/ruleset.h"

/* Both add to a set of strings that it frees: the alternatives of a pattern, or of each enabled
 * rule's. */
void kinds_in_pattern(const char *pattern, GHashTable *patterns);
void kinds_in_rules(const struct ruleset *rules, GHashTable *patterns);
/* Makes the rule take the kind too. If its tests cannot be widened, a new rule for the same file
 * goes right after it. Returns the rule that has the kind. */
size_t kind_add(struct document *document, size_t rule, const char *pattern);
/* Makes the rule leave the kind to later ones. */
void kind_release(struct document *document, size_t rule, const char *pattern);
