#include "core/suggest/suggest.h"
#include "rules/presets/secrets.h"
#include "rules/route/examples.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/kinds.h"

enum { MAX_NEIGHBOURS = 300 };

size_t place_for_new_rule(const struct workbench *workbench)
{
    const struct ruleset *rules = workbench->book.rules;
    size_t place = 0;
    for (; place < rules->rule_count; place++) {
        const struct rule *rule = &rules->rules[place];
        if (rule->enabled && !rule->test_count && !rule->continues && !rule->only_looks)
            break;
    }
    return place;
}

void add_rule_from(struct workbench *workbench, enum rule_key key, const char *test,
                   const char *destination)
{
    struct entry_request request = { .base = document_copy(workbench->book.document),
                                     .rule = place_for_new_rule(workbench),
                                     .key = key,
                                     .text = test,
                                     .is_new_rule = true,
                                     .destination = destination };
    g_autofree char *name = document_propose_name(request.base, "new", NULL);
    document_insert_rule(request.base, request.rule, name);
    entry_begin(workbench, request);
}

void add_rule(struct workbench *workbench)
{
    add_rule_from(workbench, RULEKEY_MATCH, NULL, NULL);
}

/* False, with a message, if the cursor is on no line of the log. */
static bool find_cursor_line(struct workbench *workbench, struct record_line *line)
{
    *line = viewport_line(&workbench->viewport);
    if (workbench->seek.is_pending || workbench->viewport.is_jumping) {
        workbench_say(workbench, COLOUR_WARNING,
                      "The cursor is still on its way; try again when it is there");
        return false;
    }
    if (!line->row) {
        workbench_say(workbench, COLOUR_WARNING, "There is no line under the cursor");
        return false;
    }
    if (line->kind != LINE_TEXT || !line->whole.len)
        line->whole = bytes_first_line(line->row->text);
    return true;
}

void add_rule_like_line(struct workbench *workbench)
{
    struct record_line line;
    if (!find_cursor_line(workbench, &line))
        return;
    struct suggestion *like = suggest_from_record(line.whole);
    add_rule_from(workbench, RULEKEY_MATCH, like->pattern, like->to);
    suggestion_free(like);
}

/* Which of a line's words vary shows only among other lines of its kind. The caller frees it. */
static char *pattern_of_kind(const struct workbench *workbench, const struct row *row)
{
    const struct window *window = preview_window(workbench->preview);
    struct suggester *suggester = suggester_new(&workbench->book.rules->time);
    suggester_add(suggester, row->text);
    for (size_t i = 0; i < MIN(window->count, MAX_NEIGHBOURS); i++)
        suggester_add(suggester, window->rows[i].text);
    g_autoptr(GPtrArray) kinds = suggester_suggest(suggester, 0, NULL);
    suggester_free(suggester);
    g_ptr_array_add(kinds, suggest_from_record(row->text));

    char *found = NULL;
    struct matcher *matcher = matcher_new();
    matcher_aim(matcher, bytes_first_line(row->text));
    for (guint i = 0; i < kinds->len && !found; i++) {
        const struct suggestion *kind = kinds->pdata[i];
        if (kind->type != SUGGESTION_KIND)
            continue;
        struct pattern *pattern = pattern_compile(kind->pattern, 0, NULL, NULL);
        if (i == kinds->len - 1 || matcher_find(matcher, pattern) == MATCH_YES)
            found = g_strdup(kind->pattern);
        pattern_free(pattern);
    }
    matcher_free(matcher);
    return found;
}

struct document *copy_to_add_kind(struct workbench *workbench, size_t rule)
{
    const struct rule *target = &workbench->book.rules->rules[rule];
    if (!target->enabled)
        workbench_say(workbench, COLOUR_WARNING, "Rule %zu is switched off", rule + 1);
    else if (target->only_looks)
        workbench_say(workbench, COLOUR_WARNING, "Rule %zu makes a table, and takes no records",
                      rule + 1);
    else if (target->to && template_uses(target->to) & USES_GROUP)
        workbench_say(workbench, COLOUR_WARNING,
                      "Rule %zu names its files by its pattern's groups, which this kind lacks",
                      rule + 1);
    else
        return document_copy(workbench->book.document);
    return NULL;
}

