/* The task that builds a struct explanation. */
#pragma once

#include "core/preview/reader.h"

void *explanation_order(struct subject subject, log_position position);
/* Publishes nothing if there is no record there. */
task_work explanation_work;
