/* When each kind of work is started, and what becomes of its results. */
#include "core/preview/advice.h"
#include "core/preview/count/table.h"
#include "core/preview/explain.h"
#include "core/preview/seek.h"
#include "core/preview/state.h"
#include "core/preview/window.h"

static const struct {
    task_work *work;
    enum task_priority priority;
    enum preview_news news;
    bool follows_rules; /* asked again when the rules in effect change */
    bool is_once;       /* withdrawn after its first result */
} topics[TOPIC_COUNT] = {
    [TOPIC_COUNTS] = { count_work, TASK_PATIENT, NEWS_COUNTS, false, false },
    [TOPIC_DRAFT_COUNTS] = { count_work, TASK_PATIENT, NEWS_COUNTS, false, false },
    [TOPIC_WINDOW] = { window_work, TASK_URGENT, NEWS_WINDOW, true, false },
    [TOPIC_BARE_WINDOW] = { bare_window_work, TASK_URGENT, NEWS_WINDOW, false, true },
    [TOPIC_EXPLANATION] = { explanation_work, TASK_URGENT, NEWS_EXPLANATION, true, false },
    [TOPIC_SEEK] = { seek_work, TASK_URGENT, NEWS_SEEK, true, true },
    [TOPIC_TABLE] = { table_work, TASK_PATIENT, NEWS_TABLE, true, false },
    [TOPIC_SUGGESTIONS] = { suggestions_work, TASK_URGENT, NEWS_SUGGESTIONS, true, true },
    [TOPIC_HINTS] = { hints_work, TASK_URGENT, NEWS_HINTS, false, true },
    [TOPIC_EXAMPLES] = { examples_work, TASK_URGENT, NEWS_EXAMPLES, false, true },
};

void questions_init(struct preview *preview)
{
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
        preview->questions[topic].task =
            task_new(topics[topic].work, topics[topic].priority, preview->inbox);
}

void questions_destroy(struct preview *preview)
{
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++) {
        question_withdraw(preview, topic);
        task_free(preview->questions[topic].task);
    }
}

void question_raise(struct preview *preview, enum topic topic)
{
    struct question *question = &preview->questions[topic];
    task_request(question->task, NULL);
    replace_shared(question->asked_of, NULL);
    question->stands = true;
}

void question_withdraw(struct preview *preview, enum topic topic)
{
    question_raise(preview, topic);
    preview->questions[topic].stands = false;
    replace_shared(preview->questions[topic].answer, NULL);
}

void questions_follow_rules(struct preview *preview)
{
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
        if (topics[topic].follows_rules && preview->questions[topic].stands)
            question_raise(preview, topic);
}

static bool has_arrived(const struct log *log, log_position position)
{
    return !log->loading || log_bytes_before(log, position) < log->size ||
           (position == LOG_END && log->size > 0);
}

static bool can_be_put(const struct preview *preview, enum topic topic)
{
    const struct log *log = preview->log;
    switch (topic) {
    case TOPIC_COUNTS:
        return has_arrived(log, LOG_START) &&
               loader_reads_alike(&preview->job, preview->routing->rules);
    case TOPIC_WINDOW:
    case TOPIC_BARE_WINDOW:
        return has_arrived(log, preview->window_request.position);
    case TOPIC_EXPLANATION:
        return has_arrived(log, preview->explained);
    case TOPIC_SUGGESTIONS:
    case TOPIC_HINTS:
        return advice_can_be_given(log) || (topic == TOPIC_SUGGESTIONS && !log->loading);
    case TOPIC_EXAMPLES:
        return true;
    default:
        return has_arrived(log, LOG_START);
    }
}

/* Can a row that lacks its line number get one now? */
static bool gains_lines(const struct row *rows, size_t count, const struct log *old,
                        const struct log *log)
{
    for (size_t i = 0; i < count && log->numbered != old->numbered; i++)
        if (rows[i].line == 0 && rows[i].position < log->numbered)
            return true;
    return false;
}

