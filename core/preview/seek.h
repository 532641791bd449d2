/* The task that finds a record. It publishes one struct seek_result. */
#pragma once

#include "core/preview/preview.h"
#include "core/preview/reader.h"

/* Copies request. */
void *seek_order(struct subject subject, const struct seek_request *request);
task_work seek_work;

/* Where the records between the subject's bounds lie if each input is in order of time. Like
 * SEEK_TIME, it bisects. */
struct log_range guess_time_window(struct task_run *task_run, const struct subject *subject);
