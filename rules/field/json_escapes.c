#include "rules/field/json_escapes.h"

enum { UNIT_LENGTH = 6 }; /* \uXXXX */
enum { HIGH_HALF = 0xd800, LOW_HALF = 0xdc00 };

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

static bool is_surrogate(gunichar unit, gunichar first_of_half)
{
    return unit >> 10 == first_of_half >> 10;
}

/* The length of the escape that text begins with, or 0. */
static size_t read_escape(struct bytes text, gunichar *character)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    if (text.len < 2 || text.data[0] != '\\')
        return 0;
    gunichar high, low;
    if (!read_unit(text, &high)) {
        const char *letter = memchr(letters, text.data[1], sizeof letters - 1);
        *character = letter ? meanings[letter - letters] : 0;
        return letter ? 2 : 0;
    }
    if (is_surrogate(high, HIGH_HALF) &&
        read_unit(bytes_slice(text, UNIT_LENGTH, text.len), &low) && is_surrogate(low, LOW_HALF)) {
        *character = 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
        return 2 * UNIT_LENGTH;
    }
    *character = is_surrogate(high, HIGH_HALF) || is_surrogate(high, LOW_HALF) ? 0xfffd : high;
    return UNIT_LENGTH;
}

size_t json_escape_length(struct bytes text)
{
    gunichar character;
    return read_escape(text, &character);
}

bool json_escapes_are_valid(struct bytes text)
{
    for (const char *backslash; (backslash = memchr(text.data, '\\', text.len));) {
        text = bytes_slice(text, backslash - text.data, text.len);
        size_t len = json_escape_length(text);
        if (!len)
            return false;
        text = bytes_slice(text, len, text.len);
    }
    return true;
}

/* origins may be NULL. */
static inline size_t decode(struct bytes text, char *plain, uint32_t *origins)
{
    size_t len = 0;
    for (size_t at = 0; at < text.len;) {
        gunichar character;
        size_t escape = read_escape(bytes_slice(text, at, text.len), &character), width;
        if (escape) {
            width = g_unichar_to_utf8(character, plain + len);
        } else {
            const char *next = memchr(text.data + at + 1, '\\', text.len - at - 1);
            width = (next ? (size_t)(next - text.data) : text.len) - at;
            memcpy(plain + len, text.data + at, width);
        }
        for (size_t i = 0; origins && i < width; i++)
            origins[len + i] = escape ? at : at + i;
        len += width;
        at += escape ? escape : width;
    }
    return len;
}

size_t json_decode(struct bytes text, char *plain)
{
    return decode(text, plain, NULL);
}

void json_unescape(struct bytes text, GString *plain, GArray *origins)
{
    uint32_t *origin = (uint32_t *)g_array_set_size(origins, text.len + 1)->data;
    g_string_truncate(plain, decode(text, g_string_set_size(plain, text.len)->str, origin));
    origin[plain->len] = text.len;
}
