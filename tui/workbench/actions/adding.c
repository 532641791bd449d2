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

static size_t failing_examples(const struct ruleset *rules)
{
    struct example_results results = examples_run(rules);
    size_t count = results.failure_count;
    example_results_clear(&results);
    return count;
}

static struct document *with_example(const struct bench *bench, size_t rule, bool is_taken,
                                     struct bytes text)
{
    struct document *document = document_copy(bench->book.document);
    document_add(document, rule, is_taken ? RULEKEY_EXAMPLE : RULEKEY_COUNTER_EXAMPLE, text);
    return document;
}

static bool holds(const struct bench *bench, const struct document *with_one_more)
{
    const struct ruleset *rules = rulebook_compile(with_one_more, NULL);
    bool passes = rules && failing_examples(rules) == failing_examples(bench->book.rules);
    ruleset_unref(rules);
    return passes;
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
    /* One line of a record may not be enough to decide as the whole does. */
    struct document *document = with_example(bench, rule->index, is_taken, line.whole);
    if (!holds(bench, document)) {
        document_free(document);
        document = with_example(bench, rule->index, is_taken, line.row->text);
    }
    bench_say(bench, INK_GOOD, "Pinned as %s of rule %s; --check will try it",
              is_taken ? "an example" : "a counter-example", rule->name);
    bench_change(bench, document, "pinning an example");
}
