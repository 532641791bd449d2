#include "tui/base/text.h"
#include "tui/workbench/actions/actions.h"
#include "tui/workbench/draw/draw.h"

enum { MAX_GROUP_ROWS = 3, MAX_VALUE_WIDTH = 28, MAX_NAMED_FILES = 8 };

static void add_value(struct styled_line *row, struct style style, struct bytes value,
                      uint64_t records)
{
    struct styled_line *shown = styled_line_new();
    styled_line_add_bytes(shown, style, value.len ? value : bytes_of("(empty)"));
    styled_line_shorten(shown, MAX_VALUE_WIDTH);
    styled_line_take(row, shown);
    styled_line_addf(row, FAINT, " %s  ", text_count(records).text);
}

static void add_group(struct styled_line *row, const struct rule *rule, enum colour colour,
                      const struct group_values *group)
{
    const char *name = rule->group_names[group->slot];
    if (!group->distinct)
        return;
    if (name)
        styled_line_addf(row, STRONG, "{%s} ", name);
    else
        styled_line_addf(row, STRONG, "{%zu} ", group->slot);
    styled_line_addf(row, FAINT, "%s%s value%s: ", text_count(group->distinct).text,
                     group->has_more ? "+" : "", text_plural(group->distinct));
    for (size_t i = 0; i < group->count; i++)
        add_value(row, in_colour(colour), group->values[i].value, group->values[i].records);
}

static void describe_near_misses(const struct counts *counts, bool has_hits, GPtrArray *rows)
{
    const uint64_t *records = counts->near_misses.records;
    const char *more = counts->near_misses.is_partial || !counts->complete ? "+" : "";
    struct style style = in_colour(COLOUR_WARNING);
    if (!has_hits && records[MISS_TEXT])
        styled_line_addf(styled_lines_add(rows), style, "As plain text it has %s%s: press Tab",
                         text_count(records[MISS_TEXT]).text, more);
    if (!has_hits && records[MISS_CASE])
        styled_line_addf(styled_lines_add(rows), style,
                         "Ignoring letter case gives %s%s: press Ctrl-O",
                         text_count(records[MISS_CASE]).text, more);
    if (records[MISS_LETTERS])
        styled_line_addf(styled_lines_add(rows), style,
                         "\\w misses non-ASCII letters in %s%s record%s: begin with %s",
                         text_count(records[MISS_LETTERS]).text, more,
                         text_plural(records[MISS_LETTERS]), LETTERS_OF_ANY_SCRIPT);
}

static void describe_thief(const struct workbench *workbench, GPtrArray *rows)
{
    if (!workbench->entry.is_new_rule || !new_rule_is_shadowed(workbench))
        return;
    const struct rule *thief =
        workbench_counts(workbench)->by_rule[workbench->draft.rule].shadowed_by;
    styled_line_addf(styled_lines_add(rows), in_colour(COLOUR_WARNING),
                     "Ctrl-X puts it above rule %zu (%s), which takes them first", thief->index + 1,
                     thief->name);
}

static void describe_hits(const struct workbench *workbench, const struct rule *rule,
                          GPtrArray *rows)
{
    const struct counts *counts = workbench_counts(workbench);
    const struct rule_count *count = &counts->by_rule[rule->index];
    uint64_t hits = count->taken + count->shadowed, undecided = counts->outcomes[OUTCOME_UNDECIDED];
    struct styled_line *row = styled_lines_add(rows);
    styled_line_addf(row, hits || !counts->complete ? STRONG : bold(COLOUR_WARNING), "%s%s hit%s",
                     text_count(hits).text, counts->complete ? "" : "+", text_plural(hits));
    if (count->shadowed)
        styled_line_addf(row, in_colour(COLOUR_WARNING), ", %s taken by an earlier rule",
                         text_count(count->shadowed).text);
    if (undecided)
        styled_line_addf(row, in_colour(COLOUR_BAD), ", gave up on %s", text_count(undecided).text);
    for (size_t i = 0; i < MIN(counts->group_count, MAX_GROUP_ROWS); i++) {
        const struct group_values *group = &counts->groups[i];
        if (group->slot == 0 && group->distinct < 2)
            continue;
        if (counts->group_count > 1)
            row = styled_lines_add(rows);
        else
            styled_line_add(row, PLAIN, "   ");
        add_group(row, rule, colour_of_rule(workbench, rule), group);
    }
    describe_thief(workbench, rows);
    describe_near_misses(counts, hits, rows);
}

