#include "core/scan/parted_traces.h"

#include "rules/text/stack_trace.h"

/* A message may go on for some lines, and an exception's name comes before its first frame. */
enum { MAX_LINES_ABOVE_TRACE = 6 };

static bool is_above_trace(const struct routed *routed, const struct records *records,
                           struct record_run lines, struct time_reader *time_reader)
{
    size_t end = MIN(routed->first + 1 + MAX_LINES_ABOVE_TRACE, records->count);
    size_t frame = routed->first + 1;
    for (; frame < end; frame++) {
        /* A line that begins as the taken one does is a record of its own. */
        struct bytes line = run_records(lines, frame, 1);
        if (!line.len || !routed->text.len || line.data[0] == routed->text.data[0])
            return false;
        if (is_stack_trace_line(line))
            break;
    }
    if (frame >= end || records_input(records, frame) != routed->input)
        return false;
    for (size_t i = routed->first + 1; i < frame; i++)
        if (time_reader_starts_record(time_reader, without_line_end(run_records(lines, i, 1))))
            return false;
    return true;
}

bool parts_trace(const struct routed *routed, const struct records *records,
                 struct record_run lines, struct time_reader *time_reader)
{
    const struct verdict *verdict = &routed->verdict;
    /* A rule without a condition takes a trace whole. */
    if (!verdict->taker_count || verdict->hits[0].rule->columns ||
        !verdict->hits[0].rule->test_count)
        return false;
    if (is_stack_trace_line(routed->text))
        return verdict->outcome == OUTCOME_MATCHED;
    /* These ask for the lines below, or for a part of the line and no more. */
    const struct rule *rule = verdict->hits[0].rule;
    if (rule->after || rule->value || rule->reducer != NO_REDUCER)
        return false;
    return is_above_trace(routed, records, lines, time_reader);
}
