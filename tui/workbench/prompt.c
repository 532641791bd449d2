#include "tui/workbench/bench.h"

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
    g_free(prompt->objection);
}

void prompt_open(struct bench *bench, struct prompt_request request)
{
    struct prompt *prompt = &bench->prompt;
    prompt->kind = request.kind;
    prompt->label = request.label;
    prompt->contexts = request.contexts;
    prompt->has_changed = true;
    prompt->is_literal = false;
    prompt->origin = bench->viewport.cursor;
    if (bench->viewport.is_jumping)
        prompt->origin = (struct cursor){ .position = bench->viewport.jump.position };
    line_editor_begin(&prompt->editor, request.text ? request.text : "",
                      prompt->histories[request.history]);
    prompt->editor.is_proposal = request.is_proposal && prompt->editor.text->len;
}

void prompt_object(struct bench *bench, const char *reason, size_t offset)
{
    g_free(bench->prompt.objection);
    bench->prompt.objection = g_strdup(reason);
    bench->prompt.objection_offset = offset;
}

bool prompt_check_pattern(struct bench *bench, size_t from)
{
    g_autoptr(GError) error = NULL;
    size_t offset;
    pattern_free(pattern_compile(bench->prompt.editor.text->str + from, 0, &offset, &error));
    if (error)
        prompt_object(bench, error->message, from + offset);
    return !error;
}

void prompt_refresh(struct bench *bench)
{
    struct prompt *prompt = &bench->prompt;
    if (!prompt->kind || !prompt->has_changed)
        return;
    prompt->has_changed = false;
    g_clear_pointer(&prompt->objection, g_free);
    if (prompt->kind->change)
        prompt->kind->change(bench, prompt->editor.text->str);
}

void prompt_insert(struct bench *bench, const char *text)
{
    line_editor_insert(&bench->prompt.editor, text);
    bench->prompt.has_changed = true;
}

void prompt_edit(struct bench *bench, int edit)
{
    line_editor_apply(&bench->prompt.editor, edit);
    bench->prompt.has_changed |= edit > EDIT_END;
}

void prompt_toggle_literal(struct bench *bench)
{
    bench->prompt.is_literal = !bench->prompt.is_literal;
    bench->prompt.has_changed = true;
}

void prompt_accept(struct bench *bench)
{
    prompt_refresh(bench);
    if (bench->prompt.objection)
        return;
    line_editor_remember(&bench->prompt.editor);
    g_autofree char *text = g_strdup(bench->prompt.editor.text->str);
    g_steal_pointer(&bench->prompt.kind)->accept(bench, text);
}

void prompt_cancel(struct bench *bench)
{
    const struct prompt_kind *kind = g_steal_pointer(&bench->prompt.kind);
    if (kind && kind->cancel)
        kind->cancel(bench);
}

void question_ask(struct bench *bench, const struct question *question, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(bench->question_text);
    bench->question_text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    bench->question = question;
}

void question_answer(struct bench *bench, uint32_t key)
{
    const struct answer *answer = bench->question->answers;
    while (answer->key && (uint32_t)answer->key != key)
        answer++;
    if (!answer->key && key != PRESS_ESCAPE && key != CONTROL('c'))
        return;
    void (*act)(struct bench *) = key == CONTROL('c') ? bench->question->interrupt : answer->act;
    bench->question = NULL;
    if (act)
        act(bench);
}
