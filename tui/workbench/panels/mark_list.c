/* Marking records, and the list of marks. */
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/bars.h"

struct log_mark *mark_on(const struct workbench *workbench, const struct row *row)
{
    for (guint i = 0; i < workbench->marks.all->len; i++)
        if (mark_is_on(workbench->marks.all->pdata[i], row))
            return workbench->marks.all->pdata[i];
    return NULL;
}

bool has_marks(const struct workbench *workbench)
{
    return workbench->marks.all->len > 0;
}

static void change_marks(struct workbench *workbench, struct log_mark *mark, bool keeps)
{
    g_autoptr(GError) error = NULL;
    if (keeps)
        marks_put(&workbench->marks, mark, &error);
    else
        marks_remove(&workbench->marks, mark, &error);
    if (error)
        workbench_say(workbench, COLOUR_WARNING, "The marks will be gone after you quit: %s",
                      error->message);
}

/* NULL, with a message, if there is none. A bare line is not masked yet. */
static const struct row *row_to_mark(struct workbench *workbench)
{
    const struct row *row = viewport_line(&workbench->viewport).row;
    if (row && !row->pending && !workbench->seek.is_pending && !workbench->viewport.is_jumping)
        return raw_row(workbench, row);
    workbench_say(workbench, COLOUR_WARNING, "There is no record under the cursor yet");
    return NULL;
}

void toggle_mark(struct workbench *workbench)
{
    const struct row *row = row_to_mark(workbench);
    if (!row)
        return;
    struct log_mark *mark = mark_on(workbench, row);
    if (mark && *mark->note) {
        workbench_say(workbench, COLOUR_PLAIN,
                      "This mark has a note: %s. In the list, ', d deletes it", mark->note);
        return;
    }
    workbench_say(workbench, COLOUR_PLAIN,
                  mark ? "Unmarked" : "Marked; \" adds a note, and ' lists the marks");
    change_marks(workbench, mark ? mark : mark_new(row), !mark);
}

static void forget_noted(struct workbench *workbench)
{
    struct log_mark *mark = g_steal_pointer(&workbench->marks.noted);
    if (!g_ptr_array_find(workbench->marks.all, mark, NULL))
        mark_free(mark);
}

static void take_note(struct workbench *workbench, const char *text)
{
    struct log_mark *mark = g_steal_pointer(&workbench->marks.noted);
    g_free(mark->note);
    mark->note = g_strstrip(g_strdup(text));
    change_marks(workbench, mark, true);
}

static void ask_note_for(struct workbench *workbench, struct log_mark *mark)
{
    static const struct prompt_kind kind = { .accept = take_note, .cancel = forget_noted };
    workbench->marks.noted = mark;
    prompt_open(workbench,
                (struct prompt_request){ &kind, "note", mark->note, .history = HISTORY_OTHER });
}

void ask_note(struct workbench *workbench)
{
    const struct row *row = row_to_mark(workbench);
    if (row)
        ask_note_for(workbench, mark_on(workbench, row) ? mark_on(workbench, row) : mark_new(row));
}

static struct log_mark *selected_mark(const struct workbench *workbench)
{
    const GPtrArray *all = workbench->marks.all;
    return workbench->panel.selected < all->len ? all->pdata[workbench->panel.selected] : NULL;
}

static void compose(const struct workbench *workbench, struct page *page)
{
    const GPtrArray *all = workbench->marks.all;
    styled_line_add(page->title, STRONG, "Marks");
    for (guint i = 0; i < all->len; i++) {
        const struct log_mark *mark = all->pdata[i];
        struct styled_line *row = page_add_item(page);
        g_autoptr(GString) time = g_string_new(NULL);
        if (mark->time.known)
            timestamp_format(mark->time, "%b %d %H:%M:%S  ", time);
        styled_line_add(row, PLAIN, time->str);
        if (*mark->note)
            styled_line_addf(row, bold(COLOUR_GOOD), "%s  ", mark->note);
        styled_line_add(row, *mark->note ? FAINT : PLAIN, mark->text);
    }
    if (!all->len)
        page_add_paragraph(page, FAINT, "There are no marks; in the log, * sets one");
    else
        styled_line_add(page->footnote, FAINT, "The cursor above is on the selected mark");
}

