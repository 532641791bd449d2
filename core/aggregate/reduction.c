#include "core/aggregate/reduction.h"

#include "core/aggregate/row_key.h"
#include "core/aggregate/shuffle/results.h"
#include "rules/base/error.h"

enum {
    /* Ranking gets one such part of the memory. A table may have to order all of its rows. */
    TOP_SHARE = 16,
    TABLE_SHARE = 4,
    PROGRAM_MEMORY = 17 << 20, /* libraries, the mapped window of the input, and output buffers */
    BLOCKS_PER_THREAD = 3,
};

struct reduction {
    const struct job *job;
    struct report *report;
    size_t ranking_memory;
    GPtrArray *aggregations; /* by rule; NULL for one that does not fold */
    struct sorter *sorter;
    pthread_mutex_t lock; /* guards groups and tables */
    GHashTable *groups;   /* a set of struct group * */
    GPtrArray *tables;
};

/* A record's value for one measure. */
struct measured {
    struct bytes text;
    enum quantity_kind kind;
    struct decimal number;
};

struct reduce_table {
    struct sorter *sorter;
    struct key_table *table;
    GString *key, *state; /* of the partial that is being made */
    uint64_t left_out;
    struct measured measured[MAX_COLUMNS];
};

static guint hash_group(const void *item)
{
    const struct group *group = item;
    return g_str_hash(group->public.path) + group->way;
}

static gboolean is_same_group(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    return a->way == b->way && g_str_equal(a->public.path, b->public.path);
}

static void free_group(void *item)
{
    struct group *group = item;
    g_free((char *)group->public.path);
    g_free(group->has_durations);
    g_free(group);
}

static void free_table(void *item)
{
    struct reduce_table *table = item;
    g_string_free(table->key, TRUE);
    g_string_free(table->state, TRUE);
    g_free(table);
}

/* Under a small --memory, the program itself and the threads' blocks take more than the caller
 * has left for them. */
static size_t memory_within_budget(const struct job *job, size_t offered)
{
    size_t taken =
        PROGRAM_MEMORY + (size_t)job->limits.threads * BLOCKS_PER_THREAD * job->limits.block_size;
    return CLAMP(job->limits.memory - MIN(job->limits.memory, taken), offered / 4, offered);
}

static enum reducer_kind kind_of(const struct rule *rule)
{
    return rule->only_looks ? REDUCER_FOLDS : reducers[rule->reducer]->kind;
}

static struct aggregation *aggregation_of(const struct rule *rule)
{
    if (!rule_reduces(rule) || kind_of(rule) != REDUCER_FOLDS)
        return NULL;
    return rule->columns ? aggregation_of_columns(rule->columns)
                         : aggregation_of_reducer(reducers[rule->reducer]->aggregate);
}

struct reduction *reduction_new(const struct job *job, size_t memory, struct report *report)
{
    memory = memory_within_budget(job, memory);
    size_t ranking_memory = memory / TOP_SHARE;
    GPtrArray *aggregations = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < job->rules->rule_count; i++) {
        const struct rule *rule = &job->rules->rules[i];
        g_ptr_array_add(aggregations, aggregation_of(rule));
        if (rule->enabled && rule->only_looks)
            ranking_memory = memory / TABLE_SHARE;
    }
    struct reduction *reduction = g_new(struct reduction, 1);
    *reduction = (struct reduction){
        .job = job,
        .report = report,
        .ranking_memory = ranking_memory,
        .aggregations = aggregations,
        .sorter = sorter_new(job, memory - ranking_memory, job->limits.threads),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .groups = g_hash_table_new_full(hash_group, is_same_group, free_group, NULL),
        .tables = g_ptr_array_new_with_free_func(free_table),
    };
    return reduction;
}

void reduction_free(struct reduction *reduction)
{
    if (!reduction)
        return;
    sorter_free(reduction->sorter);
    g_hash_table_unref(reduction->groups);
    g_ptr_array_unref(reduction->tables);
    g_ptr_array_unref(reduction->aggregations);
    pthread_mutex_destroy(&reduction->lock);
    g_free(reduction);
}

static bool reduce_alike(const struct rule *a, const struct rule *b)
{
    if (a->reducer != b->reducer || a->top != b->top || a->format != b->format ||
        !columns_equal(a->columns, b->columns))
        return false;
    enum reducer_kind kind = kind_of(b);
    return (kind == REDUCER_KEEPS_KEYS || !a->key == !b->key) &&
           (kind != REDUCER_JOINS || g_str_equal(a->separator, b->separator));
}

