#include "rules/file/mistakes.h"
#include "tui/base/text.h"
#include "tui/workbench/draw/draw.h"

static bool hint_at_wrapping(const struct workbench *workbench, struct styled_line *row)
{
    const struct hints *hints = preview_hints(workbench->preview);
    if (!hints || hints->wrapping == UNWRAP_NONE || workbench->book.rules->unwrap != UNWRAP_NONE)
        return false;
    styled_line_addf(row, in_colour(COLOUR_WARNING),
                     "Each line is wrapped by a container runtime (%s); "
                     "U unwraps them",
                     rule_key_choice(RULEKEY_UNWRAP, hints->wrapping, rule_store_vocabulary()));
    return true;
}

static bool hint_at_traces(const struct workbench *workbench, struct styled_line *row)
{
    if (!preview_counts(workbench->preview)->parts_traces)
        return false;
    styled_line_add(row, in_colour(COLOUR_WARNING),
                    "The rules leave stack traces behind; M keeps each with its record");
    return true;
}

static bool hint_at_trouble(const struct workbench *workbench, const struct rule *rule,
                            struct styled_line *row)
{
    const struct counts *counts = preview_counts(workbench->preview);
    const struct rule_count *count = &counts->by_rule[rule->index];
    const struct rule *earlier = count->shadowed_by;
    const char *mistake = rule_likely_mistake(rule);
    if (rule->optional)
        return false;
    if (earlier && (!count->taken || workbench->rules_have_focus) && rule->test_count)
        styled_line_addf(row, in_colour(COLOUR_WARNING),
                         "Rule %zu (%s) takes %s of rule %zu's matches first; %s",
                         earlier->index + 1, earlier->name,
                         count->taken ? text_count(count->shadowed).text : "all", rule->index + 1,
                         workbench->rules_have_focus ? "K or ^ moves it up" : "Tab K moves it up");
    else if (rule->enabled && counts->complete && counts->records && !count->taken)
        styled_line_addf(row, in_colour(COLOUR_WARNING), "Rule %zu matches nothing; %s",
                         rule->index + 1, mistake ? mistake : "e edits it");
    else
        return false;
    return true;
}

static bool hint_at_rule(const struct workbench *workbench, struct styled_line *row)
{
    const struct rule *rule = workbench_selected_rule(workbench);
    if (!rule || hint_at_trouble(workbench, rule, row))
        return rule;
    const char *keys = workbench->rules_have_focus ? "Enter" : "Tab Enter";
    if (!rule->enabled)
        styled_line_addf(row, FAINT, "Rule %zu is off; %s switches it on", rule->index + 1,
                         workbench->rules_have_focus ? "Space" : "Tab Space");
    else if (rule_reduces(rule))
        styled_line_addf(row, FAINT, "%s shows the table that rule %zu writes", keys,
                         rule->index + 1);
    else if (rule->to && template_uses(rule->to))
        styled_line_addf(row, FAINT, "%s lists the files of rule %zu", keys, rule->index + 1);
    else
        return false;
    return true;
}

/* Adds as many of the names as fit, and at least one. */
static void add_names(struct styled_line *row, struct style style, char **names, int width)
{
    styled_line_add(row, style, *names);
    while (*++names && row->width + 2 + styled_line_cells_for(bytes_of(*names)) <= width)
        styled_line_addf(row, style, ", %s", *names);
}

static bool hint_at_start(const struct workbench *workbench, struct styled_line *row)
{
    const struct hints *hints = preview_hints(workbench->preview);
    if (workbench->book.rules->rule_count)
        return false;
    if (hints && hints->own_sets[0]) {
        styled_line_add(row, PLAIN, "Press o for your rules that fit this log: ");
        add_names(row, bold(COLOUR_GOOD), hints->own_sets, workbench->width);
        return true;
    }
    styled_line_add(row, PLAIN, "Press a to add a rule, S for suggestions");
    if (hints && hints->presets[0]) {
        styled_line_add(row, PLAIN, ", o for a preset that fits: ");
        add_names(row, in_colour(COLOUR_GOOD), hints->presets, workbench->width);
    }
    return true;
}

static bool hint_at_narrowing(const struct workbench *workbench, struct styled_line *row)
{
    if (has_filters(workbench))
        styled_line_add(row, FAINT, "& adds a filter, and Esc drops the last");
    else if (workbench->narrowing.since || workbench->narrowing.until)
        styled_line_add(row, FAINT, "T changes the time window; an empty line there ends it");
    else
        return false;
    return true;
}

/* The row is there even without a hint, so that a message does not move the log. */
void draw_hint(const struct workbench *workbench, GPtrArray *rows)
{
    struct styled_line *row = styled_lines_add(rows);
    const struct row *record = viewport_line(&workbench->viewport).row;
    styled_line_add(row, PLAIN, " ");
    if (workbench->run.waits_for_pipe)
        styled_line_addf(row, in_colour(COLOUR_WARNING),
                         "%s when the pipe ends; r splits what has come, Esc cancels",
                         workbench->run.then_quits ? "Runs and quits" : "The run starts");
    else if (workbench->external.has_changed && workbench->book.source)
        styled_line_addf(row, in_colour(COLOUR_WARNING), "V reloads %s, which has changed on disk",
                         workbench->book.source->name);
    else if (workbench->follows && !viewport_is_at_end(&workbench->viewport))
        styled_line_add(row, FAINT, "Paused while you look back; f or G follows again");
    else if (record && record->pending && !preview_window(workbench->preview)->complete)
        styled_line_add(row, FAINT, "Lines with ? still wait for their times or for the rules");
    else if (workbench->view.kind != FILTER_ALL)
        styled_line_add(row, FAINT,
                        "Esc shows this record among all the others; v is the next view");
    else if (workbench->finder.pattern)
        styled_line_addf(row, FAINT,
                         "n and N find the next and the previous %s; Esc ends the search",
                         workbench->finder.pattern);
    else if (!hint_at_wrapping(workbench, row) && !hint_at_traces(workbench, row) &&
             !hint_at_rule(workbench, row) && !hint_at_narrowing(workbench, row) &&
             !hint_at_start(workbench, row) && workbench_selected_rule(workbench))
        styled_line_addf(row, FAINT, "v shows only the records of rule %zu, and e edits it",
                         workbench->selected + 1);
}
