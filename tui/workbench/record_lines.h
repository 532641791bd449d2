/* The rows of the screen that one record takes: its lines, folded and wrapped, and then what its
 * rules write in its place. */
#pragma once

#include "core/preview/rows.h"

struct look {
    int width; /* cells for the text */
    int shift; /* cells scrolled off to the left */
    bool wraps, folds;
    bool is_readable, has_chosen_readable; /* the first rows choose, unless the user has */
    size_t highlighted_rule;               /* the rule that is being tried out, or SIZE_MAX */
};

enum line_kind { LINE_TEXT, LINE_FOLD, LINE_WRITTEN };

struct record_line {
    const struct row *row; /* the record's, or its readable twin */
    enum line_kind kind;
    struct bytes text;       /* of this screen row */
    struct bytes whole;      /* the line that it is a part of */
    size_t number;           /* of that line within the record, from 0 */
    size_t hidden;           /* the lines that a fold stands for */
    const struct rule *rule; /* that writes a LINE_WRITTEN */
};

static inline const struct row *shown_row(const struct row *row, const struct look *look)
{
    return look->is_readable && row->readable ? row->readable : row;
}

/* At least one struct record_line, borrowing from row. The caller unrefs the array. */
GArray *record_lines(const struct row *row, const struct look *look);

/* Returns the most important highlight that begins in this part of the row's text: the search's,
 * else that of the rule `lit`, else that of a rule that took the record. Empty if there is none. */
struct span record_first_mark(const struct row *row, struct bytes part, size_t highlighted_rule);
/* Should this group be highlighted? Not in a rule without a pattern, where it is the whole
 * record. */
bool group_is_mark(const struct row_hit *hit, size_t slot);
