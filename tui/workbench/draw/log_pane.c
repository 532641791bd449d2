#include "tui/base/text.h"
#include "tui/workbench/draw/draw.h"
#include "tui/workbench/sources.h"

enum {
    BARE_GUTTER = 2,
    MIN_LABEL_WIDTH = 9,
    MAX_LABEL_WIDTH = 18,
    MAX_HEAD_WIDTH = 40,
    GAP_CELLS = 3
};

static int label_width(const struct template *to)
{
    if (!to)
        return 0;
    return template_uses(to) ? MAX_LABEL_WIDTH
                             : styled_line_cells_for(bytes_of(template_source(to)));
}

/* Ignores the length of the name being typed, or the gutter would resize at each key. */
static int destination_width(const struct workbench *workbench)
{
    const struct ruleset *rules = workbench_counts(workbench)->rules;
    if (!rules->rule_count && !rules->unmatched)
        return BARE_GUTTER;
    int widest = label_width(workbench->book.rules->unmatched);
    for (size_t i = 0; i < rules->rule_count; i++) {
        const struct template *to = rules->rules[i].to;
        if (i != workbench->draft.rule || (to && template_uses(to)))
            widest = MAX(widest, label_width(to));
    }
    return MIN(CLAMP(widest, MIN_LABEL_WIDTH, MAX_LABEL_WIDTH) + 2, workbench->width / 5);
}

int gutter_width(const struct workbench *workbench)
{
    return source_column_of(workbench).width + destination_width(workbench);
}

static void paint_span(struct style *paint, struct span part, struct span span, struct style style)
{
    for (size_t at = MAX(span.from, part.from); at < MIN(span.until, part.until); at++)
        paint[at - part.from] = style;
}

static struct style level_style(enum log_level level)
{
    if (level >= LEVEL_WARN)
        return bold(level == LEVEL_WARN ? COLOUR_WARNING : COLOUR_BAD);
    return in_colour(level == LEVEL_INFO ? COLOUR_GOOD : level ? COLOUR_FAINT : COLOUR_PLAIN);
}

/* That of the file to which the rule sends this record. */
static enum colour colour_in(const struct workbench *workbench, const struct row *row,
                             const struct rule *rule)
{
    for (size_t i = 0; i < row->destination_count; i++)
        if (row->destinations[i].rule == rule)
            return file_colour(workbench, row->destinations[i].path);
    return colour_of_rule(workbench, rule);
}

static void paint_hit(struct style *paint, struct span part, const struct row_hit *hit,
                      enum colour colour, size_t highlighted_rule)
{
    if (hit->shadowed && hit->rule->index != highlighted_rule)
        return;
    for (size_t slot = 0; slot < hit->rule->group_count; slot++) {
        struct style style = hit->rule->index == highlighted_rule ? marked(colour) : bold(colour);
        if (!hit->groups[slot].is_whole)
            style.emphasis = EMPHASIS_BOLD | EMPHASIS_UNDERLINE;
        if (group_is_mark(hit, slot))
            paint_span(paint, part, hit->groups[slot].span, style);
    }
}

struct styled_line *painted_text(const struct workbench *workbench, const struct row *row,
                                 struct bytes part, size_t highlighted_rule)
{
    size_t from = (size_t)(part.data - row->text.data);
    struct span span = { from, from + part.len };
    bool is_left_out = row->outcome == OUTCOME_DROPPED || row->outcome == OUTCOME_FILTERED;
    struct style *paint = g_new(struct style, part.len + 1);
    paint_span(paint, span, span, is_left_out ? FAINT : PLAIN);
    for (size_t i = 0; !is_left_out && i < row->tint_count; i++)
        paint_span(paint, span, row->tints[i].span,
                   row->tints[i].kind == TINT_LEVEL ? level_style(row->level) : FAINT);
    for (size_t i = 0; i < row->hit_count; i++)
        paint_hit(paint, span, &row->hits[i], colour_in(workbench, row, row->hits[i].rule),
                  highlighted_rule);
    for (size_t i = 0; i < row->found_count; i++)
        paint_span(paint, span, row->found[i], marked(COLOUR_WARNING));
    struct styled_line *styled_line = styled_line_new();
    styled_line_add_painted(styled_line, part, paint);
    g_free(paint);
    return styled_line;
}

