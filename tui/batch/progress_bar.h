/* The line that a batch run keeps up to date on standard error, which must be a terminal. */
#pragma once

#include "core/job/job.h"

struct progress_bar {
    int64_t started; /* g_get_monotonic_time */
    size_t drawn;    /* cells that the last line took */
};

/* Draws nothing while the program is in the background. */
void progress_bar_draw(struct progress_bar *bar, const struct progress *progress);
void progress_bar_erase(struct progress_bar *bar);
