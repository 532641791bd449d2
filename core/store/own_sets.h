/* The rule sets that the user has made: which there are, which were used last, and which fit a
 * log. */
#pragma once

#include "core/store/rule_store.h"

/* The name of the list, for core/store/recent.h, of the absolute paths of the sets last used. */
#define USED_SETS "used-sets"

/* Of struct rule_listing *: the saved sets, the .rules files of the working folder, and the rule
 * files that were used lately. The last used comes first. The caller unrefs the array. */
GPtrArray *own_sets_list(void);
/* The names of those that fit some lines of a log, in the same order. A set fits if its rules take
 * half of the lines, or half of them take some. The caller frees them with g_strfreev. */
char **own_sets_that_fit(struct bytes sample);
