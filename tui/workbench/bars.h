/* The histogram's figures for the present view: what is drawn, and what its keys step through. */
#pragma once

#include "core/preview/counts.h"

struct workbench;

struct bar {
    struct timestamp time;
    uint64_t records, errors, found;
    /* Of its first record in the view, and of its first error; LOG_END if there is none. */
    log_position position, error_position;
    const struct rule *rule; /* whose colour it takes, or NULL */
};

struct bars {
    int64_t interval; /* of each, in milliseconds */
    int cells;        /* that each takes on the screen */
    int cursor;       /* the bar that the cursor is in, or -1 */
    uint64_t tallest;
    int count;
    struct bar all[];
};

/* Cells beside the bars; those on the right describe the cursor's bar. */
enum { BARS_LEFT = 1, BARS_RIGHT = 21 };

/* NULL if no record has a time. Valid until the counts change; the caller frees it with g_free. */
struct bars *workbench_bars(const struct workbench *workbench);
/* The same in at most that many columns, and without a cursor. */
struct bars *bars_in_columns(const struct workbench *workbench, int columns);
/* Where a bar begins; index may be the count. */
struct timestamp bar_time(const struct bars *bars, int index);
/* The bar nearest to a column of the screen. */
int bar_at_column(const struct bars *bars, int column);
