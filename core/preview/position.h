/* A place in a log: a byte of the text of one of its inputs. Positions order as the log does, so
 * they compare with < and ==, and they outlast any change of rules. A position inside a record
 * stands for that record. They are not distances: see preview_fraction. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint64_t log_position;

#define LOG_START ((log_position)0)
#define LOG_END ((log_position)UINT64_MAX) /* past the last record, however the log grows */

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
