#include "tui/terminal/characters.h"

#include <glib.h>
#include <locale.h>
#include <stdbool.h>
#include <termios.h>
#include <unistd.h>

static const char *locale_name(void)
{
    static const char *const variables[] = { "LC_ALL", "LC_CTYPE", "LANG" };
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *name = g_getenv(variables[i]);
        if (name && *name)
            return name;
    }
    return NULL;
}

static bool terminal_is_utf8(void)
{
    struct termios modes;
    return tcgetattr(STDERR_FILENO, &modes) == 0 && modes.c_iflag & IUTF8;
}

/* ssh passes on the name of the user's locale, which a server often lacks, or passes on none. */
void characters_choose(void)
{
    const char *name = locale_name();
    if (name && setlocale(LC_CTYPE, ""))
        return;
    if (name ? strcasestr(name, "UTF-8") || strcasestr(name, "UTF8") : terminal_is_utf8())
        setlocale(LC_CTYPE, "C.UTF-8");
}
