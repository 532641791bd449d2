/* The arithmetic of one question: does a share of the records differ between the two sides? */
#pragma once

#include "core/explain/explain.h"

enum direction { RARER = -1, COMMONER = 1 }; /* inside the selection */

/* Of `all` records, those `taken` by a condition. Estimates need not be whole. */
struct contrast {
    double taken_inside, taken_outside, all_inside, all_outside;
};

static inline struct contrast contrast_of(struct sides taken, struct sides all)
{
    return (struct contrast){ (double)taken.inside, (double)taken.outside, (double)all.inside,
                              (double)all.outside };
}

static inline struct sides sides_plus(struct sides a, struct sides b)
{
    return (struct sides){ a.inside + b.inside, a.outside + b.outside };
}

static inline struct sides sides_minus(struct sides a, struct sides b)
{
    return (struct sides){ a.inside - b.inside, a.outside - b.outside };
}

static inline void sides_count(struct sides *sides, bool is_inside)
{
    sides->inside += is_inside;
    sides->outside += !is_inside;
}

enum direction contrast_direction(struct contrast contrast);
/* Is the difference large enough for a person to care, however certain it is? */
bool contrast_is_large(struct contrast contrast, enum direction direction);
/* The log-likelihood ratio against equal shares: half of the G statistic. */
double contrast_strength(struct contrast contrast);
/* Is it large, and beyond chance by Fisher's exact test, as one of e^log_tried candidates? */
bool contrast_is_finding(struct contrast contrast, enum direction direction, double log_tried);

/* Within one side of `all` records: do a and b, which share `both`, clearly go together? */
bool go_together(uint64_t a, uint64_t b, uint64_t both, uint64_t all);
