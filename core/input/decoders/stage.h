/* One layer of a stream: it drives a decoder over the bytes from below, member after member. Any
 * member may be in any format, and NUL bytes may pad the gaps and the end. */
#pragma once

#include "core/input/decoders/decoder.h"
#include "core/input/decoders/source.h"

struct stage;

/* Takes below, which is NULL directly above the source. head is what was read from it already. */
struct stage *stage_new(struct source *source, struct stage *below, const struct decoder *decoder,
                        struct bytes head);
void stage_free(struct stage *stage); /* and those below; accepts NULL */

/* As source_read, which it is if stage is NULL. */
ssize_t stage_read(struct source *source, struct stage *stage, char *buffer, size_t size);
const struct decoder *stage_decoder(const struct stage *stage);
uint64_t stage_unconverted(const struct stage *stage);
size_t stage_memory(const struct stage *stage); /* with those below; accepts NULL */
