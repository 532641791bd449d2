/* The spikes of the histogram: runs of bars whose errors or records stand well above the usual. */
#pragma once

#include "tui/workbench/bars.h"

struct spike {
    int first, last;               /* its bars */
    struct timestamp since, until; /* more exact than a bar, and rounded outward */
    log_position position;         /* of the record that begins it */
};

/* An array of struct spike in order of time, empty if bars is NULL. The caller unrefs it. */
GArray *spikes_among(const struct workbench *workbench, const struct bars *bars);
