#include "rules/field/journal_bytes.h"

#include "rules/text/visible.h"

static size_t after_blanks(struct bytes text, size_t at)
{
    while (at < text.len && g_ascii_isspace(text.data[at]))
        at++;
    return at;
}

static bool is_at(struct bytes text, size_t at, char byte)
{
    return at < text.len && text.data[at] == byte;
}

/* Returns where the element ends, which is `at` if there is none. */
static size_t read_element(struct bytes text, size_t at, GString *plain)
{
    if (bytes_start_with(bytes_slice(text, at, text.len), "\"***\"")) {
        g_string_append(plain, "***");
        return at + strlen("\"***\"");
    }
    size_t end = at;
    unsigned byte = 0;
    for (; end < text.len && g_ascii_isdigit(text.data[end]) && byte <= UINT8_MAX; end++)
        byte = byte * 10 + (text.data[end] - '0');
    g_string_append_c(plain, (char)byte);
    return byte <= UINT8_MAX ? end : at;
}

static void drop_colours(GString *plain, GArray *origins)
{
    size_t kept = 0;
    for (size_t at = 0; at < plain->len;) {
        size_t code = colour_code_length(bytes_slice(bytes_in(plain), at, plain->len));
        if (!code && origins)
            g_array_index(origins, uint32_t, kept) = g_array_index(origins, uint32_t, at);
        if (!code)
            plain->str[kept++] = plain->str[at];
        at += MAX(code, 1);
    }
    g_string_truncate(plain, kept);
}

size_t journal_read_bytes(struct bytes text, GString *plain, GArray *origins)
{
    buffer_clear(plain);
    if (origins)
        origins->len = 0;
    size_t at = 0;
    for (char before = '['; is_at(text, at, before); before = ',') {
        uint32_t first = after_blanks(text, at + 1);
        size_t end = read_element(text, first, plain);
        if (end == first)
            return 0;
        while (origins && origins->len < plain->len)
            g_array_append_val(origins, first);
        at = after_blanks(text, end);
    }
    drop_colours(plain, origins);
    return at && is_at(text, at, ']') ? at + 1 : 0;
}

struct bytes journal_find_bytes(struct bytes text)
{
    size_t len = strlen(JOURNAL_MESSAGE_KEY);
    for (const char *key; (key = memmem(text.data, text.len, JOURNAL_MESSAGE_KEY, len));) {
        text = bytes_slice(text, key - text.data + len, text.len);
        size_t colon = after_blanks(text, 0), bracket = after_blanks(text, colon + 1);
        if (is_at(text, colon, ':') && is_at(text, bracket, '['))
            return bytes_slice(text, bracket, text.len);
    }
    return (struct bytes){ 0 };
}
