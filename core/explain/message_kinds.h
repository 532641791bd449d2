/* Kinds of message: the shapes of a log, grouped as --suggest groups lines, and a condition for
 * each that a person can read. */
#pragma once

#include "core/explain/passes.h"

struct message_kind {
    struct sides records; /* in the whole log */
    period_set outside_periods;
};

struct message_kinds;
/* Borrows survey. */
struct message_kinds *message_kinds_new(const struct survey *survey);
void message_kinds_free(struct message_kinds *kinds);

size_t message_kinds_count(const struct message_kinds *kinds);
const struct message_kind *message_kinds_at(const struct message_kinds *kinds, size_t index);
/* False for a shape that the table lacks, or that has no words to be known by. */
bool message_kinds_find(const struct message_kinds *kinds, uint64_t shape, size_t *index);
/* Appends a condition such as message ~ "^no connection after". */
void message_kinds_append_condition(const struct message_kinds *kinds, size_t index, GString *out);
