/* Spares a filter stack's conditions the records that lack some text which they need, as the
 * prefilter of a run does for `where`. One thread. */
#pragma once

#include "core/preview/filter_stack.h"

struct stack_prefilter;
/* Borrows stack. NULL if it has no condition. */
struct stack_prefilter *stack_prefilter_new(const struct filter_stack *stack);
void stack_prefilter_free(struct stack_prefilter *prefilter); /* accepts NULL */

/* False only if a condition is false for the record. The first records all pass, and are the sample
 * from which the rarest text is chosen. */
bool stack_prefilter_passes(struct stack_prefilter *prefilter, struct bytes record);
