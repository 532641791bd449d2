#include "rules/file/mistakes.h"
#include "tui/base/text.h"
#include "tui/workbench/draw/draw.h"

static bool hint_at_wrapping(const struct bench *bench, struct ribbon *row)
{
    const struct hints *hints = preview_hints(bench->preview);
    if (!hints || hints->wrapping == UNWRAP_NONE || bench->book.rules->unwrap != UNWRAP_NONE)
        return false;
    ribbon_addf(row, inked(INK_WARNING),
                "Each line is wrapped by a container runtime (%s); "
                "U unwraps them",
                rule_key_choice(RULEKEY_UNWRAP, hints->wrapping, rule_store_vocabulary()));
    return true;
}

static bool hint_at_traces(const struct bench *bench, struct ribbon *row)
{
    if (!preview_counts(bench->preview)->parts_traces)
        return false;
    ribbon_add(row, inked(INK_WARNING),
               "The rules leave stack traces behind; M keeps each with its record");
    return true;
}

static bool hint_at_trouble(const struct bench *bench, const struct rule *rule, struct ribbon *row)
{
    const struct counts *counts = preview_counts(bench->preview);
    const struct rule_count *count = &counts->by_rule[rule->index];
    const struct rule *earlier = count->shadowed_by;
    const char *mistake = rule_likely_mistake(rule);
    if (earlier && (!count->taken || bench->rules_have_focus) && rule->condition_count)
        ribbon_addf(row, inked(INK_WARNING),
                    "Rule %zu (%s) takes %s of rule %zu's matches first; %s", earlier->index + 1,
                    earlier->name, count->taken ? text_count(count->shadowed).text : "all",
                    rule->index + 1,
                    bench->rules_have_focus ? "K moves it up" : "Tab K moves it up");
    else if (rule->enabled && counts->complete && counts->records && !count->taken)
        ribbon_addf(row, inked(INK_WARNING), "Rule %zu matches nothing; %s", rule->index + 1,
                    mistake ? mistake : "e edits it");
    else
        return false;
    return true;
}

static bool hint_at_rule(const struct bench *bench, struct ribbon *row)
{
    const struct rule *rule = bench_selected_rule(bench);
    if (!rule || hint_at_trouble(bench, rule, row))
        return rule;
    const char *keys = bench->rules_have_focus ? "Enter" : "Tab Enter";
    if (rule->reducer != NO_REDUCER)
        ribbon_addf(row, FAINT, "%s shows the table that rule %zu writes", keys, rule->index + 1);
    else if (rule->to && template_fields(rule->to))
        ribbon_addf(row, FAINT, "%s lists the files of rule %zu", keys, rule->index + 1);
    else
        return false;
    return true;
}

static bool hint_at_start(const struct bench *bench, struct ribbon *row)
{
    const struct hints *hints = preview_hints(bench->preview);
    if (bench->book.rules->rule_count)
        return false;
    ribbon_add(row, PLAIN, "Press a to add a rule, S for suggestions");
    if (hints && hints->presets[0]) {
        g_autofree char *names = g_strjoinv(", ", hints->presets);
        ribbon_add(row, PLAIN, ", o for a preset that fits: ");
        ribbon_add(row, inked(INK_GOOD), names);
    }
    return true;
}

static bool add_hint(const struct bench *bench, struct ribbon *row)
{
    if (bench->run.waits_for_pipe)
        ribbon_addf(row, inked(INK_WARNING),
                    "%s when the pipe ends; r splits what has come, Esc cancels",
                    bench->run.then_quits ? "Runs and quits" : "The run starts");
    else if (bench->follows && !viewport_is_at_end(&bench->viewport))
        ribbon_add(row, FAINT, "Paused while you look back; f or G follows again");
    else if (bench->view.kind != FILTER_ALL)
        ribbon_add(row, FAINT, "Esc shows this record among all the others; v is the next view");
    else if (bench->finder.pattern)
        ribbon_addf(row, FAINT, "n and N find the next and the previous %s; Esc ends the search",
                    bench->finder.pattern);
    else
        return hint_at_wrapping(bench, row) || hint_at_traces(bench, row) ||
               hint_at_rule(bench, row) || hint_at_start(bench, row);
    return true;
}

/* Shows the hint or else more keys; both while there is no rule, since the user may be new. */
void draw_hint(const struct bench *bench, GPtrArray *rows)
{
    struct ribbon *row = ribbons_add(rows);
    ribbon_add(row, PLAIN, " ");
    bool has_hint = add_hint(bench, row);
    if (!has_hint)
        g_ptr_array_remove(rows, row);
    if (!has_hint || !bench->book.rules->rule_count)
        draw_more_keys(bench, rows);
}
