/* Puts rows of cells in order of their size, and keeps the largest, in bounded memory however many
 * are wanted. */
#pragma once

#include "core/job/job.h"

/* What a cell means for the order. */
enum cell_role {
    ROLE_NONE = '-',
    ROLE_SIZE = 's', /* one cell: a plain decimal in shortest form, or absent */
    ROLE_KEY = 'k',
    ROLE_TIME = 't',
};

struct row_ranking;
/* roles has a role for each cell, and is copied. top is how many rows to keep, or 0 for all.
 * Borrows job. */
struct row_ranking *row_ranking_new(const struct job *job, const char *roles, size_t top,
                                    size_t memory);
void row_ranking_free(struct row_ranking *ranking); /* accepts NULL */

/* Rows must differ in a key or a time. Fails if a run cannot be spilled. */
bool row_ranking_add(struct row_ranking *ranking, struct bytes row, GError **error);

typedef bool row_taker(void *context, struct bytes row, GError **error);
/* Gives the rows by time, then largest first, then by key. Once. */
bool row_ranking_finish(struct row_ranking *ranking, row_taker *take, void *context,
                        GError **error);
