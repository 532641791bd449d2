#include "tui/base/text.h"
#include "tui/workbench/draw/draw.h"

enum { SHARE_WIDTH = 7, RATE_WIDTH = 9, WIDTH_FOR_BARS = 60 };

/* One row of the list, before it is laid out. */
struct listed {
    struct ribbon *label, *destination;
    uint64_t records;
    enum ink ink;
    const struct rule *shadowed_by; /* set if earlier rules take all its matches */
    bool is_off;
    double rate;
};

struct columns {
    int label, destination, count, bar;
};

size_t rule_list_length(const struct bench *bench)
{
    const struct counts *counts = bench_counts(bench);
    return counts->rules->rule_count + 1 + (counts->outcomes[OUTCOME_UNDECIDED] > 0) +
           (bench->job.since.known || bench->job.until.known);
}

static size_t highlighted(const struct bench *bench)
{
    return bench->draft.rule != NO_RULE ? bench->draft.rule : bench->selected;
}

size_t first_listed_rule(const struct bench *bench, int height)
{
    int hidden = MAX((int)rule_list_length(bench) - height, 0);
    return (size_t)CLAMP((int)highlighted(bench) - height / 2, 0, hidden);
}

static void add_manner(struct ribbon *row, const struct rule *rule, const struct rule_count *count)
{
    const struct vocabulary *vocabulary = rule_store_vocabulary();
    if (rule->to && template_fields(rule->to))
        ribbon_addf(row, FAINT, " (%s%s)", text_count(count->file_count).text,
                    count->has_more_files ? "+" : "");
    if (rule->reducer != NO_REDUCER)
        ribbon_addf(row, FAINT, " %s", vocabulary->reducers[rule->reducer].name);
    if (rule->format)
        ribbon_addf(row, FAINT, " %s", vocabulary->formats[rule->format].name);
    if (count->copies)
        ribbon_addf(row, FAINT, " +%s", text_count(count->copies).text);
    if (rule->continues)
        ribbon_add(row, FAINT, " ↓");
}

static struct listed list_rule(const struct counts *counts, const struct rule *rule)
{
    const struct rule_count *count = &counts->by_rule[rule->index];
    struct listed listed = { ribbon_new(),
                             ribbon_new(),
                             count->taken,
                             rule->enabled ? rule_ink(rule->index) : INK_FAINT,
                             count->taken ? NULL : count->shadowed_by,
                             .is_off = !rule->enabled };
    ribbon_addf(listed.label, FAINT, "%2zu ", rule->index + 1);
    ribbon_add(listed.label, inked(listed.ink), rule->enabled ? "● " : "○ ");
    add_conditions(listed.label, rule, rule->enabled ? PLAIN : FAINT);
    ribbon_add(listed.destination, FAINT, rule->to ? "→ " : "✗ ");
    ribbon_add(listed.destination, bold(listed.ink),
               rule->to ? template_source(rule->to) : "dropped");
    add_manner(listed.destination, rule, count);
    return listed;
}

static struct listed list_outcome(const struct counts *counts, enum outcome outcome,
                                  const char *label, const char *file)
{
    enum ink ink = outcome == OUTCOME_UNDECIDED ? INK_BAD : INK_FAINT;
    struct listed listed = { ribbon_new(), ribbon_new(), counts->outcomes[outcome], .ink = ink };
    ribbon_addf(listed.label, inked(ink), "     %s", label);
    ribbon_add(listed.destination, FAINT, file ? "→ " : "  not written");
    ribbon_add(listed.destination, STRONG, file ? file : "");
    return listed;
}

static struct listed list_row(const struct bench *bench, size_t index)
{
    const struct counts *counts = bench_counts(bench);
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
    listed.rate = rates_get(&bench->rates, rules, index);
    return listed;
}

static struct columns fit_columns(const struct bench *bench, const struct listed *list, int count)
{
    struct columns columns = { 0 };
    for (int i = 0; i < count; i++) {
        columns.label = MAX(columns.label, list[i].label->width);
        columns.destination = MAX(columns.destination, list[i].destination->width);
    }
    columns.count = (int)strlen(text_count(preview_counts(bench->preview)->records).text) + 3;
    columns.bar = bench->width >= WIDTH_FOR_BARS ? CLAMP(bench->width / 6, 14, 30) : 0;
    int room = bench->width - columns.count - SHARE_WIDTH - columns.bar - 3 -
               (bench->follows ? RATE_WIDTH : 0);
    int most = MAX(MAX(room * 2 / 5, room - columns.label - 1), 0);
    columns.destination = MIN(MAX(columns.destination, room / 3), most);
    columns.label = MAX(room - columns.destination - 1, 0);
    return columns;
}

static void add_figures(struct ribbon *row, const struct bench *bench, const struct listed *listed,
                        struct columns columns)
{
    const struct counts *counts = bench_counts(bench);
    struct style style = counts->complete ? PLAIN : FAINT;
    if (listed->is_off) {
        ribbon_addf(row, FAINT, "%*s ", columns.count - 1, "off");
        return;
    }
    ribbon_addf(row, style, "%*s%s%*s ", columns.count - 1, text_count(listed->records).text,
                counts->complete ? " " : "+", SHARE_WIDTH,
                text_share(listed->records, counts->records).text);
    if (bench->follows)
        ribbon_addf(row, listed->rate > 0 ? bold(INK_GOOD) : FAINT, "%*s/s ", RATE_WIDTH - 3,
                    text_count((uint64_t)(listed->rate + 0.9)).text);
    if (listed->shadowed_by)
        ribbon_addf(row, inked(INK_WARNING), "shadowed by %zu", listed->shadowed_by->index + 1);
    else
        add_bar(row, listed->ink, listed->records, counts->records, columns.bar);
}

void draw_rules(const struct bench *bench, int height, GPtrArray *rows)
{
    size_t first = first_listed_rule(bench, height);
    struct listed *list = g_new(struct listed, height + 1);
    for (int i = 0; i < height; i++)
        list[i] = list_row(bench, first + (size_t)i);
    struct columns columns = fit_columns(bench, list, height);
    for (int i = 0; i < height; i++) {
        struct ribbon *row = ribbons_add(rows);
        bool is_selected = first + (size_t)i == highlighted(bench) && rule_list_length(bench) > 1;
        ribbon_add(row, bold(INK_ACCENT), is_selected ? "▸" : " ");
        ribbon_fit(list[i].label, columns.label);
        ribbon_fit(list[i].destination, columns.destination);
        ribbon_take(row, list[i].label);
        ribbon_add(row, PLAIN, " ");
        ribbon_take(row, list[i].destination);
        add_figures(row, bench, &list[i], columns);
        if (first + (size_t)i == highlighted(bench) && bench->rules_have_focus)
            ribbon_select(row, bench->width);
    }
    g_free(list);
}
