#include "core/preview/row_maker.h"

#include "core/preview/log/blocks.h"
#include "core/preview/readable.h"
#include "core/preview/slots.h"
#include "core/preview/task/arena.h"

enum { MAX_VALUE_LENGTH = 1024, MAX_FOUND = 256 };

/* Returns value's place in text, or an empty span if it lies outside the first `kept` bytes. */
static struct span span_of(struct bytes value, struct bytes text, size_t kept)
{
    size_t from = (uintptr_t)value.data - (uintptr_t)text.data;
    if (!value.data || from > kept)
        return (struct span){ 0 };
    return (struct span){ from, MIN(from + value.len, kept) };
}

static void add_hits(struct row *row, const struct hit *hits, size_t count, bool shadowed,
                     struct bytes text)
{
    for (const struct hit *hit = hits; count > 0; hit++, count--) {
        const struct rule *rule = hit->rule;
        struct row_group *groups = arena_array(row->memory, rule->group_count, sizeof *groups);
        for (size_t slot = 0; slot < rule->group_count; slot++)
            groups[slot] = (struct row_group){
                .value = arena_bytes(row->memory, hit->groups[slot], MAX_VALUE_LENGTH),
                .span = span_of(hit->groups[slot], text, row->text.len),
                .is_whole = slot_is_whole_match(rule, slot),
            };
        row->hits[row->hit_count++] = (struct row_hit){ rule, shadowed, groups };
    }
}

static void add_verdict(struct row *row, const struct routed *routed)
{
    const struct verdict *verdict = &routed->verdict;
    row->outcome = verdict->outcome;
    row->gave_up = verdict->gave_up;
    row->hits =
        arena_array(row->memory, verdict->hit_count + verdict->shadowed_count, sizeof *row->hits);
    add_hits(row, verdict->hits, verdict->hit_count, false, routed->text);
    add_hits(row, verdict->shadowed, verdict->shadowed_count, true, routed->text);
}

static void add_destinations(struct row *row, const struct visit *visit,
                             struct output_preview *output_preview, size_t most_text)
{
    row->destination_count = visit->routed.delivery_count;
    row->destinations = arena_array(row->memory, row->destination_count, sizeof *row->destinations);
    for (size_t i = 0; i < row->destination_count; i++) {
        const struct delivery *delivery = &visit->routed.deliveries[i];
        row->destinations[i] = (struct row_destination){
            .path = arena_string(row->memory, delivery->destination->path),
            .rule = delivery->destination->rule,
            .cause = delivery->cause,
            .written = arena_bytes(
                row->memory, output_preview_write(output_preview, visit, delivery), most_text),
        };
    }
}

static void add_found(struct row *row, struct record_filter *record_filter)
{
    const struct pattern *pattern = record_filter_highlight(record_filter);
    if (!pattern)
        return;
    struct span spans[MAX_FOUND];
    matcher_aim(record_filter->matcher, row->text);
    for (enum match_result result = matcher_find(record_filter->matcher, pattern);
         result == MATCH_YES && row->found_count < MAX_FOUND;
         result = matcher_find_next(record_filter->matcher, pattern)) {
        struct span span =
            span_of(matcher_group(record_filter->matcher, 0), row->text, row->text.len);
        if (span.from < span.until)
            spans[row->found_count++] = span;
    }
    if (row->found_count)
        row->found = memcpy(arena_array(row->memory, row->found_count, sizeof *spans), spans,
                            row->found_count * sizeof *spans);
}

static struct row make_row(struct row_maker *maker, const struct visit *visit,
                           struct output_preview *output_preview)
{
    const struct routed *routed = &visit->routed;
    const struct extent *extent = &maker->reader.log->extents[position_part(visit->position)];
    uint64_t offset = position_offset(visit->position), own_line = extent_own_line(extent, offset);
    struct arena *memory = arena_new();
    struct row row = {
        .memory = memory,
        .position = visit->position,
        .end = visit->end,
        .text =
            arena_bytes(memory, routed->text.data ? routed->text : bytes_of(""), maker->most_text),
        .length = routed->text.len,
        .line = own_line ? own_line : part_line_at(extent->part, offset, &maker->line_cache),
        .input = arena_string(memory, routed->input->name),
        .pending = maker->reader.routing->depth != ROUTING_WHOLE,
    };
    if (row.pending)
        return row;
    row.time = scanner_time(visit->scanner, routed->first);
    add_verdict(&row, routed);
    add_destinations(&row, visit, output_preview, maker->most_text);
    if (routed->text.len)
        row_add_readable(&row, routed->text, scanner_fields(visit->scanner, routed), maker->stamps);
    add_found(&row, &maker->record_filter);
    if (row.readable)
        add_found(row.readable, &maker->record_filter);
    return row;
}

void row_clear(struct row *row)
{
    shared_unref(row->memory);
}

struct making {
    struct row_maker *maker;
    struct output_preview *output_preview;
    log_position from;
};

static bool visit_record(void *context, const struct visit *visit)
{
    struct making *making = context;
    struct row_maker *maker = making->maker;
    if (visit->position >= making->from &&
        record_filter_passes(&maker->record_filter, visit->scanner, &visit->routed)) {
        struct row row = make_row(maker, visit, making->output_preview);
        return maker->take(maker->context, visit, &row);
    }
    output_preview_feed(making->output_preview, visit);
    return visit->position < making->from || maker->take(maker->context, visit, NULL);
}

bool row_maker_walk(struct row_maker *maker, log_position from, log_position until)
{
    struct reader *reader = &maker->reader;
    struct making making = { maker, output_preview_new(), from };
    uint64_t before = log_bytes_before(reader->log, from);
    uint64_t back = MIN(output_preview_look_back(reader->job.rules), before);
    log_position start = back ? log_position_after(reader->log, before - back) : from;
    reader->allows_runs = filter_ignores_runs(maker->record_filter.filter);
    maker->stamps = time_reader_new(&reader->job.rules->time);
    bool whole = reader_walk(reader, start, until, visit_record, &making);
    time_reader_free(maker->stamps);
    output_preview_free(making.output_preview);
    return whole;
}
