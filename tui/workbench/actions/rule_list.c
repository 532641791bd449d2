#include "tui/workbench/actions/actions.h"
#include "tui/workbench/panels/panels.h"

void toggle_focus(struct workbench *workbench)
{
    workbench->rules_have_focus = !workbench->rules_have_focus;
}

/* Leaves the view of one file, which has no meaning once another rule is selected. */
static void leave_file_view(struct workbench *workbench)
{
    if (workbench->view.kind == FILTER_FILE)
        workbench_set_view(workbench, FILTER_RULE, NULL);
}

void select_rule(struct workbench *workbench, int steps)
{
    int64_t wanted = (int64_t)workbench->selected + steps;
    workbench->selected = (size_t)CLAMP(wanted, 0, (int64_t)workbench->book.rules->rule_count);
    leave_file_view(workbench);
}

void open_selected_rule(struct workbench *workbench)
{
    const struct rule *rule = workbench_selected_rule(workbench);
    if (rule && rule->reducer != NO_REDUCER) {
        show_table(workbench);
    } else if (rule && rule->to && template_uses(rule->to)) {
        show_files(workbench);
    } else {
        workbench_set_view(workbench, FILTER_RULE, NULL);
        workbench->rules_have_focus = false;
    }
}

/* A copy of the rules to change the selected one in; NULL, with a message, if none is selected. */
static struct document *copy_to_change(struct workbench *workbench)
{
    if (workbench_selected_rule(workbench))
        return document_copy(workbench->book.document);
    workbench_say(workbench, COLOUR_PLAIN,
                  "The unmatched are what the rules leave; u names their file");
    return NULL;
}

static void change_selected(struct workbench *workbench, struct document *document,
                            const char *verb)
{
    g_autofree char *what =
        g_strdup_printf("%s rule %s", verb, workbench_selected_rule(workbench)->name);
    workbench_change(workbench, document, what);
}

void toggle_selected_rule(struct workbench *workbench)
{
    struct document *document = copy_to_change(workbench);
    if (!document)
        return;
    bool is_on = workbench_selected_rule(workbench)->enabled;
    if (is_on)
        document_set(document, workbench->selected, RULEKEY_ENABLED, 0, "no");
    else
        document_remove(document, workbench->selected, RULEKEY_ENABLED, 0);
    change_selected(workbench, document, is_on ? "switching off" : "switching on");
}

void delete_selected_rule(struct workbench *workbench)
{
    struct document *document = copy_to_change(workbench);
    if (!document)
        return;
    workbench_say(workbench, COLOUR_PLAIN, "Deleted rule %s; z undoes",
                  workbench_selected_rule(workbench)->name);
    document_delete_rule(document, workbench->selected);
    change_selected(workbench, document, "deleting");
    if (!workbench_selected_rule(workbench))
        select_rule(workbench, -1);
    leave_file_view(workbench);
}

void move_selected_rule(struct workbench *workbench, int direction)
{
    size_t place = workbench->selected + (size_t)direction;
    struct document *document =
        place < workbench->book.rules->rule_count ? copy_to_change(workbench) : NULL;
    if (!document)
        return;
    document_move_rule(document, workbench->selected, place);
    change_selected(workbench, document, "moving");
    workbench->selected = place;
}

static void step_history(struct workbench *workbench, const char *(*step)(struct rulebook *),
                         const char *done, const char *verb)
{
    const struct rule *rule = workbench_selected_rule(workbench);
    g_autofree char *name = rule ? g_strdup(rule->name) : NULL;
    const char *what = step(&workbench->book);
    if (!what) {
        workbench_say(workbench, COLOUR_PLAIN, "There is nothing to %s", verb);
        return;
    }
    workbench_say(workbench, COLOUR_PLAIN, "%s %s", done, what);
    size_t same = name ? document_find_rule(workbench->book.document, name) : NO_RULE;
    workbench->selected = same != NO_RULE ? same : MAX(workbench->book.rules->rule_count, 1) - 1;
    workbench_adopt_rules(workbench);
    leave_file_view(workbench);
}

void undo_change(struct workbench *workbench)
{
    step_history(workbench, rulebook_undo, "Undid", "undo");
}

void redo_change(struct workbench *workbench)
{
    step_history(workbench, rulebook_redo, "Redid", "redo");
}
