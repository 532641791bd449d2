/* Which lines start a record, under `record-start` or `multiline`. One framer per thread. */
#pragma once

#include "rules/route/ruleset.h"
#include "rules/text/visible.h"

struct framer;
/* Borrows rules. NULL if every line is a record. */
struct framer *framer_new(const struct ruleset *rules);
void framer_free(struct framer *framer); /* accepts NULL */

/* Stands in for a line before that is not at hand, as start_finder_test allows. */
#define SOME_LINE ((struct bytes){ "", 0 })

/* Both lines are as the input has them, with their line ends. previous is absent at the input's
 * start. */
enum match_result framer_test(struct framer *framer, struct bytes line, struct bytes previous);
/* The same for the line after the one last tested, which must still be there. If is_plain, the line
 * has no NUL and hides nothing. */
enum match_result framer_test_next(struct framer *framer, struct bytes line, bool is_plain);

/* text is the first whole lines of an input. */
bool framer_first_line_continues(struct framer *framer, struct bytes text);
/* text is whole lines, and previous the line before them. text.len if none starts a record. */
size_t framer_last_start(struct framer *framer, struct bytes text, struct bytes previous);
/* Would the next line be judged wrongly with SOME_LINE in place of this one, even though no record
 * has started? */
bool framer_needs_line(struct framer *framer, struct bytes line);

/* The last of some whole lines; `otherwise` if there are none. */
struct bytes last_line(struct bytes lines, struct bytes otherwise);

/* A crash leaves a run of NULs where a line was cut short, and the next line right after it. This
 * is the length of the part before such a run, or else of all the line. */
size_t torn_length(struct bytes line);
/* Appends lines without the NULs at their starts, and with a line end in place of such a run.
 * Returns how many NULs that drops. */
size_t append_without_holes(GString *out, struct bytes lines);

/* Without the run of NUL that copytruncate leaves at the start of a line. */
static inline struct bytes without_leading_nuls(struct bytes line)
{
    size_t hole = 0;
    while (hole < line.len && !line.data[hole])
        hole++;
    return bytes_slice(line, hole, line.len);
}
