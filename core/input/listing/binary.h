/* Evidence that a file is no text. A log may hold holes of NULs, control bytes as separators and
 * stretches of garbage, so each test asks for more than those. */
#pragma once

#include "rules/base/bytes.h"

/* Do the name and the first bytes belong to a known binary format? */
bool is_binary_format(const char *name, struct bytes head);

enum sample_kind {
    SAMPLE_NULS,   /* or empty */
    SAMPLE_LINES,  /* a good part of it is lines without control bytes */
    SAMPLE_BINARY, /* it has few such lines, and looks like random bytes or fixed-size records */
    SAMPLE_OTHER,
};
enum sample_kind sample_kind_of(struct bytes sample);
/* Is the sample text in this UTF-16 or UTF-32? Small numbers in binary records look like that at
 * first sight, but convert to control characters. */
bool is_wide_text(struct bytes sample, const char *encoding);
