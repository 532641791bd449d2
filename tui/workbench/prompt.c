#include "tui/workbench/state.h"

void prompt_init(struct prompt *prompt)
{
    *prompt = (struct prompt){ 0 };
    line_editor_init(&prompt->editor);
    for (size_t i = 0; i < HISTORY_COUNT; i++)
        prompt->histories[i] = g_ptr_array_new_with_free_func(g_free);
}

void prompt_clear(struct prompt *prompt)
{
    line_editor_clear(&prompt->editor);
    for (size_t i = 0; i < HISTORY_COUNT; i++)
        g_ptr_array_unref(prompt->histories[i]);
    g_free(prompt->error_text);
}

void prompt_open(struct workbench *workbench, struct prompt_request request)
{
    struct prompt *prompt = &workbench->prompt;
    prompt->kind = request.kind;
    prompt->label = request.label;
    prompt->contexts = request.contexts;
    prompt->has_changed = true;
    prompt->is_literal = false;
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
    if (error)
        prompt_reject(workbench, error->message, from + offset);
    return !error;
}

void prompt_refresh(struct workbench *workbench)
{
    struct prompt *prompt = &workbench->prompt;
    if (!prompt->kind || !prompt->has_changed)
        return;
    prompt->has_changed = false;
    g_clear_pointer(&prompt->error_text, g_free);
    if (prompt->kind->change)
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

void prompt_toggle_literal(struct workbench *workbench)
{
    workbench->prompt.is_literal = !workbench->prompt.is_literal;
    workbench->prompt.has_changed = true;
}

void prompt_accept(struct workbench *workbench)
{
    prompt_refresh(workbench);
    if (workbench->prompt.error_text)
        return;
    line_editor_remember(&workbench->prompt.editor);
    g_autofree char *text = g_strdup(workbench->prompt.editor.text->str);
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
