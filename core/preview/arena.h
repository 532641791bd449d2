/* Memory for a result that is made of many pieces, which are all freed together. Shared
 * (shared.h), but filled by one thread before that. */
#pragma once

#include "core/preview/shared.h"
#include "rules/bytes.h"

struct arena;
struct arena *arena_new(void);
/* Zeroed. */
void *arena_array(struct arena *arena, size_t count, size_t size);
/* At most `most` bytes, cut between characters, and a NUL. Absent stays absent. */
struct bytes arena_bytes(struct arena *arena, struct bytes text, size_t most);
char *arena_string(struct arena *arena, const char *text);
