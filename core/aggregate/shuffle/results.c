#include "core/aggregate/shuffle/results.h"

#include "core/aggregate/shuffle/top.h"

enum { PIECE_SIZE = 64 << 10 };

struct results {
    const struct job *job;
    size_t top_memory;
    reduced_taker *take;
    void *context;

    const struct group *group; /* of the partial that came last */
    struct top *top;           /* if that group has one */
    GString *value;
    /* A joined key is held until the next partial shows whether more of it comes. */
    GString *joined_key;
    bool gave_piece;
};

static struct bytes shown_key(const struct group *group, struct bytes key)
{
    return group->public.rule->key ? key : (struct bytes){ 0 };
}

static bool give_piece(struct results *results, bool is_last, GError **error)
{
    struct reduced piece = {
        .group = &results->group->public,
        .key = shown_key(results->group, bytes_in(results->joined_key)),
        .value = bytes_in(results->value),
        .is_first_piece = !results->gave_piece,
        .is_last_piece = is_last,
    };
    bool ok = results->take(results->context, &piece, error);
    results->gave_piece = !is_last;
    buffer_clear(results->value);
    return ok;
}

static bool add_joined(struct results *results, const struct partial *partial, bool continues_key,
                       GError **error)
{
    struct bytes text = partial->state;
    if (!continues_key) {
        buffer_clear(results->joined_key);
        bytes_append(results->joined_key, partial->key);
        text = bytes_slice(text, partial->group->separator.len, text.len);
    } else if (results->value->len >= PIECE_SIZE && !give_piece(results, false, error)) {
        return false;
    }
    bytes_append(results->value, text);
    return true;
}

static bool add_whole(struct results *results, const struct partial *partial, GError **error)
{
    const struct group *group = partial->group;
    struct reduced result = {
        .group = &group->public,
        .key = partial->key,
        .is_first_piece = true,
        .is_last_piece = true,
    };
    if (group->reducer->kind == REDUCER_FOLDS) {
        struct reducer_state state;
        memcpy(&state, partial->state.data, partial->state.len);
        group->reducer->print(&state, results->value);
        result.key = shown_key(group, partial->key);
        result.value = bytes_in(results->value);
    }
    bool ok = results->top ? top_add(results->top, result.key, result.value, error)
                           : results->take(results->context, &result, error);
    buffer_clear(results->value);
    return ok;
}

static bool end_key(struct results *results, GError **error)
{
    return !results->group || !group_joins(results->group) || give_piece(results, true, error);
}

static bool end_group(struct results *results, GError **error)
{
    bool ok = !results->top || top_finish(results->top, results->take, results->context, error);
    g_clear_pointer(&results->top, top_free);
    return ok;
}

static bool add_partial(void *context, const struct partial *partial, bool continues_key,
                        GError **error)
{
    struct results *results = context;
    const struct group *group = partial->group;
    bool joins = group_joins(group);
    if (!continues_key && !end_key(results, error))
        return false;
    if (group != results->group) {
        if (!end_group(results, error))
            return false;
        results->group = group;
        const struct rule *rule = group->public.rule;
        if (rule->top && rule->key)
            results->top = top_new(results->job, &group->public, results->top_memory);
    }
    return joins ? add_joined(results, partial, continues_key, error)
                 : add_whole(results, partial, error);
}

bool results_give(const struct job *job, struct sorter *sorter, size_t top_memory,
                  reduced_taker *take, void *context, GError **error)
{
    g_autoptr(GString) value = g_string_new(NULL);
    g_autoptr(GString) joined_key = g_string_new(NULL);
    struct results results = {
        .job = job,
        .top_memory = top_memory,
        .take = take,
        .context = context,
        .value = value,
        .joined_key = joined_key,
    };
    bool ok = sorter_drain(sorter, (struct consumer){ add_partial, &results }, error) &&
              end_key(&results, error) && end_group(&results, error);
    top_free(results.top);
    return ok;
}
