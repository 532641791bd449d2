/* Patterns that compile, but look mistyped. The results are static text. */
#pragma once

#include "rules/route/ruleset.h"

/* For the warning about a rule that matched nothing: what looks wrong with one of its patterns,
 * such as quotes or a comment, as a clause with the remedy. NULL if nothing does. */
const char *rule_likely_mistake(const struct rule *rule);
/* The same for one pattern, such as a mask. */
const char *pattern_likely_mistake(const struct pattern *pattern);