void add_kind_to_rule(struct workbench *workbench)
{
    struct record_line line;
    if (!find_cursor_line(workbench, &line))
        return;
    const struct rule *rule = workbench_selected_rule(workbench);
    const struct row *row = line.row;
    if (!rule || row->pending || preview_window(workbench->preview)->rules != rule->set) {
        workbench_say(workbench, COLOUR_WARNING,
                      rule ? "The rules are still being tried on this line"
                           : "Select the rule to add this kind to, with Tab; A makes a new one");
        return;
    }
    struct document *document = copy_to_add_kind(workbench, rule->index);
    if (!document)
        return;
    g_autofree char *pattern = pattern_of_kind(workbench, row);
    bool has_match = false;
    for (size_t i = 0; i < row->hit_count; i++) {
        const struct rule *other = row->hits[i].rule;
        has_match |= other == rule;
        if (other->index < rule->index && !other->continues && !other->only_looks)
            kind_release(document, other->index, pattern);
    }
    if (!has_match)
        kind_add(document, rule->index, pattern);
    g_autofree char *what = g_strdup_printf("adding to rule %s", rule->name);
    if (document_same_text(document, workbench->book.document))
        workbench_say(workbench, COLOUR_PLAIN, "Rule %zu takes this line already", rule->index + 1);
    else
        workbench_say(workbench, COLOUR_GOOD, "Rule %zu (%s) now takes %s; z undoes",
                      rule->index + 1, rule->name, pattern);
    workbench_change(workbench, document, what);
}

void ask_unmatched(struct workbench *workbench)
{
    entry_begin(workbench,
                (struct entry_request){
                    document_copy(workbench->book.document), NO_RULE, .key = RULEKEY_UNMATCHED,
                    .text = workbench->book.rules->unmatched ? NULL : "rest.log",
                    .is_proposal = true });
}

static bool holds(const struct workbench *workbench, const struct rule *rule, bool is_taken,
                  struct bytes text)
{
    g_autoptr(GString) copy = g_string_new_len(text.data, (gssize)text.len);
    struct example example = { .text = copy, .taken = is_taken };
    return !rule->enabled || example_holds(workbench->book.rules, rule, &example);
}

/* The cursor's line if the rule decides on it as wanted, or else the whole record; in either case
 * without secrets. NULL if the rule's decision depends on a secret. The caller frees it. */
static GString *text_to_pin(const struct workbench *workbench, const struct rule *rule,
                            bool is_taken, const struct record_line *line)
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
        holds(workbench, rule, is_taken, bytes_in(one_line)))
        return g_steal_pointer(&one_line);
    if (holds(workbench, rule, is_taken, row->text) &&
        !holds(workbench, rule, is_taken, bytes_in(record)))
        return NULL;
    return g_steal_pointer(&record);
}

/* An example goes to the rule that took the record. Anything else goes to the selected rule. */
static const struct rule *rule_to_pin(const struct workbench *workbench, const struct row *row,
                                      bool is_taken)
{
    bool is_current = preview_window(workbench->preview)->rules == workbench->book.rules;
    if (is_taken && is_current && row->hit_count && !row->hits[0].shadowed &&
        !row->hits[0].rule->only_looks)
        return row->hits[0].rule;
    return workbench_selected_rule(workbench);
}

void pin_line(struct workbench *workbench, int is_taken)
{
    struct record_line line;
    if (!find_cursor_line(workbench, &line))
        return;
    const struct rule *rule = rule_to_pin(workbench, line.row, is_taken);
    if (!rule) {
        workbench_say(workbench, COLOUR_WARNING,
                      "An example belongs to a rule: select or add one first");
        return;
    }
    g_autoptr(GString) text = text_to_pin(workbench, rule, is_taken, &line);
    if (!text) {
        workbench_say(workbench, COLOUR_WARNING,
                      "Not pinned: rule %s decides on a secret, which a rule file must not hold",
                      rule->name);
        return;
    }
    struct document *document = document_copy(workbench->book.document);
    document_add(document, rule->index, is_taken ? RULEKEY_EXAMPLE : RULEKEY_COUNTER_EXAMPLE,
                 bytes_in(text));
    workbench_say(workbench, COLOUR_GOOD, "Pinned as %s of rule %s; --check will try it",
                  is_taken ? "an example" : "a counter-example", rule->name);
    workbench_change(workbench, document, "pinning an example");
}
