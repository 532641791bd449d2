#include "core/preview/count/timeline.h"

enum {
    MOST_STRETCHES = 2048, /* several for each column of a wide screen */
    MOST_CELLS = 32768,
    STRAY_ONE_IN = 200,
};

struct cell {
    int64_t stretch; /* milliseconds >> shift */
    struct moment moment;
};

struct timeline {
    unsigned shift;
    GHashTable *cells;     /* a set of struct cell *, by stretch and rule */
    GHashTable *stretches; /* the distinct values of cell.stretch; points into the cells */
    struct cell *last;
};

static int64_t milliseconds(struct timestamp time)
{
    return time.seconds * 1000 + time.nanoseconds / 1000000;
}

static guint cell_hash(const void *key)
{
    const struct cell *cell = key;
    return (guint)(cell->stretch * 1021 + cell->moment.rule);
}

static gboolean cell_equal(const void *left, const void *right)
{
    const struct cell *a = left, *b = right;
    return a->stretch == b->stretch && a->moment.rule == b->moment.rule;
}

struct timeline *timeline_new(void)
{
    struct timeline *timeline = g_new0(struct timeline, 1);
    timeline->cells = g_hash_table_new_full(cell_hash, cell_equal, g_free, NULL);
    timeline->stretches = g_hash_table_new(g_int64_hash, g_int64_equal);
    return timeline;
}

void timeline_free(struct timeline *timeline)
{
    if (!timeline)
        return;
    g_hash_table_unref(timeline->stretches);
    g_hash_table_unref(timeline->cells);
    g_free(timeline);
}

static void add_moment(struct timeline *timeline, const struct moment *more)
{
    struct cell wanted = { milliseconds(more->earliest) >> timeline->shift, *more };
    if (!timeline->last || !cell_equal(timeline->last, &wanted))
        timeline->last = g_hash_table_lookup(timeline->cells, &wanted);
    if (!timeline->last) {
        timeline->last = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(timeline->cells, timeline->last);
        g_hash_table_add(timeline->stretches, &timeline->last->stretch);
        return;
    }
    struct moment *moment = &timeline->last->moment;
    if (timestamp_compare(more->earliest, moment->earliest) < 0)
        moment->earliest = more->earliest;
    moment->latest = MAX(moment->latest, more->latest);
    moment->records += more->records;
    moment->position = MIN(moment->position, more->position);
}

/* The caller unrefs the array. */
static GArray *copy_moments(const struct timeline *timeline)
{
    GArray *moments = g_array_new(false, false, sizeof(struct moment));
    GHashTableIter cells;
    g_hash_table_iter_init(&cells, timeline->cells);
    for (void *cell; g_hash_table_iter_next(&cells, &cell, NULL);)
        g_array_append_val(moments, ((struct cell *)cell)->moment);
    return moments;
}

/* from and to may be the same. */
static void move_moments(struct timeline *from, struct timeline *to)
{
    GArray *moments = copy_moments(from);
    g_hash_table_remove_all(from->stretches);
    g_hash_table_remove_all(from->cells);
    from->last = NULL;
    for (size_t i = 0; i < moments->len; i++)
        add_moment(to, &g_array_index(moments, struct moment, i));
    g_array_unref(moments);
}

static bool is_too_fine(const struct timeline *timeline)
{
    size_t stretches = g_hash_table_size(timeline->stretches);
    return stretches > MOST_STRETCHES ||
           (stretches > 2 && g_hash_table_size(timeline->cells) > MOST_CELLS);
}

static void keep_within_bounds(struct timeline *timeline)
{
    while (is_too_fine(timeline)) {
        timeline->shift++;
        move_moments(timeline, timeline);
    }
}

void timeline_add(struct timeline *timeline, struct timestamp time, size_t rule, uint64_t records,
                  log_position position)
{
    if (!time.known)
        return;
    const struct cell *before = timeline->last;
    add_moment(timeline, &(struct moment){ time, milliseconds(time), rule, records, position });
    if (timeline->last != before)
        keep_within_bounds(timeline);
}

bool timeline_blurs(const struct timeline *timeline, struct timestamp a, struct timestamp b)
{
    return a.known && b.known &&
           milliseconds(a) >> timeline->shift == milliseconds(b) >> timeline->shift;
}

void timeline_absorb(struct timeline *whole, struct timeline *part)
{
    move_moments(part, whole);
    keep_within_bounds(whole);
    part->shift = whole->shift;
}

static int compare_moments(const void *a, const void *b)
{
    return timestamp_compare(((const struct moment *)a)->earliest,
                             ((const struct moment *)b)->earliest);
}

GArray *timeline_moments(const struct timeline *timeline)
{
    GArray *moments = copy_moments(timeline);
    g_array_sort(moments, compare_moments);
    return moments;
}

/* Leaves out the few times that lie far from the bulk, such as a date of birth in a message, which
 * would squeeze everything else into one bar. */
static void find_extent(const struct moment *moments, size_t count, struct timestamp *from,
                        int64_t *latest)
{
    uint64_t records = 0;
    for (size_t i = 0; i < count; i++)
        records += moments[i].records;
    size_t first = 0, last = count - 1;
    for (uint64_t spare = records / STRAY_ONE_IN; moments[first].records <= spare; first++)
        spare -= moments[first].records;
    for (uint64_t spare = records / STRAY_ONE_IN; moments[last].records <= spare; last--)
        spare -= moments[last].records;

    int64_t bulk = MAX(moments[last].latest - milliseconds(moments[first].earliest), 60000);
    int64_t low = milliseconds(moments[first].earliest) - bulk, high = moments[last].latest + bulk;
    while (first > 0 && milliseconds(moments[first - 1].earliest) >= low)
        first--;
    *from = moments[first].earliest;
    *latest = milliseconds(*from);
    for (size_t i = first; i < count && milliseconds(moments[i].earliest) <= high; i++)
        *latest = MAX(*latest, moments[i].latest);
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
    if (!counts->moments || counts->moments->len == 0 || columns == 0)
        return NULL;
    const struct moment *moments = &g_array_index(counts->moments, struct moment, 0);
    struct timestamp from;
    int64_t latest;
    find_extent(moments, counts->moments->len, &from, &latest);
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

    for (size_t i = 0; i < counts->moments->len; i++) {
        int64_t into = CLAMP(milliseconds(moments[i].earliest) - milliseconds(from), 0, span - 1);
        size_t column = into * (int64_t)columns / span;
        struct histogram_bar *bar = &histogram->bars[column];
        bar->records += moments[i].records;
        bar->position = MIN(bar->position, moments[i].position);
        if (moments[i].rule != NO_TAKER)
            by_rule[column * rules + moments[i].rule] += moments[i].records;
        histogram->tallest = MAX(histogram->tallest, bar->records);
    }
    return histogram;
}
