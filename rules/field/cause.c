#include "rules/field/cause.h"

enum { MAX_MARGIN_OFFSET = 128 };

struct trace_lines {
    struct bytes rest, margin;
};

static struct bytes from(struct bytes text, size_t start)
{
    return bytes_slice(text, start, text.len);
}

static bool take(struct bytes *text, const char *prefix)
{
    bool is_there = bytes_start_with(*text, prefix);
    *text = from(*text, is_there ? strlen(prefix) : 0);
    return is_there;
}

static bool take_through(struct bytes *text, size_t within, struct bytes mark)
{
    const char *at = memmem(text->data, MIN(within, text->len), mark.data, mark.len);
    if (at)
        *text = from(*text, at - text->data + mark.len);
    return at;
}

static struct bytes unindented(struct bytes line)
{
    while (take(&line, " ") || take(&line, "\t") || take(&line, "#011")) /* rsyslog's tab */
        continue;
    return line;
}

static bool next_line(struct trace_lines *lines, struct bytes *line)
{
    if (!lines->rest.len)
        return false;
    *line = bytes_first_line(lines->rest);
    lines->rest = from(lines->rest, MIN(line->len + 1, lines->rest.len));
    if (lines->margin.len)
        take_through(line, MAX_MARGIN_OFFSET + lines->margin.len, lines->margin);
    return true;
}

/* The name in `NAME: message` or `NAME`. */
static struct bytes leading_type(struct bytes line)
{
    size_t len = 0;
    while (len < line.len && (g_ascii_isalnum(line.data[len]) || line.data[len] & 0x80 ||
                              (line.data[len] && strchr("_.$<>", line.data[len]))))
        len++;
    bool is_type = len && !g_ascii_isdigit(line.data[0]) && line.data[len - 1] != '.' &&
                   (len == line.len || line.data[len] == ':');
    return is_type ? bytes_slice(line, 0, len) : (struct bytes){ 0 };
}

static bool ends_with(struct bytes text, const char *suffix)
{
    return text.len >= strlen(suffix) &&
           bytes_start_with(from(text, text.len - strlen(suffix)), suffix);
}

/* Outside a traceback only its look tells a type from the first word of a message. */
static struct bytes thrown_type(struct bytes line)
{
    if (take(&line, "Exception in thread \""))
        take_through(&line, line.len, bytes_of("\" "));
    struct bytes type = leading_type(line);
    const char *dot = type.len ? memrchr(type.data, '.', type.len) : NULL;
    bool looks_so = ends_with(type, "Exception") || ends_with(type, "Error") ||
                    (dot && g_ascii_isupper(dot[1]));
    return looks_so ? type : (struct bytes){ 0 };
}

/* After the heading of a traceback, its first line that is not indented. */
static struct bytes raised_type(struct trace_lines *lines)
{
    for (struct bytes line; next_line(lines, &line);) {
        struct bytes in_group = unindented(line);
        struct bytes type = leading_type(take(&in_group, "| ") ? in_group : line);
        if (type.data)
            return type;
    }
    return (struct bytes){ 0 };
}

struct bytes root_cause(struct bytes text, struct bytes margin)
{
    struct trace_lines lines = { text, margin };
    struct bytes cause = { 0 }, thrown = { 0 }, in_message = { 0 };
    for (struct bytes line; next_line(&lines, &line);) {
        struct bytes indented = unindented(line);
        if (!cause.data && ends_with(line, "Traceback (most recent call last):"))
            return raised_type(&lines);
        if (take(&line, "Caused by: ")) {
            cause = leading_type(line).data ? leading_type(line) : cause;
        } else if (cause.data) {
            continue;
        } else if (indented.len < line.len && bytes_start_with(indented, "at ")) {
            cause = thrown.data ? thrown : in_message;
        } else if (line.data == text.data) {
            in_message = thrown_type(line);
        } else if (!thrown.data) {
            thrown = thrown_type(indented);
        }
    }
    return cause;
}
