#include "tui/base/text.h"
#include "tui/workbench/draw/draw.h"

enum { MAX_MESSAGE_ROWS = 4, MAX_LISTED_WORDS = 40, PROGRESS_BAR_WIDTH = 16 };

/* Takes over text. */
static void add_wrapped(const struct workbench *workbench, struct styled_line *text,
                        GPtrArray *rows)
{
    g_autoptr(GPtrArray) wrapped = styled_line_wrap(text, MAX(workbench->width - 1, 1), 0);
    for (guint i = 0; i < MIN(wrapped->len, MAX_MESSAGE_ROWS); i++) {
        struct styled_line *row = styled_lines_add(rows);
        styled_line_add(row, PLAIN, " ");
        styled_line_take(row, g_steal_pointer(&wrapped->pdata[i]));
    }
    styled_line_free(text);
}

static void add_words(const struct workbench *workbench, struct style style, const char *words,
                      GPtrArray *rows)
{
    struct styled_line *text = styled_line_new();
    styled_line_add(text, style, words);
    add_wrapped(workbench, text, rows);
}

static void add_copy(const struct workbench *workbench, const struct styled_line *source,
                     GPtrArray *rows)
{
    struct styled_line *text = styled_line_new();
    styled_line_add_part(text, source, 0, source->width);
    add_wrapped(workbench, text, rows);
}

/* The character at fault is marked; if the fault is at the end, the gap after the last one. */
static struct styled_line *typed_text(const struct prompt *prompt)
{
    const GString *typed = prompt->editor.text;
    struct style *paint = g_new(struct style, typed->len + 1);
    for (size_t i = 0; i < typed->len; i++)
        paint[i] = prompt->editor.is_proposal ? marked(COLOUR_ACCENT) : STRONG;
    size_t fault = prompt->error_text ? prompt->objection_offset : SIZE_MAX;
    if (fault < typed->len)
        paint[fault] = marked(COLOUR_BAD);
    struct styled_line *text = styled_line_new();
    styled_line_add_painted(text, bytes_in(typed), paint);
    g_free(paint);
    if (fault != SIZE_MAX && fault >= typed->len && !prompt_completion(prompt))
        styled_line_add(text, marked(COLOUR_BAD), " ");
    if (prompt_completion(prompt))
        styled_line_add(text, FAINT, prompt_completion(prompt));
    return text;
}

/* Returns the cursor's column. A long text scrolls to keep the cursor in view. */
static int add_input_row(const struct workbench *workbench, GPtrArray *rows)
{
    const struct prompt *prompt = &workbench->prompt;
    struct styled_line *row = styled_lines_add(rows), *text = typed_text(prompt);
    static const char *const syntaxes[] = { "regex", "plain text", "condition" };
    styled_line_addf(row, bold(COLOUR_ACCENT), " %s: ", prompt->label);
    styled_line_shorten(row, workbench->width / 2);
    int left = row->width, room = workbench->width - left;
    int cursor =
        styled_line_cells_for((struct bytes){ prompt->editor.text->str, prompt->editor.cursor });
    int shift = MAX(MIN(cursor + room / 4, text->width) - (room - 1), 0);
    styled_line_add_part(row, text, shift, room);
    styled_line_free(text);
    struct styled_line *syntax = styled_line_new();
    if (prompt->contexts & IN_PATTERN_PROMPT)
        styled_line_addf(syntax, marked(COLOUR_ACCENT), " %s ", syntaxes[prompt->syntax]);
    if (syntax->width && row->width + syntax->width + 1 < workbench->width)
        styled_line_take_right(row, syntax, workbench->width);
    else
        styled_line_free(syntax);
    return left + cursor - shift;
}

