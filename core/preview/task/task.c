#include "core/preview/task/task.h"

#include <semaphore.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    PARTIAL_RESULT_MICROSECONDS = 100000,
    PATIENT_NICENESS = 5,
};

struct errand {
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
    void *waiting;          /* a request that waits for a free thread */
    struct errand *current; /* NULL if there is a waiting request */
    GPtrArray *abandoned;   /* errands that are cancelled, and may still run */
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

static void errand_clear(void *object)
{
    struct errand *errand = object;
    shared_unref(errand->result);
    shared_unref(errand->inbox);
    sem_destroy(&errand->cancelled);
}

static void errand_finish(struct errand *errand)
{
    shared_unref(errand->request);
    errand->done = true;
    inbox_ring(errand->inbox);
    shared_unref(errand);
}

static void *errand_run(void *argument)
{
    struct errand *errand = argument;
    /* On Linux, niceness belongs to a thread, and passes to the threads that it starts. */
    if (errand->priority == TASK_PATIENT)
        setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + PATIENT_NICENESS);
    matchers_heed(&errand->progress.cancel);
    if (!errand_is_cancelled(errand))
        errand->work(errand, errand->request);
    errand_finish(errand);
    return NULL;
}

static void start_waiting(struct task *task)
{
    for (size_t i = task->abandoned->len; i-- > 0;)
        if (((struct errand *)task->abandoned->pdata[i])->done)
            g_ptr_array_remove_index_fast(task->abandoned, i);
    if (!task->waiting || task->abandoned->len >= TASK_MOST_THREADS)
        return;

    struct errand *errand = shared_new(sizeof *errand, errand_clear);
    errand->work = task->work;
    errand->priority = task->priority;
    errand->inbox = shared_ref(task->inbox);
    errand->request = g_steal_pointer(&task->waiting);
    errand->published_at = g_get_monotonic_time();
    sem_init(&errand->cancelled, 0, 0);
    task->current = shared_ref(errand);
    int failure = start_thread(errand_run, errand);
    if (failure) {
        errand_tell(errand, "cannot start a thread: %s", g_strerror(failure));
        errand_finish(errand);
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

struct progress *errand_progress(struct errand *errand)
{
    return &errand->progress;
}

bool errand_is_cancelled(const struct errand *errand)
{
    return errand->progress.cancel;
}

void errand_publish(struct errand *errand, void *result)
{
    if (errand_is_cancelled(errand)) {
        shared_unref(result);
        return;
    }
    shared_unref(atomic_exchange(&errand->result, result));
    errand->published_at = g_get_monotonic_time();
    inbox_ring(errand->inbox);
}

bool errand_is_due(const struct errand *errand)
{
    return g_get_monotonic_time() - errand->published_at >= PARTIAL_RESULT_MICROSECONDS;
}

bool errand_pause(struct errand *errand, int milliseconds)
{
    int64_t end = g_get_monotonic_time() + milliseconds * G_TIME_SPAN_MILLISECOND;
    struct timespec deadline = { end / G_USEC_PER_SEC, end % G_USEC_PER_SEC * 1000 };
    if (!errand_is_cancelled(errand))
        sem_clockwait(&errand->cancelled, CLOCK_MONOTONIC, &deadline);
    return !errand_is_cancelled(errand);
}

void errand_tell(struct errand *errand, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!errand_is_cancelled(errand))
        inbox_post(errand->inbox, message);
    g_free(message);
}

void errand_tell_error(struct errand *errand, GError **error)
{
    if (*error)
        errand_tell(errand, "%s", (*error)->message);
    g_clear_error(error);
}
