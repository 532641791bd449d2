/* What a view holds most of, as rows that each can become a filter: the values of a term, or what
 * sets the view apart from the rest of the log. A result owns all that it points to. */
#pragma once

#include "core/preview/rows.h"

struct ranked {
    struct bytes label; /* the value, absent for the records without one; or the finding */
    char *condition;    /* takes just the records counted here */
    uint64_t inside;    /* the view */
    uint64_t outside;   /* findings only */
    char *first_at;     /* for a finding that is new in the view, else NULL */
};

struct ranking {
    struct ranked *rows; /* the largest or strongest first */
    size_t count;
    uint64_t inside, outside; /* all records */
    uint64_t distinct;        /* values, listed or not */
    bool has_more;            /* values that first came after so many others are not counted */
    double progress;
    bool complete;
    struct arena *memory;
};

struct ranking_request {
    struct filter filter;
    const char *term; /* a valid one, to count by; NULL to explain */
};
