#include "tui/workbench/viewport.h"

#include "tui/terminal/styled_line.h"

enum { SPARE_RECORDS = 40 };

/* A line of one of the window's records. */
struct spot {
    size_t index;
    int line;
};

static void ask(struct viewport *view, log_position position)
{
    view->request.position = position;
    view->request.before = view->request.after = 2 * (size_t)view->height + SPARE_RECORDS;
    view->asked = preview_ask_window(view->preview, &view->request);
}

static log_position goal(const struct viewport *view)
{
    return view->is_jumping ? view->jump.position : view->cursor.position;
}

static void ask_anew(struct viewport *view)
{
    view->pending_lines = view->pending_rows = 0;
    ask(view, goal(view));
    view->needed = view->asked;
}

void viewport_init(struct viewport *view, struct preview *preview)
{
    *view =
        (struct viewport){ .preview = preview,
                           .look = { .width = 1, .folds = true, .highlighted_rule = SIZE_MAX } };
    ask_anew(view);
}

void viewport_clear(struct viewport *view)
{
    filter_clear(&view->request.filter);
    g_free((char *)view->request.search.pattern);
}

void viewport_set_filter(struct viewport *view, struct filter filter)
{
    struct filter *own = &view->request.filter;
    if (filter_equal(*own, filter))
        return;
    filter_clear(own);
    *own = filter_copy(filter);
    ask_anew(view);
}

void viewport_set_search(struct viewport *view, struct search search)
{
    struct search *own = &view->request.search;
    if (own->flags == search.flags && !g_strcmp0(own->pattern, search.pattern))
        return;
    g_free((char *)own->pattern);
    *own = (struct search){ g_strdup(search.pattern), search.flags };
    ask_anew(view);
}

/* The last window to arrive, if it has any rows. */
static const struct window *filled_window(const struct viewport *view)
{
    const struct window *window = preview_window(view->preview);
    return window && window->count ? window : NULL;
}

/* Returns the last window if it covers position under the present filter, and else NULL. */
static const struct window *window_at(const struct viewport *view, log_position position)
{
    const struct window *window = filled_window(view);
    if (!window || window->serial < view->needed)
        return NULL;
    bool answers = window->serial == view->asked && view->request.position == position;
    bool covers = (window->at_start || position >= window->rows[0].position) &&
                  (window->at_end || position < window->rows[window->count - 1].end);
    return answers || covers ? window : NULL;
}

static int height_of(const struct viewport *view, const struct row *row)
{
    g_autoptr(GArray) lines = record_lines(row, &view->look);
    return (int)lines->len;
}

/* Returns the line of the window that is nearest to the cursor. */
static struct spot locate(const struct viewport *view, const struct window *window,
                          struct cursor cursor)
{
    size_t index = 0;
    while (index + 1 < window->count && window->rows[index].end <= cursor.position)
        index++;
    const struct row *row = &window->rows[index];
    int last = height_of(view, row) - 1;
    if (cursor.position == LOG_END)
        return (struct spot){ index, last };
    bool holds = row->position <= cursor.position && cursor.position < row->end;
    return (struct spot){ index, holds ? MIN(cursor.line, last) : 0 };
}

/* Moves spot by that many lines, stopping at the window's edge. Returns the lines moved. */
static int walk(const struct viewport *view, const struct window *window, struct spot *spot,
                int lines)
{
    int line = spot->line + lines, height = height_of(view, &window->rows[spot->index]);
    while (line < 0 && spot->index > 0) {
        height = height_of(view, &window->rows[--spot->index]);
        line += height;
    }
    while (line >= height && spot->index + 1 < window->count) {
        line -= height;
        height = height_of(view, &window->rows[++spot->index]);
    }
    spot->line = CLAMP(line, 0, height - 1);
    return lines - (line - spot->line);
}

/* Returns the screen row for the cursor, adjusted so that no rows stay empty at either end of the
 * log. */
