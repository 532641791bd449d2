#include "core/preview/count/field_values.h"

#include "core/preview/record_filter.h"
#include "core/preview/task/arena.h"
#include "rules/field/field_counts.h"

enum { COUNTING_MEMORY = 64 << 20, LISTED_VALUES = 5, MAX_FIELDS = 200, RECORDS_PER_LOOK = 1024 };

struct pass {
    struct task_run *task_run;
    const struct ranking_order *order;
    struct record_filter record_filter;
    struct field_counts *counts;
    uint64_t visited, records;
};

static struct field_summary summarise(const struct field_count *count, struct arena *memory)
{
    struct field_summary summary = { arena_bytes(memory, count->name, SIZE_MAX), count->records,
                                     count->distinct, .is_exact = count->is_exact };
    summary.values = arena_array(memory, count->top->len, sizeof *summary.values);
    for (guint i = 0; i < count->top->len; i++) {
        const struct value_count *value = &g_array_index(count->top, struct value_count, i);
        if (!value->is_cut)
            summary.values[summary.count++] =
                (struct ranked){ arena_bytes(memory, value->value, SIZE_MAX),
                                 .inside = value->records };
    }
    return summary;
}

static void publish(const struct pass *pass, log_position reached)
{
    const struct log *log = pass->order->subject.log;
    g_autoptr(GArray) list = field_counts_list(pass->counts, LISTED_VALUES);
    struct ranking *ranking = ranking_new(0);
    ranking->field_count = MIN(list->len, MAX_FIELDS);
    ranking->fields = arena_array(ranking->memory, ranking->field_count, sizeof *ranking->fields);
    for (size_t i = 0; i < ranking->field_count; i++)
        ranking->fields[i] =
            summarise(&g_array_index(list, struct field_count, i), ranking->memory);
    ranking->inside = pass->records;
    ranking->progress =
        log->loaded * (double)log_bytes_before(log, reached) / (double)MAX(log->size, 1);
    ranking->complete = reached == LOG_END && !log->loading;
    task_run_publish(pass->task_run, ranking);
}

static bool count_record(void *context, const struct visit *visit)
{
    struct pass *pass = context;
    if (++pass->visited % RECORDS_PER_LOOK == 0 && !pass->order->whole_only &&
        task_run_is_due(pass->task_run))
        publish(pass, visit->position);
    if (!record_filter_passes(&pass->record_filter, visit->scanner, &visit->routed))
        return true;
    size_t count;
    const struct listed_field *list =
        fields_list(scanner_fields(visit->scanner, &visit->routed), &count);
    for (size_t i = 0; i < count; i++) {
        if (!list[i].is_alias && list[i].value.json_type != JSON_CONTAINER)
            field_counts_add(pass->counts, list[i].name, list[i].value.text);
    }
    pass->records++;
    return true;
}

void field_values_work(struct task_run *task_run, const struct ranking_order *order)
{
    struct pass pass = { task_run, order, .counts = field_counts_new(COUNTING_MEMORY) };
    struct reader reader;
    reader_init(&reader, task_run, &order->subject, ROUTING_WHOLE);
    reader.allows_runs = filter_ignores_runs(order->request.filter);
    record_filter_init(&pass.record_filter, order->request.filter, (struct search){ 0 });
    if (reader_walk(&reader, LOG_START, LOG_END, count_record, &pass))
        publish(&pass, LOG_END);
    record_filter_destroy(&pass.record_filter);
    reader_destroy(&reader);
    field_counts_free(pass.counts);
}
