/* A set of rule names that hands out distinct ones. The caller frees the set and each name. */
#pragma once

#include "rules/file/document.h"

GHashTable *rule_names_new(void);
void rule_names_reserve(GHashTable *names, const struct document *document);
/* name itself if it is free, and else name-2, name-3 and so on. */
char *rule_names_claim(GHashTable *names, const char *name);
/* Claims a short name made from the destination or else the pattern; either may be NULL. */
char *rule_names_propose(GHashTable *names, const char *pattern, const char *destination);
