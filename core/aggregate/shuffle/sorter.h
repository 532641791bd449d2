/* An external sort of partials that combines as it goes: tables in memory, runs on disk once a
 * table outgrows its share, and a merge in as many passes as the memory demands. */
#pragma once

#include "core/aggregate/shuffle/table.h"

struct sorter;
/* Borrows job. Each of up to table_count tables gets an equal share of memory. */
struct sorter *sorter_new(const struct job *job, size_t memory, unsigned table_count);
void sorter_free(struct sorter *sorter); /* with its tables */

/* Any thread may ask for a table, and then add to that one. */
struct key_table *sorter_table(struct sorter *sorter);
bool sorter_add(struct sorter *sorter, struct key_table *table, const struct partial *partial,
                GError **error);
/* For a caller that has added to the table itself: spills it, if it has outgrown its share. */
bool sorter_make_room(struct sorter *sorter, struct key_table *table, GError **error);

/* When all adding is over, and once: gives everything to consumer, as merge_cursors does. */
bool sorter_drain(struct sorter *sorter, struct consumer consumer, GError **error);
