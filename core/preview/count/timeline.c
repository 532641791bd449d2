#include "core/preview/count/timeline.h"

enum {
    MAX_INTERVALS = 4096, /* several for each column of a wide screen */
    MAX_CELLS = 32768,
};

struct cell {
    int64_t interval; /* its start, in milliseconds since 1970 */
    struct time_bucket time_bucket;
};

struct timeline {
    int64_t width;         /* of a cell, in milliseconds */
    GHashTable *cells;     /* a set of struct cell *, by stretch and rule */
    GHashTable *intervals; /* the distinct values of cell.stretch; points into the cells */
    struct cell *last;
};

/* Each width is a multiple of the last, so that cells only ever join, and round on a clock. */
static int64_t next_width(int64_t width)
{
    static const int64_t widths[] = { 5,       10,      50,       100,      500,     1000,
                                      5000,    10000,   30000,    60000,    300000,  600000,
                                      1800000, 3600000, 10800000, 21600000, 43200000 };
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++)
        if (widths[i] > width)
            return widths[i];
    return 2 * width;
}

int64_t cell_lead(struct timestamp time, int64_t width)
{
    int64_t lead = (milliseconds(time) + time.utc_offset * INT64_C(1000)) % width;
    return lead < 0 ? lead + width : lead;
}

static int64_t interval_of(const struct timeline *timeline, struct timestamp time)
{
    return milliseconds(time) - cell_lead(time, timeline->width);
}

static guint cell_hash(const void *key)
{
    const struct cell *cell = key;
    return g_int64_hash(&cell->interval) * 1021 + (guint)cell->time_bucket.rule;
}

static gboolean cell_equal(const void *left, const void *right)
{
    const struct cell *a = left, *b = right;
    return a->interval == b->interval && a->time_bucket.rule == b->time_bucket.rule;
}

struct timeline *timeline_new(void)
{
    struct timeline *timeline = g_new0(struct timeline, 1);
    timeline->width = 1;
    timeline->cells = g_hash_table_new_full(cell_hash, cell_equal, g_free, NULL);
    timeline->intervals = g_hash_table_new(g_int64_hash, g_int64_equal);
    return timeline;
}

void timeline_free(struct timeline *timeline)
{
    if (!timeline)
        return;
    g_hash_table_unref(timeline->intervals);
    g_hash_table_unref(timeline->cells);
    g_free(timeline);
}

static void add_time_bucket(struct timeline *timeline, const struct time_bucket *more)
{
    struct cell wanted = { interval_of(timeline, more->earliest), *more };
    if (!timeline->last || !cell_equal(timeline->last, &wanted))
        timeline->last = g_hash_table_lookup(timeline->cells, &wanted);
    if (!timeline->last) {
        timeline->last = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(timeline->cells, timeline->last);
        g_hash_table_add(timeline->intervals, &timeline->last->interval);
        return;
    }
    struct time_bucket *time_bucket = &timeline->last->time_bucket;
    if (timestamp_compare(more->earliest, time_bucket->earliest) < 0)
        time_bucket->earliest = more->earliest;
    time_bucket->latest = MAX(time_bucket->latest, more->latest);
    time_bucket->records += more->records;
    time_bucket->position = MIN(time_bucket->position, more->position);
}

/* The caller unrefs the array. */
static GArray *copy_time_buckets(const struct timeline *timeline)
{
    GArray *time_buckets = g_array_new(false, false, sizeof(struct time_bucket));
    GHashTableIter cells;
    g_hash_table_iter_init(&cells, timeline->cells);
    for (void *cell; g_hash_table_iter_next(&cells, &cell, NULL);)
        g_array_append_val(time_buckets, ((struct cell *)cell)->time_bucket);
    return time_buckets;
}

/* from and to may be the same. */
static void move_time_buckets(struct timeline *from, struct timeline *to)
{
    GArray *time_buckets = copy_time_buckets(from);
    g_hash_table_remove_all(from->intervals);
    g_hash_table_remove_all(from->cells);
    from->last = NULL;
    for (size_t i = 0; i < time_buckets->len; i++)
        add_time_bucket(to, &g_array_index(time_buckets, struct time_bucket, i));
    g_array_unref(time_buckets);
}

static bool is_too_fine(const struct timeline *timeline)
{
    size_t intervals = g_hash_table_size(timeline->intervals);
    return intervals > MAX_INTERVALS ||
           (intervals > 2 && g_hash_table_size(timeline->cells) > MAX_CELLS);
}

static void keep_within_bounds(struct timeline *timeline)
{
    while (is_too_fine(timeline)) {
        timeline->width = next_width(timeline->width);
        move_time_buckets(timeline, timeline);
    }
}

void timeline_add(struct timeline *timeline, struct timestamp time, size_t rule, uint64_t records,
                  log_position position)
{
    if (!time.known)
        return;
    const struct cell *before = timeline->last;
    add_time_bucket(timeline, &(struct time_bucket){ time, milliseconds(time), rule, records,
                                                     .position = position });
    if (timeline->last != before)
        keep_within_bounds(timeline);
}

bool timeline_same_interval(const struct timeline *timeline, struct timestamp a, struct timestamp b)
{
    return a.known && b.known && interval_of(timeline, a) == interval_of(timeline, b);
}

void timeline_absorb(struct timeline *whole, struct timeline *part)
{
    if (part->width > whole->width) {
        whole->width = part->width;
        move_time_buckets(whole, whole);
    }
    move_time_buckets(part, whole);
    keep_within_bounds(whole);
    part->width = whole->width;
}

static int compare_time_buckets(const void *a, const void *b)
{
    return timestamp_compare(((const struct time_bucket *)a)->earliest,
                             ((const struct time_bucket *)b)->earliest);
}

GArray *timeline_time_buckets(const struct timeline *timeline)
{
    GArray *time_buckets = copy_time_buckets(timeline);
    for (size_t i = 0; i < time_buckets->len; i++)
        g_array_index(time_buckets, struct time_bucket, i).cell_width = timeline->width;
    g_array_sort(time_buckets, compare_time_buckets);
    return time_buckets;
}
