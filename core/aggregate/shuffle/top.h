/* `top`: the largest results of one group, in bounded memory however many are wanted. */
#pragma once

#include "core/aggregate/reduction.h"

struct top;
/* Borrows job and group, whose rule says how many to keep. */
struct top *top_new(const struct job *job, const struct reduce_group *group, size_t memory);
void top_free(struct top *top); /* accepts NULL */

/* number is a plain decimal in shortest form. */
bool top_add(struct top *top, struct bytes key, struct bytes number, GError **error);
/* Gives the results, largest first and ties in key order. Once. */
bool top_finish(struct top *top, reduced_taker *take, void *context, GError **error);
