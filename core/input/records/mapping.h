/* A file mapped for reading, which survives being truncated: what is gone reads as NUL instead of
 * raising SIGBUS. Reference-counted; any thread. */
#pragma once

#include "rules/base/bytes.h"

struct mapping;

/* Keeps a descriptor of its own. NULL if the file cannot be mapped; reading it still works. */
struct mapping *mapping_new(int fd, uint64_t size);
struct mapping *mapping_ref(struct mapping *mapping);
void mapping_unref(struct mapping *mapping); /* accepts NULL */

struct bytes mapping_bytes(const struct mapping *mapping);
/* Asks the system whether the file has shrunk or been rewritten. Once false, it stays false. */
bool mapping_check(struct mapping *mapping);
/* What the last check, or a fault since, has found. */
bool mapping_is_broken(const struct mapping *mapping);
/* Says that this part has been read, so that pages behind it stop counting as our memory. */
void mapping_done_with(struct mapping *mapping, struct bytes part);
