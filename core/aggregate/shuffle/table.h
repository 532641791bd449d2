/* One thread's partials in memory, by group and key. */
#pragma once

#include "core/aggregate/shuffle/partial.h"

/* A table must be cleared once key_table_memory passes this. */
#define MAX_TABLE_SIZE ((size_t)8 << 30)

struct key_table;
/* expected_size is what key_table_memory may grow to. */
struct key_table *key_table_new(size_t expected_size);
void key_table_free(struct key_table *table);

/* Copies partial or combines it with what the key has. Here its state must be aligned. */
void key_table_add(struct key_table *table, const struct partial *partial);
/* The state of a key of a group that folds, to be changed in place until the next call. That of a
 * new key is all zeros. */
void *key_table_state(struct key_table *table, const struct group *group, struct bytes key,
                      bool *is_new);
/* Bytes in use, and those that sorting will need. */
size_t key_table_memory(const struct key_table *table);
/* Sorts the table, which must not change until the cursor is freed. */
struct cursor *key_table_cursor(struct key_table *table);
/* Empties the table and gives its memory back. */
void key_table_clear(struct key_table *table);
