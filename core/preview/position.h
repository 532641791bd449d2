/* A position is an input and a byte offset in its text, so it stays valid when the rules change.
 * Positions compare with < and ==, but their difference is no distance: see preview_fraction. A
 * position inside a record stands for that record. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint64_t log_position;

#define LOG_START ((log_position)0)
#define LOG_END ((log_position)UINT64_MAX) /* past the last record, however the log grows */

/* The records that start in [from, until). */
struct log_range {
    log_position from, until;
};

enum { POSITION_OFFSET_BITS = 44 };

static inline log_position position_in(size_t part, uint64_t offset)
{
    return ((log_position)part << POSITION_OFFSET_BITS) + offset;
}

static inline size_t position_part(log_position position)
{
    return position >> POSITION_OFFSET_BITS;
}

static inline uint64_t position_offset(log_position position)
{
    return position & (((uint64_t)1 << POSITION_OFFSET_BITS) - 1);
}
