/* Descriptions of the common terminals, for a host that lacks the one that TERM names. */
#include "tui/portable/wrap.h"

#include <curses.h>
#include <glib.h>

/* From embedded.s. A line for each: a TERM, the name of its description, and that in base 64. */
extern const char terminals[];

SCREEN *start_screen(const char *type, FILE *out, FILE *in) WRAPS(newterm);
SCREEN *start_described_screen(const char *type, FILE *out, FILE *in) WRAPPED(newterm);

/* ncurses takes a description in place of a folder's name in TERMINFO. */
static SCREEN *start_with(const char *name, const char *description, FILE *out, FILE *in)
{
    g_autofree char *earlier = g_strdup(g_getenv("TERMINFO"));
    g_setenv("TERMINFO", description, TRUE);
    SCREEN *screen = start_described_screen(name, out, in);
    if (earlier)
        g_setenv("TERMINFO", earlier, TRUE);
    else
        g_unsetenv("TERMINFO");
    return screen;
}

SCREEN *start_screen(const char *type, FILE *out, FILE *in)
{
    SCREEN *screen = start_described_screen(type, out, in);
    if (screen)
        return screen;
    g_auto(GStrv) words = g_strsplit_set(terminals, " \n", -1);
    for (char **line = words; *line[0]; line += 3) {
        if (g_strcmp0(line[0], type ? type : g_getenv("TERM")) == 0)
            return start_with(line[1], line[2], out, in);
    }
    return NULL;
}