static enum colour colour_of(const struct workbench *workbench, const struct row *row)
{
    if (row->outcome == OUTCOME_UNDECIDED)
        return COLOUR_BAD;
    const struct row_destination *to = row->destination_count ? row->destinations : NULL;
    return to && to->rule ? file_colour(workbench, to->path) : COLOUR_FAINT;
}

/* Drops leading folders until the path fits, because the file's name says more. */
static void add_destination(struct styled_line *label, const struct row *row, enum colour colour,
                            int cells)
{
    const struct row_destination *to = &row->destinations[0];
    bool is_copy = to->cause != DELIVERY_TAKEN;
    struct style style = to->rule && !is_copy ? bold(colour) : in_colour(colour);
    struct styled_line *more = styled_line_new();
    if (row->destination_count > 1)
        styled_line_addf(more, style, " +%zu", row->destination_count - 1);
    g_autofree char *path = shown_path(to->path);
    const char *name = g_str_equal(path, "-") ? "stdout" : path;
    while (strchr(name, '/') &&
           styled_line_cells_for(bytes_of(name)) + more->width + is_copy > cells)
        name = strchr(name, '/') + 1;
    styled_line_addf(label, style, "%s%s", is_copy ? "+" : "", name);
    styled_line_shorten(label, MAX(cells - more->width, 0));
    styled_line_take(label, more);
}

static void add_gutter(struct styled_line *styled_line, const struct record_line *line,
                       enum colour colour, bool names_file, int width)
{
    const struct row *row = line->row;
    if (!names_file) {
        styled_line_fill(styled_line, PLAIN, " ", width - 2);
        styled_line_add(styled_line, in_colour(colour), "│");
    } else if (row->pending) {
        styled_line_add(styled_line, FAINT, "?");
    } else if (row->destination_count) {
        add_destination(styled_line, row, colour, width - styled_line->width - 1);
    } else if (row->outcome == OUTCOME_UNMATCHED) {
        styled_line_add(styled_line, FAINT, "·");
    } else {
        styled_line_add(styled_line, in_colour(colour),
                        row->outcome == OUTCOME_DROPPED    ? "✗ dropped"
                        : row->outcome == OUTCOME_FILTERED ? "✗ filtered"
                                                           : "✗ withheld");
    }
    styled_line_fit(styled_line, MAX(width - 1, 0));
    /* The level's tick is a coloured space, so that text copied from the screen is without it. */
    styled_line_fill(styled_line,
                     row->level >= LEVEL_WARN ? marked(level_style(row->level).colour) : PLAIN, " ",
                     width);
}

static void add_cut_off(struct styled_line *styled_line, struct styled_line *text, int shift,
                        int cells, bool goes_on)
{
    int right = styled_line->width + cells;
    styled_line_add_part(styled_line, text, shift, cells - goes_on);
    styled_line_free(text);
    if (goes_on) {
        styled_line_fill(styled_line, PLAIN, " ", right - 1);
        styled_line_add(styled_line, FAINT, "…");
    }
}

static void add_written(const struct workbench *workbench, struct styled_line *styled_line,
                        const struct record_line *line)
{
    const struct look *look = &workbench->viewport.look;
    int cells = look->width - 2;
    size_t len = styled_line_bytes_that_fit(line->text, look->shift + cells);
    struct styled_line *text = styled_line_new();
    styled_line_add_bytes(
        text, in_colour(line->rule ? colour_in(workbench, line->row, line->rule) : COLOUR_PLAIN),
        bytes_slice(line->text, 0, len));
    styled_line_add(styled_line, FAINT,
                    line->number || line->text.data != line->whole.data ? "  " : "→ ");
    add_cut_off(styled_line, text, look->shift, cells, len < line->text.len);
}

/* If the match would be cut off, returns the offset at which to continue the line after its head.
 * Else 0. */
static size_t resumption(const struct record_line *line, const struct look *look, int head_cells)
{
    struct bytes text = line->text;
    struct span mark = record_first_mark(line->row, text, look->highlighted_rule);
    size_t start = (size_t)(text.data - line->row->text.data);
    if (look->shift || look->wraps || look->width < 4 * GAP_CELLS || !mark.until ||
        MIN(mark.until - start + 1, text.len) <= styled_line_bytes_that_fit(text, look->width))
        return 0;
    size_t room = (size_t)(look->width - head_cells - GAP_CELLS), from = mark.from - start;
    from = MIN(from - MIN(from, room / 6), text.len - MIN(text.len, room));
    while (from > 0 && (text.data[from] & 0xc0) == 0x80)
        from--;
    return from > styled_line_bytes_that_fit(text, head_cells + GAP_CELLS) ? from : 0;
}

