/* Which values and ranges may be findings. Times, identifiers and counters differ in any stretch of
 * a log, and so tell nothing about it. */
#pragma once

#include "core/explain/profile.h"

/* Bars those values, and gives cuts to the fields whose numbers measure something. */
void profile_screen(struct profile *profile);
