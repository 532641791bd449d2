/* The inside of a preview: what has been asked, and what has arrived. The owner's thread only. */
#pragma once

#include "core/preview/count/counter.h"
#include "core/preview/log/loader.h"
#include "core/preview/preview.h"

enum query_kind {
    QUERY_COUNTS,
    QUERY_DRAFT_COUNTS,
    QUERY_VIEW_COUNTS,
    QUERY_FOUND_COUNTS,
    QUERY_ERROR_COUNTS, /* of the whole log, kept so that leaving a view needs no recount */
    QUERY_VIEW_ERROR_COUNTS,
    QUERY_SPAN,
    QUERY_WINDOW,
    QUERY_BARE_WINDOW, /* its results go to QUERY_WINDOW */
    QUERY_DETAIL,
    QUERY_SEEK,
    QUERY_TABLE,
    QUERY_VALUES,
    QUERY_DIFFERENCES,
    QUERY_SUGGESTIONS,
    QUERY_HINTS,
    QUERY_EXAMPLES,
    QUERY_KIND_COUNT,
};

struct query {
    struct task *task;
    bool is_active;
    struct log *asked_of; /* the log that the task was started on; NULL if it has to be started */
    void *answer;
};

struct preview {
    struct job job; /* its rules are those that the loader was started with */
    struct inbox *inbox;
    struct log_sources *sources;
    GPtrArray *pipe_tasks;
    struct task *loader;
    struct log *log;
    struct log *last_loaded; /* outlasts log when the loader starts again; NULL at first */

    struct routing *routing, *draft; /* draft may be NULL */
    size_t draft_rule;
    bool has_new_bounds; /* that the routing lacks */

    struct query queries[QUERY_KIND_COUNT];
    struct window_request window_request;
    struct filter error_filter; /* the last window's that was asked for without a draft */
    uint64_t window_serial;
    bool window_is_guess; /* it was last started with GUESSED_RANGE */
    log_position detail_position;
    struct seek_request seek_request;
    size_t table_rule;
    struct ranking_request ranking_request;
    unsigned suggestion_count;
};

void queries_init(struct preview *preview);
void queries_destroy(struct preview *preview);

/* Marks a query to be asked again, and cancels its task. Its last answer stays. */
void query_renew(struct preview *preview, enum query_kind query_kind);
/* Stops the work on it, and drops its answer. */
void query_cancel(struct preview *preview, enum query_kind query_kind);
/* Raises each active query whose answer depends on the rules in effect. */
void queries_follow_rules(struct preview *preview);
/* Starts a task for each query that was raised, or whose log has grown since its answer. */
void queries_start(struct preview *preview);
/* Takes in the answers, and returns their kinds as enum preview_changes. */
unsigned queries_collect(struct preview *preview);
/* Returns the kinds of the queries that are waiting or being worked on. */
unsigned queries_open(const struct preview *preview);

static inline struct routing *routing_in_effect(const struct preview *preview)
{
    return preview->draft ? preview->draft : preview->routing;
}

static inline enum query_kind errors_of_view(const struct preview *preview)
{
    struct filter filter = preview->error_filter;
    return filter.stack || filter.kind != FILTER_ALL ? QUERY_VIEW_ERROR_COUNTS : QUERY_ERROR_COUNTS;
}

/* Takes over the reference to object, and lets go of what place held. */
#define replace_shared(place, object) (task_discard(place), (place) = (object))
