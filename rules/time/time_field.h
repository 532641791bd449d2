/* The time of a record that is JSON or key=value pairs, where other fields may hold times too. */
#pragma once

#include "rules/time/stamp.h"

/* The stamp under the key that most surely names the record's own time; of equals, the first. A key
 * of a nested object ranks below all others, and text inside a quoted value is no key. The text
 * need not be whole or valid. */
bool time_field_find(struct bytes text, struct stamp *stamp);
