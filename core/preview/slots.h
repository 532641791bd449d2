/* A rule numbers the groups of all its conditions in one array of slots. */
#pragma once

#include "rules/route/ruleset.h"

/* Does this slot hold a condition's whole match (its group 0)? */
static inline bool slot_is_whole_match(const struct rule *rule, size_t slot)
{
    for (size_t i = 0; i < rule->condition_count; i++)
        if (rule->conditions[i].kind != CONDITION_UNLESS && rule->conditions[i].first_slot == slot)
            return true;
    return slot == 0;
}
