/* What a file would get for a record, from the output formats themselves. A format that pairs a
 * record with earlier ones, as `mybatis` does, must be shown those first. One thread. */
#pragma once

#include "core/preview/reader.h"

struct scribe;
struct scribe *scribe_new(void);
void scribe_free(struct scribe *scribe);

/* How many bytes before a record the scribe should start to listen. */
uint64_t scribe_look_back(const struct ruleset *rules);
/* For a record that is not shown. */
void scribe_listen(struct scribe *scribe, const struct visit *visit);
/* As row_destination.written; valid until the next call. */
struct bytes scribe_write(struct scribe *scribe, const struct visit *visit,
                          const struct delivery *delivery);
