/* --suggest: from a job's inputs to the text of a rule file. */
#include "core/suggest/sampling.h"
#include "core/suggest/suggest.h"
#include "rules/field/layout_start.h"
#include "rules/field/layout_table.h"
#include "rules/file/document.h"
#include "rules/route/mask.h"

static void add_setting(struct document *document, enum rule_key key, const char *value)
{
    if (value)
        document_add(document, NO_RULE, key, bytes_of(value));
}

static void add_input_choice(struct document *document, const struct input_choice *choice)
{
    for (size_t i = 0; choice->encodings && i < choice->encodings->len; i++) {
        struct named_encoding named = g_array_index(choice->encodings, struct named_encoding, i);
        g_autofree char *value = g_strjoin(" ", named.encoding, named.glob, NULL);
        add_setting(document, RULEKEY_ENCODING, value);
    }
    for (size_t i = 0; choice->include && i < choice->include->len; i++)
        add_setting(document, RULEKEY_INCLUDE, choice->include->pdata[i]);
    for (size_t i = 0; choice->exclude && i < choice->exclude->len; i++)
        add_setting(document, RULEKEY_EXCLUDE, choice->exclude->pdata[i]);
}

static const char *source_of(const struct pattern *pattern)
{
    return pattern ? pattern_source(pattern) : NULL;
}

/* The patterns were made from what these settings let the rules see, so they need them too. */
static void append_settings(GString *out, const struct ruleset *rules, bool multiline)
{
    const struct time_settings *time = &rules->time;
    g_autofree char *year = time->first_year ? g_strdup_printf("%d", time->first_year) : NULL;
    struct document *document = document_new("", (struct bytes){ 0 });
    /* Left unset, it would change with a rule that names a field, and so would the kinds' files. */
    if (!rules->record_start)
        add_setting(document, RULEKEY_MULTILINE, multiline ? "yes" : "no");
    add_setting(document, RULEKEY_RECORD_START, source_of(rules->record_start));
    add_setting(document, RULEKEY_ENCODING, rules->encoding);
    add_input_choice(document, &rules->choice);
    if (rules->unwrap != UNWRAP_NONE)
        add_setting(document, RULEKEY_UNWRAP,
                    rule_key_choice(RULEKEY_UNWRAP, rules->unwrap, &(struct vocabulary){ 0 }));
    for (size_t i = 0; i < rules->mask_count; i++)
        add_setting(document, RULEKEY_MASK, source_of(rules->masks[i]));
    add_setting(document, RULEKEY_TIME_MATCH, source_of(time->match));
    add_setting(document, RULEKEY_TIME_FORMAT, time->format);
    add_setting(document, RULEKEY_TIMEZONE,
                time->zone ? g_time_zone_get_identifier(time->zone) : NULL);
    add_setting(document, RULEKEY_YEAR, year);
    for (size_t i = 0; i < rules->filter_count; i++)
        add_setting(document, RULEKEY_FILTER, test_source(&rules->filters[i]));
    add_setting(document, RULEKEY_UNMATCHED, SUGGESTED_UNMATCHED_NAME ".log");
    g_autoptr(GString) text = document_text(document);
    bytes_append(out, bytes_in(text));
    document_free(document);
    for (size_t i = 0; i < rules->layouts.count; i++) {
        const struct layout *layout = rules->layouts.items[i];
        g_string_append_printf(out, "\n[layout %s]\nmatch = %s\n", layout->name,
                               pattern_source(layout->match));
        if (layout->time_format)
            g_string_append_printf(out, "time-format = %s\n", layout->time_format);
    }
}

static void append_rule(GString *out, const struct suggestion *rule, size_t sample_size)
{
    g_string_append_printf(out, "\n# %zu record%s, %.1f%%", rule->records,
                           rule->records == 1 ? "" : "s",
                           100.0 * (double)rule->records / (double)sample_size);
    if (rule->type == SUGGESTION_FIELD)
        g_string_append_printf(out, ", in %zu file%s", rule->files, rule->files == 1 ? "" : "s");
    g_string_append_printf(out, "\n[rule %s]\n%s = %s\nto = %s\n", rule->name,
                           rule->condition ? "where" : "match",
                           rule->condition ? rule->condition : rule->pattern, rule->to);
}

