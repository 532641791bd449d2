#include "core/aggregate/reduction.h"

#include "core/aggregate/shuffle/results.h"
#include "rules/base/error.h"

enum {
    TOP_SHARE = 16,            /* `top` gets one such part of the memory */
    PROGRAM_MEMORY = 17 << 20, /* libraries, the mapped window of the input, and output buffers */
    BLOCKS_PER_THREAD = 3,
};

struct reduction {
    const struct job *job;
    struct report *report;
    size_t top_memory;
    struct sorter *sorter;
    pthread_mutex_t lock; /* guards groups and tables */
    GHashTable *groups;   /* a set of struct group * */
    GPtrArray *tables;
};

struct reduce_table {
    struct sorter *sorter;
    struct key_table *table;
    GString *joined;
    uint64_t left_out;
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
    g_free(group);
}

static void free_table(void *item)
{
    struct reduce_table *table = item;
    g_string_free(table->joined, TRUE);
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

struct reduction *reduction_new(const struct job *job, size_t memory, struct report *report)
{
    memory = memory_within_budget(job, memory);
    struct reduction *reduction = g_new(struct reduction, 1);
    *reduction = (struct reduction){
        .job = job,
        .report = report,
        .top_memory = memory / TOP_SHARE,
        .sorter = sorter_new(job, memory - memory / TOP_SHARE, job->limits.threads),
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
    pthread_mutex_destroy(&reduction->lock);
    g_free(reduction);
}

static bool reduce_alike(const struct rule *a, const struct rule *b)
{
    if (a->reducer != b->reducer || a->top != b->top || a->format != b->format)
        return false;
    enum reducer_kind kind = reducers[a->reducer]->kind;
    return (kind == REDUCER_KEEPS_KEYS || !a->key == !b->key) &&
           (kind != REDUCER_JOINS || g_str_equal(a->separator, b->separator));
}

const struct reduce_group *reduction_group(struct reduction *reduction, const struct rule *rule,
                                           const char *path)
{
    struct group wanted = { .public = { path, rule }, .reducer = reducers[rule->reducer] };
    while (!reduce_alike(&reduction->job->rules->rules[wanted.way], rule))
        wanted.way++;
    if (group_joins(&wanted))
        wanted.separator = bytes_of(rule->separator);

    pthread_mutex_lock(&reduction->lock);
    struct group *group = g_hash_table_lookup(reduction->groups, &wanted);
    if (!group) {
        wanted.public.path = g_strdup(path);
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
        .joined = g_string_new(NULL),
    };
    pthread_mutex_lock(&reduction->lock);
    g_ptr_array_add(reduction->tables, table);
    pthread_mutex_unlock(&reduction->lock);
    return table;
}

bool reduce_table_add(struct reduce_table *table, const struct reduce_group *group,
                      struct bytes key, struct bytes value, uint64_t position, GError **error)
{
    struct reducer_state state;
    const struct group *target = (const struct group *)group;
    struct partial partial = {
        .group = target,
        .key = key,
        .state = { (const char *)&state, target->reducer->state_size },
    };
    switch (target->reducer->kind) {
    case REDUCER_FOLDS:
        if (!target->reducer->start(value, &state)) {
            table->left_out++;
            return true;
        }
        break;
    case REDUCER_JOINS:
        buffer_clear(table->joined);
        bytes_append(table->joined, target->separator);
        bytes_append(table->joined, value);
        partial.state = bytes_in(table->joined);
        partial.position = position;
        break;
    case REDUCER_KEEPS_KEYS:
        partial.key = key.data ? key : value;
        break;
    }
    if (!partial.key.data)
        partial.key = bytes_of("");
    return sorter_add(table->sorter, table->table, &partial, error);
}

bool reduce_table_import(struct reduce_table *table, const struct reduce_group *group,
                         struct bytes key, struct bytes state, GError **error)
{
    struct reducer_state aligned;
    const struct group *target = (const struct group *)group;
    if (group_joins(target) ? state.len < target->separator.len
                            : state.len != target->reducer->state_size)
        return fail(error, ERROR_FAILED, "a partial result for %s is not one of %s", group->path,
                    target->reducer->name);
    if (!group_joins(target))
        state.data = memcpy(&aligned, state.data, state.len);
    struct partial partial = { target, key, state, 0 };
    return sorter_add(table->sorter, table->table, &partial, error);
}

static void tally_left_out(const struct reduction *reduction)
{
    for (size_t i = 0; i < reduction->tables->len; i++) {
        const struct reduce_table *table = reduction->tables->pdata[i];
        report_tally(reduction->report, TALLY_NOT_NUMBERS, table->left_out);
    }
}

bool reduction_finish(struct reduction *reduction, reduced_taker *take, void *context,
                      GError **error)
{
    tally_left_out(reduction);
    return results_give(reduction->job, reduction->sorter, reduction->top_memory, take, context,
                        error);
}

struct exporter {
    reduced_taker *take;
    void *context;
};

static bool export_partial(void *context, const struct partial *partial,
                           bool continues_key G_GNUC_UNUSED, GError **error)
{
    const struct exporter *exporter = context;
    struct reduced state = { &partial->group->public, partial->key, partial->state, true, true };
    return exporter->take(exporter->context, &state, error);
}

bool reduction_export(struct reduction *reduction, reduced_taker *take, void *context,
                      GError **error)
{
    tally_left_out(reduction);
    struct exporter exporter = { take, context };
    return sorter_drain(reduction->sorter, (struct consumer){ export_partial, &exporter }, error);
}