static void add_feedback(const struct workbench *workbench, GPtrArray *rows)
{
    const struct prompt *prompt = &workbench->prompt;
    g_autoptr(GPtrArray) described = styled_lines_new();
    if (prompt->error_text)
        add_words(workbench, in_colour(COLOUR_BAD), prompt->error_text, rows);
    else if (workbench->message.text)
        add_words(workbench, in_colour(workbench->message.colour), workbench->message.text, rows);
    else if (prompt->kind->describe)
        prompt->kind->describe(workbench, described);
    for (guint i = 0; i < described->len; i++) {
        struct styled_line *row = styled_lines_add(rows);
        styled_line_add(row, PLAIN, " ");
        styled_line_take(row, g_steal_pointer(&described->pdata[i]));
    }
}

static void add_completions(const struct prompt *prompt, GPtrArray *rows)
{
    const GPtrArray *words = prompt->completions.words;
    if (!words->len || (words->len == 1 && prompt->editor.text->len && !prompt->editor.is_proposal))
        return;
    struct styled_line *row = styled_lines_add(rows);
    styled_line_add(row, FAINT, prompt->contexts & IN_PATH_PROMPT ? " in use:" : " seen:");
    for (guint i = 0; i < MIN(words->len, MAX_LISTED_WORDS); i++)
        styled_line_addf(row, PLAIN, "  %s", (const char *)words->pdata[i]);
}

static void add_progress(const struct workbench *workbench, struct styled_line *row)
{
    const struct progress *progress = runner_progress(workbench->run.runner);
    uint64_t read = progress->bytes_done, total = progress->bytes_total;
    double seconds = runner_seconds(workbench->run.runner);
    styled_line_add(row, bold(COLOUR_ACCENT),
                    progress->cancel           ? " Cancelling "
                    : workbench->run.is_export ? " Writing "
                                               : " Splitting ");
    add_bar(row, COLOUR_ACCENT, read, total, PROGRESS_BAR_WIDTH);
    styled_line_addf(row, PLAIN, " %s",
                     total ? text_share(read, total).text : text_size(read).text);
    if (seconds > 1 && read && total > read)
        styled_line_addf(row, PLAIN, ", %s left",
                         text_duration(seconds * (double)(total - read) / (double)read).text);
    styled_line_add(row, FAINT,
                    workbench->run.then_quits ? "  then quits; Esc cancels" : "  Esc cancels");
}

/* Unlike a message, this stays for as long as the screen shows less than the inputs hold. */
static bool add_input_warning(const struct workbench *workbench, GPtrArray *rows)
{
    struct log_status status = preview_status(workbench->preview);
    if (status.shortfall)
        add_words(workbench, in_colour(COLOUR_BAD), status.shortfall, rows);
    if (status.refusal) {
        add_words(workbench, in_colour(COLOUR_BAD), status.refusal, rows);
        styled_line_addf(styled_lines_add(rows), in_colour(COLOUR_WARNING),
                         " %s input%s not shown; E sets the encoding",
                         text_count(status.refused_count).text,
                         status.refused_count == 1 ? " is" : "s are");
    }
    return status.shortfall || status.refusal;
}

GPtrArray *draw_footer(const struct workbench *workbench, const struct page *page,
                       int *cursor_column)
{
    GPtrArray *rows = styled_lines_new();

    *cursor_column = -1;
    if (workbench->question) {
        add_words(workbench, bold(COLOUR_WARNING), workbench->question_text, rows);
    } else if (workbench->prompt.kind) {
        *cursor_column = add_input_row(workbench, rows);
        add_feedback(workbench, rows);
        add_completions(&workbench->prompt, rows);
        if (workbench->entry.base)
            add_input_warning(workbench, rows);
    } else if (workbench->message.text) {
        add_words(workbench, in_colour(workbench->message.colour), workbench->message.text, rows);
    } else if (page) {
        add_copy(workbench, page->footnote, rows);
    } else if (!is_splitting(&workbench->run) && !add_input_warning(workbench, rows)) {
        draw_hint(workbench, rows);
    }
    if (page && page->legend->width && !workbench->prompt.kind && !workbench->question)
        add_copy(workbench, page->legend, rows);
    if (is_splitting(&workbench->run))
        add_progress(workbench, styled_lines_add(rows));
    return rows;
}
