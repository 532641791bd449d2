/* The value on the right of a comparison: what it is taken for, and how a field compares with it.
 */
#pragma once

#include "rules/expr/address.h"
#include "rules/field/term.h"

enum order {
    ORDER_LESS = 1,
    ORDER_EQUAL = 2,
    ORDER_GREATER = 4,
    ORDER_UNLIKE = 8,
    ORDER_GAVE_UP = 16,
};

enum operand_kind {
    OPERAND_TEXT,
    OPERAND_WORD, /* bare text, which has no order with a number or a duration */
    OPERAND_NUMBER,
    OPERAND_DURATION,
    OPERAND_LEVEL,
    OPERAND_TIME,
    OPERAND_AGE, /* a time that counts from 1970 in place of now */
    OPERAND_RANGE,
    OPERAND_PATTERN,
};

/* What the operator does with it. */
enum operand_use { USE_EQUALITY, USE_ORDER, USE_PATTERN, USE_MEMBER, USE_RANGE };

struct operand {
    enum operand_kind kind;
    struct bytes text; /* without quotes; owned, and followed by NUL */
    struct number number;
    bool has_duration; /* a number has one if the field's name gives it a unit */
    union {
        struct decimal duration;
        enum log_level level;
        struct timestamp time;
        struct address_range range;
        struct pattern *pattern;
    };
};

/* Takes text, even if it fails. Then the operand still needs clearing, and *error_offset is the
 * byte of text that the bare reason in error (ERROR_USAGE) concerns. */
bool operand_init(struct operand *operand, char *text, bool is_quoted, enum operand_use use,
                  const struct term *term, unsigned pattern_flags, size_t *error_offset,
                  GError **error);
void operand_clear(void *cleared);
void operand_set_zone(struct operand *operand, GTimeZone *zone);

/* Is the term compared as a point in time? */
bool term_is_time(const struct term *term);

/* How a value of the term stands to an operand that is no time. */
enum order operand_compare(const struct operand *operand, const struct term *term,
                           struct bytes value, struct matcher *matcher);
/* The same for a time, in a record that has one. */
enum order operand_compare_time(const struct operand *operand, const struct term *term,
                                struct fields *fields);
