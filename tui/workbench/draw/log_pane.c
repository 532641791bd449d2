#include "tui/base/text.h"
#include "tui/workbench/draw/draw.h"

enum { BARE_GUTTER = 2, NARROWEST_LABEL = 9, WIDEST_LABEL = 18, WIDEST_HEAD = 40, GAP_CELLS = 3 };

static int label_width(const struct template *to)
{
    if (!to)
        return 0;
    return template_fields(to) ? WIDEST_LABEL : ribbon_cells_for(bytes_of(template_source(to)));
}

/* Ignores the length of the name being typed, or the gutter would resize at each key. */
int gutter_width(const struct bench *bench)
{
    const struct ruleset *rules = bench_counts(bench)->rules;
    if (!rules->rule_count && !rules->unmatched)
        return BARE_GUTTER;
    int widest = label_width(bench->book.rules->unmatched);
    for (size_t i = 0; i < rules->rule_count; i++) {
        const struct template *to = rules->rules[i].to;
        if (i != bench->draft.rule || (to && template_fields(to)))
            widest = MAX(widest, label_width(to));
    }
    return MIN(CLAMP(widest, NARROWEST_LABEL, WIDEST_LABEL) + 2, bench->width / 5);
}

static void paint_span(struct style *paint, struct span part, struct span span, struct style style)
{
    for (size_t at = MAX(span.from, part.from); at < MIN(span.until, part.until); at++)
        paint[at - part.from] = style;
}

static void paint_hit(struct style *paint, struct span part, const struct row_hit *hit, size_t lit)
{
    enum ink ink = rule_ink(hit->rule->index);
    if (hit->shadowed && hit->rule->index != lit)
        return;
    for (size_t slot = 0; slot < hit->rule->group_count; slot++) {
        struct style style = hit->rule->index == lit ? marked(ink) : bold(ink);
        if (!hit->groups[slot].is_whole)
            style.emphasis = EMPHASIS_BOLD | EMPHASIS_UNDERLINE;
        if (group_is_mark(hit, slot))
            paint_span(paint, part, hit->groups[slot].span, style);
    }
}

struct ribbon *painted_text(const struct row *row, struct bytes part, size_t lit)
{
    size_t from = (size_t)(part.data - row->text.data);
    struct span span = { from, from + part.len };
    bool is_left_out = row->outcome == OUTCOME_DROPPED || row->outcome == OUTCOME_FILTERED;
    struct style *paint = g_new(struct style, part.len + 1);
    paint_span(paint, span, span, is_left_out ? FAINT : PLAIN);
    for (size_t i = 0; i < row->hit_count; i++)
        paint_hit(paint, span, &row->hits[i], lit);
    for (size_t i = 0; i < row->found_count; i++)
        paint_span(paint, span, row->found[i], marked(INK_WARNING));
    struct ribbon *ribbon = ribbon_new();
    ribbon_add_painted(ribbon, part, paint);
    g_free(paint);
    return ribbon;
}

static enum ink ink_of(const struct row *row)
{
    if (row->outcome == OUTCOME_UNDECIDED)
        return INK_BAD;
    if (row->hit_count && !row->hits[0].shadowed)
        return rule_ink(row->hits[0].rule->index);
    const struct rule *copier = row->destination_count ? row->destinations[0].rule : NULL;
    return copier ? rule_ink(copier->index) : INK_FAINT;
}

/* Drops leading folders until the path fits, because the file's name says more. */
static void add_destination(struct ribbon *label, const struct row *row, int cells)
{
    const struct row_destination *to = &row->destinations[0];
    bool is_copy = to->cause != DELIVERY_TAKEN;
    struct style style = to->rule && !is_copy ? bold(ink_of(row)) : inked(ink_of(row));
    struct ribbon *more = ribbon_new();
    if (row->destination_count > 1)
        ribbon_addf(more, style, " +%zu", row->destination_count - 1);
    g_autofree char *path = shown_path(to->path);
    const char *name = g_str_equal(path, "-") ? "stdout" : path;
    while (strchr(name, '/') && ribbon_cells_for(bytes_of(name)) + more->width + is_copy > cells)
        name = strchr(name, '/') + 1;
    ribbon_addf(label, style, "%s%s", is_copy ? "+" : "", name);
    ribbon_shorten(label, MAX(cells - more->width, 0));
    ribbon_take(label, more);
}

static void add_gutter(struct ribbon *ribbon, const struct record_line *line, bool names_file,
                       int width)
{
    const struct row *row = line->row;
    if (!names_file) {
        ribbon_fill(ribbon, PLAIN, " ", width - 2);
        ribbon_add(ribbon, inked(ink_of(row)), "│");
    } else if (row->pending) {
        ribbon_add(ribbon, FAINT, "?");
    } else if (row->destination_count) {
        add_destination(ribbon, row, width - 1);
    } else if (row->outcome == OUTCOME_UNMATCHED) {
        ribbon_add(ribbon, FAINT, "·");
    } else {
        ribbon_add(ribbon, inked(ink_of(row)),
                   row->outcome == OUTCOME_DROPPED    ? "✗ dropped"
                   : row->outcome == OUTCOME_FILTERED ? "✗ by time"
                                                      : "✗ withheld");
    }
    ribbon_fit(ribbon, MAX(width - 1, 0));
    ribbon_fill(ribbon, PLAIN, " ", width);
}

