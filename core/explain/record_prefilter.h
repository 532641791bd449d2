/* The prefilter of a run, for tests that are no rules of it and are tried a record at a time. One
 * thread. */
#pragma once

#include "rules/route/ruleset.h"

struct record_prefilter;
struct record_prefilter *record_prefilter_new(void);
void record_prefilter_free(struct record_prefilter *prefilter);

/* Adds a test to a member, which needs all of its tests to hold. Members count from 0, and are
 * added in order, before any record is loaded. Borrows the test's pattern or condition. */
void record_prefilter_add(struct record_prefilter *prefilter, size_t member,
                          struct pattern_test test);

/* The first records are the sample from which the rarest text is chosen, and none is ruled out. */
void record_prefilter_load(struct record_prefilter *prefilter, struct bytes record);
/* False only if the loaded record lacks some text that the member needs. */
bool record_prefilter_allows(const struct record_prefilter *prefilter, size_t member);
