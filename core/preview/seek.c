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

struct time_search {
    struct timestamp wanted, seen;
    log_position found;
};

static bool note_time(void *context, const struct visit *visit)
{
    struct time_search *search = context;
    search->seen = scanner_time(visit->scanner, visit->routed.first);
    return !search->seen.known;
}

static bool note_if_late_enough(void *context, const struct visit *visit)
{
    struct time_search *search = context;
    note_time(search, visit);
    if (timestamp_compare(search->seen, search->wanted) >= 0)
        search->found = visit->position;
    return search->found == LOG_END;
}

static log_position find_time_in(struct reader *reader, size_t part, struct timestamp time)
{
    struct time_search search = { time, .found = LOG_END };
    log_position low = position_in(part, 0), end = low + reader->log->extents[part].input.size;
    for (log_position high = end; high - low > NARROW_ENOUGH;) {
        log_position middle = low + (high - low) / 2;
        search.seen = (struct timestamp){ 0 };
        reader_walk(reader, middle, high, note_time, &search);
        if (search.seen.known && timestamp_compare(search.seen, time) < 0)
            low = middle;
        else
            high = middle;
    }
    reader_walk(reader, low, end, note_if_late_enough, &search);
    return search.found;
}

static log_position find_time(struct reader *reader, struct timestamp time)
{
    log_position found = LOG_END;
    for (size_t part = 0;
         part < reader->log->count && found == LOG_END && !task_run_is_cancelled(reader->task_run);
         part++)
        found = find_time_in(reader, part, time);
    return found;
}

static void seek_time(struct seeker *seeker)
{
    log_position found = find_time(&seeker->reader, seeker->request->time);
    if (found != LOG_END)
        seeker->result = (struct seek_result){ true, found };
}

struct log_range guess_time_window(struct task_run *task_run, const struct subject *subject)
{
    struct reader reader;
    reader_init(&reader, task_run, subject, ROUTING_RECORDS);
    struct timestamp since = reader.job.since, until = reader.job.until;
    struct log_range range = { since.known ? find_time(&reader, since) : LOG_START, LOG_END };
    for (size_t part = reader.log->count; until.known && part-- > 0;) {
        range.until = MIN(find_time_in(&reader, part, until), position_in(part + 1, 0));
        if (range.until > position_in(part, 0))
            break;
    }
    reader_destroy(&reader);
    return range;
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
