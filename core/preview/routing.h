/* A rule set made ready for a log's text, with the plan that all its scanners share. Shared
 * (shared.h). */
#pragma once

#include "core/base/shared.h"
#include "core/scan/plan.h"

enum routing_depth {
    ROUTING_WHOLE,
    ROUTING_RECORDS, /* forms, masks and dates records, but tries no rule */
    ROUTING_LINES,   /* only masks lines, and passes over very long ones */
};

struct routing {
    const struct ruleset *rules; /* a reference */
    enum routing_depth depth;
    struct ruleset in_effect; /* borrows from rules; asks for no decoding, which the loader does */
    struct job job;           /* of in_effect */
    struct plan *plan;
};

/* Keeps job's bounds and limits, but not its rules, inputs or progress. Before the routing is
 * shared, its job may be given the progress of the one task run that uses it. */
struct routing *routing_new(const struct job *job, const struct ruleset *rules,
                            enum routing_depth depth);
