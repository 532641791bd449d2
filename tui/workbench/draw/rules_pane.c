#include "tui/base/text.h"
#include "tui/workbench/draw/draw.h"

enum { SHARE_WIDTH = 7, RATE_WIDTH = 9, WIDTH_FOR_BARS = 60 };

/* One row of the list, before it is laid out. */
struct listed {
    struct styled_line *label, *destination;
    uint64_t records;
    enum colour colour;
    const struct rule *shadowed_by; /* set if earlier rules take all its matches */
    bool is_off;
    double rate;
};

struct columns {
    int label, destination, count, bar;
};

size_t rule_list_length(const struct workbench *workbench)
{
    const struct counts *counts = workbench_counts(workbench);
    return counts->rules->rule_count + 1 + (counts->outcomes[OUTCOME_UNDECIDED] > 0) +
           (workbench->job.since.known || workbench->job.until.known);
}

static size_t highlighted(const struct workbench *workbench)
{
    return workbench->draft.rule != NO_RULE ? workbench->draft.rule : workbench->selected;
}

size_t first_listed_rule(const struct workbench *workbench, int height)
{
    int hidden = MAX((int)rule_list_length(workbench) - height, 0);
    return (size_t)CLAMP((int)highlighted(workbench) - height / 2, 0, hidden);
}

static void add_manner(struct styled_line *row, const struct rule *rule,
                       const struct rule_count *count)
{
    const struct vocabulary *vocabulary = rule_store_vocabulary();
    if (rule->to && template_uses(rule->to))
        styled_line_addf(row, FAINT, " (%s%s)", text_count(count->file_count).text,
                         count->has_more_files ? "+" : "");
    if (rule->reducer != NO_REDUCER)
        styled_line_addf(row, FAINT, " %s", vocabulary->reducers[rule->reducer].name);
    if (rule->format)
        styled_line_addf(row, FAINT, " %s", vocabulary->formats[rule->format].name);
    if (count->copies)
        styled_line_addf(row, FAINT, " +%s", text_count(count->copies).text);
    if (rule->continues)
        styled_line_add(row, FAINT, " ↓");
}

static struct listed list_rule(const struct counts *counts, const struct rule *rule)
{
    const struct rule_count *count = &counts->by_rule[rule->index];
    struct listed listed = { styled_line_new(),
                             styled_line_new(),
                             count->taken,
                             rule->enabled ? rule_colour(rule->index) : COLOUR_FAINT,
                             count->taken ? NULL : count->shadowed_by,
                             .is_off = !rule->enabled };
    styled_line_addf(listed.label, FAINT, "%2zu ", rule->index + 1);
    styled_line_add(listed.label, in_colour(listed.colour), rule->enabled ? "● " : "○ ");
    add_pattern_tests(listed.label, rule, rule->enabled ? PLAIN : FAINT);
    styled_line_add(listed.destination, FAINT, rule->to ? "→ " : "✗ ");
    styled_line_add(listed.destination, bold(listed.colour),
                    rule->to ? template_source(rule->to) : "dropped");
    add_manner(listed.destination, rule, count);
    return listed;
}

static struct listed list_outcome(const struct counts *counts, enum outcome outcome,
                                  const char *label, const char *file)
{
    enum colour colour = outcome == OUTCOME_UNDECIDED ? COLOUR_BAD : COLOUR_FAINT;
    struct listed listed = { styled_line_new(), styled_line_new(), counts->outcomes[outcome],
                             .colour = colour };
    styled_line_addf(listed.label, in_colour(colour), "     %s", label);
    styled_line_add(listed.destination, FAINT, file ? "→ " : "  not written");
    styled_line_add(listed.destination, STRONG, file ? file : "");
    return listed;
}

