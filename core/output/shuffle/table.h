/* One thread's partials in memory, by group and key. */
#pragma once

#include "core/output/shuffle/partial.h"

/* A table must be cleared once table_memory passes this. */
#define LARGEST_TABLE ((size_t)8 << 30)

struct table;
struct table *table_new(void);
void table_free(struct table *table);

/* Copies partial or combines it with what the key has. Here its state must be aligned. */
void table_add(struct table *table, const struct partial *partial);
/* Bytes in use, and those that sorting will need. 0 if the table is empty. */
size_t table_memory(const struct table *table);
/* Sorts the table, which must not change until the cursor is freed. */
struct cursor *table_cursor(const struct table *table);
/* Empties the table and gives its memory back. */
void table_clear(struct table *table);
