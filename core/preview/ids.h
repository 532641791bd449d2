/* Finds the ids in a record: text that names its request, session or thread. */
#pragma once

#include "rules/route/ruleset.h"

/* The likeliest first: what the rules' `related` patterns capture, then what looks like an id.
 * Ended by NULL; the caller frees it with g_strfreev. */
char **ids_in(struct bytes text, const struct ruleset *rules);
/* Finds id where it is not part of a longer word or number. The caller frees it. */
struct pattern *id_pattern(const char *id);
