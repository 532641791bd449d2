/* The task that builds a struct detail. */
#pragma once

#include "core/preview/reader.h"

void *detail_order(struct subject subject, log_position position);
/* Publishes nothing if there is no record there. */
task_work detail_work;
