/* The work behind advice on the rules: suggestions, hints, and examples that fail. */
#pragma once

#include "core/preview/reader.h"

void *suggestions_order(struct subject subject, unsigned top);
task_work suggestions_work;

/* Has enough of the log been read for a sample? */
bool advice_can_be_given(const struct log *log);
/* Their request is a bare struct subject. */
task_work hints_work, examples_work;
