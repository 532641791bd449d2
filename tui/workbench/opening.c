#include "tui/workbench/opening.h"

#include "core/scan/log_bounds.h"
#include "rules/base/error.h"
#include "rules/time/time_of_day.h"
#include "tui/base/text.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    TICK_MS = 100,
    TYPE_AHEAD_MS = 400, /* keys that are typed during a short wait are left for the log */
};

struct opener {
    struct opening *opening;
    const struct ruleset *rules;
    struct progress progress;
    int64_t started;
    struct terminal *terminal; /* NULL until it is needed */
    int done;                  /* an eventfd, written by each step */
    const char *undated;       /* the time of day that is being dated; NULL while listing */
    GError *error;
};

static bool has_log(const GPtrArray *inputs, GError **error)
{
    for (guint i = 0; i < inputs->len; i++)
        if (isatty(((const struct input *)inputs->pdata[i])->fd))
            return fail(error, ERROR_USAGE,
                        "name a log to open, as in 'logsplit app.log', or pipe one in; "
                        "--help tells more, and --batch works without a screen");
    return true;
}

static void *list_inputs(void *context)
{
    struct opener *opener = context;
    const struct workbench_options *options = &opener->opening->options;
    options->job->progress = &opener->progress;
    if (options->list_inputs(options, opener->rules, &opener->error))
        has_log(options->job->inputs, &opener->error);
    options->job->progress = NULL;
    eventfd_write(opener->done, 1);
    return NULL;
}

static void *date_bounds(void *context)
{
    struct opener *opener = context;
    struct opening *opening = opener->opening;
    struct job job = *opening->options.job;
    job.rules = opener->rules;
    job.now = timestamp_now(job.rules->time.zone);
    job.progress = &opener->progress;
    log_date_bounds(&job, &opening->since, &opening->until, &opener->error);
    eventfd_write(opener->done, 1);
    return NULL;
}

static bool is_done_within(const struct opener *opener, int milliseconds)
{
    return poll(&(struct pollfd){ opener->done, .events = POLLIN }, 1, milliseconds) > 0;
}

static void show_waiting(const struct opener *opener)
{
    const char *time = opener->undated;
    uint64_t read = opener->progress.bytes_read;
    g_autoptr(GPtrArray) rows = styled_lines_new();
    struct styled_line *row = styled_lines_add(rows);
    if (time)
        styled_line_addf(row, STRONG, " Reading the log to find the day of %s…", time);
    else
        styled_line_add(row, STRONG, " Opening the inputs, and unpacking any archive…");
    styled_line_addf(row, PLAIN, "  %s%s%" G_GINT64_FORMAT " s", read ? text_size(read).text : "",
                     read ? ", " : "", (g_get_monotonic_time() - opener->started) / G_USEC_PER_SEC);
    if (time)
        styled_line_addf(styled_lines_add(rows), FAINT,
                         " With a date, as in '2024-03-07 %s', the log opens at once", time);
    row = styled_lines_add(rows);
    styled_line_add(row, bold(COLOUR_ACCENT), " q");
    styled_line_add(row, PLAIN, " quit");
    terminal_show(&(struct frame){ rows, .cursor_row = -1 });
}

static bool asks_to_quit(struct terminal *terminal)
{
    for (struct event event; terminal_read(terminal, &event);)
        if (event.key == 'q' || event.key == 'Q' || event.key == CONTROL('c'))
            return true;
    return false;
}

/* Quitting does not wait for the thread, which has written only temporary files without a name. */
static void wait_on_screen(const struct opener *opener)
{
    show_waiting(opener);
    for (int patience = TYPE_AHEAD_MS; !is_done_within(opener, patience); patience = 0) {
        show_waiting(opener);
        int ending = terminal_wait(opener->terminal, &opener->done, 1, TICK_MS);
        if (ending || asks_to_quit(opener->terminal)) {
            terminal_close(opener->terminal);
            _exit(ending ? ENDED_BY_SIGNAL + ending : 0);
        }
    }
}

/* The step's thread takes no signal but that of a mapped file, because the terminal reads them. */
static bool run_step(struct opener *opener, void *(*step)(void *opener))
{
    sigset_t all, before;
    sigfillset(&all);
    sigdelset(&all, SIGBUS);
    pthread_t thread;
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int failure = pthread_create(&thread, NULL, step, opener);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if ((errno = failure))
        return fail_errno(&opener->error, ERROR_FAILED, "cannot start a thread");
    if (!is_done_within(opener, TICK_MS) &&
        (opener->terminal || (opener->terminal = terminal_open(NULL))))
        wait_on_screen(opener);
    pthread_join(thread, NULL);
    eventfd_read(opener->done, &(eventfd_t){ 0 });
    return !opener->error;
}

/* The terminal opens late, so that a mistyped name makes no screen flash. */
static bool run_steps(struct opener *opener)
{
    const struct workbench_options *options = &opener->opening->options;
    if (opener->done < 0)
        return fail_errno(&opener->error, ERROR_FAILED, "cannot start a thread");
    if (!run_step(opener, list_inputs) ||
        (!opener->terminal && !(opener->terminal = terminal_open(&opener->error))))
        return false;
    opener->undated = is_time_of_day(options->since) ? options->since : options->until;
    return !is_time_of_day(opener->undated) || run_step(opener, date_bounds);
}

struct terminal *opening_run(struct opening *opening, const struct workbench_options *given,
                             const struct ruleset *rules, GError **error)
{
    *opening = (struct opening){ *given, g_strdup(given->since), g_strdup(given->until) };
    struct opener opener = { opening, rules, .started = g_get_monotonic_time(),
                             .done = eventfd(0, EFD_CLOEXEC) };
    if (!run_steps(&opener)) {
        g_propagate_error(error, opener.error);
        g_clear_pointer(&opener.terminal, terminal_close);
    }
    if (opener.done >= 0)
        close(opener.done);
    opening->options.since = opening->since;
    opening->options.until = opening->until;
    return opener.terminal;
}

void opening_clear(struct opening *opening)
{
    g_free(opening->since);
    g_free(opening->until);
}
