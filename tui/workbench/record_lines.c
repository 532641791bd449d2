#include "tui/workbench/record_lines.h"

#include "tui/terminal/styled_line.h"

/* A record longer than MAX_UNFOLDED_LENGTH keeps its head, and a few lines that hold a match. */
enum { MAX_UNFOLDED_LENGTH = 7, HEAD_LINES = 3, MAX_MARKED_LINES = 3 };

bool group_is_mark(const struct row_hit *hit, size_t slot)
{
    bool has_pattern = false;
    for (size_t i = 0; i < hit->rule->test_count; i++)
        has_pattern |= hit->rule->tests[i].pattern && hit->rule->tests[i].kind != TEST_UNLESS;
    return has_pattern && hit->groups[slot].span.from < hit->groups[slot].span.until;
}

static struct span first_of_hit(const struct row_hit *hit, size_t from, size_t until)
{
    for (size_t slot = 0; slot < hit->rule->group_count; slot++) {
        struct span span = hit->groups[slot].span;
        if (span.from >= from && span.from < until && group_is_mark(hit, slot))
            return span;
    }
    return (struct span){ 0 };
}

struct span record_first_mark(const struct row *row, struct bytes part, size_t highlighted_rule)
{
    size_t from = (size_t)(part.data - row->text.data), until = from + part.len;
    for (size_t i = 0; i < row->found_count; i++)
        if (row->found[i].from >= from && row->found[i].from < until)
            return row->found[i];
    struct span first = { 0 };
    for (size_t i = 0; i < row->hit_count; i++) {
        const struct row_hit *hit = &row->hits[i];
        struct span span = first_of_hit(hit, from, until);
        if (span.until &&
            (hit->rule->index == highlighted_rule || (!first.until && !hit->shadowed)))
            first = span;
    }
    return first;
}

static void add_wrapped(GArray *lines, struct record_line line, const struct look *look)
{
    struct bytes rest = line.whole;
    int width = look->width - (line.kind == LINE_WRITTEN ? 2 : 0);
    do {
        size_t len = look->wraps ? styled_line_bytes_that_fit(rest, width) : rest.len;
        line.text = bytes_slice(rest, 0, len);
        g_array_append_val(lines, line);
        rest = bytes_slice(rest, len, rest.len);
    } while (rest.len);
}

static void add_hidden(GArray *lines, struct record_line line)
{
    struct record_line *last = &g_array_index(lines, struct record_line, lines->len - 1);
    if (last->kind == LINE_FOLD) {
        last->hidden++;
        return;
    }
    line.kind = LINE_FOLD;
    line.text = line.whole;
    line.hidden = 1;
    g_array_append_val(lines, line);
}

static size_t count_lines(struct bytes text)
{
    size_t count = 1;
    for (size_t at = 0; (at += bytes_first_line(bytes_slice(text, at, text.len)).len) < text.len;
         at++)
        count++;
    return count;
}

static bool holds_cause(const struct record_line *line)
{
    size_t from = (size_t)(line->whole.data - line->row->text.data), at = line->row->cause_at;
    return at >= from && at < from + line->whole.len;
}

/* A trace keeps its first line and its root cause, and has one fold for all the rest. */
static void add_text(GArray *lines, struct record_line line, struct bytes text,
                     const struct look *look)
{
    size_t count = count_lines(text), marked_lines = 0, hidden = 0;
    bool folds = look->folds && count > MAX_UNFOLDED_LENGTH;
    bool is_trace = line.kind == LINE_TEXT && line.row->cause_at && line.row->cause_at < text.len;
    for (size_t at = 0; at <= text.len; at += line.whole.len + 1) {
        line.whole = bytes_first_line(bytes_slice(text, at, text.len));
        bool shows =
            !folds || (is_trace ? !line.number || holds_cause(&line) : line.number < HEAD_LINES);
        if (!shows && line.kind == LINE_TEXT && marked_lines < MAX_MARKED_LINES) {
            shows = record_first_mark(line.row, line.whole, look->highlighted_rule).until > 0;
            marked_lines += shows;
        }
        if (shows)
            add_wrapped(lines, line, look);
        else if (is_trace)
            hidden++;
        else
            add_hidden(lines, line);
        line.number++;
    }
    struct bytes end = bytes_slice(text, text.len, text.len);
    if (hidden)
        g_array_append_val(lines, ((struct record_line){ line.row, LINE_FOLD, end, end, count - 1,
                                                         .hidden = hidden }));
}

GArray *record_lines(const struct row *row, const struct look *look)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct record_line));
    row = shown_row(row, look);
    add_text(lines, (struct record_line){ .row = row, .kind = LINE_TEXT }, row->text, look);
    for (size_t i = 0; i < row->destination_count; i++) {
        const struct row_destination *to = &row->destinations[i];
        struct record_line written = { .row = row, .kind = LINE_WRITTEN, .rule = to->rule };
        if (to->written.len)
            add_text(lines, written, to->written, look);
    }
    return lines;
}
