/* What the searches for literals take and report. */
#pragma once

#include "rules/base/bytes.h"

struct literal {
    const char *text; /* not empty */
    bool caseless;    /* in its ASCII letters */
    unsigned id;
};

/* The arguments are those of libhs's callback: `end` is the offset after the occurrence. */
typedef int literal_found(unsigned id, unsigned long long start, unsigned long long end,
                          unsigned flags, void *context);
