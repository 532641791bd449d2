/* Background work in which the latest request wins. Each request becomes a task run, with a thread
 * of its own. A newer request cancels it without waiting, so a task run that is stuck in a regex
 * runs on and its result is dropped. Once TASK_MAX_THREADS are stuck, the newest request waits.
 *
 * The owner and a task run share only the cancel flag and the newest result. Requests and results
 * are shared objects (shared.h). */
#pragma once

#include "core/base/shared.h"
#include "core/job/job.h"
#include "core/preview/task/inbox.h"

enum { TASK_MAX_THREADS = 4 };

struct task;
struct task_run;

typedef void task_work(struct task_run *task_run, void *request);
enum task_priority { TASK_FOREGROUND, TASK_BACKGROUND };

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
/* Of the task run of the latest request, if it counts them in its progress; else 0. */
uint64_t task_bytes_read(const struct task *task);
/* As shared_unref, but frees on another thread, because that can be slow. Accepts NULL. */
void task_discard(void *object);

/* For the task's own thread. */

/* Put this in a job, so that the engine too sees the cancel flag. */
struct progress *task_run_progress(struct task_run *task_run);
bool task_run_is_cancelled(const struct task_run *task_run);
/* Takes over the reference to result, which replaces one that has not been collected. */
void task_run_publish(struct task_run *task_run, void *result);
/* Is it time to publish a partial result? */
bool task_run_is_due(const struct task_run *task_run);
/* Sleeps. Returns false, at once, when the task run is cancelled. */
bool task_run_pause(struct task_run *task_run, int milliseconds);
/* These post a message for the user, unless the task run is cancelled. The second frees *error, if
 * there is one. */
void task_run_post(struct task_run *task_run, const char *format, ...) G_GNUC_PRINTF(2, 3);
void task_run_post_error(struct task_run *task_run, GError **error);
