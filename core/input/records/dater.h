/* Reading the time of a record. One dater per thread. */
#pragma once

#include "core/input/block.h"
#include "rules/ruleset.h"

struct dater;
/* Borrows rules. With `masks`, the records it gets are not masked yet, and it sees to it that a
 * time which a mask hides is not read. */
struct dater *dater_new(const struct ruleset *rules, bool masks);
void dater_free(struct dater *dater); /* accepts NULL */

/* The record's own time, or unknown. previous is the last time read before it. */
struct timestamp dater_read(struct dater *dater, struct bytes raw, const struct input *input,
                            struct timestamp previous);
/* The record's own time, or else the clock's. Advances the clock. */
struct timestamp dater_next(struct dater *dater, struct bytes raw, const struct input *input,
                            struct clock *clock);

static inline struct timestamp clock_inherited(const struct clock *clock, const struct input *input)
{
    return clock->input == input ? clock->last : (struct timestamp){ 0 };
}
