#include "rules/text/stack_trace.h"

/* rsyslog writes a tab as #011. */
static struct bytes unindented(struct bytes line)
{
    for (;;) {
        size_t blank = line.len && (line.data[0] == ' ' || line.data[0] == '\t') ? 1
                       : bytes_start_with(line, "#011")                          ? 4
                                                                                 : 0;
        if (!blank)
            return line;
        line = bytes_slice(line, blank, line.len);
    }
}

static bool is_indented(struct bytes line)
{
    return unindented(line).len < line.len;
}

bool is_stack_trace_line(struct bytes line)
{
    if (!line.len)
        return false;
    switch (line.data[0]) {
    case 'C':
        return bytes_start_with(line, "Caused by: ");
    case 'T':
        return bytes_start_with(line, "Traceback (most recent call last)");
    case 'g':
        return bytes_start_with(line, "goroutine ");
    case ' ':
    case '\t':
    case '#':
        break;
    default:
        return false;
    }
    line = unindented(line);
    return bytes_start_with(line, "at ") || bytes_start_with(line, "File \"") ||
           bytes_start_with(line, "Suppressed: ") ||
           (bytes_start_with(line, "... ") && line.len > 4 && g_ascii_isdigit(line.data[4])) ||
           /* Python's exception groups */
           bytes_start_with(line, "+ Exception Group Traceback") ||
           bytes_start_with(line, "|   File \"") || bytes_start_with(line, "| Traceback (") ||
           bytes_start_with(line, "+-+---");
}

/* The length of the name in `shop.Refused: text`, `KeyError` or Go's `main.run(0x1)`; else 0. */
static size_t leading_name_length(struct bytes line)
{
    size_t len = 0;
    while (len < line.len &&
           (g_ascii_isalnum(line.data[len]) || line.data[len] == '_' || line.data[len] == '.' ||
            line.data[len] == '$' || line.data[len] == '/'))
        len++;
    return len == line.len || line.data[len] == ':' || line.data[len] == '(' ? len : 0;
}

static bool joins_tracebacks(struct bytes line)
{
    return bytes_start_with(line, "During handling of the above") ||
           bytes_start_with(line, "The above exception was");
}

/* A class has a capital and small letters, unlike INFO: and pam_unix(sshd:auth). */
static bool names_class(struct bytes line, bool *is_qualified)
{
    size_t len = leading_name_length(line);
    const char *dot = len ? memrchr(line.data, '.', len) : NULL;
    size_t start = dot ? (size_t)(dot + 1 - line.data) : 0;
    *is_qualified = dot;
    return start + 2 < len && g_ascii_isupper(line.data[start]) &&
           g_ascii_islower(line.data[len - 1]) && (len == line.len || line.data[len] == ':');
}

static bool is_go_frame(struct bytes line)
{
    return is_indented(line) && bytes_start_with(unindented(line), "/") &&
           memmem(line.data, line.len, ".go:", 4);
}

bool may_continue_trace(struct bytes message)
{
    const char *space = memchr(message.data, ' ', message.len);
    if (!space || space == message.data || space[-1] == ':' || space[-1] == ',' ||
        message.data[0] == '\t')
        return true; /* indented, or it may begin with the name of a class or a function */
    return is_stack_trace_line(message) || message.data[0] == '#' || joins_tracebacks(message) ||
           bytes_start_with(message, "created by ");
}

bool continues_trace(struct bytes message, struct bytes earlier)
{
    if (is_stack_trace_line(message) || is_go_frame(message) || joins_tracebacks(message))
        return true;
    bool is_qualified, follows_frame = is_stack_trace_line(earlier) || is_go_frame(earlier);
    struct bytes text = unindented(message);
    if (!text.len)
        return follows_frame || joins_tracebacks(earlier) || names_class(earlier, &is_qualified) ||
               bytes_start_with(earlier, "panic: ");
    /* sudo indents its messages too, so only the line after a frame is taken for source code. */
    if (text.len < message.len)
        return follows_frame ||
               (is_indented(earlier) &&
                (strchr("^~|+", text.data[0]) || bytes_start_with(text, "[Previous line")));
    if (names_class(message, &is_qualified))
        return is_qualified || is_indented(earlier);
    return (is_go_frame(earlier) || bytes_start_with(earlier, "goroutine ")) &&
           (message.data[message.len - 1] == ')' || bytes_start_with(message, "created by "));
}

bool opens_exception(struct bytes line)
{
    bool is_qualified = false;
    return bytes_start_with(line, "Caused by: ") || bytes_start_with(line, "### ") ||
           (names_class(line, &is_qualified) && is_qualified);
}
