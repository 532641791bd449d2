/* When each kind of work is started, and what becomes of its results. */
#include "core/preview/advice.h"
#include "core/preview/count/ranker.h"
#include "core/preview/count/table.h"
#include "core/preview/detail.h"
#include "core/preview/seek.h"
#include "core/preview/span.h"
#include "core/preview/state.h"
#include "core/preview/window.h"

static const struct {
    task_work *work;
    enum task_priority priority;
    enum preview_changes changes;
    bool follows_rules; /* asked again when the rules in effect change */
    bool is_once;       /* withdrawn after its first result */
} topics[QUERY_KIND_COUNT] = {
    [QUERY_COUNTS] = { count_work, TASK_BACKGROUND, CHANGED_COUNTS, false, false },
    [QUERY_DRAFT_COUNTS] = { count_work, TASK_BACKGROUND, CHANGED_COUNTS, false, false },
    [QUERY_VIEW_COUNTS] = { count_work, TASK_BACKGROUND, CHANGED_COUNTS, true, false },
    [QUERY_FOUND_COUNTS] = { count_work, TASK_BACKGROUND, CHANGED_COUNTS, true, false },
    [QUERY_ERROR_COUNTS] = { count_work, TASK_BACKGROUND, CHANGED_COUNTS, false, false },
    [QUERY_VIEW_ERROR_COUNTS] = { count_work, TASK_BACKGROUND, CHANGED_COUNTS, false, false },
    [QUERY_SPAN] = { span_work, TASK_FOREGROUND, CHANGED_SPAN, true, false },
    [QUERY_WINDOW] = { window_work, TASK_FOREGROUND, CHANGED_WINDOW, true, false },
    [QUERY_BARE_WINDOW] = { bare_window_work, TASK_FOREGROUND, CHANGED_WINDOW, false, true },
    [QUERY_DETAIL] = { detail_work, TASK_FOREGROUND, CHANGED_DETAIL, true, false },
    [QUERY_SEEK] = { seek_work, TASK_FOREGROUND, CHANGED_SEEK, true, true },
    [QUERY_TABLE] = { table_work, TASK_BACKGROUND, CHANGED_TABLE, true, false },
    [QUERY_VALUES] = { values_work, TASK_BACKGROUND, CHANGED_RANKING, true, false },
    [QUERY_DIFFERENCES] = { differences_work, TASK_BACKGROUND, CHANGED_RANKING, true, true },
    [QUERY_SUGGESTIONS] = { suggestions_work, TASK_BACKGROUND, CHANGED_SUGGESTIONS, false, false },
    [QUERY_HINTS] = { hints_work, TASK_FOREGROUND, CHANGED_HINTS, false, true },
    [QUERY_EXAMPLES] = { examples_work, TASK_FOREGROUND, CHANGED_EXAMPLES, false, true },
};

void queries_init(struct preview *preview)
{
    for (enum query_kind query_kind = 0; query_kind < QUERY_KIND_COUNT; query_kind++)
        preview->queries[query_kind].task =
            task_new(topics[query_kind].work, topics[query_kind].priority, preview->inbox);
}

void queries_destroy(struct preview *preview)
{
    for (enum query_kind query_kind = 0; query_kind < QUERY_KIND_COUNT; query_kind++) {
        query_cancel(preview, query_kind);
        task_free(preview->queries[query_kind].task);
    }
}

void query_renew(struct preview *preview, enum query_kind query_kind)
{
    struct query *query = &preview->queries[query_kind];
    task_request(query->task, NULL);
    replace_shared(query->asked_of, NULL);
    query->is_active = true;
}

void query_cancel(struct preview *preview, enum query_kind query_kind)
{
    query_renew(preview, query_kind);
    preview->queries[query_kind].is_active = false;
    replace_shared(preview->queries[query_kind].answer, NULL);
}

void queries_follow_rules(struct preview *preview)
{
    for (enum query_kind query_kind = 0; query_kind < QUERY_KIND_COUNT; query_kind++) {
        if (!topics[query_kind].follows_rules || !preview->queries[query_kind].is_active)
            continue;
        if (topics[query_kind].work == count_work) /* or it would go on from the old sums */
            query_cancel(preview, query_kind);
        query_renew(preview, query_kind);
    }
}

static bool has_arrived(const struct log *log, log_position position)
{
    return !log->loading || log_bytes_before(log, position) < log->size ||
           (position == LOG_END && log->size > 0);
}

