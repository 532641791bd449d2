#include "rules/text/visible.h"

/* Select Graphic Rendition; the Erase in Line that grep and GCC put after it; and the return to
 * ASCII that `tput sgr0` puts before it. */
size_t colour_code_length(struct bytes text)
{
    if (bytes_start_with(text, "\033(B"))
        return 3;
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

struct bytes visible_lines(struct bytes colourless, GString *scratch)
{
    struct bytes text = without_line_end(colourless);
    if (!memchr(text.data, '\r', text.len))
        return text;

    if (text.data != scratch->str)
        g_string_set_size(scratch, text.len);
    size_t used = 0;
    for (size_t at = 0; at < text.len;) {
        struct bytes line = bytes_first_line(bytes_slice(text, at, text.len));
        at += line.len + 1;
        bool has_end = at <= text.len;
        if (has_end && line.len && line.data[line.len - 1] == '\r')
            line.len--;
        memmove(scratch->str + used, line.data, line.len);
        used += line.len;
        if (has_end)
            scratch->str[used++] = '\n';
    }
    return bytes_in(g_string_truncate(scratch, used));
}

struct bytes visible_text(struct bytes raw, GString *scratch)
{
    if (!memchr(raw.data, '\033', raw.len))
        return visible_lines(raw, scratch);
    buffer_clear(scratch);
    append_without_colours(scratch, raw);
    return visible_lines(bytes_in(scratch), scratch);
}
