#include "core/aggregate/shuffle/sorter.h"

#include "core/aggregate/shuffle/merge.h"
#include "core/aggregate/shuffle/runs.h"
#include "core/base/thread_group.h"

struct sorter {
    const struct job *job;
    size_t memory, table_share;
    pthread_mutex_t lock; /* guards tables and runs while threads add */
    GPtrArray *tables;
    struct runs *runs;
};

struct sorter *sorter_new(const struct job *job, size_t memory, unsigned table_count)
{
    struct sorter *sorter = g_new(struct sorter, 1);
    *sorter = (struct sorter){
        .job = job,
        .memory = memory,
        .table_share = MIN(memory / table_count, MAX_TABLE_SIZE),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .tables = g_ptr_array_new_with_free_func((GDestroyNotify)key_table_free),
        .runs = runs_new(job),
    };
    return sorter;
}

void sorter_free(struct sorter *sorter)
{
    g_ptr_array_unref(sorter->tables);
    runs_free(sorter->runs);
    pthread_mutex_destroy(&sorter->lock);
    g_free(sorter);
}

struct key_table *sorter_table(struct sorter *sorter)
{
    struct key_table *table = key_table_new(sorter->table_share);
    pthread_mutex_lock(&sorter->lock);
    g_ptr_array_add(sorter->tables, table);
    pthread_mutex_unlock(&sorter->lock);
    return table;
}

static bool spill(struct sorter *sorter, struct key_table *table, GError **error)
{
    struct cursor *sorted = key_table_cursor(table);
    pthread_mutex_lock(&sorter->lock);
    bool ok = runs_add(sorter->runs, &sorted, 1, error);
    pthread_mutex_unlock(&sorter->lock);
    key_table_clear(table);
    return ok;
}

bool sorter_make_room(struct sorter *sorter, struct key_table *table, GError **error)
{
    return key_table_memory(table) <= sorter->table_share || spill(sorter, table, error);
}

bool sorter_add(struct sorter *sorter, struct key_table *table, const struct partial *partial,
                GError **error)
{
    key_table_add(table, partial);
    return sorter_make_room(sorter, table, error);
}

static struct cursor **open_runs(const struct runs *runs, size_t first, size_t count)
{
    struct cursor **cursors = g_new(struct cursor *, count);
    for (size_t i = 0; i < count; i++)
        cursors[i] = runs_cursor(runs, first + i);
    return cursors;
}

/* Only neighbours are merged, so joined values of equal position stay in order. */
static bool merge_pass(struct sorter *sorter, size_t at_once, GError **error)
{
    struct runs *shorter = sorter->runs;
    sorter->runs = runs_new(sorter->job);
    bool ok = true;
    for (size_t first = 0; ok && first < runs_count(shorter); first += at_once) {
        size_t count = MIN(at_once, runs_count(shorter) - first);
        g_autofree struct cursor **cursors = open_runs(shorter, first, count);
        ok = runs_add(sorter->runs, cursors, count, error);
    }
    runs_free(shorter);
    return ok;
}

static bool drain_runs(struct sorter *sorter, struct consumer consumer, GError **error)
{
    /* Half the memory, because the allocator may not have given back all that the tables had. */
    size_t at_once = MAX(2, sorter->memory / 2 / runs_cursor_memory(sorter->runs));
    while (runs_count(sorter->runs) > at_once)
        if (!merge_pass(sorter, at_once, error))
            return false;
    size_t count = runs_count(sorter->runs);
    g_autofree struct cursor **cursors = open_runs(sorter->runs, 0, count);
    return merge_cursors(sorter->job, cursors, count, consumer, error);
}

struct sorting {
    const GPtrArray *tables;
    struct cursor **cursors;
    atomic_uint next;
};

static void sort_tables(void *context, size_t member G_GNUC_UNUSED)
{
    struct sorting *sorting = context;
    for (guint i; (i = sorting->next++) < sorting->tables->len;)
        sorting->cursors[i] = key_table_cursor(sorting->tables->pdata[i]);
}

bool sorter_drain(struct sorter *sorter, struct consumer consumer, GError **error)
{
    size_t count = sorter->tables->len;
    g_autofree struct cursor **cursors = g_new0(struct cursor *, count);
    thread_group_run(count, sort_tables, &(struct sorting){ sorter->tables, cursors, 0 });
    if (!runs_count(sorter->runs))
        return merge_cursors(sorter->job, cursors, count, consumer, error);

    bool ok = runs_add(sorter->runs, cursors, count, error);
    for (size_t i = 0; i < count; i++)
        key_table_clear(sorter->tables->pdata[i]);
    return ok && drain_runs(sorter, consumer, error);
}