static struct listed list_row(const struct workbench *workbench, size_t index)
{
    const struct counts *counts = workbench_counts(workbench);
    const struct ruleset *rules = counts->rules;
    if (index == rules->rule_count + 1 && counts->outcomes[OUTCOME_UNDECIDED])
        return list_outcome(counts, OUTCOME_UNDECIDED, "a pattern gave up", UNDECIDED_FILE);
    if (index > rules->rule_count)
        return list_outcome(counts, OUTCOME_FILTERED, "outside the time range", NULL);
    struct listed listed =
        index < rules->rule_count
            ? list_rule(counts, &rules->rules[index])
            : list_outcome(counts, OUTCOME_UNMATCHED, "unmatched",
                           rules->unmatched ? template_source(rules->unmatched) : NULL);
    listed.rate = rates_get(&workbench->rates, rules, index);
    return listed;
}

static struct columns fit_columns(const struct workbench *workbench, const struct listed *list,
                                  int count)
{
    struct columns columns = { 0 };
    for (int i = 0; i < count; i++) {
        columns.label = MAX(columns.label, list[i].label->width);
        columns.destination = MAX(columns.destination, list[i].destination->width);
    }
    columns.count = (int)strlen(text_count(preview_counts(workbench->preview)->records).text) + 3;
    columns.bar = workbench->width >= WIDTH_FOR_BARS ? CLAMP(workbench->width / 6, 14, 30) : 0;
    int room = workbench->width - columns.count - SHARE_WIDTH - columns.bar - 3 -
               (workbench->follows ? RATE_WIDTH : 0);
    int most = MAX(MAX(room * 2 / 5, room - columns.label - 1), 0);
    columns.destination = MIN(MAX(columns.destination, room / 3), most);
    columns.label = MAX(room - columns.destination - 1, 0);
    return columns;
}

static void add_figures(struct styled_line *row, const struct workbench *workbench,
                        const struct listed *listed, struct columns columns)
{
    const struct counts *counts = workbench_counts(workbench);
    struct style style = counts->complete ? PLAIN : FAINT;
    if (listed->is_off) {
        styled_line_addf(row, FAINT, "%*s ", columns.count - 1, "off");
        return;
    }
    styled_line_addf(row, style, "%*s%s%*s ", columns.count - 1, text_count(listed->records).text,
                     counts->complete ? " " : "+", SHARE_WIDTH,
                     text_share(listed->records, counts->records).text);
    if (workbench->follows)
        styled_line_addf(row, listed->rate > 0 ? bold(COLOUR_GOOD) : FAINT, "%*s/s ",
                         RATE_WIDTH - 3, text_count((uint64_t)(listed->rate + 0.9)).text);
    if (listed->shadowed_by)
        styled_line_addf(row, in_colour(COLOUR_WARNING), "shadowed by %zu",
                         listed->shadowed_by->index + 1);
    else
        add_bar(row, listed->colour, listed->records, counts->records, columns.bar);
}

void draw_rules(const struct workbench *workbench, int height, GPtrArray *rows)
{
    size_t first = first_listed_rule(workbench, height);
    struct listed *list = g_new(struct listed, height + 1);
    for (int i = 0; i < height; i++)
        list[i] = list_row(workbench, first + (size_t)i);
    struct columns columns = fit_columns(workbench, list, height);
    for (int i = 0; i < height; i++) {
        struct styled_line *row = styled_lines_add(rows);
        bool is_selected =
            first + (size_t)i == highlighted(workbench) && rule_list_length(workbench) > 1;
        styled_line_add(row, bold(COLOUR_ACCENT), is_selected ? "▸" : " ");
        styled_line_fit(list[i].label, columns.label);
        styled_line_fit(list[i].destination, columns.destination);
        styled_line_take(row, list[i].label);
        styled_line_add(row, PLAIN, " ");
        styled_line_take(row, list[i].destination);
        add_figures(row, workbench, &list[i], columns);
        if (first + (size_t)i == highlighted(workbench) && workbench->rules_have_focus)
            styled_line_select(row, workbench->width);
    }
    g_free(list);
}
