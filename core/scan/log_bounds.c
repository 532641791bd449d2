#include "core/scan/log_bounds.h"

#include "core/base/os.h"
#include "core/input/decoders/stream.h"
#include "core/input/feed.h"
#include "core/input/sequence.h"
#include "core/scan/scanner.h"
#include "rules/base/error.h"
#include "rules/time/time_of_day.h"

enum { EDGE_BYTES = 1 << 20 };

/* Adds the first and the last time of each block, and frees source. Damage is for the run to
 * report. */
static void add_times(struct time_span *span, struct plan *plan, struct block_source *source)
{
    struct scanner *scanner = scanner_new(plan);
    struct block block;
    block_init(&block);
    for (; job_goes_on(plan_job(plan), NULL) && source->next(source, &block, NULL) == READ_BLOCK;
         block_reset(&block)) {
        scanner_load(scanner, &block);
        scanner_pass_clock(scanner);
        size_t count = scanner_record_count(scanner), first = 0;
        while (first < count && !scanner_time(scanner, first).known)
            first++;
        if (first < count) {
            time_span_add(span, scanner_time(scanner, first));
            time_span_add(span, scanner_time(scanner, count - 1));
        }
    }
    block_destroy(&block);
    scanner_free(scanner);
    block_source_free(source);
}

static bool can_skip_middle(const struct job *job, const struct input *input)
{
    if (input->size <= 2 * (uint64_t)EDGE_BYTES || job->rules->unwrap ||
        job->rules->time.first_year)
        return false;
    int fd = input_open(input, NULL);
    if (fd < 0)
        return false;
    struct stream_options options = { .rules = job->rules, .max_record = job->limits.max_record };
    struct stream *stream = stream_new(input, fd, &options);
    char byte;
    bool is_plain = stream_read(stream, &byte, 1, true, NULL) > 0 && stream_is_plain(stream);
    stream_free(stream);
    os_close(fd);
    return is_plain;
}

static void add_edge(struct time_span *span, struct plan *plan, const struct input *input,
                     uint64_t from)
{
    struct feed_options options = { .from = from, .until = from + EDGE_BYTES };
    int fd = input_open(input, NULL);
    if (fd >= 0)
        add_times(span, plan, feed_new(plan_job(plan), input, fd, &options, NULL));
}

static struct time_span find_span(const struct job *given)
{
    g_autoptr(GPtrArray) read_whole = g_ptr_array_new();
    struct job job = *given;
    job.inputs = read_whole;
    job.merge = false;
    job.shows_times = true;
    job.since = job.until = (struct timestamp){ 0 };
    struct plan *plan = plan_new(&job, false);
    struct time_span span = { 0 };
    uint64_t read_before = job.progress ? job.progress->bytes_read : 0;
    for (guint i = 0; i < given->inputs->len; i++) {
        struct input *input = given->inputs->pdata[i];
        if (can_skip_middle(&job, input)) {
            add_edge(&span, plan, input, 0);
            add_edge(&span, plan, input, input->size - EDGE_BYTES);
        } else {
            g_ptr_array_add(read_whole, input);
        }
    }
    add_times(&span, plan, sequence_new(&job, false, NULL));
    if (job.progress) /* the run counts these bytes again */
        job.progress->bytes_read = read_before;
    plan_free(plan);
    return span;
}

bool log_date_bounds(const struct job *job, char **since, char **until, GError **error)
{
    if (!is_time_of_day(*since) && !is_time_of_day(*until))
        return true;
    const char *option = is_time_of_day(*since) ? "--since" : "--until";
    const char *text = is_time_of_day(*since) ? *since : *until;
    for (guint i = 0; i < job->inputs->len; i++) {
        const struct input *input = job->inputs->pdata[i];
        if (!input->is_regular && !input->unreadable)
            return fail(error, ERROR_USAGE,
                        "%s: %s can be read only once, so the day of %s is not known; add the "
                        "date, as in '2024-03-07 %s'",
                        option, input->name, text, text);
    }
    struct day_choice choice = { find_span(job), .zone = job->rules->time.zone, .now = job->now };
    if (!job_goes_on(job, error))
        return false;
    if (!choice.log.first.known)
        return fail(error, ERROR_USAGE,
                    "%s: no record has a time, so the day of %s is not known; set time-match and "
                    "time-format, or add the date",
                    option, text);
    if (bounds_add_dates(since, until, &choice, error))
        return true;
    g_prefix_error(error, "%s: ", option);
    return false;
}
