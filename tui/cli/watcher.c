#include "tui/cli/watcher.h"

#include "rules/error.h"
#include "tui/cli/progress_bar.h"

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
    struct progress *progress;
    bool shows_bar;
    struct progress_bar bar;
    pthread_t thread;
    sigset_t ending_signals;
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
    if (!watcher->caught) {
        watcher->caught = number;
        watcher->caught_at = g_get_monotonic_time();
        watcher->progress->cancel = true;
        break_off_writing();
    } else if (g_get_monotonic_time() - watcher->caught_at > PATIENCE_MICROSECONDS) {
        die_by(number);
    }
}

static void *watch(void *context)
{
    struct watcher *watcher = context;
    sigset_t awaited = watcher->ending_signals;
    sigaddset(&awaited, WAKE_SIGNAL);
    pthread_sigmask(SIG_BLOCK, &awaited, NULL);
    while (!watcher->stopping) {
        const struct timespec tick = { .tv_nsec = TICK_NANOSECONDS };
        int number = sigtimedwait(&awaited, NULL, watcher->shows_bar ? &tick : NULL);
        if (number > 0 && number != WAKE_SIGNAL)
            take_signal(watcher, number);
        else if (number < 0 && errno == EAGAIN)
            progress_bar_draw(&watcher->bar, watcher->progress);
    }
    progress_bar_erase(&watcher->bar);
    return NULL;
}

static sigset_t ending_signals(void)
{
    static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction inherited;
        if (sigaction(numbers[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaddset(&signals, numbers[i]);
    }
    return signals;
}

struct watcher *watcher_start(struct progress *progress, bool shows_bar, GError **error)
{
    struct watcher *watcher = g_new(struct watcher, 1);
    *watcher = (struct watcher){ .progress = progress,
                                 .shows_bar = shows_bar,
                                 .bar.started = g_get_monotonic_time(),
                                 .ending_signals = ending_signals() };
    sigaction(WAKE_SIGNAL, &(struct sigaction){ .sa_handler = do_nothing, .sa_flags = SA_RESTART },
              NULL);
    pthread_sigmask(SIG_BLOCK, &watcher->ending_signals, NULL);
    errno = pthread_create(&watcher->thread, NULL, watch, watcher);
    if (errno) {
        fail_errno(error, ERROR_FAILED, "cannot start a thread");
        g_clear_pointer(&watcher, g_free);
    }
    return watcher;
}

void watcher_stop(struct watcher *watcher)
{
    watcher->stopping = true;
    pthread_kill(watcher->thread, WAKE_SIGNAL);
    pthread_join(watcher->thread, NULL);
    if (watcher->caught)
        die_by(watcher->caught);
    pthread_sigmask(SIG_UNBLOCK, &watcher->ending_signals, NULL);
    g_free(watcher);
}
