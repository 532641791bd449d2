/* Extra threads for one burst of work that the pipeline would leave to a single worker. */
#pragma once

#include <stddef.h>

enum { MAX_THREAD_GROUP_SIZE = 8 };

/* Calls work on up to `size` threads at once, and returns when all have. Member 0 is the caller.
 * Others may fail to start, so members should take their work from a common pile. */
void thread_group_run(size_t size, void (*work)(void *context, size_t member), void *context);
