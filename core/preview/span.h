/* The task that finds a log's struct time_span from the two ends of each input, without a scan. */
#pragma once

#include "core/preview/reader.h"

/* Takes a plain struct subject as its request. */
task_work span_work;
