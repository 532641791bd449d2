#include "core/store/own_sets.h"

#include "core/store/recent.h"
#include "rules/route/router.h"
#include "rules/text/visible.h"

#include <glob.h>

/* A slow pattern in some old set must not hold up the advice on a log. */
enum { MAX_TRIED_SETS = 50, MAX_TRIED_LINES = 4000, MAX_MICROSECONDS_FOR_SET = 250000 };

static char *absolute_path(const char *name)
{
    struct rule_source *source = rule_source_new(name);
    char *path = g_canonicalize_filename(source->path, NULL);
    rule_source_free(source);
    return path;
}

static gboolean is_at(const void *listing, const void *path)
{
    g_autofree char *own = absolute_path(((const struct rule_listing *)listing)->name);
    return g_str_equal(own, path);
}

static void add_file(GPtrArray *sets, const char *path)
{
    struct document *document =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? rule_store_open(path, false, NULL, NULL) : NULL;
    if (document)
        g_ptr_array_add(sets, rule_listing_new(g_strdup(path), document, ORIGIN_FILE));
}

GPtrArray *own_sets_list(void)
{
    GPtrArray *sets = rule_store_list((struct bytes){ 0 });
    while (sets->len &&
           ((struct rule_listing *)sets->pdata[sets->len - 1])->origin == ORIGIN_PRESET)
        g_ptr_array_remove_index(sets, sets->len - 1);
    glob_t found = { 0 };
    glob("*.rules", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        add_file(sets, found.gl_pathv[i]);
    globfree(&found);

    g_autoptr(GPtrArray) used = recent_load(USED_SETS);
    for (guint i = used->len - MIN(used->len, MAX_TRIED_SETS), at; i < used->len; i++) {
        if (!g_ptr_array_find_with_equal_func(sets, used->pdata[i], is_at, &at)) {
            at = sets->len;
            add_file(sets, used->pdata[i]);
        }
        if (at < sets->len)
            g_ptr_array_insert(sets, 0, g_ptr_array_steal_index(sets, at));
    }
    return sets;
}

/* A rule without a test takes the lines of any log, so it is no evidence. */
static bool fits(const struct ruleset *rules, struct bytes text)
{
    int64_t deadline = g_get_monotonic_time() + MAX_MICROSECONDS_FOR_SET;
    struct router *router = router_new(rules, false);
    bool *has_taken = g_new0(bool, rules->rule_count + 1);
    size_t lines = 0, taken = 0, expected = 0, met = 0;
    while (text.len && lines < MAX_TRIED_LINES && g_get_monotonic_time() < deadline) {
        struct bytes line = bytes_first_line(text);
        text = bytes_slice(text, MIN(line.len + 1, text.len), text.len);
        struct verdict verdict;
        router_route(router, line, NULL, &verdict);
        lines++;
        taken += verdict.taker_count && verdict.hits[0].rule->test_count;
        for (size_t i = 0; i < verdict.hit_count; i++)
            has_taken[verdict.hits[i].rule->index] = true;
    }
    router_free(router);
    for (size_t i = 0; i < rules->rule_count; i++) {
        const struct rule *rule = &rules->rules[i];
        bool is_expected = rule->enabled && rule->test_count && (!rule->optional || has_taken[i]);
        expected += is_expected;
        met += is_expected && has_taken[i];
    }
    g_free(has_taken);
    return met && (2 * taken >= lines || 2 * met >= expected);
}

char **own_sets_that_fit(struct bytes sample)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    struct bytes text = visible_text(sample, scratch);
    g_autoptr(GPtrArray) sets = own_sets_list();
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < MIN(sets->len, MAX_TRIED_SETS); i++) {
        const char *name = ((struct rule_listing *)sets->pdata[i])->name;
        struct document *document = rule_store_open(name, false, NULL, NULL);
        const struct ruleset *rules =
            document ? rule_store_compile((const struct document *[]){ document }, 1, NULL, NULL)
                     : NULL;
        if (rules && fits(rules, text))
            g_ptr_array_add(names, g_strdup(name));
        ruleset_unref(rules);
        document_free(document);
    }
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}
