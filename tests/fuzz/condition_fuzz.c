/* The first line is a condition and the rest is a record. A mistake must lie within the condition,
 * and `not` must turn the verdict round. */
#include "rules/expr/condition.h"
#include "rules/route/prefilter/condition_fragments.h"

void fuzz(struct bytes data);

static enum match_result judge(const struct condition *condition, struct bytes record)
{
    struct fields *fields = fields_new(NULL);
    struct condition_tester *tester = condition_tester_new();
    fields_load(fields, record);
    enum match_result result = condition_test(condition, fields, tester).result;
    condition_tester_free(tester);
    fields_free(fields);
    return result;
}

static bool holds_one(const struct fragment_set *set, struct bytes record)
{
    for (guint i = 0; i < set->strings->len; i++)
        if (memmem(record.data, record.len, set->strings->pdata[i], strlen(set->strings->pdata[i])))
            return true;
    return false;
}

static void assert_has_fragments(const struct condition *condition, struct bytes record)
{
    g_autoptr(GArray) sets = fragment_sets_new();
    condition_add_fragments(condition, sets);
    for (guint i = 0; i < sets->len && !memchr(record.data, '\\', record.len); i++) {
        const struct fragment_set *set = &g_array_index(sets, struct fragment_set, i);
        g_assert_true(set->caseless || holds_one(set, record));
    }
}

void fuzz(struct bytes data)
{
    struct bytes line = bytes_first_line(data);
    struct bytes record = bytes_slice(data, MIN(line.len + 1, data.len), data.len);
    g_autofree char *source = g_strndup(line.data, line.len);
    g_autoptr(GError) error = NULL;
    size_t offset = 0;
    struct condition *condition = condition_compile(source, NULL, 0, &offset, &error);
    g_assert_cmpuint(offset, <=, strlen(source));
    g_assert_true(!condition != !error);
    if (!condition)
        return;

    enum match_result result = judge(condition, record);
    if (result == MATCH_YES)
        assert_has_fragments(condition, record);
    g_autofree char *negated = g_strdup_printf("not (%s )", source);
    struct condition *opposite = condition_compile(negated, NULL, 0, NULL, NULL);
    if (opposite && result != MATCH_GAVE_UP)
        g_assert_cmpint(judge(opposite, record), ==, result == MATCH_YES ? MATCH_NO : MATCH_YES);
    condition_free(opposite);
    condition_free(condition);
}