static void describe_files(const struct workbench *workbench, const struct rule *rule,
                           struct styled_line *row)
{
    const struct counts *counts = workbench_counts(workbench);
    const struct rule_count *count = &counts->by_rule[rule->index];
    styled_line_addf(row, STRONG, "%s%s file%s: ", text_count(rule_count_files(count)).text,
                     count->has_more_files || !counts->complete ? "+" : "",
                     text_plural(rule_count_files(count)));
    for (size_t i = 0; i < MIN(count->file_count, MAX_NAMED_FILES); i++) {
        g_autofree char *path = shown_path(count->files[i].path);
        add_value(row, in_colour(file_colour(workbench, count->files[i].path)), bytes_of(path),
                  count->files[i].records);
    }
}

static void describe_destination(const struct workbench *workbench, const struct rule *rule,
                                 struct styled_line *row)
{
    const char *text = workbench->prompt.editor.text->str;
    if (!*text)
        styled_line_add(row, in_colour(COLOUR_WARNING), "no file: these records are not written");
    else if (rule && rule->to && template_uses(rule->to))
        describe_files(workbench, rule, row);
    else if (g_str_equal(text, "-"))
        styled_line_add(row, FAINT, "standard output");
    else if (workbench->prompt.editor.is_proposal)
        styled_line_addf(row, FAINT, "Enter takes this name in %s/; typing replaces it",
                         workbench->job.output.folder);
    else
        styled_line_addf(row, FAINT, "a file in %s/; {1} or {time:%%F} makes one for each value",
                         workbench->job.output.folder);
}

static void describe_grouping(const struct workbench *workbench, struct styled_line *row)
{
    const struct counts *counts = workbench_counts(workbench);
    styled_line_addf(row, STRONG, "%s%s record%s", text_count(counts->records).text,
                     counts->complete ? "" : "+", text_plural(counts->records));
    if (counts->rules->record_start)
        styled_line_add(row, FAINT,
                        "   a line that matches starts one, and other lines continue it");
    else
        styled_line_addf(row, FAINT, "   without a pattern, %s starts one",
                         counts->rules->multiline ? "a timestamp" : "each line");
}

static void describe_test(const struct workbench *workbench, const struct rule *rule,
                          GPtrArray *rows)
{
    guint first = rows->len;
    if (rule)
        describe_hits(workbench, rule, rows);
    else
        styled_line_addf(styled_lines_add(rows), FAINT, "type %s; nothing takes every record",
                         workbench->prompt.is_literal
                             ? "the text to find"
                             : "a regex, or a condition such as level>=warn");
    if (entry_ignores_case(&workbench->entry))
        styled_line_add(rows->pdata[first], in_colour(COLOUR_ACCENT), "  (any case)");
}

void describe_entry(const struct workbench *workbench, GPtrArray *rows)
{
    const struct draft *draft = &workbench->draft;
    const struct rule *rule = draft->rule == NO_RULE ? NULL : &draft->rules->rules[draft->rule];
    switch (workbench->entry.key) {
    case RULEKEY_MATCH:
    case RULEKEY_CONTAINS:
    case RULEKEY_WHERE:
    case RULEKEY_JSON:
    case RULEKEY_UNLESS:
        describe_test(workbench, rule, rows);
        break;
    case RULEKEY_TO:
    case RULEKEY_UNMATCHED:
        describe_destination(workbench, rule, styled_lines_add(rows));
        break;
    case RULEKEY_MAX_SIZE:
        if (rule && rule->max_size)
            describe_files(workbench, rule, styled_lines_add(rows));
        styled_line_add(styled_lines_add(rows), FAINT, rule_keys[RULEKEY_MAX_SIZE].help);
        break;
    case RULEKEY_RECORD_START:
        describe_grouping(workbench, styled_lines_add(rows));
        break;
    default:
        styled_line_add(styled_lines_add(rows), FAINT, rule_keys[workbench->entry.key].help);
    }
}
