#include "core/suggest/suggest.h"
#include "rules/text/stack_trace.h"
#include "rules/text/visible.h"

bool suggest_multiline(struct bytes text, const struct time_settings *time)
{
    struct time_reader *reader = time_reader_new(time);
    g_autoptr(GString) scratch = g_string_new(NULL);
    size_t starts = 0, trace_lines = 0, loose_lines = 0;
    while (text.len) {
        size_t len = MIN(bytes_first_line(text).len + 1, text.len);
        struct bytes line = visible_text(bytes_slice(text, 0, len), scratch);
        text = bytes_slice(text, len, text.len);
        if (time_reader_starts_record(reader, line))
            starts++;
        else if (starts && is_stack_trace_line(line))
            trace_lines++;
        else if (line.len && !g_ascii_isspace(line.data[0]))
            loose_lines++;
    }
    time_reader_free(reader);
    /* Where most lines have no timestamp, `multiline` would glue unrelated ones together. */
    return trace_lines > 0 && loose_lines <= starts + trace_lines;
}
