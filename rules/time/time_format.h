/* Reads stamps by a `time-format`: strptime in the C locale, with %f for a fraction. */
#pragma once

#include "rules/time/stamp.h"

#include <locale.h>

struct time_format;
struct time_format *time_format_new(const char *source);
void time_format_free(struct time_format *format); /* accepts NULL */

/* Does it read a time of day alone? */
bool time_format_lacks_date(const struct time_format *format);
/* The first stamp of this format that starts in the first `reach` bytes of line. */
bool time_format_find(const struct time_format *format, struct bytes line, size_t reach,
                      struct stamp *stamp);

/* The C locale, so that names of months do not depend on who runs the split. Never freed. */
locale_t time_locale(void);