/* An example is trimmed and made printable, and a mask may change it, so each is tried. */
static bool example_holds(const struct ruleset *rules, GPtrArray *patterns, const char *example)
{
    struct masker *masker = masker_new(rules);
    struct matcher *matcher = matcher_new();
    struct bytes text = masker_apply(masker, bytes_of(example), NULL);
    bool holds = text.len > 0;
    matcher_aim(matcher, text);
    for (size_t i = 0; holds && i < patterns->len; i++)
        holds = matcher_find(matcher, patterns->pdata[i]) ==
                (i + 1 == patterns->len ? MATCH_YES : MATCH_NO);
    matcher_free(matcher);
    masker_free(masker);
    return holds;
}

static void append_kinds(GString *out, const struct ruleset *rules, GPtrArray *suggestions,
                         size_t sample_size)
{
    g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free);
    for (size_t i = 0; i < suggestions->len; i++) {
        const struct suggestion *kind = suggestions->pdata[i];
        if (kind->type != SUGGESTION_KIND)
            continue;
        append_rule(out, kind, sample_size);
        g_ptr_array_add(patterns, pattern_compile(kind->pattern, 0, NULL, NULL));
        if (example_holds(rules, patterns, kind->example))
            g_string_append_printf(out, "example = %s\n", kind->example);
    }
}

/* Field rules come first and continue, so that enabling one takes no record from a kind. */
static void append_fields(GString *out, GPtrArray *suggestions, size_t sample_size)
{
    for (size_t i = 0; i < suggestions->len; i++) {
        const struct suggestion *field = suggestions->pdata[i];
        if (field->type != SUGGESTION_FIELD)
            continue;
        append_rule(out, field, sample_size);
        g_string_append(out, "continue = yes\nenabled = no\n");
    }
}

static bool holds_traces(GPtrArray *lines, const struct time_settings *time)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < lines->len; i++) {
        bytes_append(text, bytes_in(lines->pdata[i]));
        g_string_append_c(text, '\n');
    }
    return suggest_multiline(bytes_in(text), time);
}

/* Adds the records that `multiline` makes of the lines. */
static void add_grouped(struct suggester *suggester, GPtrArray *lines, const struct ruleset *rules)
{
    struct start_finder *finder = start_finder_new(&rules->layouts, &rules->time, false);
    g_autoptr(GString) record = g_string_new(NULL);
    for (size_t i = 0; i < lines->len; i++) {
        struct bytes line = bytes_in(lines->pdata[i]);
        struct bytes previous = i ? bytes_in(lines->pdata[i - 1]) : (struct bytes){ 0 };
        bool starts = start_finder_test(finder, line, previous) == MATCH_YES;
        if (starts && record->len)
            suggester_add(suggester, bytes_in(record));
        if (starts)
            buffer_clear(record);
        else if (record->len)
            g_string_append_c(record, '\n');
        else
            continue;
        bytes_append(record, line);
    }
    if (record->len)
        suggester_add(suggester, bytes_in(record));
    start_finder_free(finder);
}

static char *write_rule_file(const struct ruleset *rules, bool multiline, GPtrArray *suggestions,
                             size_t sample_size)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "# Suggested from a sample of %zu record%s.\n", sample_size,
                    sample_size == 1 ? "" : "s");
    if (suggestions->len &&
        ((struct suggestion *)suggestions->pdata[suggestions->len - 1])->type == SUGGESTION_FIELD)
        g_string_append(out, "# To split by a field as well, set its rule to enabled = yes.\n");
    g_string_append_c(out, '\n');
    append_settings(out, rules, multiline);
    append_fields(out, suggestions, sample_size);
    append_kinds(out, rules, suggestions, sample_size);
    return g_string_free(out, FALSE);
}

char *suggest_rule_file(const struct job *job, unsigned top, struct report *report, GError **error)
{
    const struct ruleset *rules = job->rules;
    g_autoptr(GPtrArray) sample = sample_inputs(job, report, error);
    if (!sample)
        return NULL;
    bool has_traces = !ruleset_groups_lines(rules) && holds_traces(sample, &rules->time);
    struct suggester *suggester = suggester_new(&rules->time);
    suggester_use_layouts(suggester, &rules->layouts);
    if (has_traces)
        add_grouped(suggester, sample, rules);
    for (size_t i = 0; !has_traces && i < sample->len; i++)
        suggester_add(suggester, bytes_in(sample->pdata[i]));

    g_autoptr(GPtrArray) suggestions =
        suggester_suggest(suggester, top, job->progress ? &job->progress->cancel : NULL);
    size_t sample_size = suggester_sample_size(suggester);
    suggester_free(suggester);
    if (!job_goes_on(job, error))
        return NULL;
    return write_rule_file(rules, has_traces || ruleset_groups_lines(rules), suggestions,
                           sample_size);
}
