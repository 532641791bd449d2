/* The common and combined access logs, read without their pattern. A line with an escape or any
 * other oddity is left to the first layout of rules/layouts/10-access.rules, which gives the same
 * for these. */
#pragma once

#include "rules/field/layout.h"
#include "rules/time/access_start.h"

enum { ACCESS_PART_COUNT = 11 };

/* One per thread. */
struct access_reader {
    struct access_memo memo;
    const char *names[ACCESS_PART_COUNT];
    struct layout_part parts[ACCESS_PART_COUNT];
};

void access_reader_init(struct access_reader *reader);
/* Sets *match only if it returns true. The parts are valid until the reader's next call. */
bool access_line_read(struct access_reader *reader, struct bytes record,
                      struct layout_match *match);
