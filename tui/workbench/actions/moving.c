#include "tui/workbench/actions/actions.h"
#include "tui/workbench/draw/draw.h"

enum { WHEEL_LINES = 3, MOST_LINES_AT_ONCE = 100000 };

void move_lines(struct bench *bench, int lines)
{
    seek_cancel(bench);
    viewport_move(&bench->viewport, lines);
}

void scroll_lines(struct bench *bench, int lines)
{
    seek_cancel(bench);
    viewport_scroll(&bench->viewport, lines);
}

void scroll_half_pages(struct bench *bench, int halves)
{
    scroll_lines(bench, halves * MAX(bench->viewport.height, 2) / 2);
}

void scroll_sideways(struct bench *bench, int direction)
{
    struct look *look = &bench->viewport.look;
    int cursor_row, widest = 0, step = MAX(look->width / 2, 1);
    g_autoptr(GArray) screen = viewport_screen(&bench->viewport, &cursor_row);
    for (guint i = 0; i < screen->len && widest <= look->shift + look->width; i++)
        widest = MAX(widest, ribbon_cells_for(g_array_index(screen, struct record_line, i).text));
    if (look->wraps)
        bench_say(bench, INK_PLAIN, "Long lines are wrapped; w cuts them off instead");
    else if (direction < 0 || widest > look->shift + look->width)
        look->shift = MAX(look->shift + direction * step, 0);
}

void go_to(struct bench *bench, log_position position)
{
    seek_cancel(bench);
    viewport_jump(&bench->viewport, (struct jump){ .position = position });
}

void go_to_start(struct bench *bench)
{
    go_to(bench, LOG_START);
}

void go_to_end(struct bench *bench)
{
    go_to(bench, LOG_END);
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

static void check_place(struct bench *bench, const char *text)
{
    uint64_t number;
    char unit;
    if (!parse_place(text, &number, &unit))
        prompt_object(bench, "type a line number, or a percentage such as 50%", SIZE_MAX);
}

static void go_to_place(struct bench *bench, const char *text)
{
    uint64_t number;
    char unit;
    parse_place(text, &number, &unit);
    struct seek_request line = { .kind = SEEK_LINE,
                                 .from = viewport_position(&bench->viewport),
                                 .line = MAX(number, 1) };
    if (unit == '%')
        go_to(bench,
              number < 100 ? preview_position_at(bench->preview, (double)number / 100) : LOG_END);
    else if (unit)
        move_lines(bench, (unit == 'j' ? 1 : -1) * (int)MIN(number, MOST_LINES_AT_ONCE));
    else if (*text)
        seek_start(bench, line, false);
}

void ask_place(struct bench *bench)
{
    static const struct prompt_kind kind = { .change = check_place, .accept = go_to_place };
    char digit[2] = { g_ascii_isdigit(bench->event.key) ? (char)bench->event.key : '\0' };
    prompt_open(bench,
                (struct prompt_request){ &kind, "go to line", digit, .history = HISTORY_PLACE,
                                         .contexts = IN_PLACE_PROMPT });
}

void end_place_with(struct bench *bench, int unit)
{
    prompt_edit(bench, EDIT_END);
    prompt_insert(bench, (char[]){ (char)unit, '\0' });
    prompt_accept(bench);
}

void turn_wheel(struct bench *bench, int direction)
{
    struct layout layout = layout_of(bench);
    bool is_over_panel = bench->event.row >= layout.panel_top && !bench->prompt.kind;
    if (is_over_panel && bench->sheet.kind)
        sheet_move(bench, direction);
    else if (is_over_panel && !bench->question)
        select_rule(bench, direction);
    else
        scroll_lines(bench, direction * WHEEL_LINES);
}

static void click_in_log(struct bench *bench, int row)
{
    int cursor_row;
    g_array_unref(viewport_screen(&bench->viewport, &cursor_row));
    bench->rules_have_focus = false;
    move_lines(bench, row - cursor_row);
}

static void click_in_rules(struct bench *bench, int row, int rows)
{
    size_t rule = first_listed_rule(bench, rows) + (size_t)row;
    bench->selected = MIN(rule, bench->book.rules->rule_count);
    bench->rules_have_focus = true;
}

void click(struct bench *bench)
{
    struct layout layout = layout_of(bench);
    int row = bench->event.row, in_log = row - layout.log_top, in_panel = row - layout.panel_top;
    bool is_in_panel = in_panel >= 0 && in_panel < layout.panel_rows;
    if (bench->prompt.kind || bench->question)
        return;
    if (bench->sheet.kind && is_in_panel)
        sheet_click(bench, in_panel);
    else if (is_in_panel)
        click_in_rules(bench, in_panel, layout.panel_rows);
    else if (in_log >= 0 && in_log < layout.log_rows)
        click_in_log(bench, in_log);
    else if (in_log < 0 && row > 0)
        go_to_bar(bench, bench->event.column - HISTOGRAM_MARGIN);
}
