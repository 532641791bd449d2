/* A row of times with the cursor's mark, the bars below it, and the cursor's bar in figures beside
 * them. */
#include "core/preview/count/timeline.h"
#include "tui/base/text.h"
#include "tui/workbench/bars.h"
#include "tui/workbench/draw/draw.h"

enum { TICK_CELLS = 11, EIGHTHS = 8 };

int histogram_height(const struct workbench *workbench)
{
    static const int heights[] = { 16, 20, 24, 40 }; /* of the screen, for each further row */
    const struct row *row = viewport_line(&workbench->viewport).row;
    int rows = 0;
    while (rows < (int)G_N_ELEMENTS(heights) && workbench->height >= heights[rows])
        rows++;
    /* While recounting, keep the rows if the cursor's record has a time, so that the log does not
     * jump. */
    bool has_times = preview_counts(workbench->preview)->time_buckets->len ||
                     preview_span(workbench->preview).first.known || (row && row->time.known);
    return has_times && workbench->width >= 3 * BARS_RIGHT / 2 ? rows : 0;
}

/* As precisely as times that are `step` apart need. */
static void add_time(GString *out, struct timestamp time, int64_t step)
{
    if (step % SECOND_MS) {
        timestamp_format(time, "%M:%S", out);
        g_string_append_printf(out, ".%03d", time.nanoseconds / 1000000);
    } else {
        timestamp_format(time,
                         step % MINUTE_MS     ? "%H:%M:%S"
                         : step % DAY_MS      ? "%H:%M"
                         : step < 60 * DAY_MS ? "%b %d"
                                              : "%Y-%m",
                         out);
    }
}

static void add_mark(struct styled_line *row, int column)
{
    styled_line_fill(row, PLAIN, " ", column);
    styled_line_add(row, STRONG, "▼");
}

/* The cursor's mark takes the place of a label that it would fall into. */
static void add_axis(struct styled_line *row, const struct bars *bars)
{
    int64_t step = round_interval(TICK_CELLS * bars->interval / bars->cells);
    int mark = bars->cursor < 0 ? -1 : BARS_LEFT + bars->cursor * bars->cells + bars->cells / 2;
    struct timestamp start = bars->all[0].time;
    for (int64_t at = (step - cell_lead(start, step)) % step; at < bars->count * bars->interval;
         at += step) {
        struct timestamp time = timestamp_later_by(start, at);
        g_autoptr(GString) label = g_string_new(NULL);
        add_time(label, time, cell_lead(time, DAY_MS) ? step : MAX(step, DAY_MS));
        int column = BARS_LEFT + (int)(at * bars->cells / bars->interval),
            end = column + 1 + (int)label->len;
        if (column < row->width || end > BARS_LEFT + bars->count * bars->cells + 1 ||
            (mark > column && mark < end))
            continue;
        if (mark >= row->width && mark <= column)
            add_mark(row, mark);
        styled_line_fill(row, PLAIN, " ", column);
        styled_line_addf(row, FAINT, "%s%s", mark == column ? "" : "▏", label->str);
    }
    if (mark >= row->width)
        add_mark(row, mark);
}

static int eighths_of(uint64_t records, const struct bars *bars, int height)
{
    int eighths = (int)((double)records / (double)MAX(bars->tallest, 1) * EIGHTHS * height + 0.5);
    return MAX(eighths, records > 0);
}

/* The lower part of a bar is its errors or, during a search, its hits. */
static void add_level(const struct workbench *workbench, struct styled_line *row,
                      const struct bars *bars, int level, int height)
{
    static const char *const blocks[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
    bool searches = workbench->viewport.request.search.pattern;
    styled_line_fill(row, PLAIN, " ", BARS_LEFT);
    for (const struct bar *bar = bars->all; bar < bars->all + bars->count; bar++) {
        int whole = CLAMP(eighths_of(bar->records, bars, height) - EIGHTHS * level, 0, EIGHTHS);
        int lower =
            CLAMP(eighths_of(searches ? bar->found : bar->errors, bars, height) - EIGHTHS * level,
                  0, EIGHTHS);
        struct style style =
            in_colour(bar->rule ? colour_of_rule(workbench, bar->rule) : COLOUR_FAINT);
        /* One cell holds two colours only if it is full. Any other takes that of its larger part,
         * or a low bar with one error would look like a spike; but a hit always shows. */
        if (lower && lower < whole && whole == EIGHTHS)
            style.background = BACKGROUND_BAR;
        if (lower && (style.background || searches || 2 * lower >= whole))
            style.colour = searches ? COLOUR_WARNING : COLOUR_BAD;
        styled_line_fill(row, style, blocks[style.background ? lower : whole],
                         row->width + bars->cells);
    }
}

/* Returns the rows that describe the cursor's bar, the most telling first. */
static GPtrArray *describe_cursor(const struct workbench *workbench, const struct bars *bars)
{
    GPtrArray *rows = styled_lines_new();
    if (bars->cursor < 0)
        return rows;
    const struct bar *bar = &bars->all[bars->cursor];
    g_autoptr(GString) interval = g_string_new(NULL);
    if (bars->interval * bars->count > DAY_MS && bars->interval % DAY_MS &&
        bars->interval % MINUTE_MS == 0)
        timestamp_format(bar->time, "%b %d ", interval);
    int64_t step = bars->interval % DAY_MS ? bars->interval : DAY_MS;
    add_time(interval, bar->time, step);
    g_string_append(interval, "-");
    add_time(interval, bar_time(bars, bars->cursor + 1), step);
    styled_line_add(styled_lines_add(rows), STRONG, interval->str);
    styled_line_addf(styled_lines_add(rows), PLAIN, "%s in this bar",
                     text_count(bar->records).text);
    if (workbench->viewport.request.search.pattern)
        styled_line_addf(styled_lines_add(rows), in_colour(COLOUR_WARNING), "%s of them hit%s",
                         text_count(bar->found).text, text_plural(bar->found));
    if (bar->errors)
        styled_line_addf(styled_lines_add(rows), in_colour(COLOUR_BAD), "%s error%s",
                         text_count(bar->errors).text, text_plural(bar->errors));
    return rows;
}

void draw_histogram(const struct workbench *workbench, int height, GPtrArray *rows)
{
    g_autofree struct bars *bars = workbench_bars(workbench);
    if (!bars)
        return;
    g_autoptr(GPtrArray) figures = describe_cursor(workbench, bars);
    int levels = MAX(height - 1, 1);
    for (int i = 0; i < height; i++) {
        struct styled_line *row = styled_lines_add(rows);
        if (i < height - levels) {
            add_axis(row, bars);
            add_marks_to_axis(workbench, row, bars);
        } else {
            add_level(workbench, row, bars, height - 1 - i, levels);
        }
        styled_line_fill(row, PLAIN, " ", BARS_LEFT + bars->count * bars->cells + 2);
        if (i < (int)figures->len)
            styled_line_take(row, g_steal_pointer(&figures->pdata[i]));
    }
}
