/* Background tasks that advise on the rules: suggestions, hints, and failing examples. */
#pragma once

#include "core/preview/reader.h"

void *suggestions_order(struct subject subject, unsigned top);
task_work suggestions_work;

/* Has enough of the log been read for a sample? */
bool advice_can_be_given(const struct log *log);
/* These two take a plain struct subject as their request. */
task_work hints_work, examples_work;
