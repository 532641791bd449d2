#include "core/preview/kind_census.h"

#include "core/preview/reader.h"

/* Each round samples what the kinds so far leave. Free text would never come to an end. */
enum { MAX_ROUNDS = 3, MAX_KINDS = 2000 };

struct census {
    GPtrArray *list;
    /* One of each for each of list; a condition is NULL where the pattern counts. */
    GPtrArray *patterns, *conditions;
    struct matcher *matcher;
    struct condition_tester *tester;
    struct suggester *rest; /* the records of no kind */
    size_t unmatched, left_over;
};

struct suggestion *suggestion_copy(const struct suggestion *suggestion)
{
    struct suggestion *copy = g_memdup2(suggestion, sizeof *suggestion);
    copy->name = g_strdup(copy->name);
    copy->pattern = g_strdup(copy->pattern);
    copy->condition = g_strdup(copy->condition);
    copy->to = g_strdup(copy->to);
    copy->example = g_strdup(copy->example);
    return copy;
}

static bool takes(struct census *census, guint index, const struct visit *visit)
{
    const struct condition *condition = census->conditions->pdata[index];
    if (!condition)
        return matcher_find(census->matcher, census->patterns->pdata[index]) == MATCH_YES;
    struct fields *fields = scanner_fields(visit->scanner, &visit->routed);
    return condition_test(condition, fields, census->tester).result == MATCH_YES;
}

static bool count_record(void *context, const struct visit *visit)
{
    struct census *census = context;
    if (visit->routed.verdict.outcome != OUTCOME_UNMATCHED)
        return true;
    bool has_kind = false;
    matcher_aim(census->matcher, visit->routed.text);
    for (guint i = 0; i < census->list->len; i++) {
        struct suggestion *suggestion = census->list->pdata[i];
        bool is_kind = suggestion->type == SUGGESTION_KIND;
        if ((is_kind && has_kind) || !takes(census, i, visit))
            continue;
        suggestion->records++;
        has_kind |= is_kind;
    }
    census->unmatched++;
    census->left_over += !has_kind;
    if (!has_kind)
        suggester_add(census->rest, visit->routed.text);
    return true;
}

static void count_all(struct reader *reader, struct census *census)
{
    census->patterns = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free);
    census->conditions = g_ptr_array_new_with_free_func((GDestroyNotify)condition_free);
    census->matcher = matcher_new();
    census->tester = condition_tester_new();
    for (guint i = 0; i < census->list->len; i++) {
        struct suggestion *suggestion = census->list->pdata[i];
        suggestion->records = 0;
        g_ptr_array_add(census->patterns, pattern_compile(suggestion->pattern, 0, NULL, NULL));
        g_ptr_array_add(census->conditions,
                        suggestion->condition
                            ? condition_compile(suggestion->condition, NULL, 0, NULL, NULL)
                            : NULL);
    }
    reader_walk(reader, LOG_START, LOG_END, count_record, census);
    matcher_free(census->matcher);
    condition_tester_free(census->tester);
    g_ptr_array_unref(census->patterns);
    g_ptr_array_unref(census->conditions);
}

static gboolean has_name(const void *suggestion, const void *name)
{
    return g_str_equal(((const struct suggestion *)suggestion)->name, name);
}

/* Returns whether it added any. */
static bool add_kinds(GPtrArray *list, struct suggester *rest, const atomic_bool *cancel)
{
    guint before = list->len;
    g_autoptr(GPtrArray) more = suggester_suggest(rest, 0, cancel);
    for (guint i = 0; more && i < more->len; i++) {
        struct suggestion *kind = more->pdata[i];
        if (kind->type != SUGGESTION_KIND)
            continue;
        if (g_ptr_array_find_with_equal_func(list, kind->name, has_name, NULL)) {
            g_autofree char *name = kind->name;
            kind->name = g_strdup_printf("%s-%u", name, list->len);
            g_free(kind->to);
            kind->to = g_strconcat(kind->name, ".log", NULL);
        }
        g_ptr_array_add(list, g_steal_pointer(&more->pdata[i]));
    }
    return list->len > before;
}

size_t kind_census(struct reader *reader, GPtrArray *list, bool adds_rare)
{
    const atomic_bool *cancel = &task_run_progress(reader->task_run)->cancel;
    for (int round = 1;; round++) {
        struct census census = { list, .rest = suggester_new(&reader->job.rules->time) };
        suggester_use_layouts(census.rest, &reader->job.rules->layouts);
        count_all(reader, &census);
        bool has_added = adds_rare && census.left_over && round < MAX_ROUNDS &&
                         list->len < MAX_KINDS && add_kinds(list, census.rest, cancel);
        /* A sample that holds all of the rest has counted the new kinds already. */
        bool is_counted = !has_added || suggester_sample_size(census.rest) == census.left_over;
        suggester_free(census.rest);
        if (is_counted)
            return census.unmatched;
    }
}
