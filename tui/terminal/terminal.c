#include "tui/terminal/terminal.h"

#include "rules/base/error.h"
#include "tui/terminal/crash_handler.h"
#include "tui/terminal/keyboard.h"
#include "tui/terminal/theme.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define USE_BATCH "use --batch to split without a screen"

struct terminal {
    FILE *tty;
    SCREEN *screen;
    struct keyboard keyboard;
    int signals;
    sigset_t old_mask;
};

static void set_bracketed_paste(struct terminal *terminal, bool on)
{
    fputs(on ? "\033[?2004h" : "\033[?2004l", terminal->tty);
    fflush(terminal->tty);
}

/* Asks the terminal itself, because curses would believe a stale LINES or COLUMNS. */
static void adopt_size(struct terminal *terminal)
{
    struct winsize size;
    if (ioctl(fileno(terminal->tty), TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    terminal_forget_screen();
}

static SCREEN *start_curses(FILE *tty, const char **why)
{
    /* Ignore SIGTSTP during newterm, so that curses installs no handler: terminal_suspend does that
     * work. */
    sighandler_t on_stop = signal(SIGTSTP, SIG_IGN);
    SCREEN *screen = newterm(NULL, tty, tty);
    signal(SIGTSTP, on_stop);
    *why = screen ? "which cannot move its cursor" : "of which this machine has no description";
    if (screen && !tigetstr("cup")) {
        endwin();
        delscreen(screen);
        return NULL;
    }
    return screen;
}

static bool watch_signals(struct terminal *terminal, GError **error)
{
    static const int watched[] = { SIGINT, SIGTERM, SIGHUP, SIGTSTP, SIGCONT, SIGWINCH };
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < G_N_ELEMENTS(watched); i++)
        sigaddset(&set, watched[i]);
    terminal->signals = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
    if (terminal->signals < 0)
        return fail_errno(error, ERROR_FAILED, "cannot watch for signals");
    pthread_sigmask(SIG_BLOCK, &set, &terminal->old_mask);
    return true;
}

/* A chroot may have no /dev/tty, and `su -c` leaves a terminal that is not the controlling one. */
static FILE *open_tty(void)
{
    FILE *tty = fopen("/dev/tty", "r+e");
    for (int fd = STDIN_FILENO; !tty && fd <= STDERR_FILENO; fd++) {
        if (isatty(fd) && (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDWR)
            tty = fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "r+");
    }
    return tty;
}

struct terminal *terminal_open(GError **error)
{
    FILE *tty = open_tty();
    if (!tty) {
        fail(error, ERROR_USAGE, "the workbench needs a terminal; " USE_BATCH);
        return NULL;
    }
    struct termios modes;
    tcgetattr(fileno(tty), &modes);
    const char *why;
    SCREEN *screen = start_curses(tty, &why);
    if (!screen) {
        const char *type = g_getenv("TERM");
        fail(error, ERROR_USAGE,
             "cannot draw on a terminal of type '%s', %s; set TERM (try xterm), or " USE_BATCH,
             type ? type : "", why);
        fclose(tty);
        return NULL;
    }
    struct terminal *terminal = g_new0(struct terminal, 1);
    terminal->tty = tty;
    terminal->screen = screen;
    pthread_sigmask(SIG_BLOCK, NULL, &terminal->old_mask);
    crash_handler_arm(fileno(tty), &modes);
    keyboard_start(&terminal->keyboard);
    theme_start();
    set_bracketed_paste(terminal, true);
    adopt_size(terminal);
    if (!watch_signals(terminal, error))
        g_clear_pointer(&terminal, terminal_close);
    return terminal;
}

void terminal_close(struct terminal *terminal)
{
    set_bracketed_paste(terminal, false);
    endwin();
    crash_handler_disarm();
    delscreen(terminal->screen);
    fclose(terminal->tty);
    keyboard_clear(&terminal->keyboard);
    if (terminal->signals >= 0)
        close(terminal->signals);
    /* The handlers that curses installed would use the screen that is gone. */
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    pthread_sigmask(SIG_SETMASK, &terminal->old_mask, NULL);
    g_free(terminal);
}

void terminal_size(int *width, int *height)
{
    getmaxyx(stdscr, *height, *width);
}

static void show_row(int y, const struct styled_line *row)
{
    int x = 0;
    for (guint i = 0; i < row->glyphs->len; i++) {
        const struct glyph *glyph = &g_array_index(row->glyphs, struct glyph, i);
        if (x + glyph->cells > getmaxx(stdscr))
            return;
        wchar_t characters[MAX_ACCENTS + 2] = { (wchar_t)glyph->base };
        for (size_t accent = 0; accent < MAX_ACCENTS; accent++)
            characters[accent + 1] = (wchar_t)glyph->accents[accent];
        attr_t attributes;
        short pair;
        cchar_t cell;
        theme_look_up(glyph->style, &attributes, &pair);
        setcchar(&cell, characters, attributes, pair, NULL);
        mvadd_wch(y, x, &cell);
        x += glyph->cells;
    }
}

void terminal_show(const struct frame *frame)
{
    erase();
    for (int y = 0; y < MIN((int)frame->rows->len, getmaxy(stdscr)); y++)
        show_row(y, frame->rows->pdata[y]);
    curs_set(frame->cursor_row >= 0);
    move(MAX(frame->cursor_row, 0), frame->cursor_column);
    refresh();
}

void terminal_forget_screen(void)
{
    clearok(curscr, TRUE);
}

/* Restores the modes and rereads the size, which the shell may have changed meanwhile. */
static void resume(struct terminal *terminal)
{
    reset_prog_mode();
    refresh();
    set_bracketed_paste(terminal, true);
    adopt_size(terminal);
}

void terminal_suspend(struct terminal *terminal)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    set_bracketed_paste(terminal, false);
    endwin();
    kill(0, SIGTSTP);
    pthread_sigmask(SIG_UNBLOCK, &stop, NULL);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);
    resume(terminal);
}

