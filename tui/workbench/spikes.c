#include "tui/workbench/spikes.h"

#include "core/preview/count/timeline.h"

#include <stdlib.h>

enum { FINE_COLUMNS = 4096, ROUNDING_DIVISOR = 8 /* of a spike's length */ };

/* What a spike is made of, and how much of that the median bar holds. */
struct measure {
    bool of_errors;
    double usual;
};

static double height(const struct bar *bar, struct measure measure)
{
    return (double)(measure.of_errors ? bar->errors : bar->records);
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Bars without records say nothing of what is usual. */
static struct measure measure_of(const struct bars *bars, bool of_errors)
{
    struct measure measure = { .of_errors = of_errors };
    g_autofree double *sizes = g_new(double, bars->count);
    size_t filled = 0;
    for (int i = 0; i < bars->count; i++)
        if (bars->all[i].records)
            sizes[filled++] = height(&bars->all[i], measure);
    qsort(sizes, filled, sizeof *sizes, by_size);
    measure.usual = filled ? sizes[filled / 2] : 0;
    return measure;
}

/* Half again as tall as the usual bar, and four standard deviations above it if records come at
 * random. */
static bool is_tall(const struct bar *bar, struct measure measure)
{
    double excess = height(bar, measure) - measure.usual;
    return excess > measure.usual / 2 && excess * excess >= 16 * MAX(measure.usual, 0.5);
}

static int bar_at_time(const struct bars *bars, struct timestamp time)
{
    int64_t bar = (milliseconds(time) - milliseconds(bars->all[0].time)) / bars->interval;
    return (int)CLAMP(bar, 0, bars->count - 1);
}

/* Returns the fine bar at which a spike begins (outward is -1) or ends (1). That is within its
 * outermost tall bar or the one beyond, where the rate falls below halfway to the usual. */
static int find_edge(const struct bars *bars, const struct bars *fine, int bar, int outward,
                     struct measure measure)
{
    double halfway = (height(&bars->all[bar], measure) + measure.usual) / 2 *
                     (double)fine->interval / (double)bars->interval;
    int from = bar_at_time(fine, bar_time(bars, bar - (outward < 0)));
    int to = bar_at_time(fine, timestamp_later_by(bar_time(bars, bar + 1 + (outward > 0)), -1));
    int edge = outward < 0 ? to : from;
    double excess = 0, greatest = -G_MAXDOUBLE;
    for (int i = edge; i >= from && i <= to; i += outward) {
        excess += height(&fine->all[i], measure) - halfway;
        if (excess > greatest && height(&fine->all[i], measure) > 0) {
            greatest = excess;
            edge = i;
        }
    }
    return edge;
}

/* The largest part of the clock that is small beside that length, but no finer than least. */
static int64_t grain_for(int64_t length, int64_t least)
{
    static const int64_t grains[] = { HOUR_MS, 10 * MINUTE_MS, MINUTE_MS, 10 * SECOND_MS,
                                      SECOND_MS };
    for (size_t i = 0; i < G_N_ELEMENTS(grains); i++)
        if (grains[i] <= length / ROUNDING_DIVISOR)
            return grains[i];
    return least >= SECOND_MS ? SECOND_MS : 1;
}

static struct spike measure_spike(const struct bars *bars, const struct bars *fine, int first,
                                  int last, const struct measure measures[2])
{
    struct measure opening = measures[!is_tall(&bars->all[first], measures[0])];
    struct measure closing = measures[!is_tall(&bars->all[last], measures[0])];
    int onset = find_edge(bars, fine, first, -1, opening);
    int end = find_edge(bars, fine, last, 1, closing);
    const struct bar *bar = &fine->all[onset];
    struct timestamp since = bar->time, until = bar_time(fine, MAX(end, onset) + 1);
    int64_t grain = grain_for(milliseconds(until) - milliseconds(since), bars->interval);
    return (struct spike){
        .first = MIN(first, bar_at_time(bars, since)),
        .last = MAX(last, bar_at_time(bars, fine->all[end].time)),
        .since = timestamp_later_by(since, -cell_lead(since, grain)),
        .until = timestamp_later_by(until, (grain - cell_lead(until, grain)) % grain),
        .position = bar->errors && opening.of_errors ? bar->error_position : bar->position
    };
}

static bool is_in_spike(const struct bars *bars, int bar, const struct measure measures[2])
{
    return bar < bars->count &&
           (is_tall(&bars->all[bar], measures[0]) || is_tall(&bars->all[bar], measures[1]));
}

GArray *spikes_among(const struct workbench *workbench, const struct bars *bars)
{
    GArray *spikes = g_array_new(false, false, sizeof(struct spike));
    if (!bars)
        return spikes;
    const struct measure measures[] = { measure_of(bars, true), measure_of(bars, false) };
    g_autofree struct bars *fine = NULL;
    for (int last = 0; last < bars->count; last++) {
        if (!is_in_spike(bars, last, measures))
            continue;
        int first = last;
        while (is_in_spike(bars, last + 1, measures))
            last++;
        fine = fine ? fine : bars_in_columns(workbench, FINE_COLUMNS);
        struct spike spike = measure_spike(bars, fine, first, last, measures);
        g_array_append_val(spikes, spike);
    }
    return spikes;
}
