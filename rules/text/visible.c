#include "rules/text/visible.h"

#include "rules/text/plain_line.h"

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
    if (at == text.len || (text.data[at] != 'm' && text.data[at] != 'K'))
        return 0;
    /* Under tmux and on the Linux console, that return is a Shift In after the code. */
    return at + 1 + (text.data[at] == 'm' && at + 1 < text.len && text.data[at + 1] == '\017');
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

/* An Operating System Command, such as a hyperlink's, if it ends within its line; or a code that
 * hides or shows the cursor. */
static size_t command_length(struct bytes line)
{
    if (bytes_start_with(line, "\033[?25l") || bytes_start_with(line, "\033[?25h"))
        return strlen("\033[?25l");
    for (size_t at = 2; bytes_start_with(line, "\033]") && at < line.len; at++) {
        if (line.data[at] == '\a')
            return at + 1;
        if (line.data[at] == '\033')
            return at + 1 < line.len && line.data[at + 1] == '\\' ? at + 2 : 0;
    }
    return 0;
}

static size_t escape_length(struct bytes line)
{
    size_t code = colour_code_length(line);
    return code ? code : command_length(line);
}

/* What is written between two CRs. */
struct pass {
    size_t width, ink; /* in characters: all of it, and up to the last that is no space */
    bool erases_line, counts_progress;
};

static struct pass measure(struct bytes text)
{
    struct pass pass = { 0 };
    size_t slashes = 0;
    bool has_fraction = false;
    for (size_t at = 0; at < text.len;) {
        const char *here = text.data + at;
        size_t code = *here == '\033' ? escape_length(bytes_slice(text, at, text.len)) : 0;
        at += MAX(code, 1);
        pass.erases_line |= code && here[code - 1] == 'K';
        if (code || (*here & 0xc0) == 0x80)
            continue;
        pass.width++;
        pass.ink = *here == ' ' ? pass.ink : pass.width;
        pass.counts_progress |= g_ascii_isdigit(*here) && at < text.len && here[1] == '%';
        slashes += *here == '/';
        has_fraction |= g_ascii_isdigit(*here) && at < text.len && here[1] == '/';
    }
    pass.counts_progress |= has_fraction && slashes == 1; /* 3/10, but no date */
    return pass;
}

/* Where the part of a line begins that no CR has overwritten. A stray CR must not hide a record, so
 * only a progress bar goes: text that begins with a CR, is erased, or counts and is written over.
 */
static size_t start_of_shown(struct bytes line)
{
    size_t shown = 0, ink = 0;
    bool counts_progress = false;
    for (size_t at = 0; at < line.len;) {
        const char *cr = memchr(line.data + at, '\r', line.len - at);
        if (!cr && !at)
            break;
        size_t end = cr ? (size_t)(cr - line.data) : line.len;
        struct pass pass = measure(bytes_slice(line, at, end));
        bool covers = pass.width >= ink && (counts_progress || !pass.ink);
        if ((pass.erases_line && at) || covers || (line.data[0] == '\r' && pass.width)) {
            shown = at;
            ink = 0;
        }
        ink = MAX(ink, pass.ink);
        counts_progress = pass.counts_progress;
        at = end + 1;
    }
    return shown;
}

static void append_part(GString *out, struct bytes text, size_t from, size_t until, GArray *origins)
{
    bytes_append(out, bytes_slice(text, from, until));
    for (uint32_t at = from; origins && at < until; at++)
        g_array_append_val(origins, at);
}

static void append_shown_line(GString *out, struct bytes text, size_t at, size_t end,
                              GArray *origins)
{
    at += bytes_start_with(bytes_slice(text, at, end), UTF8_BOM) ? strlen(UTF8_BOM) : 0;
    at += start_of_shown(bytes_slice(text, at, end));
    size_t kept = at;
    for (const char *escape; (escape = memchr(text.data + at, '\033', end - at));) {
        at = escape - text.data;
        size_t code = escape_length(bytes_slice(text, at, end));
        if (code) {
            append_part(out, text, kept, at, origins);
            kept = at + code;
        }
        at += MAX(code, 1);
    }
    append_part(out, text, kept, end, origins);
}

void append_shown(GString *out, struct bytes text, GArray *origins)
{
    for (size_t at = 0, next; at < text.len; at = next) {
        next = MIN(at + bytes_first_line(bytes_slice(text, at, text.len)).len + 1, text.len);
        size_t end = at + without_line_end(bytes_slice(text, at, next)).len;
        append_shown_line(out, text, at, end, origins);
        append_part(out, text, end, next, origins);
    }
}

/* A BOM, or a CR that ends no line. */
static bool has_hiding_byte(struct bytes text)
{
    const char *end = text.data + text.len;
    for (const char *at = text.data; (at = memchr(at, '\r', end - at)) && ++at < end;)
        if (*at != '\n')
            return true;
    for (const char *at = text.data; (at = memchr(at, UTF8_BOM[0], end - at)); at++)
        if (bytes_start_with((struct bytes){ at, end - at }, UTF8_BOM))
            return true;
    return false;
}

bool has_hidden_text(struct bytes text)
{
    if (is_surely_plain(text))
        return false;
    const char *end = text.data + text.len;
    for (const char *at = text.data; (at = memchr(at, '\033', end - at)) && ++at < end;)
        if (*at == ']' || (at + 1 < end && at[1] == '?'))
            return true;
    return has_hiding_byte(text);
}

struct bytes visible_lines(struct bytes shown, GString *scratch)
{
    struct bytes text = without_line_end(shown);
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
    if (is_surely_plain(without_line_end(raw)))
        return without_line_end(raw);
    if (!memchr(raw.data, '\033', raw.len) && !has_hiding_byte(raw))
        return visible_lines(raw, scratch);
    buffer_clear(scratch);
    append_shown(scratch, raw, NULL);
    return visible_lines(bytes_in(scratch), scratch);
}

struct bytes colourless_text(struct bytes raw, GString *scratch)
{
    if (!memchr(raw.data, '\033', raw.len))
        return visible_lines(raw, scratch);
    buffer_clear(scratch);
    append_without_colours(scratch, raw);
    return visible_lines(bytes_in(scratch), scratch);
}
