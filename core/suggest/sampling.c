#include "core/suggest/sampling.h"

#include "core/base/os.h"
#include "core/input/decoders/stream.h"
#include "core/input/feed.h"
#include "core/scan/scanner.h"
#include "rules/base/error.h"

enum {
    BUDGET = 4 << 20,   /* bytes of text, for all inputs */
    STRETCH = 32 << 10, /* read from one place */
    MAX_RECORD_LENGTH = 256 << 10,
    MAX_INPUTS = BUDGET / STRETCH,
};

struct sampler {
    const struct job *job;
    struct report *report;
    struct scanner *scanner;
    GPtrArray *records;
};

static void record_free(void *record)
{
    g_string_free(record, TRUE);
}

static void keep_unmatched(struct sampler *sampler, const struct block *block)
{
    scanner_load(sampler->scanner, block);
    if (job_needs_time(sampler->job))
        scanner_pass_clock(sampler->scanner);
    for (struct routed routed; scanner_next(sampler->scanner, false, &routed);) {
        if (routed.verdict.outcome != OUTCOME_UNMATCHED || routed.is_context || routed.is_tail)
            continue;
        size_t len = MIN(routed.text.len, MAX_RECORD_LENGTH);
        g_ptr_array_add(sampler->records, g_string_new_len(routed.text.data, (gssize)len));
    }
}

/* Reads a range, or the head if the range is empty, until it has seen about `share` bytes. */
static bool read_stretch(struct sampler *sampler, const struct input *input,
                         struct feed_options options, uint64_t share, GError **error)
{
    int fd = input_open(input, error);
    if (fd < 0)
        return false;
    options.without_context = true;
    struct block_source *feed = feed_new(sampler->job, input, fd, &options, sampler->report);
    struct block block;
    block_init(&block);
    enum read_status status = READ_BLOCK;
    for (uint64_t seen = 0; status == READ_BLOCK && seen < share; seen += block.text.len) {
        block_reset(&block);
        status = job_goes_on(sampler->job, error) ? feed->next(feed, &block, error) : READ_FAILED;
        if (status == READ_BLOCK)
            keep_unmatched(sampler, &block);
    }
    block_destroy(&block);
    block_source_free(feed);
    return status != READ_FAILED;
}

static bool can_read_ranges(const struct job *job, const struct input *input)
{
    int fd = input->is_regular && job->rules->unwrap == UNWRAP_NONE ? input_open(input, NULL) : -1;
    if (fd < 0)
        return false;
    struct stream_options options = { .rules = job->rules, .max_record = job->limits.max_record };
    struct stream *stream = stream_new(input, fd, &options);
    char head[64];
    bool is_plain =
        stream_read(stream, head, sizeof head, true, NULL) > 0 && stream_is_plain(stream);
    stream_free(stream);
    os_close(fd);
    return is_plain;
}

static bool read_input(struct sampler *sampler, const struct input *input, uint64_t share,
                       GError **error)
{
    if (input->size <= share || !can_read_ranges(sampler->job, input))
        return read_stretch(sampler, input, (struct feed_options){ 0 }, share, error);
    uint64_t stretches = share / STRETCH;
    for (uint64_t i = 0; i < stretches; i++) {
        uint64_t from = (input->size - STRETCH) / MAX(stretches - 1, 1) * i;
        struct feed_options range = { .from = from, .until = from + STRETCH };
        if (!read_stretch(sampler, input, range, STRETCH, error))
            return false;
    }
    return true;
}

static const struct input *chosen_input(GPtrArray *inputs, size_t index, size_t chosen)
{
    return inputs->pdata[index * inputs->len / chosen];
}

/* A larger file gets more of the budget. What a pipe holds is unknown, so it counts as large. */
static double weight_of(const struct input *input)
{
    return input->is_regular ? (double)input->size + 1 : BUDGET;
}

static bool read_inputs(struct sampler *sampler, GError **error)
{
    GPtrArray *inputs = sampler->job->inputs;
    size_t chosen = MIN(inputs->len, MAX_INPUTS);
    double total = 0;
    for (size_t i = 0; i < chosen; i++)
        total += weight_of(chosen_input(inputs, i, chosen));
    for (size_t i = 0; i < chosen; i++) {
        const struct input *input = chosen_input(inputs, i, chosen);
        uint64_t share = MAX((uint64_t)(BUDGET * weight_of(input) / total), STRETCH);
        g_autoptr(GError) cause = NULL;
        if (read_input(sampler, input, share, &cause))
            continue;
        if (cause->code != ERROR_DAMAGED) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        report_note(sampler->report, NOTE_PROBLEM, "%s", cause->message);
    }
    return true;
}

GPtrArray *sample_inputs(const struct job *job, struct report *report, GError **error)
{
    struct job sampling = *job;
    sampling.limits.block_size = MIN(job->limits.block_size, STRETCH);
    struct plan *plan = plan_new(&sampling, false);
    struct sampler sampler = { &sampling, report, scanner_new(plan),
                               g_ptr_array_new_with_free_func(record_free) };
    bool done = read_inputs(&sampler, error);
    scanner_free(sampler.scanner);
    plan_free(plan);
    if (done)
        return sampler.records;
    g_ptr_array_unref(sampler.records);
    return NULL;
}
