/* The fields that logs give under many names and in many places. Each is absent if the record lacks
 * it, and worked out once. */
#pragma once

#include "rules/field/record.h"

struct bytes common_time(struct fields *fields);
struct bytes common_level(struct fields *fields);
struct bytes common_level_as_spelled(struct fields *fields);
struct bytes common_message(struct fields *fields);
struct bytes common_cause(struct fields *fields);
