/* For each field of many records: how many have it, how many values it has, and the commonest. What
 * --fields lists. The result depends only on the order of the calls. Not thread-safe. */
#pragma once

#include "rules/base/bytes.h"

enum {
    MAX_EXACT_VALUES = 10000,   /* of one field; past that its figures are estimates */
    MAX_COUNTED_FIELDS = 10000, /* fields that first come after so many others are left out */
    MAX_SHOWN_VALUE = 512,      /* bytes; a longer value is counted whole, and shown cut short */
};

struct value_count {
    struct bytes value;
    uint64_t records; /* at least this many, if the field's figures are estimates */
    bool is_cut;
};

struct field_count {
    struct bytes name;
    uint64_t records, distinct;
    bool is_exact;
    GArray *top; /* struct value_count: the commonest first, ties in the bytes' order */
};

struct field_counts;
/* When the values need more than `memory` bytes, the fields with the most become estimates. */
struct field_counts *field_counts_new(size_t memory);
void field_counts_free(struct field_counts *counts); /* accepts NULL */

/* At most once for each name in a record. */
void field_counts_add(struct field_counts *counts, struct bytes name, struct bytes value);
bool field_counts_left_some_out(const struct field_counts *counts);
/* An array of struct field_count with up to `top` values each: the commonest field first, ties in
 * the order of first appearance. It points into counts until the next add. The caller unrefs it. */
GArray *field_counts_list(const struct field_counts *counts, size_t top);
