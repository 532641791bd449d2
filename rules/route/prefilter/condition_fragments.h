/* What the prefilter can look for on behalf of a condition. */
#pragma once

#include "rules/expr/condition.h"
#include "rules/route/prefilter/fragments.h"

/* Adds to sets, as fragment_sets_add does, what the fields of a record hold unless the condition is
 * plainly false. The record itself may spell that with the escapes of JSON or key=value. */
void condition_add_fragments(const struct condition *condition, GArray *sets);
