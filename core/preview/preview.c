#include "core/preview/count/ranker.h"
#include "core/preview/record_filter.h"
#include "core/preview/state.h"

/* Each counting thread holds blocks, mapped pages and paths of its own. */
enum { MAX_THREADS = 4 };

static void load(struct preview *preview, const struct ruleset *rules)
{
    ruleset_ref(rules);
    ruleset_unref(preview->job.rules);
    preview->job.rules = rules;
    replace_shared(preview->log, log_sources_unread(preview->sources));
    task_request(preview->loader,
                 loader_request(preview->sources, preview->last_loaded, &preview->job));
}

static void copy_pipes(struct preview *preview)
{
    preview->pipe_tasks = g_ptr_array_new_with_free_func((GDestroyNotify)task_free);
    for (size_t i = 0; i < preview->sources->pipes->len; i++) {
        struct pipe_copy *pipe = preview->sources->pipes->pdata[i];
        if (!pipe)
            continue;
        struct task *task = task_new(pipe_copy_work, TASK_FOREGROUND, preview->inbox);
        task_request(task, shared_ref(pipe));
        g_ptr_array_add(preview->pipe_tasks, task);
    }
}

struct preview *preview_new(const struct job *job, const char *const *arguments, GError **error)
{
    struct inbox *inbox = inbox_new(error);
    struct log_sources *sources = inbox ? log_sources_new(job, arguments, error) : NULL;
    if (!sources) {
        shared_unref(inbox);
        return NULL;
    }
    struct preview *preview = g_new0(struct preview, 1);
    preview->job = *job;
    preview->job.rules = NULL;
    preview->job.inputs = NULL;
    preview->job.progress = NULL;
    preview->job.output.folder = NULL;
    preview->job.merge = job->merge && job->inputs->len > 1;
    preview->job.limits.threads = MIN(job->limits.threads, MAX_THREADS);
    preview->inbox = inbox;
    preview->sources = sources;
    preview->loader = task_new(loader_work, TASK_FOREGROUND, inbox);
    copy_pipes(preview);
    queries_init(preview);
    load(preview, job->rules);
    query_renew(preview, QUERY_HINTS);
    query_renew(preview, QUERY_SPAN);
    preview_set_rules(preview, job->rules);
    return preview;
}

void preview_free(struct preview *preview)
{
    if (!preview)
        return;
    queries_destroy(preview);
    task_free(preview->loader);
    g_ptr_array_unref(preview->pipe_tasks);
    free_strings(&preview->window_request.filter, &preview->window_request.search);
    free_strings(&preview->seek_request.filter, &preview->seek_request.search);
    filter_clear(&preview->error_filter);
    ranking_request_clear(&preview->ranking_request);
    task_discard(preview->routing);
    task_discard(preview->draft);
    task_discard(preview->log);
    task_discard(preview->last_loaded);
    task_discard(preview->sources);
    shared_unref(preview->inbox);
    ruleset_unref(preview->job.rules);
    g_free(preview);
}

int preview_descriptor(const struct preview *preview)
{
    return inbox_descriptor(preview->inbox);
}

unsigned preview_update(struct preview *preview)
{
    inbox_clear_wake(preview->inbox);
    struct log *log = task_collect(preview->loader);
    if (log) {
        replace_shared(preview->log, log);
        replace_shared(preview->last_loaded, shared_ref(log));
    }
    unsigned changes = queries_collect(preview);
    queries_start(preview);
    return changes | (log || inbox_has_message(preview->inbox) ? CHANGED_LOG : 0);
}

bool preview_is_busy(const struct preview *preview, unsigned kinds)
{
    return kinds & (queries_open(preview) | (preview->log->loading ? CHANGED_LOG : 0));
}

void preview_cancel(struct preview *preview, unsigned kinds)
{
    if (kinds & CHANGED_SEEK)
        query_cancel(preview, QUERY_SEEK);
    if (kinds & CHANGED_DETAIL)
        query_cancel(preview, QUERY_DETAIL);
    if (kinds & CHANGED_TABLE)
        query_cancel(preview, QUERY_TABLE);
    if (kinds & CHANGED_RANKING) {
        query_cancel(preview, QUERY_VALUES);
        query_cancel(preview, QUERY_DIFFERENCES);
    }
    if (kinds & CHANGED_SUGGESTIONS)
        query_cancel(preview, QUERY_SUGGESTIONS);
}

struct log_status preview_status(const struct preview *preview)
{
    const struct log *log = preview->log;
    return (struct log_status){ log->size,      log->files->len, log->loading,      log->pipe_open,
                                log->shortfall, log->refusal,    log->refused_count };
}