const struct reduce_group *reduction_group(struct reduction *reduction, const struct rule *rule,
                                           const char *path)
{
    struct group wanted = { .public = { path, rule },
                            .kind = kind_of(rule),
                            .is_table = rule->only_looks };
    while (!reduce_alike(&reduction->job->rules->rules[wanted.way], rule))
        wanted.way++;
    wanted.aggregation = reduction->aggregations->pdata[wanted.way];
    if (group_joins(&wanted))
        wanted.separator = bytes_of(rule->separator);

    pthread_mutex_lock(&reduction->lock);
    struct group *group = g_hash_table_lookup(reduction->groups, &wanted);
    if (!group) {
        wanted.public.path = g_strdup(path);
        if (rule->columns)
            wanted.has_durations = g_new0(atomic_bool, wanted.aggregation->measure_count);
        group = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(reduction->groups, group);
    } else if (rule->index < group->public.rule->index) {
        group->public.rule = rule; /* the earliest rule wins, in any order of threads */
    }
    pthread_mutex_unlock(&reduction->lock);
    return &group->public;
}

struct reduce_table *reduction_table(struct reduction *reduction)
{
    struct reduce_table *table = g_new(struct reduce_table, 1);
    *table = (struct reduce_table){
        .sorter = reduction->sorter,
        .table = sorter_table(reduction->sorter),
        .key = g_string_new(NULL),
        .state = g_string_new(NULL),
    };
    pthread_mutex_lock(&reduction->lock);
    g_ptr_array_add(reduction->tables, table);
    pthread_mutex_unlock(&reduction->lock);
    return table;
}

static inline bool add(struct reduce_table *table, const struct group *group, struct bytes key,
                       struct bytes state, uint64_t position, GError **error)
{
    struct partial partial = { group, key.data ? key : bytes_of(""), state, position };
    return sorter_add(table->sorter, table->table, &partial, error);
}

static inline void *start_state(struct reduce_table *table, const struct group *group)
{
    if (table->state->len != group->aggregation->state_size)
        g_string_set_size(table->state, group->aggregation->state_size);
    aggregation_start(group->aggregation, table->state->str);
    return table->state->str;
}

/* Reads first, so that threads do not pass the cache line back and forth. */
static inline void note_durations(const struct group *group, size_t measure)
{
    if (!group->has_durations[measure])
        group->has_durations[measure] = true;
}

/* Adds the value that follows the row's key, and takes it off again. */
static bool add_kept_value(struct reduce_table *table, const struct group *group,
                           size_t row_key_len, GError **error)
{
    static const uint64_t one_record = 1;
    bool ok = add(table, group, bytes_in(table->key),
                  (struct bytes){ (const char *)&one_record, sizeof one_record }, 0, error);
    table->key->len = row_key_len;
    return ok;
}

static bool add_kept_values(struct reduce_table *table, const struct group *group, GError **error)
{
    size_t row_key_len = table->key->len;
    for (size_t i = 0; i < group->aggregation->measure_count; i++) {
        const struct measure *measure = &group->aggregation->measures[i];
        const struct measured *value = &table->measured[i];
        if (value->kind && measure->keeps_numbers) {
            row_key_append_number(table->key, i, value->kind, &value->number);
            if (!add_kept_value(table, group, row_key_len, error))
                return false;
        }
        if (value->text.data && measure->keeps_texts) {
            row_key_append_text(table->key, i, value->text);
            if (!add_kept_value(table, group, row_key_len, error))
                return false;
        }
    }
    return true;
}

static bool add_row(struct reduce_table *table, const struct group *group, struct bytes cells,
                    GError **error)
{
    const struct aggregation *aggregation = group->aggregation;
    struct bytes plain = cells;
    buffer_clear(table->key);
    for (size_t i = 0; i < aggregation->plain_count; i++)
        row_key_append_cell(table->key, cells_take(&cells).text);
    bool is_new;
    void *state = key_table_state(table->table, group, bytes_in(table->key), &is_new);
    ++*(uint64_t *)state;
    for (size_t i = 0; i < aggregation->plain_count; i++)
        state_text_flags(state)[i] |= !cells_take(&plain).is_number;

    for (size_t i = 0; i < aggregation->measure_count; i++) {
        const struct measure *measure = &aggregation->measures[i];
        struct measured *value = &table->measured[i];
        struct bytes text = value->text = cells_take(&cells).text;
        value->kind = text.data && measure->reads_numbers
                          ? term_quantity(measure->term, text, &value->number)
                          : QUANTITY_NONE;
        if (text.data)
            measure_add(measure, state, value->kind, &value->number);
        if (value->kind == QUANTITY_DURATION)
            note_durations(group, i);
    }
    return (!is_new || sorter_make_room(table->sorter, table->table, error)) &&
           (!aggregation->keeps_values || add_kept_values(table, group, error));
}

