#include "core/format/safe_text.h"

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
