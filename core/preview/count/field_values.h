/* The commonest values of every field in a view. */
#pragma once

#include "core/preview/count/ranker.h"

/* Publishes rankings with `fields`, as the sums grow. */
void field_values_work(struct task_run *task_run, const struct ranking_order *order);
