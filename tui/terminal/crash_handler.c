#include "tui/terminal/crash_handler.h"

#include <curses.h>
#include <glib.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const int crashes[] = { SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP, SIGQUIT };

/* crash_handler_arm fills this in advance, because a signal handler can call neither curses nor
 * malloc. */
static struct {
    int tty;
    struct termios modes;
    char sequence[256];
    struct sigaction previous[G_N_ELEMENTS(crashes)];
} crash_handler;

void crash_handler_disarm(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
        sigaction(crashes[i], &crash_handler.previous[i], NULL);
}

static void on_crash(int number)
{
    ssize_t written G_GNUC_UNUSED =
        write(crash_handler.tty, crash_handler.sequence, strlen(crash_handler.sequence));
    tcsetattr(crash_handler.tty, TCSANOW, &crash_handler.modes);
    crash_handler_disarm();
    raise(number);
}

void crash_handler_arm(int tty, const struct termios *modes)
{
    static const char *const capabilities[] = { "sgr0", "cnorm", "rmkx", "rmcup" };
    static const char paste_and_mouse_off[] = "\033[?2004l\033[?1006;1000l";
    crash_handler.tty = tty;
    crash_handler.modes = *modes;
    g_strlcpy(crash_handler.sequence, paste_and_mouse_off, sizeof crash_handler.sequence);
    for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++) {
        const char *sequence = tigetstr(capabilities[i]);
        if (sequence)
            g_strlcat(crash_handler.sequence, sequence, sizeof crash_handler.sequence);
    }
    struct sigaction action = { .sa_handler = on_crash, .sa_flags = SA_ONSTACK };
    for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
        sigaction(crashes[i], &action, &crash_handler.previous[i]);
}
