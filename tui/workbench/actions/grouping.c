#include "core/suggest/suggest.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/panels/panels.h"

enum { MAX_WAIT_FOR_HINTS_MS = 2000 };

void ask_record_start(struct workbench *workbench)
{
    workbench->may_choose_multiline = false;
    entry_begin(workbench, (struct entry_request){ document_copy(workbench->book.document), NO_RULE,
                                                   .key = RULEKEY_RECORD_START });
}

void toggle_multiline(struct workbench *workbench)
{
    bool groups = ruleset_groups_lines(workbench->book.rules);
    struct document *document = document_copy(workbench->book.document);
    document_remove(document, NO_RULE, RULEKEY_RECORD_START, 0);
    /* Rules that name a field keep traces whole unless they are told not to. */
    if (groups && workbench->book.rules->names_fields)
        document_set(document, NO_RULE, RULEKEY_MULTILINE, 0, "no");
    else if (groups)
        document_remove(document, NO_RULE, RULEKEY_MULTILINE, 0);
    else
        document_set(document, NO_RULE, RULEKEY_MULTILINE, 0, "yes");
    workbench->may_choose_multiline = false;
    workbench_say(workbench, COLOUR_PLAIN,
                  groups ? "Each line is a record"
                         : "A line that begins with a timestamp starts a record");
    workbench_change(workbench, document, "switching multiline");
}

void toggle_unwrapping(struct workbench *workbench)
{
    const struct hints *hints = preview_hints(workbench->preview);
    enum unwrap_kind wrapping = hints ? hints->wrapping : UNWRAP_NONE;
    bool unwraps = workbench->book.rules->unwrap != UNWRAP_NONE;
    if (!unwraps && wrapping == UNWRAP_NONE) {
        workbench_say(workbench, COLOUR_PLAIN,
                      "This does not look like a container's log; E can set unwrap");
        return;
    }
    struct document *document = document_copy(workbench->book.document);
    if (unwraps)
        document_remove(document, NO_RULE, RULEKEY_UNWRAP, 0);
    else
        document_set(document, NO_RULE, RULEKEY_UNWRAP, 0,
                     rule_key_choice(RULEKEY_UNWRAP, wrapping, rule_store_vocabulary()));
    workbench_change(workbench, document, "switching unwrap");
}

void look_for_traces(struct workbench *workbench)
{
    const struct window *window = preview_window(workbench->preview);
    if (!workbench->may_choose_multiline || workbench->has_seen_traces || !window)
        return;
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < window->count; i++) {
        bytes_append(lines, window->rows[i].text);
        g_string_append_c(lines, '\n');
    }
    workbench->has_seen_traces = suggest_multiline(bytes_in(lines), &workbench->book.rules->time);
}

bool log_has_traces(const struct workbench *workbench)
{
    const struct hints *hints = preview_hints(workbench->preview);
    return workbench->has_seen_traces || (hints && hints->has_stack_traces);
}

void choose_multiline(struct workbench *workbench)
{
    const struct hints *hints = preview_hints(workbench->preview);
    bool is_editing = workbench->entry.base || form_is_open(workbench) || workbench->draft.rules;
    if (!workbench->may_choose_multiline || is_editing || !hints)
        return;
    /* A change of unwrap or encoding brings new hints, which may apply only to an empty set. */
    workbench->may_choose_multiline =
        !log_has_traces(workbench) && !rulebook_has_rules(&workbench->book);
    if (!log_has_traces(workbench))
        return;
    const struct document *document = workbench->book.document;
    if (document_value(document, NO_RULE, RULEKEY_MULTILINE, 0) ||
        workbench->book.rules->record_start)
        return;
    rulebook_assume(&workbench->book, RULEKEY_MULTILINE, "yes");
    workbench_adopt_rules(workbench);
    workbench_say(workbench, COLOUR_ACCENT,
                  "Stack traces found: multiline is on, to keep each one whole. M turns it off");
}

bool awaits_hints(const struct workbench *workbench)
{
    struct log_status status = preview_status(workbench->preview);
    return workbench->may_choose_multiline && !preview_hints(workbench->preview) &&
           (status.size || !status.pipe_open);
}

bool put_off_for_hints(struct workbench *workbench, void (*act)(struct workbench *workbench))
{
    choose_multiline(workbench);
    if (!awaits_hints(workbench))
        return false;
    struct put_off *put_off = &workbench->put_off;
    if (!put_off->act)
        *put_off = (struct put_off){ act, .deadline = g_get_monotonic_time() +
                                                      MAX_WAIT_FOR_HINTS_MS * 1000L };
    else if (put_off->act != act)
        put_off->next = act;
    workbench_say(workbench, COLOUR_PLAIN, "Looking for stack traces first; Esc cancels");
    return true;
}

void resume_put_off(struct workbench *workbench)
{
    struct put_off put_off = workbench->put_off;
    if (!put_off.act || (awaits_hints(workbench) && g_get_monotonic_time() < put_off.deadline))
        return;
    workbench->put_off = (struct put_off){ 0 };
    if (awaits_hints(workbench))
        workbench->may_choose_multiline = false;
    g_clear_pointer(&workbench->message.text, g_free);
    put_off.act(workbench);
    if (put_off.next && !workbench->question)
        put_off.next(workbench);
    if (put_off.then_quits && !workbench->question)
        quit(workbench);
}
