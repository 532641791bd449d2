/* Aggregates and reducers at work: each thread adds to a table of its own, tables past their share
 * of the memory spill sorted runs, and at the end everything is merged in key order. */
#pragma once

#include "core/job/job.h"

/* The results that go to one path. Rules that reduce alike into one path share a group. */
struct reduce_group {
    const char *path;
    const struct rule *rule; /* the first of those rules */
};

/* A result, or a piece of one: a joined value may be larger than memory. */
struct reduced {
    const struct reduce_group *group;
    struct bytes key;   /* absent where the rule has none, and the value is the whole result */
    struct bytes value; /* absent where the key is the whole result, as for `unique` */
    bool is_first_piece, is_last_piece;
    /* With `columns`, each value is a row of cells. The header comes first, and is no piece. */
    bool is_header;
};

struct reduction;
struct reduce_table;

/* Borrows job and report, which may be NULL. Its tables and its merge together use at most about
 * `memory` bytes. */
struct reduction *reduction_new(const struct job *job, size_t memory, struct report *report);
void reduction_free(struct reduction *reduction); /* accepts NULL; frees groups and tables */

/* Both may be called from any thread. There are at most job->limits.threads tables. */
const struct reduce_group *reduction_group(struct reduction *reduction, const struct rule *rule,
                                           const char *path);
struct reduce_table *reduction_table(struct reduction *reduction);

/* key is absent if the rule has none; with `columns`, value is what columns_read gave. position
 * orders joined values: it rises with the input, and values that share one must come through one
 * table, in order. Fails if a run cannot be spilled. */
bool reduce_table_add(struct reduce_table *table, const struct reduce_group *group,
                      struct bytes key, struct bytes value, uint64_t position, GError **error);
typedef bool reduced_taker(void *context, const struct reduced *result, GError **error);

/* When all adding is over, and once: gives the results group by group, ordered by path and then
 * rule, and within a group in key order, or as `top` or the table demands. A group
 * with `columns` gives its table even if it has no record. Stops if take fails or the job is
 * cancelled. */
bool reduction_finish(struct reduction *reduction, reduced_taker *take, void *context,
                      GError **error);

/* In place of finishing: gives unfinished states as the values, for another reduction of the same
 * rules to go on with. A joined key may come several times. */
bool reduction_export(struct reduction *reduction, reduced_taker *take, void *context,
                      GError **error);
/* Adds an exported state. Joined values keep the order of these calls, so use one table. */
bool reduce_table_import(struct reduce_table *table, const struct reduce_group *group,
                         struct bytes key, struct bytes state, GError **error);
