/* --suggest: from a job's inputs to the text of a rule file. */
#include "core/suggest/sampling.h"
#include "core/suggest/suggest.h"
#include "rules/file/document.h"
#include "rules/route/mask.h"

static void add_setting(struct document *document, enum rule_key key, const char *value)
{
    if (value)
        document_add(document, NO_RULE, key, bytes_of(value));
}

static const char *source_of(const struct pattern *pattern)
{
    return pattern ? pattern_source(pattern) : NULL;
}

/* The patterns were made from what these settings let the rules see, so they need them too. */
static void append_settings(GString *out, const struct ruleset *rules, bool multiline)
{
    static const char *const wrappings[] = { [UNWRAP_CRI] = "cri", [UNWRAP_DOCKER] = "docker" };
    const struct time_settings *time = &rules->time;
    g_autofree char *year = time->first_year ? g_strdup_printf("%d", time->first_year) : NULL;
    struct document *document = document_new("", (struct bytes){ 0 });
    add_setting(document, RULEKEY_MULTILINE, multiline && !rules->record_start ? "yes" : NULL);
    add_setting(document, RULEKEY_RECORD_START, source_of(rules->record_start));
    add_setting(document, RULEKEY_ENCODING, rules->encoding);
    add_setting(document, RULEKEY_UNWRAP, wrappings[rules->unwrap]);
    for (size_t i = 0; i < rules->mask_count; i++)
        add_setting(document, RULEKEY_MASK, source_of(rules->masks[i]));
    add_setting(document, RULEKEY_TIME_MATCH, source_of(time->match));
    add_setting(document, RULEKEY_TIME_FORMAT, time->format);
    add_setting(document, RULEKEY_TIMEZONE,
                time->zone ? g_time_zone_get_identifier(time->zone) : NULL);
    add_setting(document, RULEKEY_YEAR, year);
    add_setting(document, RULEKEY_UNMATCHED, SUGGESTED_UNMATCHED_NAME ".log");
    g_autoptr(GString) text = document_text(document);
    bytes_append(out, bytes_in(text));
    document_free(document);
}

static void append_rule(GString *out, const struct suggestion *rule, size_t sample_size)
{
    g_string_append_printf(out, "\n# %zu record%s, %.1f%%", rule->records,
                           rule->records == 1 ? "" : "s",
                           100.0 * (double)rule->records / (double)sample_size);
    if (rule->type == SUGGESTION_FIELD)
        g_string_append_printf(out, ", in %zu file%s", rule->files, rule->files == 1 ? "" : "s");
    g_string_append_printf(out, "\n[rule %s]\nmatch = %s\nto = %s\n", rule->name, rule->pattern,
                           rule->to);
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

static void add_lines(struct suggester *suggester, struct bytes text, struct time_reader *starts)
{
    while (text.len) {
        struct bytes line = bytes_first_line(text);
        if (!starts || time_reader_starts_record(starts, line))
            suggester_add(suggester, line);
        text = bytes_slice(text, line.len + 1, text.len);
    }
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
    g_autoptr(GString) sample = sample_inputs(job, report, error);
    if (!sample)
        return NULL;
    bool has_traces =
        !ruleset_groups_lines(rules) && suggest_multiline(bytes_in(sample), &rules->time);
    struct time_reader *starts = has_traces ? time_reader_new(&rules->time) : NULL;
    struct suggester *suggester = suggester_new(&rules->time);
    add_lines(suggester, bytes_in(sample), starts);
    time_reader_free(starts);

    g_autoptr(GPtrArray) suggestions =
        suggester_suggest(suggester, top, job->progress ? &job->progress->cancel : NULL);
    size_t sample_size = suggester_sample_size(suggester);
    suggester_free(suggester);
    if (!job_goes_on(job, error))
        return NULL;
    return write_rule_file(rules, has_traces || rules->multiline, suggestions, sample_size);
}
