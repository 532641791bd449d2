#include "tui/terminal/rescue.h"

#include <curses.h>
#include <glib.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const int crashes[] = { SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP, SIGQUIT };

/* rescue_arm fills this in advance, because a signal handler can call neither curses nor malloc. */
static struct {
    int tty;
    struct termios modes;
    char sequence[256];
    struct sigaction previous[G_N_ELEMENTS(crashes)];
} rescue;

void rescue_disarm(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
        sigaction(crashes[i], &rescue.previous[i], NULL);
}

static void on_crash(int number)
{
    ssize_t written G_GNUC_UNUSED = write(rescue.tty, rescue.sequence, strlen(rescue.sequence));
    tcsetattr(rescue.tty, TCSANOW, &rescue.modes);
    rescue_disarm();
    raise(number);
}

void rescue_arm(int tty, const struct termios *modes)
{
    static const char *const capabilities[] = { "sgr0", "cnorm", "rmkx", "rmcup" };
    static const char paste_and_mouse_off[] = "\033[?2004l\033[?1006;1000l";
    rescue.tty = tty;
    rescue.modes = *modes;
    g_strlcpy(rescue.sequence, paste_and_mouse_off, sizeof rescue.sequence);
    for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++) {
        const char *sequence = tigetstr(capabilities[i]);
        if (sequence)
            g_strlcat(rescue.sequence, sequence, sizeof rescue.sequence);
    }
    struct sigaction action = { .sa_handler = on_crash, .sa_flags = SA_ONSTACK };
    for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
        sigaction(crashes[i], &action, &rescue.previous[i]);
}
