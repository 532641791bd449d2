/* Makes the rows of one table from its merged partials. */
#pragma once

#include "core/aggregate/shuffle/partial.h"
#include "core/aggregate/shuffle/row_ranking.h"

/* For row_ranking_new. The caller frees it. */
char *rows_roles(const struct columns *columns);

struct rows;
/* Borrows both, and adds each row to ranking. */
struct rows *rows_new(const struct group *group, struct row_ranking *ranking);
void rows_free(struct rows *rows); /* accepts NULL */

/* Takes the group's partials in order. Both fail as row_ranking_add does. */
bool rows_add(struct rows *rows, const struct partial *partial, GError **error);
/* Also warns in report, which may be NULL, of the values that were left out. */
bool rows_finish(struct rows *rows, struct report *report, GError **error);
