#include "core/preview/seek.h"

#include "core/preview/log/blocks.h"
#include "core/preview/record_filter.h"

enum {
    LINE_COUNTING_BYTES = 16 << 20, /* between two checks for a cancellation */
    NARROW_ENOUGH = 64 << 10,       /* bisection stops at this size, and the rest is read */
};

struct order {
    struct subject subject;
    struct seek_request request;
};

struct seeker {
    const struct seek_request *request;
    struct reader reader;
    struct record_filter record_filter;
    struct seek_result result;
    struct timestamp time; /* the last that a probe found */
};

static void order_clear(void *object)
{
    struct order *order = object;
    subject_clear(&order->subject);
    free_strings(&order->request.filter, &order->request.search);
}

void *seek_order(struct subject subject, const struct seek_request *request)
{
    struct order *order = request_new(sizeof *order, subject, order_clear);
    order->request = *request;
    own_strings(&order->request.filter, &order->request.search);
    return order;
}

static bool note_match(void *context, const struct visit *visit)
{
    struct seeker *seeker = context;
    if (record_filter_passes(&seeker->record_filter, visit->scanner, &visit->routed) &&
        record_filter_finds(&seeker->record_filter, &visit->routed))
        seeker->result = (struct seek_result){ true, visit->position };
    return !seeker->result.found || seeker->request->kind == SEEK_PREVIOUS;
}

static void seek_next(struct seeker *seeker)
{
    log_position from = seeker->request->from;
    if (seeker->request->inclusive)
        from = reader_record_at(&seeker->reader, from);
    else if (from != LOG_END)
        from++;
    reader_walk(&seeker->reader, from, LOG_END, note_match, seeker);
}

static void seek_previous(struct seeker *seeker)
{
    struct page page = { .from = reader_record_at(&seeker->reader, seeker->request->from) };
    while (!seeker->result.found && reader_turn_back(&seeker->reader, &page))
        reader_walk(&seeker->reader, page.from, page.until, note_match, seeker);
}

static void seek_line(struct seeker *seeker)
{
    const struct log *log = seeker->reader.log;
    if (log->size == 0)
        return;
    uint64_t before = MIN(log_bytes_before(log, seeker->request->from), log->size - 1);
    size_t index = position_part(log_position_after(log, before));
    if (extent_own_line(&log->extents[index], 0)) {
        uint64_t own = extent_find_own_line(&log->extents[index], before, seeker->request->line,
                                            &seeker->reader.job);
        seeker->result = (struct seek_result){ !log->loading, position_in(index, own) };
        return;
    }
    struct part *part = log->extents[index].part;
    uint64_t size = log->extents[index].input.size, offset, counted = 0;
    while ((offset = part_find_line(part, seeker->request->line, size)) == size && counted < size &&
           !task_run_is_cancelled(seeker->reader.task_run))
        counted = part_count_lines(part, size, LINE_COUNTING_BYTES);
    if (offset == size && log->loading)
        return;
    seeker->result =
        (struct seek_result){ true, reader_record_at(&seeker->reader,
                                                     position_in(index, MIN(offset, size - 1))) };
}

static bool note_time(void *context, const struct visit *visit)
{
    struct seeker *seeker = context;
    seeker->time = scanner_time(visit->scanner, visit->routed.first);
    return !seeker->time.known;
}

static bool note_if_late_enough(void *context, const struct visit *visit)
{
    struct seeker *seeker = context;
    note_time(seeker, visit);
    if (timestamp_compare(seeker->time, seeker->request->time) >= 0)
        seeker->result = (struct seek_result){ true, visit->position };
    return !seeker->result.found;
}

/* Finds the time by bisection, which assumes that the input is in order of time. */
static void seek_time_in(struct seeker *seeker, size_t part)
{
    struct reader *reader = &seeker->reader;
    log_position low = position_in(part, 0), end = low + reader->log->extents[part].input.size;
    for (log_position high = end; high - low > NARROW_ENOUGH;) {
        log_position middle = low + (high - low) / 2;
        seeker->time = (struct timestamp){ 0 };
        reader_walk(reader, middle, high, note_time, seeker);
        if (seeker->time.known && timestamp_compare(seeker->time, seeker->request->time) < 0)
            low = middle;
        else
            high = middle;
    }
    reader_walk(reader, low, end, note_if_late_enough, seeker);
}

static void seek_time(struct seeker *seeker)
{
    for (size_t part = 0; part < seeker->reader.log->count && !seeker->result.found &&
                          !task_run_is_cancelled(seeker->reader.task_run);
         part++)
        seek_time_in(seeker, part);
}

void seek_work(struct task_run *task_run, void *request)
{
    static void (*const seeks[])(struct seeker *) = { [SEEK_NEXT] = seek_next,
                                                      [SEEK_PREVIOUS] = seek_previous,
                                                      [SEEK_LINE] = seek_line,
                                                      [SEEK_TIME] = seek_time };
    const struct order *order = request;
    const struct seek_request *asked = &order->request;
    bool sifts = asked->kind == SEEK_NEXT || asked->kind == SEEK_PREVIOUS;
    struct seeker seeker = { .request = asked };
    reader_init(&seeker.reader, task_run, &order->subject,
                sifts && !filter_passes_all(asked->filter) ? ROUTING_WHOLE : ROUTING_RECORDS);
    seeker.reader.allows_runs = sifts && filter_ignores_runs(asked->filter);
    record_filter_init(&seeker.record_filter, asked->filter, asked->search);
    seeks[asked->kind](&seeker);

    struct seek_result *result = shared_new(sizeof *result, NULL);
    *result = seeker.result;
    task_run_publish(task_run, result);
    record_filter_destroy(&seeker.record_filter);
    reader_destroy(&seeker.reader);
}
