/* Background tasks wake the screen's thread through an inbox: a descriptor to poll, and a queue of
 * messages for the user. Shared (shared.h); any thread. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct inbox;
struct inbox *inbox_new(GError **error);

/* inbox_wake makes the descriptor readable until the next inbox_clear_wake. */
int inbox_descriptor(const struct inbox *inbox);
void inbox_wake(struct inbox *inbox);
void inbox_clear_wake(struct inbox *inbox);

/* Queues a message and rings, unless it repeats a recent one. */
void inbox_post(struct inbox *inbox, const char *message);
bool inbox_has_message(struct inbox *inbox);
/* Returns the oldest unread message, or NULL. The caller frees it. */
char *inbox_take_message(struct inbox *inbox);
