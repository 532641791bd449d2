/* --only: printing what one rule of a set takes. */
#pragma once

#include "rules/file/document.h"
#include "rules/route/ruleset.h"

/* Rewrites documents, an array of struct document * from which rules were compiled: the named rule
 * prints, and the others drop what they take. Fails with ERROR_USAGE
 * if there is no such rule, or it is switched off. */
bool only_rule_rewrite(GPtrArray *documents, const struct ruleset *rules, const char *name,
                       GError **error);
