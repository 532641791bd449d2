/* Which lines start a record, under `record-start` or `multiline`. One framer per thread. */
#pragma once

#include "rules/route/ruleset.h"
#include "rules/text/visible.h"

struct framer;
/* Borrows rules. NULL if every line is a record. */
struct framer *framer_new(const struct ruleset *rules);
void framer_free(struct framer *framer); /* accepts NULL */

/* text is one line as rules see it. */
enum match_result framer_test_visible(struct framer *framer, struct bytes text);
/* line is as the input has it, with its line end. */
enum match_result framer_test(struct framer *framer, struct bytes line);

/* Both take whole lines. The second returns text.len if none of them starts a record. */
bool framer_first_line_continues(struct framer *framer, struct bytes text);
size_t framer_last_start(struct framer *framer, struct bytes text);

/* Appends lines, each as without_leading_nuls gives it. */
void append_without_leading_nuls(GString *out, struct bytes lines);

/* Without the run of NUL that copytruncate leaves at the start of a line. */
static inline struct bytes without_leading_nuls(struct bytes line)
{
    size_t hole = 0;
    while (hole < line.len && !line.data[hole])
        hole++;
    return bytes_slice(line, hole, line.len);
}
