/* The words by which logs say how serious a record is. */
#pragma once

#include "rules/bytes.h"

/* Is this word, in any case, a level such as INFO, warning or SEVERE? */
bool is_log_level(struct bytes word);
