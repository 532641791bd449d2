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

/* Marks a question to be asked again, and cancels its task. Its last answer stays. */
void question_raise(struct preview *preview, enum topic topic);
/* Stops the work on it, and drops its answer. */
void question_withdraw(struct preview *preview, enum topic topic);
/* Raises each active question whose answer depends on the rules in effect. */
void questions_follow_rules(struct preview *preview);
/* Starts a task for each question that was raised, or whose log has grown since its answer. */
void questions_put(struct preview *preview);
/* Takes in the answers, and returns their kinds as enum preview_news. */
unsigned questions_collect(struct preview *preview);
/* Returns the kinds of the questions that are waiting or being worked on. */
unsigned questions_open(const struct preview *preview);

static inline struct routing *routing_in_effect(const struct preview *preview)
{
    return preview->draft ? preview->draft : preview->routing;
}

/* Takes over the reference to object, and lets go of what place held. */
#define replace_shared(place, object) (task_discard(place), (place) = (object))
