#include "tui/base/text.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/draw/draw.h"

enum { MOST_GROUP_ROWS = 3, WIDEST_VALUE = 28, MOST_NAMED_FILES = 8 };

static void add_value(struct ribbon *row, struct style style, struct bytes value, uint64_t records)
{
    struct ribbon *shown = ribbon_new();
    ribbon_add_bytes(shown, style, value.len ? value : bytes_of("(empty)"));
    ribbon_shorten(shown, WIDEST_VALUE);
    ribbon_take(row, shown);
    ribbon_addf(row, FAINT, " %s  ", text_count(records).text);
}

static void add_group(struct ribbon *row, const struct rule *rule, const struct group_values *group)
{
    const char *name = rule->group_names[group->slot];
    if (!group->distinct)
        return;
    if (name)
        ribbon_addf(row, STRONG, "{%s} ", name);
    else
        ribbon_addf(row, STRONG, "{%zu} ", group->slot);
    ribbon_addf(row, FAINT, "%s%s value%s: ", text_count(group->distinct).text,
                group->has_more ? "+" : "", text_plural(group->distinct));
    for (size_t i = 0; i < group->count; i++)
        add_value(row, inked(rule_ink(rule->index)), group->values[i].value,
                  group->values[i].records);
}

static void describe_hits(const struct counts *counts, const struct rule *rule, GPtrArray *rows)
{
    const struct rule_count *count = &counts->by_rule[rule->index];
    uint64_t hits = count->taken + count->shadowed, undecided = counts->outcomes[OUTCOME_UNDECIDED];
    struct ribbon *row = ribbons_add(rows);
    ribbon_addf(row, hits || !counts->complete ? STRONG : bold(INK_WARNING), "%s%s hit%s",
                text_count(hits).text, counts->complete ? "" : "+", text_plural(hits));
    if (count->shadowed)
        ribbon_addf(row, inked(INK_WARNING), ", %s taken by an earlier rule",
                    text_count(count->shadowed).text);
    if (undecided)
        ribbon_addf(row, inked(INK_BAD), ", gave up on %s", text_count(undecided).text);
    for (size_t i = 0; i < MIN(counts->group_count, MOST_GROUP_ROWS); i++) {
        const struct group_values *group = &counts->groups[i];
        if (group->slot == 0 && group->distinct < 2)
            continue;
        if (counts->group_count > 1)
            row = ribbons_add(rows);
        else
            ribbon_add(row, PLAIN, "   ");
        add_group(row, rule, group);
    }
}

static void describe_files(const struct counts *counts, const struct rule *rule, struct ribbon *row)
{
    const struct rule_count *count = &counts->by_rule[rule->index];
    ribbon_addf(row, STRONG, "%s%s file%s: ", text_count(count->file_count).text,
                count->has_more_files || !counts->complete ? "+" : "",
                text_plural(count->file_count));
    for (size_t i = 0; i < MIN(count->file_count, MOST_NAMED_FILES); i++) {
        g_autofree char *path = shown_path(count->files[i].path);
        add_value(row, inked(rule_ink(rule->index)), bytes_of(path), count->files[i].records);
    }
}

static void describe_destination(const struct bench *bench, const struct rule *rule,
                                 struct ribbon *row)
{
    const char *text = bench->prompt.editor.text->str;
    if (!*text)
        ribbon_add(row, inked(INK_WARNING), "no file: these records are not written");
    else if (rule && rule->to && template_fields(rule->to))
        describe_files(bench_counts(bench), rule, row);
    else if (g_str_equal(text, "-"))
        ribbon_add(row, FAINT, "standard output");
    else if (bench->prompt.editor.is_proposal)
        ribbon_addf(row, FAINT, "Enter takes this name in %s/; typing replaces it",
                    bench->job.output_folder);
    else
        ribbon_addf(row, FAINT, "a file in %s/; {1} or {time:%%F} makes one for each value",
                    bench->job.output_folder);
}

static void describe_grouping(const struct bench *bench, struct ribbon *row)
{
    const struct counts *counts = bench_counts(bench);
    ribbon_addf(row, STRONG, "%s%s record%s", text_count(counts->records).text,
                counts->complete ? "" : "+", text_plural(counts->records));
    if (counts->rules->record_start)
        ribbon_add(row, FAINT, "   a line that matches starts one, and other lines continue it");
    else
        ribbon_addf(row, FAINT, "   without a pattern, %s starts one",
                    counts->rules->multiline ? "a timestamp" : "each line");
}

static void describe_condition(const struct bench *bench, const struct rule *rule, GPtrArray *rows)
{
    guint first = rows->len;
    if (rule)
        describe_hits(bench_counts(bench), rule, rows);
    else
        ribbon_addf(ribbons_add(rows), FAINT, "type %s; with nothing, the rule takes every record",
                    bench->prompt.is_literal ? "the text to find" : "a regex to look for");
    if (entry_ignores_case(&bench->entry))
        ribbon_add(rows->pdata[first], inked(INK_ACCENT), "  (any case)");
}

void describe_entry(const struct bench *bench, GPtrArray *rows)
{
    const struct draft *draft = &bench->draft;
    const struct rule *rule = draft->rule == NO_RULE ? NULL : &draft->rules->rules[draft->rule];
    switch (bench->entry.key) {
    case RULEKEY_MATCH:
    case RULEKEY_CONTAINS:
    case RULEKEY_JSON:
    case RULEKEY_UNLESS:
        describe_condition(bench, rule, rows);
        break;
    case RULEKEY_TO:
    case RULEKEY_UNMATCHED:
        describe_destination(bench, rule, ribbons_add(rows));
        break;
    case RULEKEY_RECORD_START:
        describe_grouping(bench, ribbons_add(rows));
        break;
    default:
        ribbon_add(ribbons_add(rows), FAINT, rule_keys[bench->entry.key].help);
    }
}
