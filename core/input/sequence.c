#include "core/input/sequence.h"

#include "core/input/context.h"
#include "core/input/feed.h"
#include "core/input/merge.h"

struct sequence {
    struct block_source base;
    const struct job *job;
    struct report *report;
    struct feed_options options;
    size_t next_input;
    struct block_source *feed;
    struct clock *clocks; /* by input; a rotation family shares that of its oldest member */
};

static bool open_next(struct sequence *sequence, GError **error)
{
    size_t index = sequence->next_input++;
    const struct input *input = sequence->job->inputs->pdata[index];
    /* Only `year` carries anything from one file to the next. */
    if (!index || !input->continues_family || !sequence->job->rules->time.first_year)
        sequence->options.clock = &sequence->clocks[index];
    int fd = input_open(input, error);
    if (fd >= 0)
        sequence->feed = feed_new(sequence->job, input, fd, &sequence->options, sequence->report);
    return fd >= 0;
}

static enum read_status next(struct block_source *base, struct block *block, GError **error)
{
    struct sequence *sequence = (struct sequence *)base;
    while (sequence->feed || sequence->next_input < sequence->job->inputs->len) {
        GError *failure = NULL;
        if ((sequence->feed || open_next(sequence, &failure)) &&
            sequence->feed->next(sequence->feed, block, &failure) == READ_BLOCK)
            return READ_BLOCK;
        g_clear_pointer(&sequence->feed, block_source_free);
        if (!report_damage(sequence->report, failure, error))
            return READ_FAILED;
        block_reset(block);
    }
    return READ_END;
}

static void sequence_free(struct block_source *base)
{
    struct sequence *sequence = (struct sequence *)base;
    block_source_free(sequence->feed);
    g_free(sequence->clocks);
    g_free(sequence);
}

struct block_source *sequence_new(const struct job *job, bool with_context, struct report *report)
{
    if (job->merge) {
        struct block_source *merged = merge_new(job, report);
        return with_context ? context_add_if_needed(job, merged, report) : merged;
    }
    struct sequence *sequence = g_new(struct sequence, 1);
    *sequence = (struct sequence){ .base = { next, sequence_free },
                                   .job = job,
                                   .report = report,
                                   .options = { .without_context = !with_context },
                                   .clocks = g_new0(struct clock, job->inputs->len) };
    return &sequence->base;
}
