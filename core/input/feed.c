#include "core/input/feed.h"

#include "core/input/context.h"
#include "core/input/range.h"
#include "core/input/unwrapper.h"
#include "core/input/wrapping.h"
#include "core/os.h"
#include "rules/error.h"

#define FEED_SAVED "(tb" SAVED_TIME "m" UNWRAPPER_SAVED "m" CONTEXT_SAVED ")"

enum { PIPE_SIZE = 1 << 20 };

struct feed {
    struct block_source base;
    struct block_source records; /* the same feed, below its context */
    const struct job *job;
    const struct input *input;
    struct report *report;
    struct feed_options options;
    int fd; /* until the cutter takes it */
    struct clock own_clock, *clock;

    struct cutter *cutter; /* NULL until a range has been found, and if that fails or is empty */
    struct unwrapper *unwrapper;
    struct block wrapped;
    struct block_source *context;
    bool releasing, has_given;
    GError *damage; /* to report when the unwrapper has given what it holds */
};

static bool open_range(struct feed *feed, GError **error)
{
    struct cutter_options options = { 0 };
    struct cut_position end = { UINT64_MAX, false };
    bool found = range_find_boundary(feed->job, feed->input, feed->fd, feed->options.from,
                                     &options.from, error) &&
                 (!feed->options.until || range_find_boundary(feed->job, feed->input, feed->fd,
                                                              feed->options.until, &end, error));
    options.until = feed->options.until ? end.offset : 0;
    if (found && options.from.offset < end.offset &&
        (found = range_find_clock(feed->job, feed->input, feed->fd, options.from.offset,
                                  feed->clock, error)))
        feed->cutter = cutter_new(feed->job, feed->input, feed->fd, &options, feed->report);
    else
        os_close(feed->fd);
    feed->fd = -1;
    return found;
}

static void point_out_wrapping(struct feed *feed, const struct block *block)
{
    enum unwrap_kind kind = feed->options.from ? UNWRAP_NONE : wrapping_detect(block->text);
    if (kind != UNWRAP_NONE)
        report_note(feed->report, NOTE_HINT,
                    "the input looks like a container's log; unwrap = %s in [input] takes the "
                    "runtime's wrapping off each line",
                    kind == UNWRAP_CRI ? "cri" : "docker");
}

static enum read_status next_unwrapped(struct feed *feed, struct block *block, GError **error)
{
    enum read_status status = READ_FAILED;
    while (!feed->damage) {
        block_reset(&feed->wrapped);
        status = cutter_next(feed->cutter, &feed->wrapped, &feed->damage);
        if (status != READ_BLOCK || !block_detach(&feed->wrapped, &feed->damage))
            break;
        if (!unwrapper_add(feed->unwrapper, &feed->wrapped, block, error))
            return READ_FAILED;
        if (block->marks->len)
            return READ_BLOCK;
    }
    bool at_end =
        status == READ_END || (feed->damage && cutter_ends_with(feed->cutter, feed->damage));
    if ((at_end || (status == READ_IDLE && feed->releasing)) &&
        !unwrapper_release(feed->unwrapper, at_end, block, error))
        return READ_FAILED;
    feed->releasing = false;
    if (block->marks->len)
        return READ_BLOCK;
    if (!feed->damage)
        return status;
    g_propagate_error(error, g_steal_pointer(&feed->damage));
    return READ_FAILED;
}

static enum read_status next_records(struct block_source *records, struct block *block,
                                     GError **error)
{
    struct feed *feed = (struct feed *)((char *)records - offsetof(struct feed, records));
    if (!feed->cutter && feed->fd >= 0 && !open_range(feed, error))
        return READ_FAILED;
    if (!feed->cutter)
        return READ_END;
    if (feed->unwrapper)
        return next_unwrapped(feed, block, error);

    enum read_status status = cutter_next(feed->cutter, block, error);
    block->clock = feed->clock;
    if (status == READ_BLOCK && !feed->has_given) {
        feed->has_given = true;
        point_out_wrapping(feed, block);
    }
    return status;
}

static enum read_status next(struct block_source *base, struct block *block, GError **error)
{
    struct feed *feed = (struct feed *)base;
    struct block_source *top = feed->context ? feed->context : &feed->records;
    return top->next(top, block, error);
}

static void leave_to_feed(struct block_source *records G_GNUC_UNUSED)
{
}

