#include "core/store/recent.h"
#include "tui/workbench/state.h"

/* For core/store/recent.h. */
static const char *const history_names[HISTORY_COUNT] = { "history-patterns", "history-paths",
                                                          "history-places", "history-other" };

void prompt_init(struct prompt *prompt)
{
    *prompt = (struct prompt){ .completions.words = g_ptr_array_new_with_free_func(g_free) };
    line_editor_init(&prompt->editor);
    for (size_t i = 0; i < HISTORY_COUNT; i++) {
        prompt->histories[i] = recent_load(history_names[i]);
        prompt->entered[i] = g_ptr_array_new_with_free_func(g_free);
    }
}

void prompt_clear(struct prompt *prompt)
{
    line_editor_clear(&prompt->editor);
    for (size_t i = 0; i < HISTORY_COUNT; i++) {
        recent_add(history_names[i], prompt->entered[i]);
        g_ptr_array_unref(prompt->entered[i]);
        g_ptr_array_unref(prompt->histories[i]);
    }
    g_ptr_array_unref(prompt->completions.words);
    g_free(prompt->error_text);
}

void prompt_open(struct workbench *workbench, struct prompt_request request)
{
    struct prompt *prompt = &workbench->prompt;
    prompt->kind = request.kind;
    prompt->label = request.label;
    prompt->history = request.history;
    prompt->contexts = request.contexts;
    prompt->has_changed = true;
    prompt->syntax = SYNTAX_REGEX;
    prompt->is_literal = prompt->is_negated = prompt->syntax_is_chosen = false;
    prompt->allows_negation = request.allows_negation;
    g_ptr_array_set_size(prompt->completions.words, 0);
    prompt->origin = workbench->viewport.cursor;
    if (workbench->viewport.is_jumping)
        prompt->origin = (struct cursor){ .position = workbench->viewport.jump.position };
    line_editor_begin(&prompt->editor, request.text ? request.text : "",
                      prompt->histories[request.history]);
    prompt->editor.is_proposal = request.is_proposal && prompt->editor.text->len;
}

void prompt_reject(struct workbench *workbench, const char *reason, size_t offset)
{
    g_free(workbench->prompt.error_text);
    workbench->prompt.error_text = g_strdup(reason);
    workbench->prompt.objection_offset = offset;
}

bool prompt_check_pattern(struct workbench *workbench, size_t from)
{
    g_autoptr(GError) error = NULL;
    size_t offset;
    pattern_free(pattern_compile(workbench->prompt.editor.text->str + from, 0, &offset, &error));
    if (!error)
        return true;
    g_autofree char *reason = g_strconcat(
        error->message,
        workbench->prompt.contexts & IN_PATTERN_PROMPT ? "; Tab takes it as plain text" : "", NULL);
    prompt_reject(workbench, reason, from + offset);
    return false;
}

static void read_syntax(struct workbench *workbench)
{
    struct prompt *prompt = &workbench->prompt;
    const char *text = prompt->editor.text->str;
    if (prompt->contexts & IN_CONDITION_PROMPT && !prompt->syntax_is_chosen)
        prompt->syntax = reads_as_condition(workbench, text) ? SYNTAX_CONDITION : SYNTAX_REGEX;
    prompt->is_literal = prompt->syntax == SYNTAX_TEXT;
    prompt->is_negated =
        prompt->allows_negation && prompt->syntax != SYNTAX_CONDITION && *text == '!';
    if (prompt->syntax == SYNTAX_REGEX)
        prompt_check_pattern(workbench, prompt->is_negated);
    else if (prompt->syntax == SYNTAX_CONDITION && *text)
        check_condition(workbench, text);
}

static void list_completions(struct workbench *workbench)
{
    struct prompt *prompt = &workbench->prompt;
    struct completions *completions = &prompt->completions;
    const char *text = prompt->editor.is_proposal ? "" : prompt->editor.text->str;
    completions->from = 0;
    g_ptr_array_set_size(completions->words, 0);
    if (prompt->kind->complete)
        prompt->kind->complete(workbench, text, completions);
    if (prompt->contexts & IN_CONDITION_PROMPT &&
        (!prompt->syntax_is_chosen || prompt->syntax == SYNTAX_CONDITION))
        complete_condition(workbench, text, completions);
    for (guint i = completions->words->len; i-- > 0;)
        if (!g_str_has_prefix(completions->words->pdata[i], text + completions->from))
            g_ptr_array_remove_index(completions->words, i);
}

