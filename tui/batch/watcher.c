#include "tui/batch/watcher.h"

#include "rules/base/error.h"
#include "tui/batch/progress_bar.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    WAKE_SIGNAL = SIGURG, /* harmless, and of no other use here */
    TICK_NANOSECONDS = 100 * 1000 * 1000,
    /* A repeated signal means "at once", but `timeout` and a closing terminal send two together. */
    PATIENCE_MICROSECONDS = 2 * G_USEC_PER_SEC,
};

struct watcher {
    struct watcher_options options;
    struct progress_bar bar;
    pthread_t thread;
    sigset_t signals;
    atomic_bool stopping;
    int caught;
    int64_t caught_at;
};

static void do_nothing(int number)
{
    (void)number;
}

static void die_by(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    raise(number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    _exit(128 + number); /* the first process of a container survives its own signals */
}

/* A thread that waits for room in a pipe cannot see the cancel flag. So standard output becomes a
 * descriptor that refuses writes, and every thread is made to try its system call again. */
static void break_off_writing(void)
{
    int refusing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (refusing >= 0) {
        dup2(refusing, STDOUT_FILENO);
        close(refusing);
    }
    g_autoptr(GDir) threads = g_dir_open("/proc/self/task", 0, NULL);
    for (const char *id; threads && (id = g_dir_read_name(threads));)
        tgkill(getpid(), (pid_t)strtol(id, NULL, 10), WAKE_SIGNAL);
}

static void take_signal(struct watcher *watcher, int number)
{
    const struct watcher_options *options = &watcher->options;
    if (number == SIGHUP && options->reload) {
        options->reload(options->context);
        return;
    }
    if (watcher->caught) {
        if (g_get_monotonic_time() - watcher->caught_at > PATIENCE_MICROSECONDS)
            die_by(number);
        return;
    }
    watcher->caught = number;
    watcher->caught_at = g_get_monotonic_time();
    if (options->stop) {
        options->stop(options->context);
    } else {
        options->progress->cancel = true;
        break_off_writing();
    }
}

static void *watch(void *context)
{
    struct watcher *watcher = context;
    sigset_t awaited = watcher->signals;
    sigaddset(&awaited, WAKE_SIGNAL);
    pthread_sigmask(SIG_BLOCK, &awaited, NULL);
    while (!watcher->stopping) {
        const struct timespec tick = { .tv_nsec = TICK_NANOSECONDS };
        int number = sigtimedwait(&awaited, NULL, watcher->options.shows_bar ? &tick : NULL);
        if (number > 0 && number != WAKE_SIGNAL)
            take_signal(watcher, number);
        else if (number < 0 && errno == EAGAIN)
            progress_bar_draw(&watcher->bar, watcher->options.progress);
    }
    progress_bar_erase(&watcher->bar);
    return NULL;
}

static void add_unless_ignored(sigset_t *signals, int number, bool even_so)
{
    struct sigaction inherited;
    if (even_so || (sigaction(number, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN))
        sigaddset(signals, number);
}

struct watcher *watcher_start(struct watcher_options options, GError **error)
{
    struct watcher *watcher = g_new(struct watcher, 1);
    *watcher = (struct watcher){ .options = options, .bar.started = g_get_monotonic_time() };
    sigemptyset(&watcher->signals);
    add_unless_ignored(&watcher->signals, SIGINT, options.stop);
    add_unless_ignored(&watcher->signals, SIGTERM, options.stop);
    add_unless_ignored(&watcher->signals, SIGHUP, options.reload);
    pthread_sigmask(SIG_BLOCK, &watcher->signals, NULL);
    sigaction(WAKE_SIGNAL, &(struct sigaction){ .sa_handler = do_nothing, .sa_flags = SA_RESTART },
              NULL);

    errno = pthread_create(&watcher->thread, NULL, watch, watcher);
    if (!errno)
        return watcher;
    fail_errno(error, ERROR_FAILED, "cannot start a thread");
    g_free(watcher);
    return NULL;
}

void watcher_stop(struct watcher *watcher)
{
    watcher->stopping = true;
    pthread_kill(watcher->thread, WAKE_SIGNAL);
    pthread_join(watcher->thread, NULL);
    /* After a stop the signals stay blocked: one more must not cost the run its report. */
    if (!watcher->options.stop) {
        if (watcher->caught)
            die_by(watcher->caught);
        pthread_sigmask(SIG_UNBLOCK, &watcher->signals, NULL);
    }
    g_free(watcher);
}
