/* A split, or a live run, on a thread of its own. All calls are for one other thread. */
#pragma once

#include "core/live/follow.h"
#include "core/preview/export.h"

struct runner;

/* All three take references of their own to the job's rules and inputs, and borrow the rest until
 * runner_finish. NULL on failure. */
struct runner *runner_split(const struct job *job, GError **error);
/* Takes over what export holds. */
struct runner *runner_export(const struct job *job, struct export export, GError **error);
/* options says what to read and where to keep state; the runner fills in the rest. Those of the
 * job's inputs that have a descriptor were rotated away, and are read too. */
struct runner *runner_follow(const struct job *job, const struct follow_options *options,
                             GError **error);

/* Readable when a note has come or the run has ended, until runner_has_ended is next called. */
int runner_descriptor(const struct runner *runner);
bool runner_has_ended(struct runner *runner);
bool runner_is_live(const struct runner *runner);
const struct progress *runner_progress(const struct runner *runner);
double runner_seconds(const struct runner *runner);
/* The oldest note of a live run not yet taken, or NULL. The caller frees it. */
char *runner_take_note(struct runner *runner);

/* Once a live run's rules have changed, the preview's counts are no longer what it wrote. Then
 * returns true, and sets *records to those that the run has given to the rule of that name. */
bool runner_rule_count(struct runner *runner, const char *name, uint64_t *records);

/* A live run goes on with these rules from the next record. */
void runner_set_rules(struct runner *runner, const struct ruleset *rules);
/* A split is cancelled; a live run writes what it holds. Neither is waited for. */
void runner_stop(struct runner *runner);
/* Waits for the end, frees the runner, and returns what engine_split or follow_run did. */
struct report *runner_finish(struct runner *runner, GError **error);
