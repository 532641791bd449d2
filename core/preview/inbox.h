/* Where background work gets its owner's attention: a descriptor to poll, and messages for the
 * user. Shared (shared.h); any thread. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct inbox;
struct inbox *inbox_new(GError **error);

/* Readable from a ring until the next inbox_silence. */
int inbox_descriptor(const struct inbox *inbox);
void inbox_ring(struct inbox *inbox);
void inbox_silence(struct inbox *inbox);

/* Rings too. A message that was among the last few is not repeated. */
void inbox_post(struct inbox *inbox, const char *message);
bool inbox_has_message(struct inbox *inbox);
/* The oldest, or NULL. The caller frees it. */
char *inbox_take_message(struct inbox *inbox);
