#include "rules/visible.h"

/* Select Graphic Rendition, and the Erase in Line that grep and GCC put after it. */
size_t colour_code_length(struct bytes text)
{
    if (!bytes_start_with(text, "\033["))
        return 0;
    size_t at = 2;
    while (at < text.len && text.data[at] >= '0' && text.data[at] <= ';')
        at++;
    return at < text.len && (text.data[at] == 'm' || text.data[at] == 'K') ? at + 1 : 0;
}

void append_without_colours(GString *out, struct bytes text)
{
    size_t kept = 0, at = 0;
    const char *escape;
    while ((escape = memchr(text.data + at, '\033', text.len - at))) {
        at = escape - text.data;
        size_t code = colour_code_length(bytes_slice(text, at, text.len));
        if (code) {
            bytes_append(out, bytes_slice(text, kept, at));
            kept = at + code;
        }
        at += MAX(code, 1);
    }
    bytes_append(out, bytes_slice(text, kept, text.len));
}

struct bytes visible_text(struct bytes raw, GString *scratch)
{
    struct bytes text = without_line_end(raw);
    if (!memchr(text.data, '\033', text.len) && !memchr(text.data, '\r', text.len))
        return text;

    buffer_clear(scratch);
    for (size_t at = 0; at < raw.len;) {
        const char *end = memchr(raw.data + at, '\n', raw.len - at);
        size_t next = end ? (size_t)(end - raw.data) + 1 : raw.len;
        append_without_colours(scratch, without_line_end(bytes_slice(raw, at, next)));
        if (next < raw.len)
            g_string_append_c(scratch, '\n');
        at = next;
    }
    return bytes_in(scratch);
}
