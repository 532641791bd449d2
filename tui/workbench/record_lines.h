/* The rows of the screen that one record takes: its lines, folded and wrapped, and then what its
 * rules write in its place. */
#pragma once

#include "core/preview/rows.h"

struct look {
    int width; /* cells for the text */
    int shift; /* cells scrolled off to the left */
    bool wraps, folds;
};

enum line_kind { LINE_TEXT, LINE_FOLD, LINE_WRITTEN };

struct record_line {
    const struct row *row;
    enum line_kind kind;
    struct bytes text;       /* of this screen row */
    struct bytes whole;      /* the line that it is a part of */
    size_t number;           /* of that line within the record, from 0 */
    size_t hidden;           /* the lines that a fold stands for */
    const struct rule *rule; /* that writes a LINE_WRITTEN */
};

/* At least one struct record_line, borrowing from row. The caller unrefs the array. */
GArray *record_lines(const struct row *row, const struct look *look);

/* Where in the row's text the search was first found or, failing that, a rule first matched. */
struct span record_first_mark(const struct row *row);
/* Does a match or an occurrence of the search begin in this part of the row's text? */
bool record_is_marked(const struct row *row, struct bytes part);
/* Is this group worth a highlight? That of a rule without a pattern is the whole record. */
bool group_is_mark(const struct row_hit *hit, size_t slot);
