/* What tables, runs and merges pass to each other. */
#pragma once

#include "core/aggregate/aggregation.h"
#include "core/aggregate/reducer.h"
#include "core/aggregate/reduction.h"

struct group {
    struct reduce_group public; /* first, so that the two pointers convert */
    enum reducer_kind kind;
    bool is_table;
    const struct aggregation *aggregation; /* if it folds */
    atomic_bool *has_durations;            /* of a table, by measure */
    size_t way;             /* the index of the first rule of the set that reduces like this */
    struct bytes separator; /* of `join` */
};

/* What some of a key's values came to. */
struct partial {
    const struct group *group;
    struct bytes key;
    /* The aggregation's state, which need not be aligned. For `join`, one or more values, each
     * after a separator. */
    struct bytes state;
    uint64_t position; /* orders the partials of a joined key; 0 for the others */
};

/* Gives partials in order. */
struct cursor {
    /* Valid until the next advance. The group is NULL after the last. */
    struct partial current;
    bool (*advance)(struct cursor *cursor, GError **error);
    void (*free)(struct cursor *cursor);
};

/* Takes partials in order. continues_key: this is more of the joined key that came last. */
struct consumer {
    bool (*take)(void *context, const struct partial *partial, bool continues_key, GError **error);
    void *context;
};

static inline bool group_joins(const struct group *group)
{
    return group->kind == REDUCER_JOINS;
}

/* Of two different groups. */
static inline int group_compare(const struct group *a, const struct group *b)
{
    int order = strcmp(a->public.path, b->public.path);
    return order ? order : a->way < b->way ? -1 : 1;
}
