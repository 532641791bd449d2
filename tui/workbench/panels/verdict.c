#include "tui/workbench/draw/draw.h"
#include "tui/workbench/panels/panels.h"

enum { LABEL_WIDTH = 9, MAX_RULES_THAT_MISSED = 6 };

static struct styled_line *labelled(const char *label)
{
    struct styled_line *row = styled_line_new();
    styled_line_add(row, FAINT, label);
    styled_line_fill(row, PLAIN, " ", LABEL_WIDTH);
    return row;
}

static void add_destination(struct page *page, const struct row_destination *to)
{
    g_autofree char *path = shown_path(to->path);
    struct styled_line *row = labelled("goes to");
    styled_line_add(row, to->rule ? bold(file_colour(page->workbench, to->path)) : STRONG, path);
    if (to->rule && to->cause != DELIVERY_TAKEN)
        styled_line_addf(row, PLAIN, ", as %s a record that %s took",
                         to->cause == DELIVERY_NEIGHBOUR ? "a neighbour of" : "related to",
                         to->rule->name);
    page_add_wrapped(page, row, LABEL_WIDTH);
    for (size_t at = 0; at < to->written.len;) {
        struct bytes line = bytes_first_line(bytes_slice(to->written, at, to->written.len));
        row = labelled(at ? "" : "as");
        styled_line_add_bytes(row, PLAIN, line);
        page_add_wrapped(page, row, LABEL_WIDTH);
        at += line.len + 1;
    }
}

static void add_nowhere(struct page *page, enum outcome outcome)
{
    static const char *const reasons[OUTCOME_COUNT] = {
        [OUTCOME_UNMATCHED] = "no rule takes it, and the unmatched are not written",
        [OUTCOME_MATCHED] = "",
        [OUTCOME_DROPPED] = "a rule drops it",
        [OUTCOME_UNDECIDED] = "a mask gave up on it",
        [OUTCOME_FILTERED] = "a filter, --since or --until leaves it out",
    };
    struct styled_line *row = labelled("goes to");
    styled_line_addf(row, PLAIN, "no file: %s", reasons[outcome]);
    page_add_wrapped(page, row, LABEL_WIDTH);
}

static void add_obstacle(struct styled_line *row, const struct pattern_test *obstacle)
{
    const char *source = test_source(obstacle);
    if (obstacle->kind == TEST_CONTAINS)
        styled_line_addf(row, FAINT, "does not find %s", source);
    else if (obstacle->kind == TEST_UNLESS)
        styled_line_addf(row, FAINT, "excludes it by unless = %s", source);
    else if (obstacle->kind == TEST_WHERE)
        styled_line_addf(row, FAINT, "finds %s false", source);
    else if (obstacle->kind == TEST_JSON)
        styled_line_addf(row, FAINT, "finds no field %s that matches %s",
                         field_name(obstacle->field), source);
    else
        styled_line_addf(row, FAINT, "finds no match for %s", source);
}

static void add_trial(struct page *page, const struct rule *rule, struct trial trial)
{
    struct styled_line *row = labelled(rule->index ? "" : "because");
    styled_line_addf(row, in_colour(colour_of_rule(page->workbench, rule)), "%zu %s ",
                     rule->index + 1, rule->name);
    if (trial.result == TRIAL_TOOK) {
        styled_line_addf(row, STRONG, "%s it", rule->drops ? "drops" : "takes");
        styled_line_add(row, PLAIN, rule->test_count ? ": " : ", as it does ");
        add_pattern_tests(row, rule, PLAIN);
    } else if (trial.result == TRIAL_SHADOWED) {
        styled_line_add(row, in_colour(COLOUR_WARNING), "matches too, but an earlier rule took it");
    } else if (trial.result == TRIAL_GAVE_UP) {
        styled_line_addf(row, in_colour(COLOUR_BAD), "gave up on it in %s",
                         pattern_source(trial.obstacle->pattern));
    } else if (trial.result == TRIAL_DISABLED) {
        styled_line_add(row, FAINT, "is switched off");
    } else {
        add_obstacle(row, trial.obstacle);
    }
    page_add_wrapped(page, row, LABEL_WIDTH + 2);
}

static void add_trials(struct page *page, const struct detail *detail)
{
    size_t missed = 0;
    for (size_t i = 0; i < detail->rules->rule_count; i++) {
        struct trial trial = detail->trials[i];
        bool misses = trial.result == TRIAL_STOPPED || trial.result == TRIAL_DISABLED;
        missed += misses;
        if (!misses || missed <= MAX_RULES_THAT_MISSED)
            add_trial(page, &detail->rules->rules[i], trial);
    }
    if (missed <= MAX_RULES_THAT_MISSED)
        return;
    struct styled_line *row = labelled("");
    styled_line_addf(row, FAINT, "and %zu more that do not match", missed - MAX_RULES_THAT_MISSED);
    page_add_wrapped(page, row, LABEL_WIDTH);
}

static void add_groups(struct page *page, const struct row_hit *hit)
{
    unsigned number = 0;
    for (size_t slot = 0; slot < hit->rule->group_count && !hit->shadowed; slot++) {
        const struct row_group *group = &hit->groups[slot];
        const char *name = hit->rule->group_names[slot];
        if (group->is_whole)
            continue;
        struct styled_line *row = labelled(number++ ? "" : "groups");
        if (name)
            styled_line_addf(row, in_colour(colour_of_rule(page->workbench, hit->rule)), "{%s} ",
                             name);
        else
            styled_line_addf(row, in_colour(colour_of_rule(page->workbench, hit->rule)), "{%zu} ",
                             slot);
        if (group->value.data)
            styled_line_add_bytes(row, PLAIN, group->value);
        else
            styled_line_add(row, FAINT, "took no part in the match");
        page_add_wrapped(page, row, LABEL_WIDTH + 2);
    }
}

void page_add_verdict(struct page *page, const struct detail *detail)
{
    const struct row *row = &detail->row;
    for (size_t i = 0; i < row->destination_count; i++)
        add_destination(page, &row->destinations[i]);
    if (!row->destination_count)
        add_nowhere(page, row->outcome);
    add_trials(page, detail);
    for (size_t i = 0; i < row->hit_count; i++)
        add_groups(page, &row->hits[i]);
}
