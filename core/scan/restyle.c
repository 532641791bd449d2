#include "core/scan/restyle.h"

#include "rules/text/visible.h"

struct bytes restyled_line_end(const struct ruleset *rules, struct bytes original)
{
    if (rules->newline == NEWLINE_KEEP)
        return original;
    return rules->newline == NEWLINE_LF ? bytes_of("\n") : bytes_of("\r\n");
}

struct bytes restyled_lines(const struct ruleset *rules, struct bytes lines, GString *scratch)
{
    if ((!rules->strips_colours || !memchr(lines.data, '\033', lines.len)) &&
        (rules->newline == NEWLINE_KEEP || !memchr(lines.data, '\n', lines.len)))
        return lines;

    buffer_clear(scratch);
    while (lines.len) {
        struct bytes line = { lines.data, MIN(bytes_first_line(lines).len + 1, lines.len) };
        struct bytes text = without_line_end(line);
        if (rules->strips_colours)
            append_without_colours(scratch, text);
        else
            bytes_append(scratch, text);
        if (text.len < line.len)
            bytes_append(scratch, restyled_line_end(rules, bytes_slice(line, text.len, line.len)));
        lines = bytes_slice(lines, line.len, lines.len);
    }
    return bytes_in(scratch);
}
