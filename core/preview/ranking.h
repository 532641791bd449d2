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

struct field_summary {
    struct bytes name;
    uint64_t records, distinct;
    struct ranked *values; /* the commonest few, without conditions */
    size_t count;
    bool is_exact;
};

struct ranking {
    struct ranked *rows; /* the largest or strongest first */
    size_t count;
    uint64_t inside, outside;     /* all records */
    uint64_t distinct;            /* values, listed or not */
    struct field_summary *fields; /* for EVERY_FIELD, in place of rows; the commonest first */
    size_t field_count;
    double progress;
    bool complete;
    struct arena *memory;
};

#define EVERY_FIELD ""

struct ranking_request {
    struct filter filter;
    const char *term; /* a valid one to count by, or EVERY_FIELD; NULL to explain */
};