static void go_to_selected(struct workbench *workbench)
{
    const struct log_mark *mark = selected_mark(workbench);
    if (mark)
        go_to(workbench, mark->position);
    workbench->marks.sought = mark;
}

void check_sought_mark(struct workbench *workbench)
{
    const struct log_mark *mark = workbench->marks.sought;
    const struct row *row = viewport_line(&workbench->viewport).row;
    if (!mark || workbench->viewport.is_jumping || !viewport_is_current(&workbench->viewport) ||
        (row && row->pending))
        return;
    workbench->marks.sought = NULL;
    if (row && mark_is_on(mark, raw_row(workbench, row)))
        return;
    if (view_is_narrowed(workbench)) {
        workbench_say(workbench, COLOUR_WARNING, "The marked record is not in this view");
        return;
    }
    workbench_say(workbench, COLOUR_WARNING, "The log has changed since this mark was set%s",
                  mark->time.known ? "; going by its time" : "");
    if (mark->time.known)
        seek_start(workbench, (struct seek_request){ SEEK_TIME, .time = mark->time }, false);
}

void show_marks(struct workbench *workbench)
{
    static const struct panel_kind kind = { IN_MARKS, .compose = compose,
                                            .select = go_to_selected };
    const struct row *row = viewport_line(&workbench->viewport).row;
    guint at = 0;
    if (row)
        g_ptr_array_find(workbench->marks.all, mark_on(workbench, raw_row(workbench, row)), &at);
    panel_open(workbench, &kind);
    workbench->panel.selected = at;
    go_to_selected(workbench);
}

void marks_edit_note(struct workbench *workbench)
{
    if (selected_mark(workbench))
        ask_note_for(workbench, selected_mark(workbench));
}

void marks_delete(struct workbench *workbench)
{
    if (!selected_mark(workbench))
        return;
    change_marks(workbench, selected_mark(workbench), false);
    panel_select(workbench, workbench->panel.selected);
    go_to_selected(workbench);
}

void marks_export(struct workbench *workbench)
{
    if (!has_marks(workbench))
        return;
    ask_table_export(workbench, NULL, marks_timeline(&workbench->marks));
    if (!workbench->prompt.kind)
        return;
    prompt_insert(workbench, "timeline.csv");
    workbench->prompt.editor.is_proposal = true;
}

/* A label with a mark inside would read as another time. */
static void erase_label_at(struct styled_line *axis, guint column)
{
    struct glyph *glyphs = (struct glyph *)axis->glyphs->data;
    guint from = column, until = column;
    while (from && glyphs[from].style.colour == COLOUR_FAINT && glyphs[from].base != U'▏' &&
           glyphs[from - 1].style.colour == COLOUR_FAINT)
        from--;
    while (until < axis->glyphs->len && glyphs[until].style.colour == COLOUR_FAINT)
        until++;
    for (guint i = from; column > from && i < until; i++)
        glyphs[i].base = ' ';
}

void add_marks_to_axis(const struct workbench *workbench, struct styled_line *axis,
                       const struct bars *bars)
{
    struct styled_line *symbol = styled_line_new();
    styled_line_add(symbol, bold(COLOUR_GOOD), "◆");
    for (guint i = 0; i < workbench->marks.all->len; i++) {
        struct timestamp time = ((const struct log_mark *)workbench->marks.all->pdata[i])->time;
        int bar = -1;
        while (time.known && bar < bars->count &&
               timestamp_compare(bar_time(bars, bar + 1), time) <= 0)
            bar++;
        if (bar < 0 || bar == bars->count)
            continue;
        int column = BARS_LEFT + bar * bars->cells + bars->cells / 2;
        styled_line_fill(axis, PLAIN, " ", column + 1);
        struct glyph *glyph = &g_array_index(axis->glyphs, struct glyph, column);
        erase_label_at(axis, (guint)column);
        /* The cursor's own sign stays, and takes the colour. */
        if (bar == bars->cursor)
            glyph->style = bold(COLOUR_GOOD);
        else
            *glyph = g_array_index(symbol->glyphs, struct glyph, 0);
    }
    styled_line_free(symbol);
}
