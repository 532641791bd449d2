#include "core/input/sequence.h"

#include "core/input/context.h"
#include "core/input/feed.h"
#include "core/input/lookahead.h"
#include "core/input/merge.h"
#include "core/input/unwrap/wrapped_blocks.h"

struct sequence {
    struct block_source base;
    const struct job *job;
    struct report *report;
    struct feed_options options;
    size_t next_input;
    struct block_source *feed;
    struct lookahead *lookahead; /* may be NULL */
    struct handover *left;       /* by the last input that was read, for its successor */
    struct clock *clocks;        /* by input; a rotation family shares that of its oldest member */
};

static bool open_next(struct sequence *sequence, GError **error)
{
    const GPtrArray *inputs = sequence->job->inputs;
    size_t index = sequence->next_input++;
    const struct input *input = inputs->pdata[index];
    struct feed_options *options = &sequence->options;
    if (!index || !input->continues_family)
        options->clock = &sequence->clocks[index];
    if (!input->continues_family)
        options->inherited = NULL;
    options->has_successor = has_successor(inputs, index);
    int fd = input_open(input, error);
    if (sequence->lookahead)
        options->stream = lookahead_take(sequence->lookahead, index, fd);
    if (fd >= 0)
        sequence->feed = feed_new(sequence->job, input, fd, options, sequence->report);
    else
        options->inherited = NULL; /* what it left belongs with the generation that is missing */
    return fd >= 0;
}

static void close_feed(struct sequence *sequence)
{
    if (sequence->feed && sequence->options.has_successor) {
        handover_free(sequence->left);
        sequence->options.inherited = sequence->left = feed_handover(sequence->feed);
    }
    g_clear_pointer(&sequence->feed, block_source_free);
}

static enum read_status next(struct block_source *base, struct block *block, GError **error)
{
    struct sequence *sequence = (struct sequence *)base;
    while (sequence->feed || sequence->next_input < sequence->job->inputs->len) {
        GError *failure = NULL;
        if ((sequence->feed || open_next(sequence, &failure)) &&
            sequence->feed->next(sequence->feed, block, &failure) == READ_BLOCK)
            return READ_BLOCK;
        close_feed(sequence);
        if (!report_damage(sequence->report, failure, error))
            return READ_FAILED;
        block_reset(block);
    }
    return READ_END;
}

static bool work_ahead(struct block_source *base)
{
    const struct sequence *sequence = (struct sequence *)base;
    struct wrapped_blocks *wrapped = sequence->options.wrapped_blocks;
    return (wrapped && wrapped_blocks_work(wrapped)) ||
           (sequence->lookahead && lookahead_work(sequence->lookahead));
}

static void sequence_free(struct block_source *base)
{
    struct sequence *sequence = (struct sequence *)base;
    block_source_free(sequence->feed);
    wrapped_blocks_free(sequence->options.wrapped_blocks);
    lookahead_free(sequence->lookahead);
    handover_free(sequence->left);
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
    *sequence =
        (struct sequence){ .base = { next, sequence_free, work_ahead },
                           .lookahead = lookahead_new(job),
                           .job = job,
                           .report = report,
                           .options = { .without_context = !with_context, .shares_clock = true },
                           .clocks = g_new0(struct clock, job->inputs->len) };
    if (job->rules->unwrap != UNWRAP_NONE)
        sequence->options.wrapped_blocks = wrapped_blocks_new(job, true);
    return &sequence->base;
}

struct block_source *sequence_new_after(const struct job *job, const struct handover *inherited,
                                        struct report *report)
{
    struct sequence *sequence = (struct sequence *)sequence_new(job, true, report);
    sequence->options.inherited = inherited;
    if (inherited)
        sequence->clocks[0].last = inherited->last;
    return &sequence->base;
}
