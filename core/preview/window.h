/* The task that builds a struct window. */
#pragma once

#include "core/preview/reader.h"
#include "core/preview/rows.h"

/* In place of a range: guess it from the time window, and publish no rows as complete. */
#define GUESSED_RANGE ((struct log_range){ LOG_END, LOG_END })

/* Copies request. With whole_only, a window that is shown already is not replaced by a partial one.
 * No record outside range passes the filter, so those are not read. */
void *window_order(struct subject subject, const struct window_request *request, uint64_t serial,
                   struct log_range range, bool whole_only);

task_work window_work;
/* Fills the screen while window_work is slow: after a short delay, it publishes the same place as
 * lines without verdicts. */
task_work bare_window_work;