static bool add_folded(struct reduce_table *table, const struct group *group, struct bytes key,
                       struct bytes value, GError **error)
{
    void *state = start_state(table, group);
    if (group->aggregation->measure_count) {
        struct decimal number;
        if (!decimal_parse(value, &number)) {
            table->left_out++;
            return true;
        }
        measure_add(&group->aggregation->measures[0], state, QUANTITY_NUMBER, &number);
    }
    return add(table, group, key, bytes_in(table->state), 0, error);
}

bool reduce_table_add(struct reduce_table *table, const struct reduce_group *group,
                      struct bytes key, struct bytes value, uint64_t position, GError **error)
{
    const struct group *target = (const struct group *)group;
    if (target->kind == REDUCER_FOLDS)
        return target->is_table ? add_row(table, target, value, error)
                                : add_folded(table, target, key, value, error);
    if (target->kind == REDUCER_KEEPS_KEYS)
        return add(table, target, key.data ? key : value, bytes_of(""), 0, error);
    buffer_clear(table->state);
    bytes_append(table->state, target->separator);
    bytes_append(table->state, value);
    return add(table, target, key, bytes_in(table->state), position, error);
}

static bool is_state_of(const struct group *group, size_t len)
{
    if (group->kind != REDUCER_FOLDS)
        return group_joins(group) ? len >= group->separator.len : !len;
    return len == group->aggregation->state_size || (group->is_table && len == sizeof(uint64_t));
}

bool reduce_table_import(struct reduce_table *table, const struct reduce_group *group,
                         struct bytes key, struct bytes state, GError **error)
{
    const struct group *target = (const struct group *)group;
    if (!is_state_of(target, state.len))
        return fail(error, ERROR_FAILED, "a partial result for %s is not one of rule %s",
                    group->path, group->rule->name);
    buffer_clear(table->state);
    bytes_append(table->state, state);
    if (target->is_table && state.len == target->aggregation->state_size)
        for (size_t i = 0; i < target->aggregation->measure_count; i++)
            if (state_counts(table->state->str, &target->aggregation->measures[i])->durations)
                note_durations(target, i);
    return add(table, target, key, bytes_in(table->state), 0, error);
}

static void tally_left_out(const struct reduction *reduction)
{
    for (size_t i = 0; i < reduction->tables->len; i++) {
        const struct reduce_table *table = reduction->tables->pdata[i];
        report_tally(reduction->report, TALLY_NOT_NUMBERS, table->left_out);
    }
}

/* Gives each table a key, so that the merge comes to it. */
static bool mark_tables(struct reduction *reduction, GError **error)
{
    struct reduce_table *table =
        reduction->tables->len ? reduction->tables->pdata[0] : reduction_table(reduction);
    GHashTableIter each;
    g_hash_table_iter_init(&each, reduction->groups);
    for (void *item; g_hash_table_iter_next(&each, &item, NULL);) {
        const struct group *group = item;
        if (!group->is_table)
            continue;
        memset(start_state(table, group), 0, group->aggregation->state_size);
        if (!add(table, group, bytes_of(""), bytes_in(table->state), 0, error))
            return false;
    }
    return true;
}

bool reduction_finish(struct reduction *reduction, reduced_taker *take, void *context,
                      GError **error)
{
    tally_left_out(reduction);
    return mark_tables(reduction, error) &&
           results_give(reduction->job, reduction->sorter, reduction->ranking_memory,
                        reduction->report, take, context, error);
}

struct exporter {
    reduced_taker *take;
    void *context;
};

static bool export_partial(void *context, const struct partial *partial,
                           bool continues_key G_GNUC_UNUSED, GError **error)
{
    const struct exporter *exporter = context;
    struct reduced state = { &partial->group->public, partial->key, partial->state,
                             .is_first_piece = true, .is_last_piece = true };
    return exporter->take(exporter->context, &state, error);
}

bool reduction_export(struct reduction *reduction, reduced_taker *take, void *context,
                      GError **error)
{
    tally_left_out(reduction);
    struct exporter exporter = { take, context };
    return sorter_drain(reduction->sorter, (struct consumer){ export_partial, &exporter }, error);
}
