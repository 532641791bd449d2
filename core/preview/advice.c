#include "core/preview/advice.h"

#include "core/input/wrapping.h"
#include "core/preview/kind_counts.h"
#include "core/preview/preview.h"
#include "core/store/own_sets.h"
#include "core/suggest/suggest.h"
#include "rules/presets/presets.h"
#include "rules/route/examples.h"

enum {
    SPOT_SIZE = 64 << 10,
    USUAL_SAMPLE = 16 << 20,
    MAX_SAMPLE_SIZE = 256 << 20, /* the limit when few records are unmatched */
    ENOUGH_RECORDS = 10000,
    HINT_SPOTS = 8,
    ENOUGH_FOR_HINTS = 256 << 10,
};

struct order {
    struct subject subject;
    unsigned top;
};

struct sampling {
    struct suggester *suggester;
    uint64_t records;
};

void *suggestions_order(struct subject subject, unsigned top)
{
    struct order *order = request_new(sizeof *order, subject, NULL);
    order->top = top;
    return order;
}

static uint64_t spot_count(const struct log *log)
{
    return (log->size + SPOT_SIZE - 1) / SPOT_SIZE;
}

/* Returns the spot's size. */
static uint64_t walk_spot(struct reader *reader, uint64_t spot, visitor *visit, void *context)
{
    uint64_t from = spot * SPOT_SIZE;
    reader_walk(reader, log_position_after(reader->log, from),
                log_position_after(reader->log, from + SPOT_SIZE), visit, context);
    return MIN(SPOT_SIZE, reader->log->size - from);
}

static bool add_if_unmatched(void *context, const struct visit *visit)
{
    struct sampling *sampling = context;
    if (visit->routed.verdict.outcome == OUTCOME_UNMATCHED) {
        suggester_add(sampling->suggester, visit->routed.text);
        sampling->records++;
    }
    return true;
}

/* Samples in rounds, each reading the spots halfway between the earlier ones, so the sample covers
 * the log evenly whenever it stops. Returns the bytes read. */
static uint64_t take_sample(struct reader *reader, struct sampling *sampling)
{
    uint64_t spots = spot_count(reader->log), stride = 1, bytes = 0;
    while (spots / stride > USUAL_SAMPLE / SPOT_SIZE)
        stride *= 2;
    for (uint64_t first = 0;; first /= 2) {
        for (uint64_t spot = first; spot < spots && !task_run_is_cancelled(reader->task_run);
             spot += stride)
            bytes += walk_spot(reader, spot, add_if_unmatched, sampling);
        stride = first ? first : stride;
        first = stride;
        if (stride == 1 || sampling->records >= ENOUGH_RECORDS || 2 * bytes > MAX_SAMPLE_SIZE)
            return bytes;
    }
}

static void suggestions_clear(void *object)
{
    g_clear_pointer(&((struct suggestions *)object)->list, g_ptr_array_unref);
}

/* Takes over the list. */
static void publish_suggestions(struct task_run *task_run, struct suggestions suggestions)
{
    struct suggestions *result = shared_new(sizeof *result, suggestions_clear);
    *result = suggestions;
    task_run_publish(task_run, result);
}

static GPtrArray *copy_of(const GPtrArray *list)
{
    GPtrArray *copy = g_ptr_array_new_with_free_func((GDestroyNotify)suggestion_free);
    for (guint i = 0; i < list->len; i++)
        g_ptr_array_add(copy, suggestion_copy(list->pdata[i]));
    return copy;
}

void suggestions_work(struct task_run *task_run, void *request)
{
    const struct order *order = request;
    struct reader reader;
    reader_init(&reader, task_run, &order->subject, ROUTING_WHOLE);
    struct sampling sampling = { .suggester = suggester_new(&reader.job.rules->time) };
    suggester_use_layouts(sampling.suggester, &reader.job.rules->layouts);
    uint64_t bytes = take_sample(&reader, &sampling);

    g_autoptr(GPtrArray) list =
        suggester_suggest(sampling.suggester, order->top, &task_run_progress(task_run)->cancel);
    size_t sample_size = suggester_sample_size(sampling.suggester);
    suggester_free(sampling.suggester);
    /* Where the sample is the whole, the count takes no longer than an estimate takes to read. */
    if (list && sample_size && (bytes < reader.log->size || sample_size < sampling.records)) {
        double scale = (double)sampling.records / (double)sample_size *
                       ((double)reader.log->size / (double)bytes);
        publish_suggestions(task_run,
                            (struct suggestions){ copy_of(list), sample_size, scale, false });
    }
    if (list) {
        size_t unmatched = kind_counts(&reader, list, order->top == 0);
        publish_suggestions(task_run, (struct suggestions){ g_steal_pointer(&list), unmatched, 1,
                                                            !reader.log->loading });
    }
    reader_destroy(&reader);
}

bool advice_can_be_given(const struct log *log)
{
    if (log->size >= ENOUGH_FOR_HINTS)
        return true;
    return !log->loading && (!log->pipe_open || (log->size > 0 && !log->unsettled));
}

static bool add_line(void *lines, const struct visit *visit)
{
    struct bytes raw = visit->routed.raw;
    if (raw.len <= SPOT_SIZE)
        bytes_append(lines, raw);
    return true;
}

static char **fitting_presets(struct bytes sample)
{
    GPtrArray *names = g_ptr_array_new();
    for (const struct preset *preset = presets; preset->name && sample.len > 0; preset++)
        if (preset_fits(preset, sample, rule_store_vocabulary()))
            g_ptr_array_add(names, g_strdup(preset->name));
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, false);
}

static void hints_clear(void *object)
{
    struct hints *hints = object;
    g_strfreev(hints->presets);
    g_strfreev(hints->own_sets);
    g_string_free(hints->lines, TRUE);
}

void hints_work(struct task_run *task_run, void *request)
{
    const struct subject *subject = request;
    struct reader reader;
    reader_init(&reader, task_run, subject, ROUTING_LINES);
    GString *lines = g_string_new(NULL);
    uint64_t spots = spot_count(reader.log), taken = MIN(spots, HINT_SPOTS);
    for (uint64_t i = 0; i < taken; i++)
        walk_spot(&reader, i * spots / taken, add_line, lines);
    reader_destroy(&reader);

    struct hints *hints = shared_new(sizeof *hints, hints_clear);
    hints->wrapping = wrapping_detect(bytes_in(lines));
    hints->has_stack_traces = suggest_multiline(bytes_in(lines), &subject->routing->rules->time);
    hints->presets = fitting_presets(bytes_in(lines));
    hints->own_sets = own_sets_that_fit(bytes_in(lines));
    hints->lines = lines;
    task_run_publish(task_run, hints);
}

void examples_work(struct task_run *task_run, void *request)
{
    const struct subject *subject = request;
    struct example_results results = examples_run(subject->routing->rules);
    if (results.failure_count)
        task_run_post(task_run, "An example fails: %s", results.failures[0].message);
    example_results_clear(&results);
    task_run_publish(task_run, shared_new(1, NULL));
}
