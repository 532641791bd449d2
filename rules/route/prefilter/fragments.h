/* The literal text that a pattern cannot match without. The analysis knows a subset of PCRE2's
 * syntax, and finds nothing in a pattern that goes outside it. */
#pragma once

#include "rules/pattern/pattern.h"

/* Any text that the pattern matches holds at least one of these strings. None is empty or has a
 * control byte other than tab, so line ends and invalid bytes cannot affect them. */
struct fragment_set {
    GPtrArray *strings; /* char * */
    bool caseless;      /* for ASCII letters */
};

/* An empty array of struct fragment_set that frees its elements. */
GArray *fragment_sets_new(void);
/* Adds the sets that the pattern yields, which may be none. */
void fragment_sets_add(GArray *sets, const struct pattern *pattern);
/* The same for text that must stand as it is. */
void fragment_sets_add_text(GArray *sets, const char *text);
/* branches holds arrays of sets, and the text meets all the sets of at least one array. */
void fragment_sets_add_any(GArray *sets, const GPtrArray *branches);
size_t fragment_set_shortest(const struct fragment_set *set);
