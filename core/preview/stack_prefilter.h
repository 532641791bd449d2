/* Spares a filter stack the records that lack some text which it needs, as the prefilter of a run
 * does for rules. One thread. */
#pragma once

#include "core/preview/filter_stack.h"

struct stack_prefilter;
/* Borrows stack. NULL if it needs nothing of a record. */
struct stack_prefilter *stack_prefilter_new(const struct filter_stack *stack);
void stack_prefilter_free(struct stack_prefilter *prefilter); /* accepts NULL */

/* False only if some filter cannot take the record. The first records all pass, and are the sample
 * from which the rarest text is chosen. */
bool stack_prefilter_passes(struct stack_prefilter *prefilter, struct bytes record);
