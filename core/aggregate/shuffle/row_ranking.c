/* Each row is the state of a key that sorts as the row ranks, and a second sorter orders those. */
#include "core/aggregate/shuffle/row_ranking.h"

#include "core/aggregate/row_key.h"
#include "core/aggregate/shuffle/sorter.h"

struct row_ranking {
    char *roles;
    size_t top;
    /* The largest rows are chosen without regard to time, and then put in order by this one. */
    struct row_ranking *chosen;
    struct sorter *sorter;
    struct key_table *table;
    GString *key;
    /* The worst of any `top` rows is a bar that later ones must pass, which spares the sorter most
     * of them. */
    GString *bar, *next_bar;
    size_t since_bar;

    row_taker *take;
    void *context;
    size_t given;
};

struct row_ranking *row_ranking_new(const struct job *job, const char *roles, size_t top,
                                    size_t memory)
{
    bool sorts_twice = top && strchr(roles, ROLE_TIME);
    struct row_ranking *ranking = g_new(struct row_ranking, 1);
    *ranking = (struct row_ranking){
        .roles = g_strdup(roles),
        .top = top,
        .chosen = sorts_twice ? row_ranking_new(job, roles, 0, memory / 2) : NULL,
        .sorter = sorter_new(job, sorts_twice ? memory / 2 : memory, 1),
        .key = g_string_new(NULL),
        .bar = g_string_new(NULL),
        .next_bar = g_string_new(NULL),
    };
    if (sorts_twice)
        g_strdelimit(ranking->roles, (const char[]){ ROLE_TIME, '\0' }, ROLE_KEY);
    ranking->table = sorter_table(ranking->sorter);
    return ranking;
}

void row_ranking_free(struct row_ranking *ranking)
{
    if (!ranking)
        return;
    row_ranking_free(ranking->chosen);
    sorter_free(ranking->sorter);
    g_string_free(ranking->key, TRUE);
    g_string_free(ranking->bar, TRUE);
    g_string_free(ranking->next_bar, TRUE);
    g_free(ranking->roles);
    g_free(ranking);
}

static void append_cells(struct row_ranking *ranking, struct bytes row, char wanted,
                         void (*append)(GString *key, struct bytes text))
{
    for (const char *role = ranking->roles; *role; role++) {
        struct cell cell = cells_take(&row);
        if (*role == wanted)
            append(ranking->key, cell.text);
    }
}

static bool passes_bar(struct row_ranking *ranking, struct bytes key)
{
    if (ranking->bar->len && bytes_compare(key, bytes_in(ranking->bar)) > 0)
        return false;
    if (bytes_compare(key, bytes_in(ranking->next_bar)) > 0) {
        buffer_clear(ranking->next_bar);
        bytes_append(ranking->next_bar, key);
    }
    if (++ranking->since_bar == ranking->top) {
        buffer_clear(ranking->bar);
        bytes_append(ranking->bar, bytes_in(ranking->next_bar));
        buffer_clear(ranking->next_bar);
        ranking->since_bar = 0;
    }
    return true;
}

bool row_ranking_add(struct row_ranking *ranking, struct bytes row, GError **error)
{
    static const struct group rows = { .kind = REDUCER_KEEPS_KEYS };
    buffer_clear(ranking->key);
    append_cells(ranking, row, ROLE_TIME, row_key_append_cell);
    append_cells(ranking, row, ROLE_SIZE, row_key_append_rank);
    append_cells(ranking, row, ROLE_KEY, row_key_append_cell);
    struct partial partial = { &rows, bytes_in(ranking->key), row, 0 };
    return (ranking->top && !passes_bar(ranking, partial.key)) ||
           sorter_add(ranking->sorter, ranking->table, &partial, error);
}

static bool give_row(void *context, const struct partial *partial, bool continues_key G_GNUC_UNUSED,
                     GError **error)
{
    struct row_ranking *ranking = context;
    if (ranking->top && ranking->given++ >= ranking->top)
        return true;
    return ranking->chosen ? row_ranking_add(ranking->chosen, partial->state, error)
                           : ranking->take(ranking->context, partial->state, error);
}

bool row_ranking_finish(struct row_ranking *ranking, row_taker *take, void *context, GError **error)
{
    ranking->take = take;
    ranking->context = context;
    return sorter_drain(ranking->sorter, (struct consumer){ give_row, ranking }, error) &&
           (!ranking->chosen || row_ranking_finish(ranking->chosen, take, context, error));
}