void prompt_refresh(struct workbench *workbench)
{
    struct prompt *prompt = &workbench->prompt;
    if (!prompt->kind || !prompt->has_changed)
        return;
    prompt->has_changed = false;
    g_clear_pointer(&prompt->error_text, g_free);
    if (prompt->contexts & IN_PATTERN_PROMPT)
        read_syntax(workbench);
    list_completions(workbench);
    if (prompt->kind->change && !prompt->error_text)
        prompt->kind->change(workbench, prompt->editor.text->str);
}

void prompt_insert(struct workbench *workbench, const char *text)
{
    line_editor_insert(&workbench->prompt.editor, text);
    workbench->prompt.has_changed = true;
}

void prompt_edit(struct workbench *workbench, int edit)
{
    line_editor_apply(&workbench->prompt.editor, edit);
    workbench->prompt.has_changed |= edit > EDIT_END;
}

void prompt_choose_syntax(struct workbench *workbench, enum syntax syntax)
{
    struct prompt *prompt = &workbench->prompt;
    prompt->syntax = syntax;
    prompt->is_literal = syntax == SYNTAX_TEXT;
    prompt->syntax_is_chosen = prompt->has_changed = true;
}

void prompt_next_syntax(struct workbench *workbench)
{
    prompt_refresh(workbench);
    const struct prompt *prompt = &workbench->prompt;
    enum syntax last = prompt->contexts & IN_CONDITION_PROMPT ? SYNTAX_CONDITION : SYNTAX_TEXT;
    prompt_choose_syntax(workbench, prompt->syntax == last ? SYNTAX_REGEX : prompt->syntax + 1);
}

const char *prompt_completion(const struct prompt *prompt)
{
    const struct line_editor *editor = &prompt->editor;
    const GPtrArray *words = prompt->completions.words;
    if (prompt->has_changed || !words->len || editor->is_proposal || !editor->text->len ||
        editor->cursor < editor->text->len)
        return NULL;
    const char *typed = editor->text->str + prompt->completions.from;
    for (guint i = 0; i < words->len; i++)
        if (g_str_equal(words->pdata[i], typed) || !g_str_has_prefix(words->pdata[i], typed))
            return NULL;
    return (const char *)words->pdata[0] + strlen(typed);
}

bool prompt_has_completion(const struct workbench *workbench)
{
    return prompt_completion(&workbench->prompt);
}

void prompt_go_right(struct workbench *workbench)
{
    prompt_refresh(workbench);
    const char *completion = prompt_completion(&workbench->prompt);
    if (completion)
        prompt_insert(workbench, completion);
    else
        prompt_edit(workbench, EDIT_RIGHT);
}

void prompt_accept(struct workbench *workbench)
{
    prompt_refresh(workbench);
    if (workbench->prompt.error_text)
        return;
    line_editor_remember(&workbench->prompt.editor);
    g_autofree char *text = g_strdup(workbench->prompt.editor.text->str);
    if (*text)
        recent_remember(workbench->prompt.entered[workbench->prompt.history], text);
    g_steal_pointer(&workbench->prompt.kind)->accept(workbench, text);
}

void prompt_cancel(struct workbench *workbench)
{
    const struct prompt_kind *kind = g_steal_pointer(&workbench->prompt.kind);
    if (kind && kind->cancel)
        kind->cancel(workbench);
}

void question_ask(struct workbench *workbench, const struct question *question, const char *format,
                  ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(workbench->question_text);
    workbench->question_text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    workbench->question = question;
}

void question_answer(struct workbench *workbench, uint32_t key)
{
    const struct answer *answer = workbench->question->answers;
    while (answer->key && (uint32_t)answer->key != key)
        answer++;
    if (!answer->key && key != PRESS_ESCAPE && key != CONTROL('c'))
        return;
    void (*act)(struct workbench *) =
        key == CONTROL('c') ? workbench->question->interrupt : answer->act;
    workbench->question = NULL;
    if (act)
        act(workbench);
}
