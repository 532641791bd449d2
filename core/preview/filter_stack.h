/* The patterns and conditions that narrow a view. A stack never changes: a push makes a new one on
 * top of the old. NULL is the empty stack. Shared (shared.h). */
#pragma once

#include "core/base/shared.h"
#include "rules/expr/condition.h"
#include "rules/route/ruleset.h"

enum filter_syntax { FILTER_BY_REGEX, FILTER_BY_TEXT, FILTER_BY_CONDITION };

struct filter_stack {
    struct filter_stack *below;
    enum filter_syntax syntax;
    bool hides; /* the records that the pattern matches */
    char *text;
    struct pattern *pattern; /* one of these two is NULL */
    struct condition *condition;
};

/* Takes a reference to below. A condition's times are read in the zone of rules. Fails as
 * pattern_compile or condition_compile does. */
struct filter_stack *filter_stack_push(struct filter_stack *below, enum filter_syntax syntax,
                                       bool hides, const char *text, const struct ruleset *rules,
                                       GError **error);
