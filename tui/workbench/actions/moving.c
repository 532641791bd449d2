#include "tui/workbench/actions/actions.h"
#include "tui/workbench/draw/draw.h"

enum { WHEEL_LINES = 3, MAX_LINES_AT_ONCE = 100000 };

void move_lines(struct workbench *workbench, int lines)
{
    seek_cancel(workbench);
    viewport_move(&workbench->viewport, lines);
}

void scroll_lines(struct workbench *workbench, int lines)
{
    seek_cancel(workbench);
    viewport_scroll(&workbench->viewport, lines);
}

void scroll_half_pages(struct workbench *workbench, int halves)
{
    scroll_lines(workbench, halves * MAX(workbench->viewport.height, 2) / 2);
}

void scroll_sideways(struct workbench *workbench, int direction)
{
    struct look *look = &workbench->viewport.look;
    int cursor_row, widest = 0, step = MAX(look->width / 2, 1);
    g_autoptr(GArray) screen = viewport_screen(&workbench->viewport, &cursor_row);
    for (guint i = 0; i < screen->len && widest <= look->shift + look->width; i++)
        widest =
            MAX(widest, styled_line_cells_for(g_array_index(screen, struct record_line, i).text));
    if (look->wraps)
        workbench_say(workbench, COLOUR_PLAIN, "Long lines are wrapped; w cuts them off instead");
    else if (direction < 0 || widest > look->shift + look->width)
        look->shift = MAX(look->shift + direction * step, 0);
}

void go_to(struct workbench *workbench, log_position position)
{
    seek_cancel(workbench);
    viewport_jump(&workbench->viewport, (struct jump){ .position = position });
}

void go_to_start(struct workbench *workbench)
{
    go_to(workbench, LOG_START);
}

void go_to_end(struct workbench *workbench)
{
    go_to(workbench, LOG_END);
}

/* A number, as the screen prints it or plain, and a unit. False if the text is anything else. */
static bool parse_place(const char *text, uint64_t *number, char *unit)
{
    *number = 0;
    for (text += strspn(text, " "); g_ascii_isdigit(*text) || *text == ','; text++)
        if (*text != ',' && *number < UINT64_MAX / 100)
            *number = *number * 10 + (uint64_t)(*text - '0');
    text += strspn(text, " ");
    *unit = *text;
    return !*text || (strchr("%jk", *text) && !text[1]);
}

static void check_place(struct workbench *workbench, const char *text)
{
    uint64_t number;
    char unit;
    if (!parse_place(text, &number, &unit))
        prompt_reject(workbench, "type a line number, or a percentage such as 50%", SIZE_MAX);
}

static void go_to_place(struct workbench *workbench, const char *text)
{
    uint64_t number;
    char unit;
    parse_place(text, &number, &unit);
    struct seek_request line = { .kind = SEEK_LINE,
                                 .from = viewport_position(&workbench->viewport),
                                 .line = MAX(number, 1) };
    if (unit == '%')
        go_to(workbench, number < 100
                             ? preview_position_at(workbench->preview, (double)number / 100)
                             : LOG_END);
    else if (unit)
        move_lines(workbench, (unit == 'j' ? 1 : -1) * (int)MIN(number, MAX_LINES_AT_ONCE));
    else if (*text)
        seek_start(workbench, line, false);
}

void ask_place(struct workbench *workbench)
{
    static const struct prompt_kind kind = { .change = check_place, .accept = go_to_place };
    char digit[2] = { g_ascii_isdigit(workbench->event.key) ? (char)workbench->event.key : '\0' };
    prompt_open(workbench,
                (struct prompt_request){ &kind, "go to line", digit, .history = HISTORY_PLACE,
                                         .contexts = IN_PLACE_PROMPT });
}

void end_place_with(struct workbench *workbench, int unit)
{
    prompt_edit(workbench, EDIT_END);
    prompt_insert(workbench, (char[]){ (char)unit, '\0' });
    prompt_accept(workbench);
}

static bool is_over_side_panel(const struct workbench *workbench)
{
    return workbench->event.column >= workbench->width - panel_side_width(workbench);
}

void turn_wheel(struct workbench *workbench, int direction)
{
    struct geometry geometry = geometry_of(workbench);
    bool is_over_pane =
        (workbench->event.row >= geometry.pane_top || is_over_side_panel(workbench)) &&
        !workbench->prompt.kind;
    if (is_over_pane && workbench->panel.kind)
        panel_move(workbench, direction);
    else if (is_over_pane && !workbench->question)
        select_rule(workbench, direction);
    else
        scroll_lines(workbench, direction * WHEEL_LINES);
}

static void click_in_log(struct workbench *workbench, int row)
{
    int cursor_row;
    g_array_unref(viewport_screen(&workbench->viewport, &cursor_row));
    workbench->rules_have_focus = false;
    move_lines(workbench, row - cursor_row);
}

static void click_in_rules(struct workbench *workbench, int row, int rows)
{
    workbench->selected = rule_on_row(workbench, rows, row);
    workbench->rules_have_focus = true;
}

void click(struct workbench *workbench)
{
    struct geometry geometry = geometry_of(workbench);
    int row = workbench->event.row, in_log = row - geometry.log_top,
        in_pane = row - geometry.pane_top;
    bool is_in_pane = in_pane >= 0 && in_pane < geometry.pane_rows;
    if (workbench->prompt.kind || workbench->question)
        return;
    if (workbench->panel.kind && is_in_pane)
        panel_click(workbench, in_pane);
    else if (is_in_pane)
        click_in_rules(workbench, in_pane, geometry.pane_rows);
    else if (in_log >= 0 && in_log < geometry.log_rows && is_over_side_panel(workbench))
        panel_click(workbench, in_log);
    else if (in_log >= 0 && in_log < geometry.log_rows)
        click_in_log(workbench, in_log);
    else if (in_log < 0 && row > 0)
        press_on_bars(workbench);
}