static bool spawn_on_terminal(const struct terminal *terminal, char **words, pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t all;
    sigfillset(&all);
    posix_spawn_file_actions_init(&files);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_adddup2(&files, fileno(terminal->tty), fd);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &terminal->old_mask);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    bool has_started = posix_spawn(child, words[0], &files, &attributes, words, environ) == 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return has_started;
}

int terminal_run(struct terminal *terminal, char **words)
{
    sigset_t stop, interrupt;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    set_bracketed_paste(terminal, false);
    endwin();
    /* Ctrl-Z in the command must stop the whole job, and its Ctrl-C and Ctrl-\ are not for us. */
    sighandler_t on_quit = signal(SIGQUIT, SIG_IGN);
    pthread_sigmask(SIG_UNBLOCK, &stop, NULL);
    int status = -1;
    pid_t child;
    if (spawn_on_terminal(terminal, words, &child))
        while (waitpid(child, &status, 0) < 0 && errno == EINTR)
            continue;
    pthread_sigmask(SIG_BLOCK, &stop, NULL);
    sigtimedwait(&interrupt, NULL, &(struct timespec){ 0 });
    signal(SIGQUIT, on_quit);
    resume(terminal);
    return status;
}

static int read_signals(struct terminal *terminal)
{
    struct signalfd_siginfo received;
    while (read(terminal->signals, &received, sizeof received) == sizeof received) {
        if (received.ssi_signo == SIGWINCH)
            adopt_size(terminal);
        else if (received.ssi_signo == SIGTSTP)
            terminal_suspend(terminal);
        else if (received.ssi_signo == SIGCONT)
            resume(terminal);
        else
            return (int)received.ssi_signo;
    }
    return 0;
}

int terminal_wait(struct terminal *terminal, const int *descriptors, size_t count, int timeout)
{
    struct pollfd *watched = g_new0(struct pollfd, count + 2);
    watched[0] = (struct pollfd){ .fd = fileno(terminal->tty), .events = POLLIN };
    watched[1] = (struct pollfd){ .fd = terminal->signals, .events = POLLIN };
    for (size_t i = 0; i < count; i++)
        watched[i + 2] = (struct pollfd){ .fd = descriptors[i], .events = POLLIN };
    poll(watched, count + 2, timeout);
    bool is_gone = watched[0].revents & (POLLHUP | POLLERR);
    g_free(watched);
    return is_gone ? SIGHUP : read_signals(terminal);
}

bool terminal_read(struct terminal *terminal, struct event *event)
{
    return keyboard_read(&terminal->keyboard, event);
}
