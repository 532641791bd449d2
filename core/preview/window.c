#include "core/preview/window.h"

#include "core/preview/row_maker.h"
#include "core/preview/seek.h"

enum {
    BARE_DELAY_MILLISECONDS = 50, /* wait this long for verdicts before showing bare lines */
    TEXT_PER_WINDOW = 12 << 20,
    MIN_TEXT_PER_ROW = 4 << 10,
    MAX_TEXT_PER_ROW = 64 << 10,
};

struct order {
    struct subject subject;
    struct window_request request;
    uint64_t serial;
    struct log_range range;
    bool whole_only;
};

struct window_builder {
    const struct order *order;
    struct log_range range;
    struct row_maker maker;
    bool shows_progress;
    GArray *before, *after; /* struct row, in the log's order */
    GArray *page;           /* the last rows of the page being read, for `before` */
    bool at_start, at_end;
    log_position reached;
};

static void order_clear(void *object)
{
    struct order *order = object;
    subject_clear(&order->subject);
    free_strings(&order->request.filter, &order->request.search);
}

void *window_order(struct subject subject, const struct window_request *request, uint64_t serial,
                   struct log_range range, bool whole_only)
{
    struct order *order = request_new(sizeof *order, subject, order_clear);
    order->request = *request;
    own_strings(&order->request.filter, &order->request.search);
    order->serial = serial;
    order->range = range;
    order->whole_only = whole_only;
    return order;
}

static void window_clear(void *object)
{
    struct window *window = object;
    for (size_t i = 0; i < window->count; i++)
        row_clear(&window->rows[i]);
    g_free(window->rows);
    ruleset_unref(window->rules);
}

static void share_rows(struct window *window, const GArray *rows)
{
    for (size_t i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        shared_ref(row->memory);
        window->rows[window->count++] = *row;
    }
}

static void publish(struct window_builder *window_builder, bool complete)
{
    struct window *window = shared_new(sizeof *window, window_clear);
    *window = (struct window){
        .rules = ruleset_ref(window_builder->order->subject.routing->rules),
        .serial = window_builder->order->serial,
        .rows = g_new(struct row, window_builder->before->len + window_builder->after->len),
        .anchor = window_builder->before->len,
        .at_start = window_builder->at_start,
        .at_end = window_builder->at_end,
        .complete = complete,
        .reached = window_builder->reached,
    };
    share_rows(window, window_builder->before);
    share_rows(window, window_builder->after);
    task_run_publish(window_builder->maker.reader.task_run, window);
}

static void show_progress(struct window_builder *window_builder, log_position reached)
{
    window_builder->reached = reached;
    if (window_builder->shows_progress && task_run_is_due(window_builder->maker.reader.task_run))
        publish(window_builder, false);
}

static bool take_after(void *context, const struct visit *visit, struct row *row)
{
    struct window_builder *window_builder = context;
    if (row)
        g_array_append_val(window_builder->after, *row);
    show_progress(window_builder, visit->end);
    if (window_builder->after->len < window_builder->order->request.after)
        return true;
    const struct log *log = window_builder->maker.reader.log;
    return log_bytes_before(log, visit->end) == log->size;
}

static bool take_before(void *context, const struct visit *visit G_GNUC_UNUSED, struct row *row)
{
    struct window_builder *window_builder = context;
    size_t wanted = window_builder->order->request.before - window_builder->before->len;
    if (!row)
        return true;
    g_array_append_val(window_builder->page, *row);
    if (window_builder->page->len > wanted) {
        g_array_remove_index(window_builder->page, 0);
        window_builder->at_start = false;
    }
    return true;
}

static bool is_at_start(const struct window_builder *window_builder, log_position position)
{
    return position <= window_builder->range.from ||
           log_bytes_before(window_builder->maker.reader.log, position) == 0;
}

static void gather_before(struct window_builder *window_builder, log_position anchor)
{
    struct reader *reader = &window_builder->maker.reader;
    struct log_range range = window_builder->range;
    struct page page = { .from = MIN(anchor, range.until) };
    window_builder->maker.take = take_before;
    while (window_builder->before->len < window_builder->order->request.before &&
           page.from > range.from && reader_turn_back(reader, &page)) {
        window_builder->at_start = is_at_start(window_builder, page.from);
        row_maker_walk(&window_builder->maker, page.from, page.until);
        size_t count;
        struct row *rows = g_array_steal(window_builder->page, &count);
        g_array_prepend_vals(window_builder->before, rows, count);
        g_free(rows);
        show_progress(window_builder, page.from);
    }
}

static void gather(struct window_builder *window_builder)
{
    const struct window_request *request = &window_builder->order->request;
    struct reader *reader = &window_builder->maker.reader;
    log_position anchor = reader_record_at(reader, request->position);
    struct log_range range = window_builder->range;
    window_builder->reached = anchor;
    window_builder->at_start = is_at_start(window_builder, anchor);
    window_builder->maker.take = take_after;
    window_builder->at_end =
        request->after
            ? row_maker_walk(&window_builder->maker, MAX(anchor, range.from), range.until)
            : log_bytes_before(reader->log, anchor) == reader->log->size;
    gather_before(window_builder, anchor);
}

static GArray *row_array(void)
{
    GArray *rows = g_array_new(false, false, sizeof(struct row));
    g_array_set_clear_func(rows, (GDestroyNotify)row_clear);
    return rows;
}

/* Publishes a window. Returns false instead if every record is too long to be shown. */
static bool make_window(struct task_run *task_run, const struct order *order,
                        enum routing_depth depth, bool complete)
{
    const struct window_request *request = &order->request;
    size_t share = TEXT_PER_WINDOW / MAX(request->before + request->after, 1);
    bool guesses = order->range.from == GUESSED_RANGE.from;
    struct window_builder window_builder = {
        .order = order,
        .range = guesses ? guess_time_window(task_run, &order->subject) : order->range,
        .maker = { .most_text = CLAMP(share, MIN_TEXT_PER_ROW, MAX_TEXT_PER_ROW),
                   .context = &window_builder },
        /* Without a filter, bare_window_work fills the screen meanwhile. */
        .shows_progress = !filter_passes_all(request->filter) && !order->whole_only,
        .before = row_array(),
        .after = row_array(),
        .page = row_array(),
    };
    reader_init(&window_builder.maker.reader, task_run, &order->subject, depth);
    record_filter_init(&window_builder.maker.record_filter, request->filter, request->search);
    gather(&window_builder);
    bool is_void = depth == ROUTING_WHOLE && filter_passes_all(request->filter) &&
                   window_builder.at_start &&
                   window_builder.before->len + window_builder.after->len == 0;
    if (!is_void)
        publish(&window_builder, complete && !guesses);
    record_filter_destroy(&window_builder.maker.record_filter);
    reader_destroy(&window_builder.maker.reader);
    g_array_unref(window_builder.before);
    g_array_unref(window_builder.after);
    g_array_unref(window_builder.page);
    return !is_void;
}

void window_work(struct task_run *task_run, void *request)
{
    if (!make_window(task_run, request, ROUTING_WHOLE, true))
        make_window(task_run, request, ROUTING_LINES, true);
}

void bare_window_work(struct task_run *task_run, void *request)
{
    if (task_run_pause(task_run, BARE_DELAY_MILLISECONDS))
        make_window(task_run, request, ROUTING_LINES, false);
}
