/* Background work in which the latest request wins. Each request becomes an errand, with a thread
 * of its own. A newer request cancels it without waiting, so an errand that is stuck in a regex
 * runs on and its result is dropped. Once TASK_MOST_THREADS are stuck, the newest request waits.
 *
 * The owner and an errand share only the cancel flag and the newest result. Requests and results
 * are shared objects (shared.h). */
#pragma once

#include "core/job/job.h"
#include "core/preview/task/inbox.h"
#include "core/preview/task/shared.h"

enum { TASK_MOST_THREADS = 4 };

struct task;
struct errand;

typedef void task_work(struct errand *errand, void *request);
enum task_priority { TASK_URGENT, TASK_PATIENT };

/* For the owner: one thread, which never waits. */

struct task *task_new(task_work *work, enum task_priority priority, struct inbox *inbox);
void task_free(struct task *task); /* accepts NULL; cancels */
/* Takes over the reference to request. NULL only cancels. */
void task_request(struct task *task, void *request);
/* The newest result of the latest request, if it has not been collected yet. To be called whenever
 * the inbox rings. */
void *task_collect(struct task *task);
/* May the latest request still give a result? */
bool task_is_busy(const struct task *task);
/* As shared_unref, but frees on another thread, because that can be slow. Accepts NULL. */
void task_discard(void *object);

/* For the task's own thread. */

/* Put this in a job, so that the engine too sees the cancel flag. */
struct progress *errand_progress(struct errand *errand);
bool errand_is_cancelled(const struct errand *errand);
/* Takes over the reference to result, which replaces one that has not been collected. */
void errand_publish(struct errand *errand, void *result);
/* Is it time to publish a partial result? */
bool errand_is_due(const struct errand *errand);
/* Sleeps. Returns false, at once, when the errand is cancelled. */
bool errand_pause(struct errand *errand, int milliseconds);
/* These post a message for the user, unless the errand is cancelled. The second frees *error, if
 * there is one. */
void errand_tell(struct errand *errand, const char *format, ...) G_GNUC_PRINTF(2, 3);
void errand_tell_error(struct errand *errand, GError **error);
