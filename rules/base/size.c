#include "rules/base/size.h"

#include <glib.h>
#include <math.h>
#include <string.h>

bool size_parse(const char *text, uint64_t *size)
{
    static const char digits[] = "0123456789", units[] = "KMGT";
    const char *at = text + strspn(text, digits);
    bool has_fraction = *at == '.';
    if (has_fraction)
        at += 1 + strspn(at + 1, digits);
    char *end;
    double bytes = g_ascii_strtod(text, &end);
    if (end != at) /* a sign, an exponent, hexadecimal */
        return false;

    at += strspn(at, " ");
    const char *unit = *at ? strchr(units, g_ascii_toupper(*at)) : NULL;
    if (unit) {
        bool is_decimal = g_ascii_toupper(at[1]) == 'B';
        bytes *= pow(is_decimal ? 1000 : 1024, (double)(unit - units + 1));
        bytes = is_decimal ? round(bytes) : bytes;
        at += g_ascii_strcasecmp(at + 1, "iB") == 0 ? 2 : 1;
    }
    if (g_ascii_toupper(*at) == 'B')
        at++;
    if (*at || (has_fraction && !unit) || bytes < 1 || bytes > 0x1p62)
        return false;
    *size = (uint64_t)bytes;
    return true;
}
