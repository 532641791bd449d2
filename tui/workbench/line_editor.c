#include "tui/workbench/line_editor.h"

#include "core/store/recent.h"

void line_editor_init(struct line_editor *editor)
{
    *editor = (struct line_editor){ .text = g_string_new(NULL), .cut = g_string_new(NULL) };
}

void line_editor_clear(struct line_editor *editor)
{
    g_string_free(editor->text, TRUE);
    g_string_free(editor->cut, TRUE);
    g_free(editor->unsent);
}

static void set_text(struct line_editor *editor, const char *text)
{
    g_string_assign(editor->text, text);
    editor->cursor = editor->text->len;
    editor->is_proposal = false;
}

void line_editor_begin(struct line_editor *editor, const char *text, GPtrArray *history)
{
    set_text(editor, text);
    editor->history = history;
    editor->recalled = history->len;
}

void line_editor_insert(struct line_editor *editor, const char *text)
{
    if (editor->is_proposal)
        set_text(editor, "");
    for (text += strspn(text, "\r\n"); *text;) {
        size_t len = strcspn(text, "\r\n");
        g_string_insert_len(editor->text, (gssize)editor->cursor, text, (gssize)len);
        editor->cursor += len;
        text += len + strspn(text + len, "\r\n");
        if (*text)
            g_string_insert_c(editor->text, (gssize)editor->cursor++, ' ');
    }
}

static gunichar character_at(const struct line_editor *editor, size_t at)
{
    return g_utf8_get_char_validated(editor->text->str + at, -1);
}

/* Steps over a character together with its accents. */
static size_t step_left(const struct line_editor *editor, size_t at)
{
    const char *text = editor->text->str;
    while (at > 0) {
        const char *previous = g_utf8_find_prev_char(text, text + at);
        at = previous ? (size_t)(previous - text) : 0;
        if (!g_unichar_ismark(character_at(editor, at)))
            break;
    }
    return at;
}

static size_t step_right(const struct line_editor *editor, size_t at)
{
    const char *text = editor->text->str;
    while (at < editor->text->len) {
        at = (size_t)(g_utf8_find_next_char(text + at, NULL) - text);
        if (!g_unichar_ismark(character_at(editor, at)))
            break;
    }
    return at;
}

static gboolean is_not_space(gunichar c)
{
    return !g_unichar_isspace(c);
}

static size_t word_start(const struct line_editor *editor, gboolean (*in_word)(gunichar))
{
    size_t at = editor->cursor;
    while (at > 0 && !in_word(character_at(editor, step_left(editor, at))))
        at = step_left(editor, at);
    while (at > 0 && in_word(character_at(editor, step_left(editor, at))))
        at = step_left(editor, at);
    return at;
}

static size_t word_end(const struct line_editor *editor)
{
    size_t at = editor->cursor;
    while (at < editor->text->len && !g_unichar_isalnum(character_at(editor, at)))
        at = step_right(editor, at);
    while (g_unichar_isalnum(character_at(editor, at)))
        at = step_right(editor, at);
    return at;
}

/* Returns the offset to which the edit moves or deletes. */
static size_t reach(const struct line_editor *editor, enum edit edit)
{
    switch (edit) {
    case EDIT_LEFT:
    case EDIT_BACKSPACE:
        return step_left(editor, editor->cursor);
    case EDIT_RIGHT:
    case EDIT_DELETE:
        return step_right(editor, editor->cursor);
    case EDIT_WORD_LEFT:
    case EDIT_CUT_WORD_LEFT:
        return word_start(editor, g_unichar_isalnum);
    case EDIT_WORD_RIGHT:
    case EDIT_CUT_WORD_RIGHT:
        return word_end(editor);
    case EDIT_CUT_TO_SPACE:
        return word_start(editor, is_not_space);
    case EDIT_HOME:
    case EDIT_CUT_TO_HOME:
        return 0;
    default:
        return editor->text->len;
    }
}

static void erase_to(struct line_editor *editor, size_t end, bool keeps)
{
    size_t from = MIN(editor->cursor, end), len = MAX(editor->cursor, end) - from;
    if (keeps && len) {
        buffer_clear(editor->cut);
        g_string_append_len(editor->cut, editor->text->str + from, (gssize)len);
    }
    g_string_erase(editor->text, (gssize)from, (gssize)len);
    editor->cursor = from;
}

static void transpose(struct line_editor *editor)
{
    size_t end = step_right(editor, editor->cursor), middle = step_left(editor, end);
    size_t start = step_left(editor, middle);
    if (start == middle)
        return;
    g_autofree char *second = g_strndup(editor->text->str + middle, end - middle);
    g_string_erase(editor->text, (gssize)middle, (gssize)(end - middle));
    g_string_insert(editor->text, (gssize)start, second);
    editor->cursor = end;
}

static void recall(struct line_editor *editor, size_t entry)
{
    GPtrArray *history = editor->history;
    if (entry > history->len)
        return;
    if (editor->recalled == history->len) {
        g_free(editor->unsent);
        editor->unsent = g_strdup(editor->text->str);
    }
    editor->recalled = entry;
    set_text(editor, entry < history->len ? history->pdata[entry] : editor->unsent);
}

void line_editor_apply(struct line_editor *editor, enum edit edit)
{
    bool replaces = edit == EDIT_BACKSPACE || edit == EDIT_DELETE || edit == EDIT_YANK;
    if (editor->is_proposal && replaces)
        set_text(editor, "");
    editor->is_proposal = false;
    if (edit <= EDIT_END)
        editor->cursor = reach(editor, edit);
    else if (edit <= EDIT_CUT_TO_END)
        erase_to(editor, reach(editor, edit), edit >= EDIT_CUT_TO_SPACE);
    else if (edit == EDIT_YANK)
        line_editor_insert(editor, editor->cut->str);
    else if (edit == EDIT_TRANSPOSE)
        transpose(editor);
    else
        recall(editor, edit == EDIT_OLDER ? editor->recalled - 1 : editor->recalled + 1);
}

void line_editor_remember(struct line_editor *editor)
{
    if (editor->text->len)
        recent_remember(editor->history, editor->text->str);
}
