/* The inside of a pattern, which pattern.c compiles and matcher.c runs. */
#pragma once

#include "rules/pattern/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* What a pattern that works on characters sees in place of each invalid byte. */
enum { INVALID_BYTE_STAND_IN = 0x1a };

struct pattern {
    pcre2_code *code;
    pcre2_code *anchored; /* for single lines, if it can only match at the start of one; or NULL */
    char *source;
    unsigned flags;
    unsigned group_count;
    bool utf, needs_utf8, jit;
};
