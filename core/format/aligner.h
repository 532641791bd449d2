/* A table for a terminal: tab-separated lines become safe text, aligned by terminal cells, with
 * bars for a count. It is laid out a batch at a time, so that it needs neither the end of the table
 * nor the memory for it; a later batch can only widen a column. */
#pragma once

#include "core/job/job.h"

struct aligner;
/* Both put the header into the first batch. */

/* For lines of at most `width` cells, as far as the cells allow, and without bars. */
struct aligner *aligner_new(const struct columns *columns, size_t width);
/* Returns NULL unless the rule writes a table as text to a terminal. */
struct aligner *aligner_for(const struct job *job, const struct rule *rule, const char *path);
void aligner_free(struct aligner *aligner); /* accepts NULL */

/* Takes whole rows in the text format, perhaps none. The result is valid until the next call. */
struct bytes aligner_draw(struct aligner *aligner, struct bytes rows);
