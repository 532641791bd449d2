/* The search: which values, ranges, kinds of message and pairs of them might be findings. */
#pragma once

#include "core/explain/profile.h"

/* One value of a field, or the values whose bins lie in [from, until). */
struct clause {
    const struct profile_field *field;
    bool is_range;
    uint32_t value, from, until;
};

struct candidate {
    struct clause clauses[2];
    size_t clause_count;
    struct sides rows;        /* of the profile */
    struct contrast estimate; /* for the whole log */
    enum direction direction;
    double log_tried; /* the log of how many like it had the same chance */
    double rank;      /* candidate_rank of the estimate */
};

/* An array of struct candidate, by falling rank. Each is significant, taken by itself. */
GArray *find_candidates(const struct profile *profile);

static inline bool candidate_is_kind(const struct candidate *candidate)
{
    return candidate->clause_count == 1 && candidate->clauses[0].field->is_kind;
}

/* What orders findings: the strength of these counts, less what the search may have gained. */
double candidate_rank(const struct profile *profile, const struct candidate *candidate,
                      struct contrast contrast);
/* A bitset of the rows that it takes. The caller frees it. */
uint64_t *candidate_rows(const struct profile *profile, const struct candidate *candidate);
/* Its condition. The caller frees it. */
char *candidate_condition(const struct profile *profile, const struct candidate *candidate);