static void feed_free(struct block_source *base)
{
    struct feed *feed = (struct feed *)base;
    block_source_free(feed->context);
    if (feed->unwrapper)
        block_destroy(&feed->wrapped);
    unwrapper_free(feed->unwrapper);
    if (feed->cutter)
        cutter_free(feed->cutter);
    else if (feed->fd >= 0)
        os_close(feed->fd);
    g_clear_error(&feed->damage);
    g_free(feed);
}

static void add_unwrapper(struct feed *feed)
{
    feed->unwrapper = unwrapper_new(feed->job, feed->input, feed->clock, feed->report);
    block_init(&feed->wrapped);
}

/* A stage that holds records is restored even if the rules no longer ask for it. */
static struct cut_position restore(struct feed *feed, GVariant *saved)
{
    struct cut_position position;
    gboolean started;
    g_autoptr(GVariant) time = NULL;
    g_autoptr(GVariant) unwrapper = NULL;
    g_autoptr(GVariant) context = NULL;
    g_variant_get(saved, "(tb*m*m*)", &position.offset, &started, &time, &unwrapper, &context);
    position.started = started;
    *feed->clock = (struct clock){ restore_time(time), feed->input };
    if (unwrapper) {
        add_unwrapper(feed);
        unwrapper_restore(feed->unwrapper, unwrapper);
    }
    if (context) {
        feed->context = context_new(feed->job, &feed->records, feed->report);
        context_restore(feed->context, context, feed->input);
    }
    return position;
}

static void add_context_if_needed(struct feed *feed)
{
    if (!feed->context && !feed->options.without_context && context_is_needed(feed->job))
        feed->context = context_new(feed->job, &feed->records, feed->report);
}

struct block_source *feed_new(const struct job *job, const struct input *input, int fd,
                              const struct feed_options *options, struct report *report)
{
    struct feed *feed = g_new(struct feed, 1);
    *feed = (struct feed){ .base = { next, feed_free },
                           .records = { next_records, leave_to_feed },
                           .job = job,
                           .input = input,
                           .report = report,
                           .options = *options,
                           .fd = fd,
                           .clock = options->clock ? options->clock : &feed->own_clock };
    if (options->from || options->until)
        return &feed->base;

    if (!input->is_regular)
        fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
    struct cutter_options cutting = { .growing = options->growing };
    if (options->saved)
        cutting.from = restore(feed, options->saved);
    if (!feed->unwrapper && job->rules->unwrap != UNWRAP_NONE)
        add_unwrapper(feed);
    add_context_if_needed(feed);
    cutting.lines_only = feed->unwrapper != NULL;
    feed->cutter = cutter_new(job, input, fd, &cutting, report);
    return &feed->base;
}

bool feed_holds_record(const struct block_source *base)
{
    const struct feed *feed = (const struct feed *)base;
    return feed->unwrapper ? unwrapper_holds_record(feed->unwrapper)
                           : cutter_holds_record(feed->cutter);
}

void feed_release_records(struct block_source *base)
{
    struct feed *feed = (struct feed *)base;
    feed->releasing = true;
    cutter_release_records(feed->cutter);
}

void feed_stop_growing(struct block_source *base)
{
    cutter_stop_growing(((struct feed *)base)->cutter, false);
}

void feed_abandon(struct block_source *base)
{
    cutter_stop_growing(((struct feed *)base)->cutter, true);
}

void feed_change_job(struct block_source *base, const struct job *job)
{
    struct feed *feed = (struct feed *)base;
    feed->job = job;
    cutter_change_job(feed->cutter, job);
    if (feed->unwrapper)
        unwrapper_change_job(feed->unwrapper, job);
    if (feed->context)
        context_change_job(feed->context, job);
    add_context_if_needed(feed);
}

uint64_t feed_offset(const struct block_source *base)
{
    return cutter_position(((const struct feed *)base)->cutter).offset;
}

GVariant *feed_save(const struct block_source *base)
{
    const struct feed *feed = (const struct feed *)base;
    struct cut_position position = cutter_position(feed->cutter);
    return g_variant_new("(tb*m@" UNWRAPPER_SAVED "m@" CONTEXT_SAVED ")", position.offset,
                         position.started, save_time(feed->clock->last),
                         feed->unwrapper ? unwrapper_save(feed->unwrapper) : NULL,
                         feed->context ? context_save(feed->context) : NULL);
}

bool feed_can_restore(GVariant *saved)
{
    return g_variant_is_of_type(saved, G_VARIANT_TYPE(FEED_SAVED));
}
