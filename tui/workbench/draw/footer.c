#include "tui/base/text.h"
#include "tui/workbench/draw/draw.h"

enum { MOST_MESSAGE_ROWS = 4, PROGRESS_BAR_WIDTH = 16 };

/* Takes over text. */
static void add_wrapped(const struct bench *bench, struct ribbon *text, GPtrArray *rows)
{
    g_autoptr(GPtrArray) wrapped = ribbon_wrap(text, MAX(bench->width - 1, 1), 0);
    for (guint i = 0; i < MIN(wrapped->len, MOST_MESSAGE_ROWS); i++) {
        struct ribbon *row = ribbons_add(rows);
        ribbon_add(row, PLAIN, " ");
        ribbon_take(row, g_steal_pointer(&wrapped->pdata[i]));
    }
    ribbon_free(text);
}

static void add_words(const struct bench *bench, struct style style, const char *words,
                      GPtrArray *rows)
{
    struct ribbon *text = ribbon_new();
    ribbon_add(text, style, words);
    add_wrapped(bench, text, rows);
}

/* The character at fault is marked; if the fault is at the end, the gap after the last one. */
static struct ribbon *typed_text(const struct prompt *prompt)
{
    const GString *typed = prompt->editor.text;
    struct style *paint = g_new(struct style, typed->len + 1);
    for (size_t i = 0; i < typed->len; i++)
        paint[i] = prompt->editor.is_proposal ? marked(INK_ACCENT) : STRONG;
    size_t fault = prompt->objection ? prompt->objection_offset : SIZE_MAX;
    if (fault < typed->len)
        paint[fault] = marked(INK_BAD);
    struct ribbon *text = ribbon_new();
    ribbon_add_painted(text, bytes_in(typed), paint);
    g_free(paint);
    if (fault != SIZE_MAX && fault >= typed->len)
        ribbon_add(text, marked(INK_BAD), " ");
    return text;
}

/* Returns the cursor's column. A long text scrolls to keep the cursor in view. */
static int add_input_row(const struct bench *bench, GPtrArray *rows)
{
    const struct prompt *prompt = &bench->prompt;
    struct ribbon *row = ribbons_add(rows), *text = typed_text(prompt);
    ribbon_addf(row, bold(INK_ACCENT), " %s: ", prompt->label);
    ribbon_shorten(row, bench->width / 2);
    int left = row->width, room = bench->width - left;
    int cursor =
        ribbon_cells_for((struct bytes){ prompt->editor.text->str, prompt->editor.cursor });
    int shift = MAX(MIN(cursor + room / 4, text->width) - (room - 1), 0);
    ribbon_add_part(row, text, shift, room);
    ribbon_free(text);
    return left + cursor - shift;
}

static void add_feedback(const struct bench *bench, GPtrArray *rows)
{
    const struct prompt *prompt = &bench->prompt;
    g_autoptr(GPtrArray) described = ribbons_new();
    if (prompt->objection)
        add_words(bench, inked(INK_BAD), prompt->objection, rows);
    else if (bench->message.text)
        add_words(bench, inked(bench->message.ink), bench->message.text, rows);
    else if (prompt->kind->describe)
        prompt->kind->describe(bench, described);
    for (guint i = 0; i < described->len; i++) {
        struct ribbon *row = ribbons_add(rows);
        ribbon_add(row, PLAIN, " ");
        ribbon_take(row, g_steal_pointer(&described->pdata[i]));
    }
}

static void add_progress(const struct bench *bench, struct ribbon *row)
{
    const struct progress *progress = runner_progress(bench->run.runner);
    uint64_t read = progress->bytes_read, total = progress->bytes_total;
    double seconds = runner_seconds(bench->run.runner);
    ribbon_add(row, bold(INK_ACCENT), progress->cancel ? " Cancelling " : " Splitting ");
    add_bar(row, INK_ACCENT, read, total, PROGRESS_BAR_WIDTH);
    ribbon_addf(row, PLAIN, " %s", total ? text_share(read, total).text : text_size(read).text);
    if (seconds > 1 && read && total > read)
        ribbon_addf(row, PLAIN, ", %s left",
                    text_duration(seconds * (double)(total - read) / (double)read).text);
    ribbon_add(row, FAINT, bench->run.then_quits ? "  then quits; Esc cancels" : "  Esc cancels");
}

/* Unlike a message, this stays for as long as the screen shows less than the inputs hold. */
static bool add_input_warning(const struct bench *bench, GPtrArray *rows)
{
    struct log_status status = preview_status(bench->preview);
    if (status.shortfall)
        add_words(bench, inked(INK_BAD), status.shortfall, rows);
    if (status.refusal) {
        add_words(bench, inked(INK_BAD), status.refusal, rows);
        ribbon_addf(
            ribbons_add(rows), inked(INK_WARNING), " %s input%s not shown; E sets the encoding",
            text_count(status.refused_count).text, status.refused_count == 1 ? " is" : "s are");
    }
    return status.shortfall || status.refusal;
}

GPtrArray *draw_footer(const struct bench *bench, const struct ribbon *footnote, int *cursor_column)
{
    GPtrArray *rows = ribbons_new();

    *cursor_column = -1;
    if (bench->question) {
        add_words(bench, bold(INK_WARNING), bench->question_text, rows);
    } else if (bench->prompt.kind) {
        *cursor_column = add_input_row(bench, rows);
        add_feedback(bench, rows);
        if (bench->entry.base)
            add_input_warning(bench, rows);
    } else if (bench->message.text) {
        add_words(bench, inked(bench->message.ink), bench->message.text, rows);
    } else if (footnote) {
        struct ribbon *text = ribbon_new();
        ribbon_add_part(text, footnote, 0, footnote->width);
        add_wrapped(bench, text, rows);
    } else if (!is_splitting(&bench->run) && !add_input_warning(bench, rows)) {
        draw_hint(bench, rows);
    }
    if (is_splitting(&bench->run))
        add_progress(bench, ribbons_add(rows));
    return rows;
}
