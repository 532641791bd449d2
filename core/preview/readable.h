/* What a record's fields add to its row: its level, its root cause, the parts of its header that
 * matter less, and the row once more as a readable line. */
#pragma once

#include "core/preview/rows.h"

/* fields has loaded the record, of which row has the text, time and hits. stamps finds its time in
 * the text. All that is added lies in row->memory. */
void row_add_readable(struct row *row, struct bytes record, struct fields *fields,
                      struct time_reader *stamps);
