#include "core/preview/window.h"

#include "core/preview/row_maker.h"

enum {
    BARE_DELAY_MILLISECONDS = 50, /* wait this long for verdicts before showing bare lines */
    TEXT_PER_WINDOW = 12 << 20,
    LEAST_TEXT_PER_ROW = 4 << 10,
    MOST_TEXT_PER_ROW = 64 << 10,
};

struct order {
    struct subject subject;
    struct window_request request;
    uint64_t serial;
    bool whole_only;
};

struct gathering {
    const struct order *order;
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
                   bool whole_only)
{
    struct order *order = request_new(sizeof *order, subject, order_clear);
    order->request = *request;
    own_strings(&order->request.filter, &order->request.search);
    order->serial = serial;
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

static void publish(struct gathering *gathering, bool complete)
{
    struct window *window = shared_new(sizeof *window, window_clear);
    *window = (struct window){
        .rules = ruleset_ref(gathering->order->subject.routing->rules),
        .serial = gathering->order->serial,
        .rows = g_new(struct row, gathering->before->len + gathering->after->len),
        .anchor = gathering->before->len,
        .at_start = gathering->at_start,
        .at_end = gathering->at_end,
        .complete = complete,
        .reached = gathering->reached,
    };
    share_rows(window, gathering->before);
    share_rows(window, gathering->after);
    errand_publish(gathering->maker.reader.errand, window);
}

static void show_progress(struct gathering *gathering, log_position reached)
{
    gathering->reached = reached;
    if (gathering->shows_progress && errand_is_due(gathering->maker.reader.errand))
        publish(gathering, false);
}

static bool take_after(void *context, const struct visit *visit, struct row *row)
{
    struct gathering *gathering = context;
    if (row)
        g_array_append_val(gathering->after, *row);
    show_progress(gathering, visit->end);
    if (gathering->after->len < gathering->order->request.after)
        return true;
    const struct log *log = gathering->maker.reader.log;
    return log_bytes_before(log, visit->end) == log->size;
}

static bool take_before(void *context, const struct visit *visit G_GNUC_UNUSED, struct row *row)
{
    struct gathering *gathering = context;
    size_t wanted = gathering->order->request.before - gathering->before->len;
    if (!row)
        return true;
    g_array_append_val(gathering->page, *row);
    if (gathering->page->len > wanted) {
        g_array_remove_index(gathering->page, 0);
        gathering->at_start = false;
    }
    return true;
}

static void gather_before(struct gathering *gathering, log_position anchor)
{
    struct reader *reader = &gathering->maker.reader;
    struct page page = { .from = anchor };
    gathering->maker.take = take_before;
    while (gathering->before->len < gathering->order->request.before &&
           reader_turn_back(reader, &page)) {
        gathering->at_start = log_bytes_before(reader->log, page.from) == 0;
        row_maker_walk(&gathering->maker, page.from, page.until);
        size_t count;
        struct row *rows = g_array_steal(gathering->page, &count);
        g_array_prepend_vals(gathering->before, rows, count);
        g_free(rows);
        show_progress(gathering, page.from);
    }
}

static void gather(struct gathering *gathering)
{
    const struct window_request *request = &gathering->order->request;
    struct reader *reader = &gathering->maker.reader;
    log_position anchor = reader_record_at(reader, request->position);
    gathering->reached = anchor;
    gathering->at_start = log_bytes_before(reader->log, anchor) == 0;
    gathering->maker.take = take_after;
    gathering->at_end = request->after ? row_maker_walk(&gathering->maker, anchor, LOG_END)
                                       : log_bytes_before(reader->log, anchor) == reader->log->size;
    gather_before(gathering, anchor);
}

static GArray *row_array(void)
{
    GArray *rows = g_array_new(false, false, sizeof(struct row));
    g_array_set_clear_func(rows, (GDestroyNotify)row_clear);
    return rows;
}

/* Publishes a window. Returns false instead if every record is too long to be shown. */
static bool make_window(struct errand *errand, const struct order *order, enum routing_depth depth,
                        bool complete)
{
    const struct window_request *request = &order->request;
    size_t share = TEXT_PER_WINDOW / MAX(request->before + request->after, 1);
    struct gathering gathering = {
        .order = order,
        .maker = { .most_text = CLAMP(share, LEAST_TEXT_PER_ROW, MOST_TEXT_PER_ROW),
                   .context = &gathering },
        /* Without a filter, bare_window_work fills the screen meanwhile. */
        .shows_progress = request->filter.kind != FILTER_ALL && !order->whole_only,
        .before = row_array(),
        .after = row_array(),
        .page = row_array(),
    };
    reader_init(&gathering.maker.reader, errand, &order->subject, depth);
    sieve_init(&gathering.maker.sieve, request->filter, request->search);
    gather(&gathering);
    bool is_void = depth == ROUTING_WHOLE && request->filter.kind == FILTER_ALL &&
                   gathering.at_start && gathering.before->len + gathering.after->len == 0;
    if (!is_void)
        publish(&gathering, complete);
    sieve_destroy(&gathering.maker.sieve);
    reader_destroy(&gathering.maker.reader);
    g_array_unref(gathering.before);
    g_array_unref(gathering.after);
    g_array_unref(gathering.page);
    return !is_void;
}

void window_work(struct errand *errand, void *request)
{
    if (!make_window(errand, request, ROUTING_WHOLE, true))
        make_window(errand, request, ROUTING_LINES, true);
}

void bare_window_work(struct errand *errand, void *request)
{
    if (errand_pause(errand, BARE_DELAY_MILLISECONDS))
        make_window(errand, request, ROUTING_LINES, false);
}