static int fitting_row(const struct viewport *view, const struct window *window, struct spot spot)
{
    int last = MAX(view->height - 1, 0), row = CLAMP(view->cursor.row, 0, last);
    struct spot below = spot, above = spot;
    if (window->at_end)
        row = last - walk(view, window, &below, last - row);
    return -walk(view, window, &above, -row);
}

GArray *viewport_screen(const struct viewport *view, int *cursor_row)
{
    GArray *screen = g_array_new(FALSE, FALSE, sizeof(struct record_line));
    const struct window *window = filled_window(view);
    *cursor_row = 0;
    if (!window)
        return screen;
    struct spot top = locate(view, window, view->cursor);
    *cursor_row = fitting_row(view, window, top);
    walk(view, window, &top, -*cursor_row);
    for (; top.index < window->count && (int)screen->len < view->height; top.index++) {
        g_autoptr(GArray) lines = record_lines(&window->rows[top.index], &view->look);
        int count = MIN((int)lines->len - top.line, view->height - (int)screen->len);
        g_array_append_vals(screen, &g_array_index(lines, struct record_line, top.line), count);
        top.line = 0;
    }
    return screen;
}

struct record_line viewport_line(const struct viewport *view)
{
    const struct window *window = filled_window(view);
    if (!window)
        return (struct record_line){ 0 };
    struct spot spot = locate(view, window, view->cursor);
    g_autoptr(GArray) lines = record_lines(&window->rows[spot.index], &view->look);
    struct record_line line = g_array_index(lines, struct record_line, spot.line);
    const struct row *row = &window->rows[spot.index];
    if (line.row == row || line.kind == LINE_WRITTEN) {
        line.row = row;
        return line;
    }
    /* A readable line stands for the record's own of that number, or for its last. */
    struct record_line own = { row, line.kind, .whole = bytes_first_line(row->text) };
    for (size_t at = own.whole.len + 1; own.number < line.number && at <= row->text.len;
         at += own.whole.len + 1) {
        own.whole = bytes_first_line(bytes_slice(row->text, at, row->text.len));
        own.number++;
    }
    own.text = own.whole;
    return own;
}

log_position viewport_position(const struct viewport *view)
{
    const struct window *window = window_at(view, view->cursor.position);
    if (view->is_jumping || !window)
        return goal(view);
    return window->rows[locate(view, window, view->cursor).index].position;
}

log_position viewport_top(const struct viewport *view)
{
    int cursor_row;
    g_autoptr(GArray) screen = viewport_screen(view, &cursor_row);
    if (view->is_jumping || !screen->len)
        return goal(view);
    return g_array_index(screen, struct record_line, 0).row->position;
}

bool viewport_is_at_end(const struct viewport *view)
{
    return goal(view) == LOG_END;
}

bool viewport_is_current(const struct viewport *view)
{
    const struct window *window = preview_window(view->preview);
    return window && window->serial >= view->needed && window->complete && !view->is_jumping;
}

void viewport_adopt_record(struct viewport *view)
{
    const struct row *row = viewport_line(view).row;
    if (!row || view->is_jumping || viewport_is_at_end(view))
        return;
    if (view->cursor.position < row->position || view->cursor.position >= row->end)
        view->cursor = (struct cursor){ row->position, 0, view->cursor.row };
}

static int landing_line(const struct viewport *view, const struct row *row)
{
    g_autoptr(GArray) lines = record_lines(row, &view->look);
    struct span match = view->jump.to_match
                            ? record_first_mark(row, row->text, view->look.highlighted_rule)
                            : (struct span){ 0 };
    uint64_t number = row->line && view->jump.line > row->line ? view->jump.line - row->line : 0;
    int landing = 0;
    for (guint i = 1; i < lines->len; i++) {
        const struct record_line *line = &g_array_index(lines, struct record_line, i);
        if (line->kind == LINE_WRITTEN)
            break;
        bool begins_line = line->text.data == line->whole.data;
        if (line->text.data <= row->text.data + match.from ||
            (begins_line && line->number <= number))
            landing = (int)i;
    }
    return landing;
}

