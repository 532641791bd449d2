/* Shows what a file would get for a record, by running the output format. A format that pairs
 * records, as `mybatis` does, must be fed the earlier ones first. One thread. */
#pragma once

#include "core/preview/reader.h"

struct output_preview;
struct output_preview *output_preview_new(void);
void output_preview_free(struct output_preview *output_preview);

/* How many bytes of earlier records the formats need to be fed. */
uint64_t output_preview_look_back(const struct ruleset *rules);
/* Feeds a record that is not shown to the formats that pair records. */
void output_preview_feed(struct output_preview *output_preview, const struct visit *visit);
/* As row_destination.written; valid until the next call. */
struct bytes output_preview_write(struct output_preview *output_preview, const struct visit *visit,
                                  const struct delivery *delivery);
