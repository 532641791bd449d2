#include "rules/text/stack_trace.h"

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
        break;
    default:
        return false;
    }
    while (line.len && (line.data[0] == ' ' || line.data[0] == '\t'))
        line = bytes_slice(line, 1, line.len);
    return bytes_start_with(line, "at ") || bytes_start_with(line, "File \"") ||
           bytes_start_with(line, "Suppressed: ") ||
           (bytes_start_with(line, "... ") && line.len > 4 && g_ascii_isdigit(line.data[4]));
}
