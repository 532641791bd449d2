/* Gathers a timeline's cells into bars. A bar is a whole number of cells and of the log's own
 * ticks, or an even log would draw a comb. */
#include "core/preview/count/timeline.h"

enum { STRAY_ONE_IN = 200, FEW_TICKS = 24 };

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

struct timestamp timestamp_later_by(struct timestamp time, int64_t span)
{
    span += time.nanoseconds / 1000000;
    int64_t rest = (span % 1000 + 1000) % 1000;
    time.seconds += (span - rest) / 1000;
    time.nanoseconds = (int32_t)rest * 1000000;
    return time;
}

int64_t round_interval(int64_t at_least)
{
    static const int64_t scales[] = { 1, 10, 100, SECOND_MS, MINUTE_MS, HOUR_MS, DAY_MS };
    static const int counts[] = { 1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30 };
    for (size_t scale = 0; scale + 1 < G_N_ELEMENTS(scales); scale++)
        for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
            int64_t interval = scales[scale] * counts[i];
            if (interval >= at_least && scales[scale + 1] % interval == 0)
                return interval;
        }
    return (at_least + DAY_MS - 1) / DAY_MS * DAY_MS;
}

/* Returns what a bar's interval and its start are multiples of: a round interval if that leaves
 * few columns unused, and else the coarsest part of the clock that does. */
static int64_t grain_for(int64_t least, int64_t unit)
{
    static const int64_t grains[] = {
        DAY_MS, HOUR_MS, 10 * MINUTE_MS, MINUTE_MS, 10 * SECOND_MS, SECOND_MS, 100, 10
    };
    int64_t round = round_interval(least);
    unit = MAX(unit, 1);
    if (round % unit == 0 && round <= least * 4 / 3 && round <= DAY_MS)
        return round;
    for (size_t i = 0; i < G_N_ELEMENTS(grains); i++)
        if (grains[i] % unit == 0 && grains[i] <= least / 2)
            return grains[i];
    return unit;
}

/* The longest interval of which all that is known of the times is a multiple apart. */
static int64_t tick_of(const struct time_bucket *time_buckets, size_t count)
{
    int64_t tick = 0;
    for (size_t i = 1; i < count && tick != 1; i++)
        for (int64_t gap = milliseconds(time_buckets[i].earliest) -
                           milliseconds(time_buckets[i - 1].earliest);
             gap;) {
            int64_t rest = tick % gap;
            tick = gap;
            gap = rest;
        }
    return tick;
}

static struct histogram *histogram_new(const struct histogram *shape, struct timestamp start,
                                       const struct counts *counts)
{
    size_t rules = counts->rules->rule_count, count = shape->count;
    struct histogram *histogram = g_malloc0(
        sizeof *histogram + count * (sizeof(struct histogram_bar) + rules * sizeof(uint64_t)));
    *histogram = *shape;
    histogram->tallest = 0;
    uint64_t *by_rule = (uint64_t *)&histogram->bars[count];
    for (size_t i = 0; i < count; i++)
        histogram->bars[i] =
            (struct histogram_bar){ .time = timestamp_later_by(start, (int64_t)i * shape->interval),
                                    .position = LOG_END,
                                    .by_rule = by_rule + i * rules };
    for (size_t i = 0; i < counts->time_buckets->len; i++) {
        const struct time_bucket *bucket =
            &g_array_index(counts->time_buckets, struct time_bucket, i);
        int64_t column = (milliseconds(bucket->earliest) - milliseconds(start)) / shape->interval;
        struct histogram_bar *bar = &histogram->bars[CLAMP(column, 0, (int64_t)count - 1)];
        bar->records += bucket->records;
        bar->position = MIN(bar->position, bucket->position);
        if (bucket->rule != NO_TAKER)
            bar->by_rule[bucket->rule] += bucket->records;
        histogram->tallest = MAX(histogram->tallest, bar->records);
    }
    return histogram;
}

struct histogram *counts_histogram(const struct counts *counts, size_t columns)
{
    if (!counts->time_buckets || counts->time_buckets->len == 0 || columns == 0)
        return NULL;
    const struct time_bucket *time_buckets =
        &g_array_index(counts->time_buckets, struct time_bucket, 0);
    struct histogram shape = { 0 };
    int64_t latest, cell = time_buckets->cell_width,
                    tick = tick_of(time_buckets, counts->time_buckets->len);
    find_extent(time_buckets, counts->time_buckets->len, &shape.from, &latest);
    int64_t span = latest - milliseconds(shape.from), lead;
    shape.until = timestamp_later_by(shape.from, span);
    /* A few records far apart have a tick that says nothing of the log's clock. An odd tick is
     * worth its odd intervals only while one record more or less shows in a bar. */
    bool is_round = tick && (tick % SECOND_MS == 0 || SECOND_MS % tick == 0);
    bool has_tick = tick > cell && tick % cell == 0 && tick <= span / 4 &&
                    (is_round || span / (int64_t)columns < FEW_TICKS * tick);
    for (int64_t least = span / (int64_t)columns + 1;; least = shape.interval + 1) {
        int64_t grain = grain_for(least, has_tick ? tick : cell);
        shape.interval = (least + grain - 1) / grain * grain;
        lead = cell_lead(shape.from, columns > 1 ? grain : 1);
        shape.count = (size_t)((lead + span) / shape.interval + 1);
        if (shape.count <= columns)
            return histogram_new(&shape, timestamp_later_by(shape.from, -lead), counts);
    }
}

struct histogram *counts_histogram_like(const struct counts *counts, const struct histogram *model)
{
    return counts ? histogram_new(model, model->bars[0].time, counts) : NULL;
}
