#include "tui/base/text.h"
#include "tui/workbench/draw/draw.h"

enum { SHARE_WIDTH = 7, RATE_WIDTH = 9, WIDTH_FOR_BARS = 60 };

/* One row of the list, before it is laid out. */
struct listed {
    struct styled_line *label, *destination, *losses;
    uint64_t records;
    enum colour colour;
    const struct rule *shadowed_by; /* set if earlier rules take all its matches */
    bool is_off;
    double rate;
};

struct widths {
    int label, destination, count, losses, bar;
};

size_t rule_list_length(const struct workbench *workbench)
{
    const struct counts *counts = workbench_counts(workbench);
    return counts->rules->rule_count + 1 + (counts->outcomes[OUTCOME_UNDECIDED] > 0) +
           (workbench->job.since.known || workbench->job.until.known ||
            counts->rules->filter_count);
}

static size_t highlighted(const struct workbench *workbench)
{
    return workbench->draft.rule != NO_RULE ? workbench->draft.rule : workbench->selected;
}

/* The unmatched, and the rows after it, keep their place at the bottom while the rules scroll. */
static int rows_for_rules(const struct workbench *workbench, int height)
{
    size_t rules = workbench_counts(workbench)->rules->rule_count;
    int others = (int)(rule_list_length(workbench) - rules);
    int least = height > 1 || workbench->rules_have_focus;
    return MIN((int)rules, MAX(height - others, MIN(least, height)));
}

size_t first_listed_rule(const struct workbench *workbench, int height)
{
    int shown = rows_for_rules(workbench, height);
    int hidden = (int)workbench_counts(workbench)->rules->rule_count - shown;
    return (size_t)CLAMP((int)highlighted(workbench) - shown / 2, 0, hidden);
}

static size_t index_on_row(const struct workbench *workbench, int height, int row)
{
    int shown = rows_for_rules(workbench, height);
    return row < shown ? first_listed_rule(workbench, height) + (size_t)row
                       : workbench_counts(workbench)->rules->rule_count + (size_t)(row - shown);
}

size_t rule_on_row(const struct workbench *workbench, int height, int row)
{
    return MIN(index_on_row(workbench, height, row), workbench->book.rules->rule_count);
}

