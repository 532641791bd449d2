#include "tui/workbench/draw/draw.h"
#include "tui/workbench/sheets/sheets.h"

enum { LABEL_WIDTH = 9, MOST_RULES_THAT_MISSED = 6 };

static struct ribbon *labelled(const char *label)
{
    struct ribbon *row = ribbon_new();
    ribbon_add(row, FAINT, label);
    ribbon_fill(row, PLAIN, " ", LABEL_WIDTH);
    return row;
}

static void add_destination(struct page *page, const struct row_destination *to)
{
    g_autofree char *path = shown_path(to->path);
    struct ribbon *row = labelled("goes to");
    ribbon_add(row, to->rule ? bold(rule_ink(to->rule->index)) : STRONG, path);
    if (to->rule && to->cause != DELIVERY_TAKEN)
        ribbon_addf(row, PLAIN, ", as %s a record that %s took",
                    to->cause == DELIVERY_NEIGHBOUR ? "a neighbour of" : "related to",
                    to->rule->name);
    page_add_wrapped(page, row, LABEL_WIDTH);
    for (size_t at = 0; at < to->written.len;) {
        struct bytes line = bytes_first_line(bytes_slice(to->written, at, to->written.len));
        row = labelled(at ? "" : "as");
        ribbon_add_bytes(row, PLAIN, line);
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
        [OUTCOME_FILTERED] = "its time is outside --since and --until",
    };
    struct ribbon *row = labelled("goes to");
    ribbon_addf(row, PLAIN, "no file: %s", reasons[outcome]);
    page_add_wrapped(page, row, LABEL_WIDTH);
}

static void add_obstacle(struct ribbon *row, const struct condition *obstacle)
{
    const char *source = pattern_source(obstacle->pattern);
    if (obstacle->kind == CONDITION_CONTAINS)
        ribbon_addf(row, FAINT, "does not find %s", source);
    else if (obstacle->kind == CONDITION_UNLESS)
        ribbon_addf(row, FAINT, "excludes it by unless = %s", source);
    else if (obstacle->kind == CONDITION_JSON)
        ribbon_addf(row, FAINT, "finds no field %s that matches %s", obstacle->json_path, source);
    else
        ribbon_addf(row, FAINT, "finds no match for %s", source);
}

static void add_trial(struct page *page, const struct rule *rule, struct trial trial)
{
    struct ribbon *row = labelled(rule->index ? "" : "because");
    ribbon_addf(row, inked(rule_ink(rule->index)), "%zu %s ", rule->index + 1, rule->name);
    if (trial.result == TRIAL_TOOK) {
        ribbon_addf(row, STRONG, "%s it", rule->drops ? "drops" : "takes");
        ribbon_add(row, PLAIN, rule->condition_count ? ": " : ", as it does ");
        add_conditions(row, rule, PLAIN);
    } else if (trial.result == TRIAL_SHADOWED) {
        ribbon_add(row, inked(INK_WARNING), "matches too, but an earlier rule took it");
    } else if (trial.result == TRIAL_GAVE_UP) {
        ribbon_addf(row, inked(INK_BAD), "gave up on it in %s",
                    pattern_source(trial.obstacle->pattern));
    } else if (trial.result == TRIAL_DISABLED) {
        ribbon_add(row, FAINT, "is switched off");
    } else {
        add_obstacle(row, trial.obstacle);
    }
    page_add_wrapped(page, row, LABEL_WIDTH + 2);
}

static void add_trials(struct page *page, const struct explanation *explanation)
{
    size_t missed = 0;
    for (size_t i = 0; i < explanation->rules->rule_count; i++) {
        struct trial trial = explanation->trials[i];
        bool misses = trial.result == TRIAL_STOPPED || trial.result == TRIAL_DISABLED;
        missed += misses;
        if (!misses || missed <= MOST_RULES_THAT_MISSED)
            add_trial(page, &explanation->rules->rules[i], trial);
    }
    if (missed <= MOST_RULES_THAT_MISSED)
        return;
    struct ribbon *row = labelled("");
    ribbon_addf(row, FAINT, "and %zu more that do not match", missed - MOST_RULES_THAT_MISSED);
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
        struct ribbon *row = labelled(number++ ? "" : "groups");
        if (name)
            ribbon_addf(row, inked(rule_ink(hit->rule->index)), "{%s} ", name);
        else
            ribbon_addf(row, inked(rule_ink(hit->rule->index)), "{%zu} ", slot);
        if (group->value.data)
            ribbon_add_bytes(row, PLAIN, group->value);
        else
            ribbon_add(row, FAINT, "took no part in the match");
        page_add_wrapped(page, row, LABEL_WIDTH + 2);
    }
}

void page_add_verdict(struct page *page, const struct explanation *explanation)
{
    const struct row *row = &explanation->row;
    for (size_t i = 0; i < row->destination_count; i++)
        add_destination(page, &row->destinations[i]);
    if (!row->destination_count)
        add_nowhere(page, row->outcome);
    add_trials(page, explanation);
    for (size_t i = 0; i < row->hit_count; i++)
        add_groups(page, &row->hits[i]);
}