/* Hides the middle of a long line if that brings its match into view. */
static void add_text(const struct workbench *workbench, struct styled_line *styled_line,
                     const struct record_line *line)
{
    const struct look *look = &workbench->viewport.look;
    int cells = look->width, head_cells = MIN(cells * 4 / 9, MAX_HEAD_WIDTH);
    struct bytes text = line->text;
    size_t from = resumption(line, look, head_cells);
    if (from) {
        struct bytes head = bytes_slice(text, 0, styled_line_bytes_that_fit(text, head_cells));
        struct styled_line *start =
            painted_text(workbench, line->row, head, look->highlighted_rule);
        styled_line_fit(start, head_cells);
        styled_line_add(start, bold(COLOUR_ACCENT), " … ");
        text = bytes_slice(text, from, text.len);
        cells -= start->width;
        styled_line_take(styled_line, start);
    }
    size_t len = styled_line_bytes_that_fit(text, look->shift + cells);
    add_cut_off(
        styled_line,
        painted_text(workbench, line->row, bytes_slice(text, 0, len), look->highlighted_rule),
        look->shift, cells, len < text.len);
}

static const char *why_empty(const struct workbench *workbench)
{
    struct log_status status = preview_status(workbench->preview);
    enum filter_kind filter = workbench->viewport.request.filter.kind;
    if (!viewport_is_current(&workbench->viewport) || status.loading)
        return view_is_narrowed(workbench) ? "Looking…" : "Reading…";
    if (workbench->viewport.request.filter.stack)
        return "No record passes the filters; Esc drops the last";
    if (filter == FILTER_ALL && status.size && view_is_narrowed(workbench))
        return workbench->narrowing.since || workbench->narrowing.until
                   ? "No record is in this time window; T changes it"
                   : "No record passes `where`; E changes it";
    if (filter == FILTER_ALL && (status.refusal || status.shortfall))
        return "Nothing can be shown";
    if (filter == FILTER_ALL)
        return status.pipe_open ? "Waiting for the pipe…" : "The log is empty; f waits for more";
    if (filter == FILTER_MATCHES)
        return "No record matches";
    return filter == FILTER_UNMATCHED ? "The rules take every record; Esc shows them"
                                      : "No record is in this view; Esc shows everything";
}

void draw_log(const struct workbench *workbench, const struct geometry *geometry, GPtrArray *rows)
{
    int cursor_row;
    g_autoptr(GArray) screen = viewport_screen(&workbench->viewport, &cursor_row);
    bool has_focus = !workbench->rules_have_focus && !workbench->draft.rules;
    struct source_column sources = source_column_of(workbench);
    if (!screen->len)
        styled_line_addf(styled_lines_add(rows), FAINT, " %s", why_empty(workbench));
    for (int i = 0; i < (int)screen->len; i++) {
        const struct record_line *line = &g_array_index(screen, struct record_line, i);
        struct styled_line *styled_line = styled_lines_add(rows);
        add_source_label(styled_line, sources,
                         i == 0 || line->row != line[-1].row ? line->row->input : NULL);
        add_gutter(styled_line, line, colour_of(workbench, line->row),
                   i == 0 || line->row != line[-1].row, geometry->gutter_width);
        if (i == cursor_row && !has_focus)
            styled_line_select(styled_line, geometry->gutter_width);
        add_margin(workbench, styled_line, line, i == 0 || line->row != line[-1].row);
        if (line->kind == LINE_FOLD)
            styled_line_addf(styled_line, FAINT, "    … %s more line%s (c unfolds)",
                             text_count(line->hidden).text, text_plural(line->hidden));
        else if (line->kind == LINE_WRITTEN)
            add_written(workbench, styled_line, line);
        else
            add_text(workbench, styled_line, line);
        if (i == cursor_row && has_focus)
            styled_line_select(styled_line, workbench->width);
    }
}
