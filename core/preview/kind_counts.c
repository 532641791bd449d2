#include "core/preview/kind_counts.h"

#include "core/preview/reader.h"

/* Each round samples what the kinds so far leave. Free text would never come to an end. */
enum { MAX_ROUNDS = 3, MAX_KINDS = 2000 };

struct kind_counter {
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

static bool takes(struct kind_counter *counter, guint index, const struct visit *visit)
{
    const struct condition *condition = counter->conditions->pdata[index];
    if (!condition)
        return matcher_find(counter->matcher, counter->patterns->pdata[index]) == MATCH_YES;
    struct fields *fields = scanner_fields(visit->scanner, &visit->routed);
    return condition_test(condition, fields, counter->tester).result == MATCH_YES;
}

static bool count_record(void *context, const struct visit *visit)
{
    struct kind_counter *counter = context;
    if (visit->routed.verdict.outcome != OUTCOME_UNMATCHED)
        return true;
    bool has_kind = false;
    matcher_aim(counter->matcher, visit->routed.text);
    for (guint i = 0; i < counter->list->len; i++) {
        struct suggestion *suggestion = counter->list->pdata[i];
        bool is_kind = suggestion->type == SUGGESTION_KIND;
        if ((is_kind && has_kind) || !takes(counter, i, visit))
            continue;
        suggestion->records++;
        has_kind |= is_kind;
    }
    counter->unmatched++;
    counter->left_over += !has_kind;
    if (!has_kind)
        suggester_add(counter->rest, visit->routed.text);
    return true;
}

static void count_all(struct reader *reader, struct kind_counter *counter)
{
    counter->patterns = g_ptr_array_new_with_free_func((GDestroyNotify)pattern_free);
    counter->conditions = g_ptr_array_new_with_free_func((GDestroyNotify)condition_free);
    counter->matcher = matcher_new();
    counter->tester = condition_tester_new();
    for (guint i = 0; i < counter->list->len; i++) {
        struct suggestion *suggestion = counter->list->pdata[i];
        suggestion->records = 0;
        g_ptr_array_add(counter->patterns, pattern_compile(suggestion->pattern, 0, NULL, NULL));
        g_ptr_array_add(counter->conditions,
                        suggestion->condition
                            ? condition_compile(suggestion->condition, NULL, 0, NULL, NULL)
                            : NULL);
    }
    reader_walk(reader, LOG_START, LOG_END, count_record, counter);
    matcher_free(counter->matcher);
    condition_tester_free(counter->tester);
    g_ptr_array_unref(counter->patterns);
    g_ptr_array_unref(counter->conditions);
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

size_t kind_counts(struct reader *reader, GPtrArray *list, bool adds_rare)
{
    const atomic_bool *cancel = &task_run_progress(reader->task_run)->cancel;
    for (int round = 1;; round++) {
        struct kind_counter counter = { list, .rest = suggester_new(&reader->job.rules->time) };
        suggester_use_layouts(counter.rest, &reader->job.rules->layouts);
        count_all(reader, &counter);
        bool has_added = adds_rare && counter.left_over && round < MAX_ROUNDS &&
                         list->len < MAX_KINDS && add_kinds(list, counter.rest, cancel);
        /* A sample that holds all of the rest has counted the new kinds already. */
        bool is_counted = !has_added || suggester_sample_size(counter.rest) == counter.left_over;
        suggester_free(counter.rest);
        if (is_counted)
            return counter.unmatched;
    }
}
