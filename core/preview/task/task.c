#include "core/preview/task/task.h"

#include <semaphore.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    PARTIAL_RESULT_MICROSECONDS = 100000,
    PATIENT_NICENESS = 5,
};

struct task_run {
    task_work *work;
    enum task_priority priority;
    struct inbox *inbox;
    void *request;

    struct progress progress;
    sem_t cancelled; /* ends a pause */
    _Atomic(void *) result;
    _Atomic int64_t published_at;
    atomic_bool done;
};

struct task {
    task_work *work;
    enum task_priority priority;
    struct inbox *inbox;
    void *waiting;            /* a request that waits for a free thread */
    struct task_run *current; /* NULL if there is a waiting request */
    GPtrArray *abandoned;     /* task runs that are cancelled, and may still run */
};

/* Blocks signals in the new thread, so that they reach the owner's thread and interrupt its
 * poll. */
static int start_thread(void *(*run)(void *), void *argument)
{
    static const int faults[] = { SIGBUS, SIGSEGV, SIGFPE, SIGILL, SIGABRT };
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        sigdelset(&blocked, faults[i]);

    pthread_t thread;
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int failure = pthread_create(&thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!failure)
        pthread_detach(thread);
    return failure;
}

static void task_run_clear(void *object)
{
    struct task_run *task_run = object;
    shared_unref(task_run->result);
    shared_unref(task_run->inbox);
    sem_destroy(&task_run->cancelled);
}

static void task_run_finish(struct task_run *task_run)
{
    shared_unref(task_run->request);
    task_run->done = true;
    inbox_wake(task_run->inbox);
    shared_unref(task_run);
}

static void *task_run_run(void *argument)
{
    struct task_run *task_run = argument;
    /* On Linux, niceness belongs to a thread, and passes to the threads that it starts. */
    if (task_run->priority == TASK_BACKGROUND)
        setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + PATIENT_NICENESS);
    matchers_heed(&task_run->progress.cancel);
    if (!task_run_is_cancelled(task_run))
        task_run->work(task_run, task_run->request);
    task_run_finish(task_run);
    return NULL;
}

static void start_waiting(struct task *task)
{
    for (size_t i = task->abandoned->len; i-- > 0;)
        if (((struct task_run *)task->abandoned->pdata[i])->done)
            g_ptr_array_remove_index_fast(task->abandoned, i);
    if (!task->waiting || task->abandoned->len >= TASK_MAX_THREADS)
        return;

    struct task_run *task_run = shared_new(sizeof *task_run, task_run_clear);
    task_run->work = task->work;
    task_run->priority = task->priority;
    task_run->inbox = shared_ref(task->inbox);
    task_run->request = g_steal_pointer(&task->waiting);
    task_run->published_at = g_get_monotonic_time();
    sem_init(&task_run->cancelled, 0, 0);
    task->current = shared_ref(task_run);
    int failure = start_thread(task_run_run, task_run);
    if (failure) {
        task_run_post(task_run, "cannot start a thread: %s", g_strerror(failure));
        task_run_finish(task_run);
    }
}

struct task *task_new(task_work *work, enum task_priority priority, struct inbox *inbox)
{
    struct task *task = g_new0(struct task, 1);
    task->work = work;
    task->priority = priority;
    task->inbox = shared_ref(inbox);
    task->abandoned = g_ptr_array_new_with_free_func(shared_unref);
    return task;
}

void task_free(struct task *task)
{
    if (!task)
        return;
    task_request(task, NULL);
    g_ptr_array_unref(task->abandoned);
    shared_unref(task->inbox);
    g_free(task);
}

void task_request(struct task *task, void *request)
{
    if (task->current) {
        task->current->progress.cancel = true;
        sem_post(&task->current->cancelled);
        g_ptr_array_add(task->abandoned, g_steal_pointer(&task->current));
    }
    task_discard(task->waiting);
    task->waiting = request;
    start_waiting(task);
}

uint64_t task_bytes_read(const struct task *task)
{
    return task->current ? task->current->progress.bytes_read : 0;
}

void *task_collect(struct task *task)
{
    start_waiting(task);
    if (!task->current)
        return NULL;
    /* Read `done` first: otherwise a result published between the two reads would be lost. */
    bool done = task->current->done;
    void *result = atomic_exchange(&task->current->result, NULL);
    if (done)
        g_clear_pointer(&task->current, shared_unref);
    return result;
}

bool task_is_busy(const struct task *task)
{
    return task->current || task->waiting;
}

static void *unref_and_end(void *object)
{
    shared_unref(object);
    return NULL;
}

void task_discard(void *object)
{
    if (object && !shared_unref_unless_last(object) && start_thread(unref_and_end, object) != 0)
        shared_unref(object);
}

struct progress *task_run_progress(struct task_run *task_run)
{
    return &task_run->progress;
}

bool task_run_is_cancelled(const struct task_run *task_run)
{
    return task_run->progress.cancel;
}

void task_run_publish(struct task_run *task_run, void *result)
{
    if (task_run_is_cancelled(task_run)) {
        shared_unref(result);
        return;
    }
    shared_unref(atomic_exchange(&task_run->result, result));
    task_run->published_at = g_get_monotonic_time();
    inbox_wake(task_run->inbox);
}

bool task_run_is_due(const struct task_run *task_run)
{
    return g_get_monotonic_time() - task_run->published_at >= PARTIAL_RESULT_MICROSECONDS;
}

bool task_run_pause(struct task_run *task_run, int milliseconds)
{
    int64_t end = g_get_monotonic_time() + milliseconds * G_TIME_SPAN_MILLISECOND;
    struct timespec deadline = { end / G_USEC_PER_SEC, end % G_USEC_PER_SEC * 1000 };
    if (!task_run_is_cancelled(task_run))
        sem_clockwait(&task_run->cancelled, CLOCK_MONOTONIC, &deadline);
    return !task_run_is_cancelled(task_run);
}

void task_run_post(struct task_run *task_run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!task_run_is_cancelled(task_run))
        inbox_post(task_run->inbox, message);
    g_free(message);
}

void task_run_post_error(struct task_run *task_run, GError **error)
{
    if (*error)
        task_run_post(task_run, "%s", (*error)->message);
    g_clear_error(error);
}
