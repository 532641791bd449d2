#include "tui/workbench/actions/actions.h"
#include "tui/workbench/sheets/sheets.h"

#include <poll.h>

enum { LONGEST_WAIT_FOR_HINTS_MS = 2000 };

void ask_record_start(struct bench *bench)
{
    bench->may_choose_multiline = false;
    entry_begin(bench, (struct entry_request){ document_copy(bench->book.document), NO_RULE,
                                               .key = RULEKEY_RECORD_START });
}

void toggle_multiline(struct bench *bench)
{
    bool groups = ruleset_groups_lines(bench->book.rules);
    struct document *document = document_copy(bench->book.document);
    document_remove(document, NO_RULE, RULEKEY_RECORD_START, 0);
    if (groups)
        document_remove(document, NO_RULE, RULEKEY_MULTILINE, 0);
    else
        document_set(document, NO_RULE, RULEKEY_MULTILINE, 0, "yes");
    bench->may_choose_multiline = false;
    bench_say(bench, INK_PLAIN,
              groups ? "Each line is a record"
                     : "A line that begins with a timestamp starts a record");
    bench_change(bench, document, "switching multiline");
}

void toggle_unwrapping(struct bench *bench)
{
    const struct hints *hints = preview_hints(bench->preview);
    enum unwrap_kind wrapping = hints ? hints->wrapping : UNWRAP_NONE;
    bool unwraps = bench->book.rules->unwrap != UNWRAP_NONE;
    if (!unwraps && wrapping == UNWRAP_NONE) {
        bench_say(bench, INK_PLAIN, "This does not look like a container's log; E can set unwrap");
        return;
    }
    struct document *document = document_copy(bench->book.document);
    if (unwraps)
        document_remove(document, NO_RULE, RULEKEY_UNWRAP, 0);
    else
        document_set(document, NO_RULE, RULEKEY_UNWRAP, 0,
                     rule_key_choice(RULEKEY_UNWRAP, wrapping, rule_store_vocabulary()));
    bench_change(bench, document, "switching unwrap");
}

void choose_multiline(struct bench *bench)
{
    const struct hints *hints = preview_hints(bench->preview);
    bool is_editing = bench->entry.base || form_is_open(bench) || bench->draft.rules;
    if (!bench->may_choose_multiline || is_editing || !hints)
        return;
    /* A change of unwrap or encoding brings new hints, which may apply only to an empty set. */
    bench->may_choose_multiline = !hints->has_stack_traces && !rulebook_has_rules(&bench->book);
    if (!hints->has_stack_traces)
        return;
    const struct document *document = bench->book.document;
    if (document_value(document, NO_RULE, RULEKEY_MULTILINE, 0) || bench->book.rules->record_start)
        return;
    rulebook_assume(&bench->book, RULEKEY_MULTILINE, "yes");
    bench_adopt_rules(bench);
    bench_say(bench, INK_ACCENT,
              "Stack traces found: multiline is on, to keep each one whole. M turns it off");
}

void choose_multiline_now(struct bench *bench)
{
    struct pollfd news = { .fd = preview_descriptor(bench->preview), .events = POLLIN };
    int64_t deadline = g_get_monotonic_time() / 1000 + LONGEST_WAIT_FOR_HINTS_MS;
    while (bench->may_choose_multiline && !preview_hints(bench->preview) &&
           preview_is_busy(bench->preview, NEWS_HINTS)) {
        int64_t left = deadline - g_get_monotonic_time() / 1000;
        if (left <= 0 || poll(&news, 1, (int)left) <= 0)
            break;
        bench_settle(bench);
    }
    choose_multiline(bench);
}