char *preview_take_message(struct preview *preview)
{
    return inbox_take_message(preview->inbox);
}

void preview_follow(struct preview *preview, bool on)
{
    preview->sources->following = on;
}

void preview_set_merging(struct preview *preview, bool merges)
{
    preview->job.merge = merges;
    load(preview, preview->job.rules);
    query_cancel(preview, QUERY_WINDOW);
    query_renew(preview, QUERY_WINDOW);
    queries_start(preview);
}

struct time_span preview_span(const struct preview *preview)
{
    const struct time_span *span = preview->queries[QUERY_SPAN].answer;
    return span ? *span : (struct time_span){ 0 };
}

double preview_fraction(const struct preview *preview, log_position position)
{
    const struct log *log = preview->log;
    return log->size ? (double)log_bytes_before(log, position) / (double)log->size : 0;
}

log_position preview_position_at(const struct preview *preview, double fraction)
{
    const struct log *log = preview->log;
    return log_position_after(log, (uint64_t)(CLAMP(fraction, 0, 1) * (double)log->size));
}

GPtrArray *preview_inputs(const struct preview *preview)
{
    return log_inputs(preview->last_loaded ? preview->last_loaded : preview->log);
}

void preview_report_cut_pipes(const struct preview *preview, struct report *report)
{
    const GPtrArray *pipes = preview->sources->pipes;
    for (size_t i = 0; i < pipes->len; i++) {
        const struct pipe_copy *pipe = pipes->pdata[i];
        if (pipe && pipe->failure)
            report_note(report, NOTE_PROBLEM, "%s", pipe->failure);
    }
}

static void start_counting(struct preview *preview, enum query_kind query_kind,
                           const struct ruleset *rules, size_t draft_rule)
{
    query_renew(preview, query_kind);
    replace_shared(preview->queries[query_kind].answer, count_result_new(rules, draft_rule));
}

static void count_anew(struct preview *preview, enum query_kind query_kind, bool is_wanted)
{
    query_cancel(preview, query_kind);
    if (is_wanted)
        query_renew(preview, query_kind);
}

static void take_effect(struct preview *preview)
{
    const struct ruleset *rules = routing_in_effect(preview)->rules, *old = preview->job.rules;
    if (!loader_reads_alike(&preview->job, rules)) {
        if (rules->unwrap != old->unwrap || g_strcmp0(rules->encoding, old->encoding) != 0 ||
            !input_choice_same_encodings(&rules->choice, &old->choice) ||
            !input_choice_same_files(&rules->choice, &old->choice)) {
            query_cancel(preview, QUERY_HINTS);
            query_renew(preview, QUERY_HINTS);
        }
        load(preview, rules);
    }
    queries_follow_rules(preview);
    queries_start(preview);
}

static void drop_draft(struct preview *preview)
{
    query_cancel(preview, QUERY_DRAFT_COUNTS);
    replace_shared(preview->draft, NULL);
}

void preview_set_bounds(struct preview *preview, struct timestamp since, struct timestamp until)
{
    preview->has_new_bounds |= timestamp_compare(since, preview->job.since) != 0 ||
                               timestamp_compare(until, preview->job.until) != 0;
    preview->job.since = since;
    preview->job.until = until;
}

void preview_set_rules(struct preview *preview, const struct ruleset *rules)
{
    if (!preview->routing || preview->routing->rules != rules || preview->has_new_bounds) {
        preview->has_new_bounds = false;
        replace_shared(preview->routing, routing_new(&preview->job, rules, ROUTING_WHOLE));
        start_counting(preview, QUERY_COUNTS, rules, SIZE_MAX);
        count_anew(preview, QUERY_ERROR_COUNTS, true);
        count_anew(preview, QUERY_VIEW_ERROR_COUNTS, true);
        query_cancel(preview, QUERY_EXAMPLES);
    }
    drop_draft(preview);
    take_effect(preview);
}

void preview_set_draft(struct preview *preview, const struct ruleset *draft, size_t rule)
{
    if (!draft && !preview->draft)
        return;
    struct routing *routing = draft ? routing_new(&preview->job, draft, ROUTING_WHOLE) : NULL;
    drop_draft(preview);
    preview->draft = routing;
    preview->draft_rule = rule;
    if (draft)
        start_counting(preview, QUERY_DRAFT_COUNTS, draft, rule);
    take_effect(preview);
}

/* A struct count_result begins with its counts. */
const struct counts *preview_counts(const struct preview *preview)
{
    return preview->queries[QUERY_COUNTS].answer;
}

const struct counts *preview_draft_counts(const struct preview *preview)
{
    return preview->queries[QUERY_DRAFT_COUNTS].answer;
}