static void add_cut_off(struct ribbon *ribbon, struct ribbon *text, int shift, int cells,
                        bool goes_on)
{
    int right = ribbon->width + cells;
    ribbon_add_part(ribbon, text, shift, cells - goes_on);
    ribbon_free(text);
    if (goes_on) {
        ribbon_fill(ribbon, PLAIN, " ", right - 1);
        ribbon_add(ribbon, FAINT, "…");
    }
}

static void add_written(struct ribbon *ribbon, const struct look *look,
                        const struct record_line *line)
{
    int cells = look->width - 2;
    size_t len = ribbon_bytes_that_fit(line->text, look->shift + cells);
    struct ribbon *text = ribbon_new();
    ribbon_add_bytes(text, inked(line->rule ? rule_ink(line->rule->index) : INK_PLAIN),
                     bytes_slice(line->text, 0, len));
    ribbon_add(ribbon, FAINT, line->number || line->text.data != line->whole.data ? "  " : "→ ");
    add_cut_off(ribbon, text, look->shift, cells, len < line->text.len);
}

/* If the match would be cut off, returns the offset at which to continue the line after its head.
 * Else 0. */
static size_t resumption(const struct record_line *line, const struct look *look, int head_cells)
{
    struct bytes text = line->text;
    struct span mark = record_first_mark(line->row, text, look->lit);
    size_t start = (size_t)(text.data - line->row->text.data);
    if (look->shift || look->wraps || look->width < 4 * GAP_CELLS || !mark.until ||
        MIN(mark.until - start + 1, text.len) <= ribbon_bytes_that_fit(text, look->width))
        return 0;
    size_t room = (size_t)(look->width - head_cells - GAP_CELLS), from = mark.from - start;
    from = MIN(from - MIN(from, room / 6), text.len - MIN(text.len, room));
    while (from > 0 && (text.data[from] & 0xc0) == 0x80)
        from--;
    return from > ribbon_bytes_that_fit(text, head_cells + GAP_CELLS) ? from : 0;
}

/* Hides the middle of a long line if that brings its match into view. */
static void add_text(struct ribbon *ribbon, const struct look *look, const struct record_line *line)
{
    int cells = look->width, head_cells = MIN(cells * 4 / 9, WIDEST_HEAD);
    struct bytes text = line->text;
    size_t from = resumption(line, look, head_cells);
    if (from) {
        struct bytes head = bytes_slice(text, 0, ribbon_bytes_that_fit(text, head_cells));
        struct ribbon *start = painted_text(line->row, head, look->lit);
        ribbon_fit(start, head_cells);
        ribbon_add(start, bold(INK_ACCENT), " … ");
        text = bytes_slice(text, from, text.len);
        cells -= start->width;
        ribbon_take(ribbon, start);
    }
    size_t len = ribbon_bytes_that_fit(text, look->shift + cells);
    add_cut_off(ribbon, painted_text(line->row, bytes_slice(text, 0, len), look->lit), look->shift,
                cells, len < text.len);
}

static const char *why_empty(const struct bench *bench)
{
    struct log_status status = preview_status(bench->preview);
    enum filter_kind filter = bench->viewport.request.filter.kind;
    if (!viewport_is_current(&bench->viewport) || status.loading)
        return filter == FILTER_ALL ? "Reading…" : "Looking…";
    if (filter == FILTER_ALL && (status.refusal || status.shortfall))
        return "Nothing can be shown";
    if (filter == FILTER_ALL)
        return status.pipe_open ? "Waiting for the pipe…" : "The log is empty; f waits for more";
    if (filter == FILTER_MATCHES)
        return "No record matches";
    return filter == FILTER_UNMATCHED ? "The rules take every record; Esc shows them"
                                      : "No record is in this view; Esc shows everything";
}

void draw_log(const struct bench *bench, const struct layout *layout, GPtrArray *rows)
{
    int cursor_row;
    g_autoptr(GArray) screen = viewport_screen(&bench->viewport, &cursor_row);
    bool has_focus = !bench->rules_have_focus && !bench->draft.rules;
    if (!screen->len)
        ribbon_addf(ribbons_add(rows), FAINT, " %s", why_empty(bench));
    for (int i = 0; i < (int)screen->len; i++) {
        const struct record_line *line = &g_array_index(screen, struct record_line, i);
        struct ribbon *ribbon = ribbons_add(rows);
        add_gutter(ribbon, line, i == 0 || line->row != line[-1].row, layout->gutter_width);
        if (i == cursor_row && !has_focus)
            ribbon_select(ribbon, layout->gutter_width);
        if (line->kind == LINE_FOLD)
            ribbon_addf(ribbon, FAINT, "    … %s more line%s (c unfolds)",
                        text_count(line->hidden).text, text_plural(line->hidden));
        else if (line->kind == LINE_WRITTEN)
            add_written(ribbon, &bench->viewport.look, line);
        else
            add_text(ribbon, &bench->viewport.look, line);
        if (i == cursor_row && has_focus)
            ribbon_select(ribbon, bench->width);
    }
}
