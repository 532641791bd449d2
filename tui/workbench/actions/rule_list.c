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
    if (rule && rule_reduces(rule)) {
        show_table(workbench);
    } else if (rule && rule->to && template_uses(rule->to)) {
        show_files(workbench);
    } else {
        workbench_set_view(workbench, FILTER_RULE, NULL);
        workbench->rules_have_focus = false;
    }
}

/* False, with a message, if the unmatched are selected. */
static bool has_selected_rule(struct workbench *workbench)
{
    if (!workbench_selected_rule(workbench))
        workbench_say(workbench, COLOUR_PLAIN,
                      "The unmatched are what the rules leave; u names their file");
    return workbench_selected_rule(workbench);
}

/* A copy of the rules to change the selected one in; NULL, with a message, if none is selected. */
static struct document *copy_to_change(struct workbench *workbench)
{
    return has_selected_rule(workbench) ? document_copy(workbench->book.document) : NULL;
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

static void move_selected_to(struct workbench *workbench, size_t place)
{
    struct document *document =
        place < workbench->book.rules->rule_count ? copy_to_change(workbench) : NULL;
    if (!document)
        return;
    document_move_rule(document, workbench->selected, place);
    change_selected(workbench, document, "moving");
    workbench->selected = place;
}

void move_selected_rule(struct workbench *workbench, int direction)
{
    move_selected_to(workbench, workbench->selected + (size_t)direction);
}

void move_selected_rule_to_top(struct workbench *workbench)
{
    move_selected_to(workbench, 0);
}

/* 0 if the text is no rule's number. */
static size_t rule_number(const struct workbench *workbench, const char *text)
{
    guint64 number = 0;
    g_autofree char *digits = g_strstrip(g_strdup(text));
    g_ascii_string_to_unsigned(digits, 10, 1, workbench->book.rules->rule_count, &number, NULL);
    return number;
}

static void check_rule_number(struct workbench *workbench, const char *text)
{
    g_autofree char *reason =
        g_strdup_printf("type a number from 1 to %zu", workbench->book.rules->rule_count);
    if (*text && !rule_number(workbench, text))
        prompt_reject(workbench, reason, SIZE_MAX);
}

static void move_to_number(struct workbench *workbench, const char *text)
{
    move_selected_to(workbench, rule_number(workbench, text) - 1);
}

void ask_rule_number(struct workbench *workbench)
{
    static const struct prompt_kind kind = { .change = check_rule_number,
                                             .accept = move_to_number };
    if (has_selected_rule(workbench))
        prompt_open(workbench, (struct prompt_request){ &kind, "move the rule to number",
                                                        .history = HISTORY_PLACE });
}

static void step_history(struct workbench *workbench,
                         const char *(*step)(struct rulebook *, size_t *), const char *done,
                         const char *verb)
{
    const char *what = step(&workbench->book, &workbench->selected);
    if (!what) {
        workbench_say(workbench, COLOUR_PLAIN, "There is nothing to %s", verb);
        return;
    }
    workbench_say(workbench, COLOUR_PLAIN, "%s %s", done, what);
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
