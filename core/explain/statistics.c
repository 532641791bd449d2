#include "core/explain/statistics.h"

#include <math.h>

/* The chance of a false finding, for each of four classes: kinds, values, ranges and pairs. */
#define FALSE_FINDING_CHANCE 0.002
#define MIN_ODDS_RATIO 1.5
#define MIN_RISE                                                                                   \
    1.2 /* by which a share must be multiplied: odds alone would pass 100% against 90% */
#define MIN_FALL 4.0 /* by which a share must be divided, to have all but stopped */
#define MIN_CORRELATION 0.1
#define MIN_DEVIATIONS 3.0

enum direction contrast_direction(struct contrast c)
{
    return c.taken_inside * c.all_outside < c.taken_outside * c.all_inside ? RARER : COMMONER;
}

bool contrast_is_large(struct contrast c, enum direction direction)
{
    if (direction == RARER)
        return MIN_FALL * c.taken_inside * c.all_outside < c.taken_outside * c.all_inside;
    return c.taken_inside * c.all_outside > MIN_RISE * c.taken_outside * c.all_inside &&
           c.taken_inside * (c.all_outside - c.taken_outside) >
               MIN_ODDS_RATIO * c.taken_outside * (c.all_inside - c.taken_inside);
}

static double cell_strength(double seen, double expected)
{
    return seen > 0 ? seen * log(seen / expected) : 0;
}

double contrast_strength(struct contrast c)
{
    double share = (c.taken_inside + c.taken_outside) / (c.all_inside + c.all_outside);
    if (!(share > 0 && share < 1))
        return 0;
    return cell_strength(c.taken_inside, c.all_inside * share) +
           cell_strength(c.taken_outside, c.all_outside * share) +
           cell_strength(c.all_inside - c.taken_inside, c.all_inside * (1 - share)) +
           cell_strength(c.all_outside - c.taken_outside, c.all_outside * (1 - share));
}

static double log_choose(double n, double k)
{
    int sign; /* lgamma would write a global */
    return lgamma_r(n + 1, &sign) - lgamma_r(k + 1, &sign) - lgamma_r(n - k + 1, &sign);
}

/* Of a or more of the taken records falling on the first side, where a is above its mean. */
static double log_upper_tail(double a, double b, double first_side, double second_side)
{
    double first = log_choose(first_side, a) + log_choose(second_side, b) -
                   log_choose(first_side + second_side, a + b);
    double sum = 1, term = 1;
    while (b >= 1 && a + 1 <= first_side && term > sum * 1e-9) {
        term *= (first_side - a) * b / ((a + 1) * (second_side - b + 1));
        sum += term;
        a++;
        b--;
    }
    return first + log(sum);
}

bool contrast_is_finding(struct contrast c, enum direction direction, double log_tried)
{
    if (!contrast_is_large(c, direction))
        return false;
    double log_chance =
        direction == COMMONER
            ? log_upper_tail(c.taken_inside, c.taken_outside, c.all_inside, c.all_outside)
            : log_upper_tail(c.taken_outside, c.taken_inside, c.all_outside, c.all_inside);
    return log_chance + log_tried <= log(FALSE_FINDING_CHANCE);
}

bool go_together(uint64_t a, uint64_t b, uint64_t both, uint64_t all)
{
    double spread = sqrt((double)a * (double)(all - a) * (double)b * (double)(all - b));
    if (spread == 0)
        return false;
    double correlation = ((double)both * (double)all - (double)a * (double)b) / spread;
    return correlation >= MIN_CORRELATION && correlation * sqrt((double)all) >= MIN_DEVIATIONS;
}