const struct counts *preview_view_counts(const struct preview *preview)
{
    return preview->queries[QUERY_VIEW_COUNTS].answer;
}

const struct counts *preview_found_counts(const struct preview *preview)
{
    return preview->queries[QUERY_FOUND_COUNTS].answer;
}

const struct counts *preview_error_counts(const struct preview *preview)
{
    return preview->draft ? NULL : preview->queries[errors_of_view(preview)].answer;
}

uint64_t preview_ask_window(struct preview *preview, const struct window_request *request)
{
    const struct window_request *old = &preview->window_request;
    bool has_new_filter = !filter_equal(old->filter, request->filter);
    if (has_new_filter)
        count_anew(preview, QUERY_VIEW_COUNTS,
                   request->filter.stack || request->filter.kind == FILTER_ID);
    if (!preview->draft && !filter_equal(preview->error_filter, request->filter)) {
        filter_clear(&preview->error_filter);
        preview->error_filter = filter_copy(request->filter);
        count_anew(preview, QUERY_VIEW_ERROR_COUNTS, true);
    }
    if (has_new_filter || old->search.flags != request->search.flags ||
        g_strcmp0(old->search.pattern, request->search.pattern) != 0)
        count_anew(preview, QUERY_FOUND_COUNTS, request->search.pattern);
    free_strings(&preview->window_request.filter, &preview->window_request.search);
    preview->window_request = *request;
    own_strings(&preview->window_request.filter, &preview->window_request.search);
    preview->window_serial++;
    query_renew(preview, QUERY_WINDOW);
    if (filter_passes_all(request->filter))
        query_renew(preview, QUERY_BARE_WINDOW);
    else
        query_cancel(preview, QUERY_BARE_WINDOW);
    queries_start(preview);
    return preview->window_serial;
}

const struct window *preview_window(const struct preview *preview)
{
    return preview->queries[QUERY_WINDOW].answer;
}

static void ask_afresh(struct preview *preview, enum query_kind query_kind)
{
    query_cancel(preview, query_kind);
    query_renew(preview, query_kind);
    queries_start(preview);
}

void preview_try_examples(struct preview *preview)
{
    ask_afresh(preview, QUERY_EXAMPLES);
}

void preview_ask_detail(struct preview *preview, log_position position)
{
    preview->detail_position = position;
    ask_afresh(preview, QUERY_DETAIL);
}

const struct detail *preview_detail(const struct preview *preview)
{
    return preview->queries[QUERY_DETAIL].answer;
}

void preview_ask_seek(struct preview *preview, const struct seek_request *request)
{
    free_strings(&preview->seek_request.filter, &preview->seek_request.search);
    preview->seek_request = *request;
    own_strings(&preview->seek_request.filter, &preview->seek_request.search);
    ask_afresh(preview, QUERY_SEEK);
}

struct seek_result preview_seek_result(const struct preview *preview)
{
    const struct seek_result *result = preview->queries[QUERY_SEEK].answer;
    return result ? *result : (struct seek_result){ 0 };
}

void preview_ask_table(struct preview *preview, size_t rule)
{
    preview->table_rule = rule;
    ask_afresh(preview, QUERY_TABLE);
}

const struct reduced_table *preview_table(const struct preview *preview)
{
    return preview->queries[QUERY_TABLE].answer;
}

static enum query_kind ranking_query(const struct preview *preview)
{
    return preview->ranking_request.term ? QUERY_VALUES : QUERY_DIFFERENCES;
}

void preview_ask_ranking(struct preview *preview, const struct ranking_request *request)
{
    preview_cancel(preview, CHANGED_RANKING);
    ranking_request_clear(&preview->ranking_request);
    preview->ranking_request = ranking_request_copy(request);
    ask_afresh(preview, ranking_query(preview));
}

const struct ranking *preview_ranking(const struct preview *preview)
{
    return preview->queries[ranking_query(preview)].answer;
}

double preview_differences_progress(const struct preview *preview)
{
    uint64_t read = task_bytes_read(preview->queries[QUERY_DIFFERENCES].task);
    return MIN((double)read / (double)MAX(2 * preview->log->size, 1), 1);
}

void preview_ask_suggestions(struct preview *preview, unsigned top)
{
    preview->suggestion_count = top;
    ask_afresh(preview, QUERY_SUGGESTIONS);
}

const struct suggestions *preview_suggestions(const struct preview *preview)
{
    return preview->queries[QUERY_SUGGESTIONS].answer;
}

const struct hints *preview_hints(const struct preview *preview)
{
    return preview->queries[QUERY_HINTS].answer;
}
