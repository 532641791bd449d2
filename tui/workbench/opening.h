/* What must be known before a log can be shown: its inputs, and the dates of --since and --until.
 * That is nearly always instant, but an archive is unpacked, and a compressed log is read whole to
 * date a time of day. */
#pragma once

#include "tui/terminal/terminal.h"
#include "tui/workbench/workbench.h"

enum { ENDED_BY_SIGNAL = 128 }; /* plus its number, as an exit status */

struct opening {
    struct workbench_options options; /* with the bounds below */
    char *since, *until;
};

/* Fills given->job->inputs and opening, and returns the open terminal, or NULL on failure. While it
 * takes long, the terminal says why. If the user quits then, the program ends here. The caller
 * clears opening in either case. */
struct terminal *opening_run(struct opening *opening, const struct workbench_options *given,
                             const struct ruleset *rules, GError **error);
void opening_clear(struct opening *opening);
