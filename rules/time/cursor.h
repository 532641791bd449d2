/* Steps through a line, for the readers of timestamp shapes. A `take` that fails moves nothing. */
#pragma once

#include "rules/time/stamp.h"

struct cursor {
    struct bytes line;
    size_t at;
};

static inline bool is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

/* Unrolled over a constant set, this is a test of one bit, where strchr would be a call. */
__attribute__((always_inline)) static inline bool is_among(char c, const char *set)
{
    size_t count = strlen(set);
#pragma GCC unroll 24
    for (size_t i = 0; i < count; i++)
        if (c == set[i])
            return true;
    return false;
}

/* NUL past the end. */
static inline char peek(const struct cursor *cursor, size_t ahead)
{
    return cursor->at + ahead < cursor->line.len ? cursor->line.data[cursor->at + ahead] : '\0';
}

static inline bool take(struct cursor *cursor, char wanted)
{
    bool found = peek(cursor, 0) == wanted;
    cursor->at += found;
    return found;
}

static inline bool take_text(struct cursor *cursor, const char *wanted)
{
    bool found = bytes_start_with(bytes_slice(cursor->line, cursor->at, cursor->line.len), wanted);
    cursor->at += found ? strlen(wanted) : 0;
    return found;
}

/* One space, or the two that pad a one-digit number. */
static inline bool take_gap(struct cursor *cursor)
{
    if (!take(cursor, ' '))
        return false;
    take(cursor, ' ');
    return true;
}

static inline size_t digits_ahead(const struct cursor *cursor)
{
    size_t count = 0;
    while (is_digit(peek(cursor, count)))
        count++;
    return count;
}

static inline size_t letters_ahead(const struct cursor *cursor)
{
    size_t count = 0;
    while (g_ascii_isalpha(peek(cursor, count)))
        count++;
    return count;
}

/* The caller has seen that count digits follow. */
static inline int64_t take_digits(struct cursor *cursor, size_t count)
{
    int64_t value = 0;
    while (count--)
        value = value * 10 + (cursor->line.data[cursor->at++] - '0');
    return value;
}

/* The caller has seen them. */
static inline int two_digits(const char *text)
{
    return (text[0] - '0') * 10 + text[1] - '0';
}

/* The two digits at text; anything else clears *all_digits. */
static inline int pair_at(const char *text, bool *all_digits)
{
    *all_digits &= is_digit(text[0]) && is_digit(text[1]);
    return two_digits(text);
}

/* A whole run of digits, if its length is within these bounds. */
static inline bool take_number(struct cursor *cursor, size_t fewest, size_t most, int *value)
{
    size_t count = 0;
    int sum = 0;
    for (char c; is_digit(c = peek(cursor, count)); count++) {
        if (count == most)
            return false;
        sum = sum * 10 + (c - '0');
    }
    if (count < fewest)
        return false;
    cursor->at += count;
    *value = sum;
    return true;
}

/* The digits after a decimal point, however many, as nanoseconds. */
static inline int32_t take_decimals(struct cursor *cursor)
{
    static const int32_t worth[] = {
        100000000, 10000000, 1000000, 100000, 10000, 1000, 100, 10, 1
    };
    int32_t nanoseconds = 0;
    for (size_t place = 0; is_digit(peek(cursor, 0)); place++, cursor->at++)
        if (place < G_N_ELEMENTS(worth))
            nanoseconds += worth[place] * (peek(cursor, 0) - '0');
    return nanoseconds;
}

/* Does a number that ends here stand alone, or is it the start of a name, version or address? */
static inline bool at_word_end(const struct cursor *cursor)
{
    char next = peek(cursor, 0);
    if (next == '.' || next == '-')
        return !g_ascii_isalnum(peek(cursor, 1));
    return next != '_' && !g_ascii_isalnum(next);
}
