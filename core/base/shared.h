/* Reference-counted memory, for what is handed between threads and never changed afterwards. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Zeroed, with one reference. clear, which may be NULL, releases what the object holds, on the
 * thread that drops the last reference. */
void *shared_new(size_t size, GDestroyNotify clear);
/* Both accept NULL. */
void *shared_ref(void *object);
void shared_unref(void *object);
/* Drops a reference unless it is the last. Tells whether it did. */
bool shared_unref_unless_last(void *object);
