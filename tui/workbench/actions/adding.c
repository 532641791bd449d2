#include "core/suggest/suggest.h"
#include "rules/examples.h"
#include "tui/workbench/actions/actions.h"

size_t place_for_new_rule(const struct bench *bench)
{
    const struct ruleset *rules = bench->book.rules;
    size_t place = 0;
    for (; place < rules->rule_count; place++) {
        const struct rule *rule = &rules->rules[place];
        if (rule->enabled && !rule->condition_count && !rule->continues)
            break;
    }
    return place;
}

void add_rule_from(struct bench *bench, enum rule_key key, const char *condition,
                   const char *destination)
{
    struct entry_request request = { .base = document_copy(bench->book.document),
                                     .rule = place_for_new_rule(bench),
                                     .key = key,
                                     .text = condition,
                                     .is_new_rule = true,
                                     .destination = destination };
    g_autofree char *name = document_propose_name(request.base, "new", NULL);
    document_insert_rule(request.base, request.rule, name);
    entry_begin(bench, request);
}

void add_rule(struct bench *bench)
{
    add_rule_from(bench, RULEKEY_MATCH, NULL, NULL);
}

/* False, with a message, if the cursor is on no line of the log. */
static bool find_cursor_line(struct bench *bench, struct record_line *line)
{
    *line = viewport_line(&bench->viewport);
    if (bench->seek.is_pending || bench->viewport.is_jumping) {
        bench_say(bench, INK_WARNING, "The cursor is still on its way; try again when it is there");
        return false;
    }
    if (!line->row) {
        bench_say(bench, INK_WARNING, "There is no line under the cursor");
        return false;
    }
    if (line->kind != LINE_TEXT || !line->whole.len)
        line->whole = bytes_first_line(line->row->text);
    return true;
}

void add_rule_like_line(struct bench *bench)
{
    struct record_line line;
    if (!find_cursor_line(bench, &line))
        return;
    struct suggestion *like = suggest_from_record(line.whole);
    add_rule_from(bench, RULEKEY_MATCH, like->pattern, like->to);
    suggestion_free(like);
}

void ask_unmatched(struct bench *bench)
{
    entry_begin(bench, (struct entry_request){
                           document_copy(bench->book.document), NO_RULE, .key = RULEKEY_UNMATCHED,
                           .text = bench->book.rules->unmatched ? NULL : "rest.log",
                           .is_proposal = true });
}

/* One line of a record may not be enough to decide as the whole does. It is tried only if the
 * engine got through the record, or a key would wait for a hopeless pattern. */
static struct bytes text_to_pin(const struct bench *bench, const struct rule *rule, bool is_taken,
                                const struct record_line *line)
{
    const struct row *row = line->row;
    if (line->whole.len == row->text.len || row->pending || row->outcome == OUTCOME_UNDECIDED)
        return row->text;
    g_autoptr(GString) text = g_string_new_len(line->whole.data, (gssize)line->whole.len);
    struct example example = { .text = text, .taken = is_taken };
    return rule->enabled && !example_holds(bench->book.rules, rule, &example) ? row->text
                                                                              : line->whole;
}

/* The rule that took the record, for an example; else the selected one. */
static const struct rule *rule_to_pin(const struct bench *bench, const struct row *row,
                                      bool is_taken)
{
    bool is_current = preview_window(bench->preview)->rules == bench->book.rules;
    if (is_taken && is_current && row->hit_count && !row->hits[0].shadowed)
        return row->hits[0].rule;
    return bench_selected_rule(bench);
}

void pin_line(struct bench *bench, int is_taken)
{
    struct record_line line;
    if (!find_cursor_line(bench, &line))
        return;
    const struct rule *rule = rule_to_pin(bench, line.row, is_taken);
    if (!rule) {
        bench_say(bench, INK_WARNING, "An example belongs to a rule: select or add one first");
        return;
    }
    struct document *document = document_copy(bench->book.document);
    document_add(document, rule->index, is_taken ? RULEKEY_EXAMPLE : RULEKEY_COUNTER_EXAMPLE,
                 text_to_pin(bench, rule, is_taken, &line));
    bench_say(bench, INK_GOOD, "Pinned as %s of rule %s; --check will try it",
              is_taken ? "an example" : "a counter-example", rule->name);
    bench_change(bench, document, "pinning an example");
}
