#include "core/preview/span.h"

#include "rules/time/time_of_day.h"

enum { HEAD_BYTES = 1 << 20, TAIL_BYTES = 16 << 10, MAX_TAIL_BYTES = 4 << 20 };

static bool note_last_time(void *time, const struct visit *visit)
{
    *(struct timestamp *)time = scanner_time(visit->scanner, visit->routed.first);
    return true;
}

static bool note_first_time(void *time, const struct visit *visit)
{
    return note_last_time(time, visit) && !((struct timestamp *)time)->known;
}

static void add_extent(struct time_span *span, struct reader *reader, size_t part)
{
    uint64_t size = reader->log->extents[part].input.size;
    log_position start = position_in(part, 0), end = start + size;
    struct timestamp first = { 0 }, last = { 0 };
    reader_walk(reader, start, start + MIN(size, HEAD_BYTES), note_first_time, &first);
    for (uint64_t back = TAIL_BYTES; !last.known && back <= MAX_TAIL_BYTES; back *= 16)
        reader_walk(reader, end - MIN(size, back), end, note_last_time, &last);
    time_span_add(span, first);
    time_span_add(span, last);
}

void span_work(struct task_run *task_run, void *request)
{
    struct time_span *span = shared_new(sizeof *span, NULL);
    struct reader reader;
    reader_init(&reader, task_run, request, ROUTING_RECORDS);
    for (size_t part = 0; part < reader.log->count && !task_run_is_cancelled(task_run); part++)
        add_extent(span, &reader, part);
    reader_destroy(&reader);
    task_run_publish(task_run, span);
}
