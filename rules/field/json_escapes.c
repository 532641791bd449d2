#include "rules/field/json_escapes.h"

#include "rules/base/chunk.h"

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

static size_t read_units(struct bytes text, gunichar *character)
{
    gunichar high, low;
    if (!read_unit(text, &high))
        return 0;
    if (is_surrogate(high, HIGH_HALF) &&
        read_unit(bytes_slice(text, UNIT_LENGTH, text.len), &low) && is_surrogate(low, LOW_HALF)) {
        *character = 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
        return 2 * UNIT_LENGTH;
    }
    *character = is_surrogate(high, HIGH_HALF) || is_surrogate(high, LOW_HALF) ? 0xfffd : high;
    return UNIT_LENGTH;
}

/* The length of the escape that text begins with, or 0. */
static inline size_t read_escape(struct bytes text, gunichar *character)
{
    static const char meanings[UINT8_MAX + 1] = {
        ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
        ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t',
    };
    if (text.len < 2 || text.data[0] != '\\')
        return 0;
    *character = (gunichar)meanings[(uint8_t)text.data[1]];
    return *character ? 2 : read_units(text, character);
}

size_t json_escape_length(struct bytes text)
{
    gunichar character;
    return read_escape(text, &character);
}

bool json_escapes_are_valid(struct bytes text)
{
    for (size_t at = 0, len; (at = find_any(text, at, "\\")) < text.len; at += len)
        if (!(len = json_escape_length(bytes_slice(text, at, text.len))))
            return false;
    return true;
}

/* origins may be NULL. */
static inline size_t decode(struct bytes text, char *plain, uint32_t *origins)
{
    size_t len = 0;
    for (size_t at = 0; at < text.len;) {
        gunichar character;
        size_t escape = read_escape(bytes_slice(text, at, text.len), &character), width;
        if (escape == 2) {
            plain[len] = (char)character;
            width = 1;
        } else if (escape) {
            width = g_unichar_to_utf8(character, plain + len);
        } else {
            width = find_any(text, at + 1, "\\") - at;
            bytes_copy(plain + len, bytes_slice(text, at, at + width));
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
