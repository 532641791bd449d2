#include "core/suggest/suggest.h"
#include "rules/presets/secrets.h"
#include "rules/route/examples.h"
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

static bool holds(const struct bench *bench, const struct rule *rule, bool is_taken,
                  struct bytes text)
{
    g_autoptr(GString) copy = g_string_new_len(text.data, (gssize)text.len);
    struct example example = { .text = copy, .taken = is_taken };
    return !rule->enabled || example_holds(bench->book.rules, rule, &example);
}

/* The cursor's line if the rule decides on it as wanted, or else the whole record; in either case
 * without secrets. NULL if the rule's decision depends on a secret. The caller frees it. */
static GString *text_to_pin(const struct bench *bench, const struct rule *rule, bool is_taken,
                            const struct record_line *line)
{
    const struct row *row = line->row;
    g_autoptr(GString) record = text_without_secrets(row->text);
    /* Trying a pattern that the engine has not got through could freeze the screen. */
    if (row->pending || row->outcome == OUTCOME_UNDECIDED)
        return g_steal_pointer(&record);

    /* A secret may span lines, as a private key does, so a line alone is safe only if it is also
     * in the cleaned record. */
    g_autoptr(GString) one_line = text_without_secrets(line->whole);
    if (memmem(record->str, record->len, one_line->str, one_line->len) &&
        holds(bench, rule, is_taken, bytes_in(one_line)))
        return g_steal_pointer(&one_line);
    if (holds(bench, rule, is_taken, row->text) && !holds(bench, rule, is_taken, bytes_in(record)))
        return NULL;
    return g_steal_pointer(&record);
}

/* An example goes to the rule that took the record. Anything else goes to the selected rule. */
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
    g_autoptr(GString) text = text_to_pin(bench, rule, is_taken, &line);
    if (!text) {
        bench_say(bench, INK_WARNING,
                  "Not pinned: rule %s decides on a secret, which a rule file must not hold",
                  rule->name);
        return;
    }
    struct document *document = document_copy(bench->book.document);
    document_add(document, rule->index, is_taken ? RULEKEY_EXAMPLE : RULEKEY_COUNTER_EXAMPLE,
                 bytes_in(text));
    bench_say(bench, INK_GOOD, "Pinned as %s of rule %s; --check will try it",
              is_taken ? "an example" : "a counter-example", rule->name);
    bench_change(bench, document, "pinning an example");
}
