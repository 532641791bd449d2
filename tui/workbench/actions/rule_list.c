#include "tui/workbench/actions/actions.h"
#include "tui/workbench/sheets/sheets.h"

void toggle_focus(struct bench *bench)
{
    bench->rules_have_focus = !bench->rules_have_focus;
}

/* Leaves the view of one file, which has no meaning once another rule is selected. */
static void leave_file_view(struct bench *bench)
{
    if (bench->view.kind == FILTER_FILE)
        bench_set_view(bench, FILTER_RULE, NULL);
}

void select_rule(struct bench *bench, int steps)
{
    int64_t wanted = (int64_t)bench->selected + steps;
    bench->selected = (size_t)CLAMP(wanted, 0, (int64_t)bench->book.rules->rule_count);
    leave_file_view(bench);
}

void open_selected_rule(struct bench *bench)
{
    const struct rule *rule = bench_selected_rule(bench);
    if (rule && rule->reducer != NO_REDUCER) {
        show_table(bench);
    } else if (rule && rule->to && template_fields(rule->to)) {
        show_files(bench);
    } else {
        bench_set_view(bench, FILTER_RULE, NULL);
        bench->rules_have_focus = false;
    }
}

/* A copy of the rules to change the selected one in; NULL, with a message, if none is selected. */
static struct document *copy_to_change(struct bench *bench)
{
    if (bench_selected_rule(bench))
        return document_copy(bench->book.document);
    bench_say(bench, INK_PLAIN, "The unmatched are what the rules leave; u names their file");
    return NULL;
}

static void change_selected(struct bench *bench, struct document *document, const char *verb)
{
    g_autofree char *what = g_strdup_printf("%s rule %s", verb, bench_selected_rule(bench)->name);
    bench_change(bench, document, what);
}

void toggle_selected_rule(struct bench *bench)
{
    struct document *document = copy_to_change(bench);
    if (!document)
        return;
    bool is_on = bench_selected_rule(bench)->enabled;
    if (is_on)
        document_set(document, bench->selected, RULEKEY_ENABLED, 0, "no");
    else
        document_remove(document, bench->selected, RULEKEY_ENABLED, 0);
    change_selected(bench, document, is_on ? "switching off" : "switching on");
}

void delete_selected_rule(struct bench *bench)
{
    struct document *document = copy_to_change(bench);
    if (!document)
        return;
    bench_say(bench, INK_PLAIN, "Deleted rule %s; z undoes", bench_selected_rule(bench)->name);
    document_delete_rule(document, bench->selected);
    change_selected(bench, document, "deleting");
    if (!bench_selected_rule(bench))
        select_rule(bench, -1);
    leave_file_view(bench);
}

void move_selected_rule(struct bench *bench, int direction)
{
    size_t place = bench->selected + (size_t)direction;
    struct document *document =
        place < bench->book.rules->rule_count ? copy_to_change(bench) : NULL;
    if (!document)
        return;
    document_move_rule(document, bench->selected, place);
    change_selected(bench, document, "moving");
    bench->selected = place;
}

static void travel(struct bench *bench, const char *(*step)(struct rulebook *), const char *done,
                   const char *verb)
{
    const struct rule *rule = bench_selected_rule(bench);
    g_autofree char *name = rule ? g_strdup(rule->name) : NULL;
    const char *what = step(&bench->book);
    if (!what) {
        bench_say(bench, INK_PLAIN, "There is nothing to %s", verb);
        return;
    }
    bench_say(bench, INK_PLAIN, "%s %s", done, what);
    size_t same = name ? document_find_rule(bench->book.document, name) : NO_RULE;
    bench->selected = same != NO_RULE ? same : MAX(bench->book.rules->rule_count, 1) - 1;
    bench_adopt_rules(bench);
    leave_file_view(bench);
}

void undo_change(struct bench *bench)
{
    travel(bench, rulebook_undo, "Undid", "undo");
}

void redo_change(struct bench *bench)
{
    travel(bench, rulebook_redo, "Redid", "redo");
}
