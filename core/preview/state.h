/* The inside of a preview: what has been asked, and what has arrived. The owner's thread only. */
#pragma once

#include "core/preview/count/counter.h"
#include "core/preview/log/loader.h"
#include "core/preview/preview.h"

enum topic {
    TOPIC_COUNTS,
    TOPIC_DRAFT_COUNTS,
    TOPIC_WINDOW,
    TOPIC_BARE_WINDOW, /* its results go to TOPIC_WINDOW */
    TOPIC_EXPLANATION,
    TOPIC_SEEK,
    TOPIC_TABLE,
    TOPIC_SUGGESTIONS,
    TOPIC_HINTS,
    TOPIC_EXAMPLES,
    TOPIC_COUNT,
};

struct question {
    struct task *task;
    bool stands;
    struct log *asked_of; /* NULL: it has yet to be put, to this log under these rules */
    void *answer;
};

struct preview {
    struct job job; /* its rules are those that the loader reads by */
    struct inbox *inbox;
    struct log_sources *sources;
    GPtrArray *pipe_tasks;
    struct task *loader;
    struct log *log;

    struct routing *routing, *draft; /* draft may be NULL */
    size_t draft_rule;

    struct question questions[TOPIC_COUNT];
    struct window_request window_request;
    uint64_t window_serial;
    log_position explained;
    struct seek_request seek_request;
    size_t table_rule;
    unsigned suggestion_count;
};

void questions_init(struct preview *preview);
void questions_destroy(struct preview *preview);

/* Makes a question stand, to be put anew. Its last answer stays. */
void question_raise(struct preview *preview, enum topic topic);
/* Stops the work on it, and drops its answer. */
void question_withdraw(struct preview *preview, enum topic topic);
/* Raises the standing questions whose answers depend on the rules in effect. */
void questions_follow_rules(struct preview *preview);
/* Starts the work on what has been raised, or what the log has outgrown. */
void questions_put(struct preview *preview);
/* Takes in the answers, and returns their kinds as enum preview_news. */
unsigned questions_collect(struct preview *preview);
/* The kinds, likewise, of those that wait or are being worked on. */
unsigned questions_open(const struct preview *preview);

static inline struct routing *routing_in_effect(const struct preview *preview)
{
    return preview->draft ? preview->draft : preview->routing;
}

/* Takes over the reference to object, and lets go of what place held. */
#define replace_shared(place, object) (task_discard(place), (place) = (object))
