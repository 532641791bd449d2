/* A rule's groups lie in slots, those of one condition after another's. */
#pragma once

#include "rules/ruleset.h"

/* Is this slot of the rule's groups a group 0? */
static inline bool slot_is_whole_match(const struct rule *rule, size_t slot)
{
    for (size_t i = 0; i < rule->condition_count; i++)
        if (rule->conditions[i].kind != CONDITION_UNLESS && rule->conditions[i].first_slot == slot)
            return true;
    return slot == 0;
}
