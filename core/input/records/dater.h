/* Reading the time of a record. One dater per thread. */
#pragma once

#include "core/input/records/records.h"
#include "rules/route/ruleset.h"

struct dater;
/* Borrows rules. With `masks`, the records it gets are not masked yet, and it sees to it that a
 * time which a mask hides is not read. */
struct dater *dater_new(const struct ruleset *rules, bool masks);
void dater_free(struct dater *dater); /* accepts NULL */

/* The record's own time, or unknown. */
struct timestamp dater_read(struct dater *dater, struct bytes raw, struct year_clues clues);

/* Borrows the records that the next two are about, until the next load. raw is the text of the one
 * at index. */
void dater_load(struct dater *dater, const struct records *records);
/* The record's own time, or unknown. */
struct timestamp dater_read_at(struct dater *dater, struct bytes raw, size_t index,
                               const struct clock *clock);
/* The record's own time, or else the clock's. Advances the clock. */
struct timestamp dater_next(struct dater *dater, struct bytes raw, size_t index,
                            struct clock *clock);

/* input may be NULL. */
static inline struct year_clues clock_clues(const struct clock *clock, const struct input *input)
{
    return (struct year_clues){ .file_changed = input ? input->changed : 0,
                                .previous = clock->last };
}

static inline struct timestamp clock_inherited(const struct clock *clock, const struct input *input)
{
    return clock->input == input ? clock->last : (struct timestamp){ 0 };
}
