#include "core/input/handover.h"

#include "core/input/feed.h"
#include "core/input/records/cursor.h"
#include "core/input/records/framer.h"
#include "core/job/policy.h"

enum { FIRST_LINE_BLOCK = 1 << 10 };

struct handover *handover_new(void)
{
    struct handover *handover = g_new0(struct handover, 1);
    for (size_t i = 0; i < CONTAINER_STREAM_COUNT; i++)
        handover->streams[i].partial = g_string_new(NULL);
    handover->container_heads =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)record_head_unref);
    return handover;
}

void handover_free(struct handover *handover)
{
    for (size_t i = 0; handover && i < CONTAINER_STREAM_COUNT; i++) {
        record_head_unref(handover->streams[i].head);
        g_string_free(handover->streams[i].partial, TRUE);
    }
    if (handover)
        g_hash_table_unref(handover->container_heads);
    g_free(handover);
}

bool handover_ties_inputs(const struct job *job)
{
    return job_counts_years(job) || job->rules->unwrap != UNWRAP_NONE;
}

static struct block_source *open_feed(const struct job *job, const struct input *input,
                                      const struct handover *inherited)
{
    int fd = input->is_regular ? input_open(input, NULL) : -1;
    struct feed_options options = { .without_context = true,
                                    .inherited = inherited,
                                    .has_successor = true };
    return fd < 0 ? NULL : feed_new(job, input, fd, &options, NULL);
}

static bool begins_within_record(struct job job, const struct input *input)
{
    job.limits.block_size = FIRST_LINE_BLOCK;
    struct framer *framer = framer_new(job.rules);
    struct block_source *feed = framer ? open_feed(&job, input, NULL) : NULL;
    struct block block;
    block_init(&block);
    /* An empty generation passes on what it inherits. */
    bool within = feed && (feed->next(feed, &block, NULL) != READ_BLOCK ||
                           framer_first_line_continues(framer, block.text));
    block_destroy(&block);
    block_source_free(feed);
    framer_free(framer);
    return within;
}

struct handover *handover_find(const struct job *job, const struct input *earlier,
                               const struct handover *its_own, const struct input *input)
{
    /* The reading is not the run's progress, though the run may be cancelled during it. */
    struct job unwatched = *job;
    unwatched.progress = NULL;
    bool dates = job->shows_times || job_needs_time(job);
    if (!input->continues_family ||
        !(handover_ties_inputs(job) || (dates && job_inherits_year(job, input)) ||
          begins_within_record(unwatched, input)))
        return NULL;
    struct block_source *feed = open_feed(&unwatched, earlier, its_own);
    if (!feed)
        return NULL;
    struct cursor *cursor = cursor_new(job, dates, NULL);
    while (job_goes_on(job, NULL) && cursor_advance(cursor, feed, NULL) == READ_BLOCK) {
        struct bytes raw;
        for (struct mark mark; cursor_next(cursor, &raw, &mark);)
            continue;
    }
    struct handover *handover = feed_handover(feed);
    cursor_free(cursor);
    block_source_free(feed);
    return handover;
}
