/* Shows what a file would get for a record, by running the output format. A format that pairs
 * records, as `mybatis` does, must be fed the earlier ones first. One thread. */
#pragma once

#include "core/preview/reader.h"

struct scribe;
struct scribe *scribe_new(void);
void scribe_free(struct scribe *scribe);

/* How many bytes of earlier records the formats need to be fed. */
uint64_t scribe_look_back(const struct ruleset *rules);
/* Feeds a record that is not shown to the formats that pair records. */
void scribe_listen(struct scribe *scribe, const struct visit *visit);
/* As row_destination.written; valid until the next call. */
struct bytes scribe_write(struct scribe *scribe, const struct visit *visit,
                          const struct delivery *delivery);
