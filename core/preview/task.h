/* Background work in which the latest request wins. Each request becomes an errand, with a thread
 * of its own. A newer request cancels it and does not wait: an errand that is stuck in a regex ends
 * when it can, unheard. Only a few may be stuck at once; then the newest request waits its turn.
 *
 * The owner and an errand share the cancel flag and the newest result, and nothing else that
 * changes. Requests and results are shared objects (shared.h). */
#pragma once

#include "core/job.h"
#include "core/preview/inbox.h"
#include "core/preview/shared.h"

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

/* For the work. */

/* For a job, so that the engine too sees the cancel flag. */
struct progress *errand_progress(struct errand *errand);
bool errand_is_cancelled(const struct errand *errand);
/* Takes over the reference to result, which replaces one that has not been collected. */
void errand_publish(struct errand *errand, void *result);
/* Has it been long enough since the start, or the last result, for one that is partial? */
bool errand_is_due(const struct errand *errand);
/* False, and sooner, if the errand is cancelled. */
bool errand_pause(struct errand *errand, int milliseconds);
/* Messages for the user, unless cancelled. The second frees *error, if there is one. */
void errand_tell(struct errand *errand, const char *format, ...) G_GNUC_PRINTF(2, 3);
void errand_tell_error(struct errand *errand, GError **error);
