#include "core/preview/count/timeline.h"

enum {
    MAX_INTERVALS = 2048, /* several for each column of a wide screen */
    MAX_CELLS = 32768,
    STRAY_ONE_IN = 200,
};

struct cell {
    int64_t interval; /* milliseconds >> shift */
    struct time_bucket time_bucket;
};

struct timeline {
    unsigned shift;
    GHashTable *cells;     /* a set of struct cell *, by stretch and rule */
    GHashTable *intervals; /* the distinct values of cell.stretch; points into the cells */
    struct cell *last;
};

static int64_t milliseconds(struct timestamp time)
{
    return time.seconds * 1000 + time.nanoseconds / 1000000;
}

static guint cell_hash(const void *key)
{
    const struct cell *cell = key;
    return (guint)(cell->interval * 1021 + cell->time_bucket.rule);
}

static gboolean cell_equal(const void *left, const void *right)
{
    const struct cell *a = left, *b = right;
    return a->interval == b->interval && a->time_bucket.rule == b->time_bucket.rule;
}

struct timeline *timeline_new(void)
{
    struct timeline *timeline = g_new0(struct timeline, 1);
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
    struct cell wanted = { milliseconds(more->earliest) >> timeline->shift, *more };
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
        timeline->shift++;
        move_time_buckets(timeline, timeline);
    }
}

void timeline_add(struct timeline *timeline, struct timestamp time, size_t rule, uint64_t records,
                  log_position position)
{
    if (!time.known)
        return;
    const struct cell *before = timeline->last;
    add_time_bucket(timeline,
                    &(struct time_bucket){ time, milliseconds(time), rule, records, position });
    if (timeline->last != before)
        keep_within_bounds(timeline);
}

bool timeline_same_interval(const struct timeline *timeline, struct timestamp a, struct timestamp b)
{
    return a.known && b.known &&
           milliseconds(a) >> timeline->shift == milliseconds(b) >> timeline->shift;
}

void timeline_absorb(struct timeline *whole, struct timeline *part)
{
    move_time_buckets(part, whole);
    keep_within_bounds(whole);
    part->shift = whole->shift;
}

static int compare_time_buckets(const void *a, const void *b)
{
    return timestamp_compare(((const struct time_bucket *)a)->earliest,
                             ((const struct time_bucket *)b)->earliest);
}

GArray *timeline_time_buckets(const struct timeline *timeline)
{
    GArray *time_buckets = copy_time_buckets(timeline);
    g_array_sort(time_buckets, compare_time_buckets);
    return time_buckets;
}

/* Leaves out the few times that lie far from the bulk, such as a date of birth in a message, which
 * would squeeze everything else into one bar. */
static void find_extent(const struct time_bucket *time_buckets, size_t count,
                        struct timestamp *from, int64_t *latest)
{
    uint64_t records = 0;
    for (size_t i = 0; i < count; i++)
        records += time_buckets[i].records;
    size_t first = 0, last = count - 1;
    for (uint64_t spare = records / STRAY_ONE_IN; time_buckets[first].records <= spare; first++)
        spare -= time_buckets[first].records;
    for (uint64_t spare = records / STRAY_ONE_IN; time_buckets[last].records <= spare; last--)
        spare -= time_buckets[last].records;

    int64_t bulk =
        MAX(time_buckets[last].latest - milliseconds(time_buckets[first].earliest), 60000);
    int64_t low = milliseconds(time_buckets[first].earliest) - bulk,
            high = time_buckets[last].latest + bulk;
    while (first > 0 && milliseconds(time_buckets[first - 1].earliest) >= low)
        first--;
    *from = time_buckets[first].earliest;
    *latest = milliseconds(*from);
    for (size_t i = first; i < count && milliseconds(time_buckets[i].earliest) <= high; i++)
        *latest = MAX(*latest, time_buckets[i].latest);
}

static struct timestamp later_by(struct timestamp time, int64_t span)
{
    span += time.nanoseconds / 1000000;
    time.seconds += span / 1000;
    time.nanoseconds = span % 1000 * 1000000;
    return time;
}

struct histogram *counts_histogram(const struct counts *counts, size_t columns)
{
    if (!counts->time_buckets || counts->time_buckets->len == 0 || columns == 0)
        return NULL;
    const struct time_bucket *time_buckets =
        &g_array_index(counts->time_buckets, struct time_bucket, 0);
    struct timestamp from;
    int64_t latest;
    find_extent(time_buckets, counts->time_buckets->len, &from, &latest);
    int64_t span = latest - milliseconds(from) + 1;

    size_t rules = counts->rules->rule_count;
    struct histogram *histogram = g_malloc0(
        sizeof *histogram + columns * (sizeof(struct histogram_bar) + rules * sizeof(uint64_t)));
    *histogram = (struct histogram){ from, later_by(from, span - 1), 0, columns };
    uint64_t *by_rule = (uint64_t *)&histogram->bars[columns];
    for (size_t i = 0; i < columns; i++)
        histogram->bars[i] = (struct histogram_bar){
            .time = later_by(from, (int64_t)i * span / (int64_t)columns),
            .position = LOG_END,
            .by_rule = by_rule + i * rules,
        };

    for (size_t i = 0; i < counts->time_buckets->len; i++) {
        int64_t into =
            CLAMP(milliseconds(time_buckets[i].earliest) - milliseconds(from), 0, span - 1);
        size_t column = into * (int64_t)columns / span;
        struct histogram_bar *bar = &histogram->bars[column];
        bar->records += time_buckets[i].records;
        bar->position = MIN(bar->position, time_buckets[i].position);
        if (time_buckets[i].rule != NO_TAKER)
            by_rule[column * rules + time_buckets[i].rule] += time_buckets[i].records;
        histogram->tallest = MAX(histogram->tallest, bar->records);
    }
    return histogram;
}
