/* A rule numbers the groups of all its conditions in one array of slots. */
#pragma once

#include "rules/route/ruleset.h"

/* Does this slot hold a condition's whole match (its group 0)? */
static inline bool slot_is_whole_match(const struct rule *rule, size_t slot)
{
    for (size_t i = 0; i < rule->test_count; i++)
        if (rule->tests[i].kind != TEST_UNLESS && rule->tests[i].first_slot == slot)
            return true;
    return slot == 0;
}
