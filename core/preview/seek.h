/* The task that finds a record. It publishes one struct seek_result. */
#pragma once

#include "core/preview/preview.h"
#include "core/preview/reader.h"

/* Copies request. */
void *seek_order(struct subject subject, const struct seek_request *request);
task_work seek_work;
