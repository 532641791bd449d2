#include "rules/presets/presets.h"

#include "rules/file/compile.h"
#include "rules/route/mask.h"
#include "rules/route/router.h"
#include "rules/text/visible.h"

const struct preset presets[] = {
#include <presets.inc>
    { NULL, NULL },
};

const struct preset *preset_named(const char *name)
{
    for (const struct preset *preset = presets; preset->name; preset++)
        if (strcmp(preset->name, name) == 0)
            return preset;
    return NULL;
}

struct document *preset_open(const struct preset *preset)
{
    struct document *document = document_new(preset->name, bytes_of(preset->text));
    document_mark_preset(document);
    return document;
}

static bool masks_something(const struct ruleset *rules, struct bytes sample)
{
    struct masker *masker = masker_new(rules);
    bool masks = masker_apply(masker, sample, NULL).data != sample.data;
    masker_free(masker);
    return masks;
}

/* Indented lines continue a record, and do not count. */
static bool sorts_most_lines(const struct ruleset *rules, struct router *router, struct bytes text)
{
    struct time_reader *times = time_reader_new(&rules->time);
    const struct year_clues clues = { 0 };
    bool needs_time = ruleset_needs(rules).fields & USES_TIME;
    size_t lines = 0, sorted = 0;
    while (text.len) {
        struct bytes line = bytes_first_line(text);
        text = bytes_slice(text, MIN(line.len + 1, text.len), text.len);
        if (!line.len || g_ascii_isspace(line.data[0]))
            continue;
        struct verdict verdict;
        router_route(router, line, NULL, &verdict);
        lines++;
        sorted += verdict.outcome == OUTCOME_MATCHED &&
                  (!needs_time || time_reader_find(times, line, &clues).known);
    }
    time_reader_free(times);
    return sorted > lines / 2;
}

/* A preset that writes every record fits if its rules match most of the sample. One that only picks
 * some records fits if its first enabled rule, the main one, matches any. */
static bool routes_well(const struct ruleset *rules, struct bytes sample)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    struct bytes text = visible_text(sample, scratch);
    struct router *router = router_new(rules, false);
    const struct pattern_test *obstacle;
    const struct rule *first = rules->rules;
    while (!first->enabled)
        first++;
    bool fits = rules->unmatched || !first->test_count
                    ? sorts_most_lines(rules, router, text)
                    : router_try(router, first, text, &obstacle) == MATCH_YES;
    router_free(router);
    return fits;
}

bool preset_fits(const struct preset *preset, struct bytes sample,
                 const struct vocabulary *vocabulary)
{
    struct document *document = preset_open(preset);
    const struct ruleset *rules =
        ruleset_compile((const struct document *[]){ document }, 1, vocabulary, NULL, NULL);
    bool fits =
        rules && (rules->rule_count ? routes_well(rules, sample) : masks_something(rules, sample));
    ruleset_unref(rules);
    document_free(document);
    return fits;
}