static void add_manner(struct styled_line *row, const struct rule *rule,
                       const struct rule_count *count)
{
    const struct vocabulary *vocabulary = rule_store_vocabulary();
    if (rule->to && template_uses(rule->to))
        styled_line_addf(row, FAINT, " (%s%s)", text_count(rule_count_files(count)).text,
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

/* A rule that is optional, or takes every record, is meant to get only what others leave. */
static void add_losses(struct listed *listed, const struct rule *rule,
                       const struct rule_count *count)
{
    if (!count->shadowed_by || !rule->test_count || rule->optional)
        return;
    if (!count->taken)
        listed->shadowed_by = count->shadowed_by;
    styled_line_addf(listed->losses, in_colour(COLOUR_WARNING), "%s lost to %zu ",
                     text_count(count->shadowed).text, count->shadowed_by->index + 1);
}

static struct listed list_rule(const struct workbench *workbench, const struct rule *rule)
{
    const struct rule_count *count = &workbench_counts(workbench)->by_rule[rule->index];
    struct listed listed = { styled_line_new(),
                             styled_line_new(),
                             styled_line_new(),
                             count->taken,
                             rule->enabled ? colour_of_rule(workbench, rule) : COLOUR_FAINT,
                             .is_off = !rule->enabled };
    styled_line_addf(listed.label, FAINT, "%2zu ", rule->index + 1);
    styled_line_add(listed.label, in_colour(listed.colour), rule->enabled ? "● " : "○ ");
    int left = listed.label->width;
    styled_line_add(listed.label, rule->enabled ? STRONG : FAINT, rule->name);
    styled_line_shorten(listed.label, left + workbench->width / 5);
    styled_line_add(listed.label, PLAIN, "  ");
    add_pattern_tests(listed.label, rule, rule->enabled ? PLAIN : FAINT);
    styled_line_add(listed.destination, FAINT, rule->to ? "→ " : "✗ ");
    styled_line_add(listed.destination, bold(listed.colour),
                    rule->to ? template_source(rule->to) : "dropped");
    add_manner(listed.destination, rule, count);
    if (is_writing_live(&workbench->run) && !workbench->draft.rules &&
        runner_rule_count(workbench->run.runner, rule->name, &listed.records))
        styled_line_add(listed.destination, FAINT, " (this run)");
    add_losses(&listed, rule, count);
    return listed;
}

static struct listed list_outcome(const struct counts *counts, enum outcome outcome,
                                  const char *label, const char *file)
{
    enum colour colour = outcome == OUTCOME_UNDECIDED ? COLOUR_BAD : COLOUR_FAINT;
    struct listed listed = { styled_line_new(), styled_line_new(), styled_line_new(),
                             counts->outcomes[outcome], .colour = colour };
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
        return list_outcome(counts, OUTCOME_FILTERED,
                            rules->filter_count ? "filtered out" : "outside the time range", NULL);
    struct listed listed =
        index < rules->rule_count
            ? list_rule(workbench, &rules->rules[index])
            : list_outcome(counts, OUTCOME_UNMATCHED, "unmatched",
                           rules->unmatched ? template_source(rules->unmatched) : NULL);
    listed.rate = rates_get(&workbench->rates, rules, index);
    return listed;
}

static struct widths fit_widths(const struct workbench *workbench, const struct listed *list,
                                int count)
{
    struct widths widths = { 0 };
    for (int i = 0; i < count; i++) {
        widths.label = MAX(widths.label, list[i].label->width);
        widths.destination = MAX(widths.destination, list[i].destination->width);
        if (!list[i].shadowed_by)
            widths.losses = MAX(widths.losses, list[i].losses->width);
    }
    widths.count = (int)strlen(text_count(preview_counts(workbench->preview)->records).text) + 3;
    widths.bar = workbench->width >= WIDTH_FOR_BARS ? CLAMP(workbench->width / 6, 14, 30) : 0;
    /* The losses take their room from the bars, as far as those have it. */
    widths.losses = MIN(widths.losses, workbench->width / 4);
    widths.bar = MAX(widths.bar - widths.losses, 0);
    int room = workbench->width - widths.count - SHARE_WIDTH - widths.losses - widths.bar - 3 -
               (workbench->follows ? RATE_WIDTH : 0);
    int most = MAX(MAX(room * 2 / 5, room - widths.label - 1), 0);
    widths.destination = MIN(MAX(widths.destination, room / 3), most);
    widths.label = MAX(room - widths.destination - 1, 0);
    return widths;
}

static void add_figures(struct styled_line *row, const struct workbench *workbench,
                        const struct listed *listed, struct widths widths)
{
    const struct counts *counts = workbench_counts(workbench);
    struct style style = counts->complete ? PLAIN : FAINT;
    if (listed->is_off) {
        styled_line_addf(row, FAINT, "%*s ", widths.count - 1, "off");
        return;
    }
    styled_line_addf(row, style, "%*s%s%*s ", widths.count - 1, text_count(listed->records).text,
                     counts->complete ? " " : "+", SHARE_WIDTH,
                     text_share(listed->records, counts->records).text);
    if (workbench->follows)
        styled_line_addf(row, listed->rate > 0 ? bold(COLOUR_GOOD) : FAINT, "%*s/s ",
                         RATE_WIDTH - 3, text_count((uint64_t)(listed->rate + 0.9)).text);
    if (listed->shadowed_by) {
        styled_line_addf(row, in_colour(COLOUR_WARNING), "shadowed by %zu",
                         listed->shadowed_by->index + 1);
        return;
    }
    add_bar(row, listed->colour, listed->records, counts->records, widths.bar);
    styled_line_add_part(row, listed->losses, 0, widths.losses);
}

void draw_rules(const struct workbench *workbench, int height, GPtrArray *rows)
{
    struct listed *list = g_new(struct listed, height + 1);
    for (int i = 0; i < height; i++)
        list[i] = list_row(workbench, index_on_row(workbench, height, i));
    struct widths widths = fit_widths(workbench, list, height);
    for (int i = 0; i < height; i++) {
        struct styled_line *row = styled_lines_add(rows);
        bool is_selected = index_on_row(workbench, height, i) == highlighted(workbench);
        styled_line_add(row, bold(COLOUR_ACCENT),
                        is_selected && rule_list_length(workbench) > 1 ? "▸" : " ");
        styled_line_fit(list[i].label, widths.label);
        styled_line_fit(list[i].destination, widths.destination);
        styled_line_take(row, list[i].label);
        styled_line_add(row, PLAIN, " ");
        styled_line_take(row, list[i].destination);
        add_figures(row, workbench, &list[i], widths);
        styled_line_free(list[i].losses);
        if (is_selected && workbench->rules_have_focus)
            styled_line_select(row, workbench->width);
    }
    g_free(list);
}
