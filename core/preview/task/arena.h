/* An arena holds the many pieces of one result and frees them together. One thread fills it; then
 * it is shared (shared.h). */
#pragma once

#include "core/base/shared.h"
#include "rules/base/bytes.h"

struct arena;
struct arena *arena_new(void);
/* Returns zeroed memory. */
void *arena_array(struct arena *arena, size_t count, size_t size);
/* Copies at most `most` bytes, cutting between characters, and adds a NUL. Absent text is returned
 * as it is. */
struct bytes arena_bytes(struct arena *arena, struct bytes text, size_t most);
char *arena_string(struct arena *arena, const char *text);
