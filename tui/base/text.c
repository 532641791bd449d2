#include "tui/base/text.h"

#include <inttypes.h>

static struct figure G_GNUC_PRINTF(1, 2) figure_of(const char *format, ...)
{
    struct figure figure;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(figure.text, sizeof figure.text, format, arguments);
    va_end(arguments);
    return figure;
}

struct figure text_count(uint64_t count)
{
    if (count < 1000)
        return figure_of("%" PRIu64, count);
    return figure_of("%s,%03" PRIu64, text_count(count / 1000).text, count % 1000);
}

/* Tenths are printed as two integers, because %f would follow the locale. */
static struct figure tenths(double value, const char *unit)
{
    uint64_t rounded = (uint64_t)(value * 10 + 0.5);
    return figure_of("%" PRIu64 ".%" PRIu64 "%s", rounded / 10, rounded % 10, unit);
}

struct figure text_size(uint64_t bytes)
{
    static const char *const units[] = { " kB", " MB", " GB", " TB", " PB", " EB" };
    if (bytes < 1000)
        return figure_of("%" PRIu64 " B", bytes);
    size_t unit = 0;
    double value = (double)bytes / 1000;
    for (; value >= 999.95; unit++)
        value /= 1000;
    return tenths(value, units[unit]);
}

struct figure text_duration(double seconds)
{
    if (seconds < 0.9995)
        return figure_of("%.0f ms", MAX(seconds, 0) * 1000);
    if (seconds < 59.95)
        return tenths(seconds, " s");
    uint64_t whole = (uint64_t)(MIN(seconds, 1e15) + 0.5);
    if (whole < 3600)
        return figure_of("%" PRIu64 " min %02" PRIu64 " s", whole / 60, whole % 60);
    return figure_of("%" PRIu64 " h %02" PRIu64 " min", whole / 3600, whole / 60 % 60);
}

struct figure text_share(uint64_t part, uint64_t whole)
{
    if (part == 0 || whole == 0)
        return figure_of("0%%");
    if (part == whole)
        return figure_of("100%%");
    double percent = 100 * (double)part / (double)whole;
    if (percent < 0.05)
        return figure_of("<0.1%%");
    return tenths(part < whole ? MIN(percent, 99.9) : percent, "%");
}

static bool is_harmless(gunichar c)
{
    bool reorders = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    bool ends_line = c == 0x2028 || c == 0x2029;
    return g_unichar_validate(c) && !g_unichar_iscntrl(c) && !reorders && !ends_line;
}

char *text_safe(struct bytes text)
{
    GString *safe = g_string_sized_new(text.len);
    for (size_t at = 0; at < text.len;) {
        const char *start = text.data + at;
        if (is_harmless(g_utf8_get_char_validated(start, (gssize)(text.len - at)))) {
            size_t len = g_utf8_next_char(start) - start;
            g_string_append_len(safe, start, (gssize)len);
            at += len;
        } else {
            g_string_append_printf(safe, "\\x%02x", (unsigned char)*start);
            at++;
        }
    }
    return g_string_free(safe, FALSE);
}

int text_cells(gunichar c)
{
    /* glibc, and so curses, gives two cells to circled tens and hexagrams, unlike Unicode 15. */
    bool is_wide =
        g_unichar_iswide(c) || (c >= 0x3248 && c <= 0x324f) || (c >= 0x4dc0 && c <= 0x4dff);
    return g_unichar_iszerowidth(c) ? 0 : is_wide ? 2 : 1;
}

static size_t cells_at(const char *character)
{
    return (size_t)text_cells(g_utf8_get_char(character));
}

size_t text_width(const char *safe)
{
    size_t width = 0;
    for (; *safe; safe = g_utf8_next_char(safe))
        width += cells_at(safe);
    return width;
}

char *text_shorten(const char *safe, size_t width)
{
    static const char dots[] = "...";
    size_t rest = text_width(safe);
    if (rest <= width)
        return g_strdup(safe);
    if (width <= strlen(dots))
        return g_strndup(dots, width);

    size_t room = width - strlen(dots), head = 0;
    const char *cut = safe;
    for (; head + cells_at(cut) <= room / 2; cut = g_utf8_next_char(cut))
        head += cells_at(cut);
    const char *tail = cut;
    for (rest -= head; head + rest > room || (*tail && !cells_at(tail));
         tail = g_utf8_next_char(tail))
        rest -= cells_at(tail);
    return g_strdup_printf("%.*s%s%s", (int)(cut - safe), safe, dots, tail);
}
