#include "rules/json_escapes.h"

enum { UNIT_LENGTH = 6 }; /* \uXXXX */

static bool read_unit(struct bytes text, gunichar *unit)
{
    if (text.len < UNIT_LENGTH || !bytes_start_with(text, "\\u"))
        return false;
    *unit = 0;
    for (size_t i = 2; i < UNIT_LENGTH; i++) {
        if (!g_ascii_isxdigit(text.data[i]))
            return false;
        *unit = *unit * 16 + g_ascii_xdigit_value(text.data[i]);
    }
    return true;
}

/* Appends what text begins with, and returns the length of its spelling. */
static size_t take_character(struct bytes text, GString *plain)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    gunichar high, low;
    if (read_unit(text, &high)) {
        bool is_pair = high >> 10 == 0xd800 >> 10 &&
                       read_unit(bytes_slice(text, UNIT_LENGTH, text.len), &low) &&
                       low >> 10 == 0xdc00 >> 10;
        g_string_append_unichar(plain,
                                is_pair ? 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff)) : high);
        return is_pair ? 2 * UNIT_LENGTH : UNIT_LENGTH;
    }
    const char *letter =
        text.len > 1 && text.data[0] == '\\' && text.data[1] ? strchr(letters, text.data[1]) : NULL;
    g_string_append_c(plain, letter ? meanings[letter - letters] : text.data[0]);
    return letter ? 2 : 1;
}

void json_unescape(struct bytes text, GString *plain, GArray *origins)
{
    uint32_t *origin = (uint32_t *)g_array_set_size(origins, text.len + 1)->data;
    buffer_clear(plain);
    for (size_t at = 0; at < text.len;) {
        size_t first = plain->len, from = at;
        at += take_character(bytes_slice(text, at, text.len), plain);
        for (size_t i = first; i < plain->len; i++)
            origin[i] = from;
    }
    origin[plain->len] = text.len;
}
