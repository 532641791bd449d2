/* The engine's pipeline steps: each worker sorts the records of a block into lanes, one for each
 * file, and hands those to the sink when its turn comes. */
#pragma once

#include "core/aggregate/reduction.h"
#include "core/output/sink.h"
#include "core/scan/pipeline.h"

/* The context of splitter_steps. It owns nothing. */
struct split_targets {
    const struct job *job;
    struct sink *sink;
    struct reduction *reduction;
    struct report *report;
    const size_t *report_rules; /* for each rule, its position in report->rules */
    uint64_t blocks_delivered;
};

extern const struct pipeline_steps splitter_steps;