/* Returns the screen row for a jump's target. A record that is visible keeps its row, to avoid
 * scrolling. */
static int landing_row(const struct viewport *view, const struct row *row, int line)
{
    int cursor_row;
    g_autoptr(GArray) screen = viewport_screen(view, &cursor_row);
    bool shows_cursor = window_at(view, view->cursor.position);
    for (int i = 0; shows_cursor && i + line < (int)screen->len; i++)
        if (g_array_index(screen, struct record_line, i).text.data == row->text.data)
            return i + line;
    return view->height / 3;
}

static void land(struct viewport *view, const struct window *window)
{
    struct cursor cursor = { .position = view->jump.position };
    const struct row *row =
        shown_row(&window->rows[locate(view, window, cursor).index], &view->look);
    cursor.line = landing_line(view, row);
    cursor.row = landing_row(view, row, cursor.line);
    view->cursor = cursor;
    view->is_jumping = false;
}

static void apply_pending_move(struct viewport *view, const struct window *window)
{
    struct spot spot = locate(view, window, view->cursor);
    int walked = walk(view, window, &spot, view->pending_lines);
    if (walked)
        view->cursor = (struct cursor){ window->rows[spot.index].position, spot.line,
                                        view->cursor.row + view->pending_rows };
    view->pending_rows = 0;
    view->pending_lines -= walked;
    if (view->pending_lines < 0 ? window->at_start : window->at_end)
        view->pending_lines = 0;
}

static bool nears_edge(const struct viewport *view, const struct window *window)
{
    size_t index = locate(view, window, view->cursor).index;
    size_t margin = (size_t)view->height + SPARE_RECORDS / 2;
    return (!window->at_start && index < margin) ||
           (!window->at_end && window->count - index < margin);
}

static void choose_readable(struct viewport *view)
{
    const struct window *window = filled_window(view);
    if (view->look.has_chosen_readable || !window || window->rows[0].pending)
        return;
    size_t hard = 0, headed = 0;
    for (size_t i = 0; i < window->count; i++) {
        hard += window->rows[i].is_hard_to_read ||
                window->rows[i].status_end >= (size_t)view->look.width;
        headed += window->rows[i].readable != NULL;
    }
    view->look.is_readable = 2 * hard > headed;
    view->look.has_chosen_readable = headed > 0;
}

void viewport_settle(struct viewport *view)
{
    choose_readable(view);
    const struct window *window = window_at(view, goal(view));
    if (window) {
        if (view->is_jumping)
            land(view, window);
        apply_pending_move(view, window);
        if (window->complete)
            view->cursor.row = fitting_row(view, window, locate(view, window, view->cursor));
    }
    bool is_answered =
        window && window->serial == view->asked && (window->complete || view->pending_lines);
    bool would_differ =
        view->request.position != goal(view) || view->request.after < 2 * (size_t)view->height;
    bool leaves_end = (view->request.position == LOG_END) != viewport_is_at_end(view);
    if (would_differ && (!window || leaves_end || (is_answered && nears_edge(view, window))))
        ask(view, goal(view));
}

void viewport_move(struct viewport *view, int lines)
{
    view->pending_rows += lines;
    viewport_scroll(view, lines);
}

void viewport_scroll(struct viewport *view, int lines)
{
    view->pending_lines += lines;
    viewport_settle(view);
}

void viewport_jump(struct viewport *view, struct jump jump)
{
    view->jump = jump;
    view->is_jumping = true;
    view->pending_lines = view->pending_rows = 0;
    viewport_settle(view);
}

void viewport_return_to(struct viewport *view, struct cursor cursor)
{
    view->cursor = cursor;
    view->is_jumping = false;
    view->pending_lines = view->pending_rows = 0;
}

void viewport_step_record(struct viewport *view, int direction)
{
    const struct window *window = window_at(view, view->cursor.position);
    if (!window)
        return;
    size_t index = locate(view, window, view->cursor).index + (size_t)direction;
    if (index < window->count)
        viewport_jump(view, (struct jump){ .position = window->rows[index].position });
}