static bool is_outgrown(const struct preview *preview, enum topic topic)
{
    const struct question *question = &preview->questions[topic];
    const struct log *old = question->asked_of, *log = preview->log;
    if (old->size != log->size || old->loading != log->loading || old->unsettled != log->unsettled)
        return true;
    const struct window *window = question->answer;
    const struct explanation *explanation = question->answer;
    if (topic == TOPIC_WINDOW && window)
        return gains_lines(window->rows, window->count, old, log);
    return topic == TOPIC_EXPLANATION && explanation && gains_lines(&explanation->row, 1, old, log);
}

static void *make_order(const struct preview *preview, enum topic topic, bool is_renewal)
{
    struct subject subject = { preview->log, routing_in_effect(preview) };
    const void *answer = preview->questions[topic].answer;
    switch (topic) {
    case TOPIC_COUNTS:
        return count_order((struct subject){ preview->log, preview->routing }, SIZE_MAX, answer);
    case TOPIC_DRAFT_COUNTS:
        return count_order(subject, preview->draft_rule, answer);
    case TOPIC_WINDOW:
    case TOPIC_BARE_WINDOW:
        return window_order(subject, &preview->window_request, preview->window_serial, is_renewal);
    case TOPIC_EXPLANATION:
        return explanation_order(subject, preview->explained);
    case TOPIC_SEEK:
        return seek_order(subject, &preview->seek_request);
    case TOPIC_TABLE:
        return table_order(subject, preview->table_rule, is_renewal);
    case TOPIC_SUGGESTIONS:
        return suggestions_order(subject, preview->suggestion_count);
    case TOPIC_EXAMPLES:
        return request_new(sizeof subject, (struct subject){ preview->log, preview->routing },
                           NULL);
    default:
        return request_new(sizeof subject, subject, NULL);
    }
}

/* Lets a busy task finish when the log grows. Cancelling it would starve a log that grows all the
 * time. */
void questions_put(struct preview *preview)
{
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++) {
        struct question *question = &preview->questions[topic];
        bool is_renewal =
            question->asked_of && question->asked_of->edition == preview->log->edition;
        if (!question->stands || !can_be_put(preview, topic) ||
            (is_renewal && (task_is_busy(question->task) || !is_outgrown(preview, topic))))
            continue;
        task_request(question->task, make_order(preview, topic, is_renewal));
        replace_shared(question->asked_of, shared_ref(preview->log));
    }
}

/* Switches to the counter's routing, which knows the `related` values, so that the rows show those
 * copies. */
static void adopt_related(struct preview *preview, enum topic topic,
                          const struct count_result *result)
{
    struct routing **routing = topic == TOPIC_COUNTS ? &preview->routing : &preview->draft;
    if (!result->related || result->related == *routing)
        return;
    replace_shared(*routing, shared_ref(result->related));
    if (*routing == routing_in_effect(preview))
        questions_follow_rules(preview);
}

/* Stores the answer. Returns false for a seek that found nothing while the log was still
 * loading. */
static bool accept_answer(struct preview *preview, enum topic topic, void *answer)
{
    struct question *question = &preview->questions[topic];
    if (topic == TOPIC_SEEK && !((struct seek_result *)answer)->found &&
        question->asked_of->loading)
        return false;
    if (topic == TOPIC_COUNTS || topic == TOPIC_DRAFT_COUNTS)
        adopt_related(preview, topic, answer);
    if (topic == TOPIC_WINDOW)
        question_withdraw(preview, TOPIC_BARE_WINDOW);
    if (topics[topic].is_once)
        question_withdraw(preview, topic);
    if (topic == TOPIC_BARE_WINDOW)
        question = &preview->questions[TOPIC_WINDOW];
    replace_shared(question->answer, answer);
    return true;
}

unsigned questions_collect(struct preview *preview)
{
    unsigned news = 0;
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++) {
        void *answer = task_collect(preview->questions[topic].task);
        if (answer && accept_answer(preview, topic, answer))
            news |= topics[topic].news;
        else
            task_discard(answer);
    }
    return news;
}

unsigned questions_open(const struct preview *preview)
{
    unsigned kinds = 0;
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++) {
        const struct question *question = &preview->questions[topic];
        bool waits = !question->asked_of || (preview->log->loading && topic == TOPIC_SEEK);
        if (task_is_busy(question->task) || (question->stands && waits))
            kinds |= topics[topic].news;
    }
    return kinds;
}