static bool can_start(const struct preview *preview, enum query_kind query_kind)
{
    const struct log *log = preview->log;
    switch (query_kind) {
    case QUERY_COUNTS:
        return has_arrived(log, LOG_START) &&
               loader_reads_alike(&preview->job, preview->routing->rules);
    case QUERY_WINDOW:
    case QUERY_BARE_WINDOW:
        return has_arrived(log, preview->window_request.position);
    case QUERY_DETAIL:
        return has_arrived(log, preview->detail_position);
    case QUERY_SUGGESTIONS:
    case QUERY_HINTS:
        return advice_can_be_given(log) || (query_kind == QUERY_SUGGESTIONS && !log->loading);
    case QUERY_ERROR_COUNTS: /* these parse every record, so they must not hold up the others */
    case QUERY_VIEW_ERROR_COUNTS:
        return query_kind == errors_of_view(preview) &&
               !task_is_busy(preview->queries[QUERY_VIEW_COUNTS].task) &&
               preview_counts(preview)->complete && preview_counts(preview)->time_buckets->len &&
               loader_reads_alike(&preview->job, preview->routing->rules);
    case QUERY_DIFFERENCES:
        return !log->loading;
    case QUERY_EXAMPLES:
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

static bool is_stale(const struct preview *preview, enum query_kind query_kind)
{
    const struct query *query = &preview->queries[query_kind];
    const struct log *old = query->asked_of, *log = preview->log;
    if (old->size != log->size || old->loading != log->loading || old->unsettled != log->unsettled)
        return true;
    const struct window *window = query->answer;
    const struct detail *detail = query->answer;
    if (query_kind == QUERY_WINDOW && window)
        return gains_lines(window->rows, window->count, old, log);
    return query_kind == QUERY_DETAIL && detail && gains_lines(&detail->row, 1, old, log);
}

static enum query_kind counts_of_view(const struct preview *preview)
{
    return preview->window_request.filter.stack ? QUERY_VIEW_COUNTS : QUERY_COUNTS;
}

/* Where the window's rows can lie, as far as finished counts of this very log tell. Until they are
 * finished, a guess spares a search through all that lies outside the time window. */
static struct log_range range_of_view(const struct preview *preview)
{
    const struct filter *filter = &preview->window_request.filter;
    const struct query *query = &preview->queries[counts_of_view(preview)];
    const struct count_result *result = query->answer;
    const struct log *log = preview->log;
    const struct job *job = &preview->routing->job;
    if ((!filter->stack && !filter->is_bounded) || preview->draft)
        return (struct log_range){ LOG_START, LOG_END };
    bool is_counted = result && result->counts.complete;
    if (!is_counted && filter->is_bounded && (job->since.known || job->until.known) &&
        !log->loading)
        return GUESSED_RANGE;
    bool is_known = is_counted && !task_is_busy(query->task) && query->asked_of &&
                    query->asked_of->epoch == log->epoch && query->asked_of->size == log->size &&
                    !query->asked_of->unsettled;
    return is_known ? result->kept : (struct log_range){ LOG_START, LOG_END };
}

static void *error_count_order(const struct preview *preview, const struct count_result *earlier)
{
    struct filter errors = preview->error_filter;
    errors.stack = filter_stack_push(errors.stack, FILTER_BY_CONDITION, false,
                                     "level >= error or (not has level and status >= 500)",
                                     preview->routing->rules, NULL);
    void *order = count_order_within((struct subject){ preview->log, preview->routing }, errors,
                                     (struct search){ 0 }, earlier);
    shared_unref(errors.stack);
    return order;
}

static void *make_order(const struct preview *preview, enum query_kind query_kind, bool is_renewal)
{
    struct subject subject = { preview->log, routing_in_effect(preview) };
    const struct window_request *shown = &preview->window_request;
    const void *answer = preview->queries[query_kind].answer;
    switch (query_kind) {
    case QUERY_COUNTS:
        return count_order((struct subject){ preview->log, preview->routing }, SIZE_MAX, answer);
    case QUERY_DRAFT_COUNTS:
        return count_order(subject, preview->draft_rule, answer);
    case QUERY_VIEW_COUNTS:
        return count_order_within(subject, shown->filter, (struct search){ 0 }, answer);
    case QUERY_ERROR_COUNTS:
    case QUERY_VIEW_ERROR_COUNTS:
        return error_count_order(preview, answer);
    case QUERY_FOUND_COUNTS:
        return count_order_within(subject, shown->filter, shown->search, answer);
    case QUERY_WINDOW:
    case QUERY_BARE_WINDOW:
        return window_order(subject, shown, preview->window_serial, range_of_view(preview),
                            is_renewal);
    case QUERY_DETAIL:
        return detail_order(subject, preview->detail_position);
    case QUERY_SEEK:
        return seek_order(subject, &preview->seek_request);
    case QUERY_VALUES:
    case QUERY_DIFFERENCES:
        return ranking_order(subject, &preview->ranking_request, is_renewal);
    case QUERY_TABLE:
        return table_order(subject, preview->table_rule, is_renewal);
    case QUERY_SUGGESTIONS:
        return suggestions_order((struct subject){ preview->log, preview->routing },
                                 preview->suggestion_count);
    case QUERY_EXAMPLES:
        return request_new(sizeof subject, (struct subject){ preview->log, preview->routing },
                           NULL);
    default:
        return request_new(sizeof subject, subject, NULL);
    }
}

/* Lets a busy task finish when the log grows. Cancelling it would starve a log that grows all the
 * time. */
void queries_start(struct preview *preview)
{
    for (enum query_kind query_kind = 0; query_kind < QUERY_KIND_COUNT; query_kind++) {
        struct query *query = &preview->queries[query_kind];
        bool is_renewal = query->asked_of && query->asked_of->epoch == preview->log->epoch;
        if (!query->is_active || !can_start(preview, query_kind) ||
            (is_renewal && (task_is_busy(query->task) || !is_stale(preview, query_kind))))
            continue;
        if (query_kind == QUERY_WINDOW)
            preview->window_is_guess = range_of_view(preview).from == GUESSED_RANGE.from;
        task_request(query->task, make_order(preview, query_kind, is_renewal));
        replace_shared(query->asked_of, shared_ref(preview->log));
    }
}

/* Switches to the counter's routing, which knows the `related` values, so that the rows show those
 * copies. */
static void adopt_related(struct preview *preview, enum query_kind query_kind,
                          const struct count_result *result)
{
    struct routing **routing = query_kind == QUERY_COUNTS ? &preview->routing : &preview->draft;
    if (!result->related || result->related == *routing)
        return;
    replace_shared(*routing, shared_ref(result->related));
    if (*routing == routing_in_effect(preview))
        queries_follow_rules(preview);
}

/* Stores the answer. Returns false for a seek that found nothing while the log was still
 * loading. */
static bool accept_answer(struct preview *preview, enum query_kind query_kind, void *answer)
{
    struct query *query = &preview->queries[query_kind];
    if (query_kind == QUERY_SEEK && !((struct seek_result *)answer)->found &&
        query->asked_of->loading)
        return false;
    if (query_kind == QUERY_COUNTS || query_kind == QUERY_DRAFT_COUNTS)
        adopt_related(preview, query_kind, answer);
    if (query_kind == QUERY_WINDOW)
        query_cancel(preview, QUERY_BARE_WINDOW);
    if (topics[query_kind].is_once)
        query_cancel(preview, query_kind);
    if (query_kind == QUERY_BARE_WINDOW)
        query = &preview->queries[QUERY_WINDOW];
    replace_shared(query->answer, answer);
    /* A window that guessed the view's ends, or still searches beyond them, can now know them. */
    if (query_kind == counts_of_view(preview) && ((struct counts *)answer)->complete &&
        (preview->window_is_guess ||
         (task_is_busy(preview->queries[QUERY_WINDOW].task) &&
          range_of_view(preview).until != LOG_END && !preview->sources->following)))
        query_renew(preview, QUERY_WINDOW);
    return true;
}

unsigned queries_collect(struct preview *preview)
{
    unsigned changes = 0;
    for (enum query_kind query_kind = 0; query_kind < QUERY_KIND_COUNT; query_kind++) {
        void *answer = task_collect(preview->queries[query_kind].task);
        if (answer && accept_answer(preview, query_kind, answer))
            changes |= topics[query_kind].changes;
        else
            task_discard(answer);
    }
    return changes;
}

unsigned queries_open(const struct preview *preview)
{
    unsigned kinds = 0;
    for (enum query_kind query_kind = 0; query_kind < QUERY_KIND_COUNT; query_kind++) {
        const struct query *query = &preview->queries[query_kind];
        bool waits = (!query->asked_of && query_kind != QUERY_ERROR_COUNTS &&
                      query_kind != QUERY_VIEW_ERROR_COUNTS) ||
                     (preview->log->loading && query_kind == QUERY_SEEK);
        if (task_is_busy(query->task) || (query->is_active && waits))
            kinds |= topics[query_kind].changes;
    }
    return kinds;
}
