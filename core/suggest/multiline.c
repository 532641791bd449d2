#include "core/suggest/suggest.h"
#include "rules/field/layout_start.h"
#include "rules/text/stack_trace.h"
#include "rules/text/visible.h"

bool suggest_multiline(struct bytes text, const struct time_settings *time)
{
    struct start_finder *finder = start_finder_new(NULL, time, false);
    g_autoptr(GString) scratch = g_string_new(NULL);
    size_t starts = 0, trace_lines = 0, loose_lines = 0;
    bool has_frames = false;
    while (text.len) {
        size_t len = MIN(bytes_first_line(text).len + 1, text.len);
        struct bytes line = visible_text(bytes_slice(text, 0, len), scratch);
        text = bytes_slice(text, len, text.len);
        if (start_finder_test(finder, line, bytes_of("")) == MATCH_YES) {
            starts++;
        } else if (starts && is_stack_trace_line(line)) {
            trace_lines++;
            has_frames |= g_ascii_isspace(line.data[0]);
        } else if (line.len && !g_ascii_isspace(line.data[0])) {
            loose_lines++;
        }
    }
    start_finder_free(finder);
    /* Where most lines have no timestamp, `multiline` would glue unrelated ones together. A
     * `Caused by:` without an indented frame is too little to go by. */
    return has_frames && loose_lines <= starts + trace_lines;
}
