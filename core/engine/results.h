/* Writing what the aggregates and reducers have gathered. */
#pragma once

#include "core/aggregate/reduction.h"
#include "core/output/sink.h"

/* Finishes the reduction, and puts each result into the sink in its rule's format. */
bool results_write(const struct job *job, struct reduction *reduction, struct sink *sink,
                   GError **error);
