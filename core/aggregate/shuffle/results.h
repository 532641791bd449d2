/* The last stage of a reduction: merged partials become what the caller is given. */
#pragma once

#include "core/aggregate/shuffle/sorter.h"

/* Drains sorter as reduction_finish describes. Each `top` in turn gets top_memory. */
bool results_give(const struct job *job, struct sorter *sorter, size_t top_memory,
                  reduced_taker *take, void *context, GError **error);
