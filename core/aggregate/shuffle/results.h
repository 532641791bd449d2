/* The last stage of a reduction: merged partials become what the caller is given. */
#pragma once

#include "core/aggregate/shuffle/sorter.h"

/* Drains sorter as reduction_finish describes. Each table or `top` in turn gets ranking_memory.
 * report may be NULL. */
bool results_give(const struct job *job, struct sorter *sorter, size_t ranking_memory,
                  struct report *report, reduced_taker *take, void *context, GError **error);
