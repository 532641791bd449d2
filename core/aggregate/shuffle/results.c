#include "core/aggregate/shuffle/results.h"

#include "core/aggregate/shuffle/rows.h"

enum { PIECE_SIZE = 64 << 10 };

struct results {
    const struct job *job;
    size_t ranking_memory;
    struct report *report;
    reduced_taker *take;
    void *context;

    const struct group *group;   /* of the partial that came last */
    struct row_ranking *ranking; /* if that group is a table, or has `top` */
    struct rows *rows;           /* if it is a table */
    GString *value, *row;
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

static bool give(const struct results *results, struct bytes key, struct bytes value,
                 GError **error)
{
    struct reduced result = { &results->group->public, key, value, .is_first_piece = true,
                              .is_last_piece = true };
    return results->take(results->context, &result, error);
}

static bool add_folded(struct results *results, const struct partial *partial, GError **error)
{
    const struct group *group = partial->group;
    buffer_clear(results->value);
    aggregation_print(group->aggregation, partial->state.data,
                      reducers[group->public.rule->reducer]->aggregate, 0, results->value);
    if (!results->ranking)
        return give(results, shown_key(group, partial->key), bytes_in(results->value), error);
    buffer_clear(results->row);
    cells_append(results->row, (struct cell){ .text = partial->key });
    cells_append(results->row, (struct cell){ .text = bytes_in(results->value) });
    return row_ranking_add(results->ranking, bytes_in(results->row), error);
}

static bool give_ranked(void *context, struct bytes row, GError **error)
{
    const struct results *results = context;
    if (results->rows)
        return give(results, (struct bytes){ 0 }, row, error);
    struct bytes key = cells_take(&row).text;
    return give(results, key, cells_take(&row).text, error);
}

static bool end_key(struct results *results, GError **error)
{
    return !results->group || !group_joins(results->group) || give_piece(results, true, error);
}

static bool end_group(struct results *results, GError **error)
{
    bool ok =
        (!results->rows || rows_finish(results->rows, results->report, error)) &&
        (!results->ranking || row_ranking_finish(results->ranking, give_ranked, results, error));
    g_clear_pointer(&results->rows, rows_free);
    g_clear_pointer(&results->ranking, row_ranking_free);
    return ok;
}

static bool begin_group(struct results *results, const struct group *group, GError **error)
{
    static const char pair[] = { ROLE_KEY, ROLE_SIZE, '\0' };
    const struct rule *rule = group->public.rule;
    g_autofree char *roles = rule->columns ? rows_roles(rule->columns) : NULL;
    results->group = group;
    buffer_clear(results->value);
    if (roles || (rule->top && rule->key))
        results->ranking =
            row_ranking_new(results->job, roles ? roles : pair, rule->top, results->ranking_memory);
    if (!roles)
        return true;
    results->rows = rows_new(group, results->ranking);
    columns_append_names(rule->columns, results->value);
    struct reduced header = { &group->public, .value = bytes_in(results->value),
                              .is_header = true };
    return results->take(results->context, &header, error);
}

static bool add_partial(void *context, const struct partial *partial, bool continues_key,
                        GError **error)
{
    struct results *results = context;
    const struct group *group = partial->group;
    bool joins = group_joins(group);
    if (!continues_key && !end_key(results, error))
        return false;
    if (group != results->group &&
        !(end_group(results, error) && begin_group(results, group, error)))
        return false;
    if (results->rows)
        return rows_add(results->rows, partial, error);
    if (group->kind == REDUCER_KEEPS_KEYS)
        return give(results, partial->key, (struct bytes){ 0 }, error);
    return joins ? add_joined(results, partial, continues_key, error)
                 : add_folded(results, partial, error);
}

bool results_give(const struct job *job, struct sorter *sorter, size_t ranking_memory,
                  struct report *report, reduced_taker *take, void *context, GError **error)
{
    g_autoptr(GString) value = g_string_new(NULL);
    g_autoptr(GString) row = g_string_new(NULL);
    g_autoptr(GString) joined_key = g_string_new(NULL);
    struct results results = {
        .job = job,
        .ranking_memory = ranking_memory,
        .report = report,
        .take = take,
        .context = context,
        .value = value,
        .row = row,
        .joined_key = joined_key,
    };
    bool ok = sorter_drain(sorter, (struct consumer){ add_partial, &results }, error) &&
              end_key(&results, error) && end_group(&results, error);
    rows_free(results.rows);
    row_ranking_free(results.ranking);
    return ok;
}
