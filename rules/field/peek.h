/* What number a field could hold, going by the text behind each place where its key is spelled. A
 * comparison that fails for all of them fails for the record, which then need not be parsed. */
#pragma once

#include "rules/field/field.h"

enum { MAX_PEEKED_NUMBERS = 4 };

struct peeked_numbers {
    size_t count;
    struct bytes texts[MAX_PEEKED_NUMBERS];
};

/* If true, the field is absent or its text is one of these. False if that is not certain, or if
 * looking does not pay. */
bool field_peek_numbers(const struct field *field, struct fields *fields,
                        struct peeked_numbers *numbers);

/* The name from its last dot on, if a record that has the field as a key must spell that out, \u
 * escapes aside. Else absent. */
struct bytes field_last_key(const struct field *field);
