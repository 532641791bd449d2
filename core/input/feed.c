#include "core/input/feed.h"

#include "core/base/os.h"
#include "core/input/context.h"
#include "core/input/range.h"
#include "core/input/records/framer.h"
#include "core/input/unwrap/unwrapper.h"
#include "core/input/unwrap/wrapped_blocks.h"
#include "core/input/window_check.h"
#include "core/input/wrapping.h"
#include "rules/base/error.h"

/* As 1.0 saved it. Where there is more to say, that comes in a pair with a dictionary of extras. */
#define FEED_SAVED "(tb" SAVED_TIME "m" UNWRAPPER_SAVED "m" CONTEXT_SAVED ")"
#define FEED_SAVED_WITH_EXTRAS "(" FEED_SAVED "a{sv})"
#define HEAD_KEY "head"
#define SUCCESSOR_KEY "has-successor"

enum { PIPE_SIZE = 1 << 20 };
/* A log that is still starting up may have written no more than a banner. */
enum { MIN_UNDATED_WHILE_GROWING = 100 };

struct feed {
    struct block_source base;
    struct block_source records; /* the same feed, below its context */
    const struct job *job;
    const struct input *input;
    struct report *report;
    struct feed_options options;
    int fd; /* the cutter's, once there is one */
    struct clock own_clock, *clock;
    struct midnights *midnights; /* NULL if nobody wants times */
    struct timestamp inherited_time;
    struct framer *framer;    /* NULL if every line is a record */
    struct record_head *head; /* the last record given, if later lines may continue it */
    struct window_check window;
    bool ends_input;  /* false for a range that another follows */
    bool must_reread; /* the unwrapper's partial lines */

    struct cutter *cutter; /* NULL until a range has been found, and if that fails or is empty */
    struct unwrapper *unwrapper;
    struct wrapped_blocks *own_blocks; /* made when first needed */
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
    feed->ends_input = !feed->options.until || end.offset >= feed->input->size;
    options.from.started |= feed->head != NULL;
    *feed->clock = (struct clock){ .last = feed->inherited_time };
    if (found && options.from.offset < end.offset &&
        (found = range_find_clock(feed->job, feed->input, feed->fd, options.from.offset,
                                  feed->midnights, feed->clock, error)))
        feed->cutter = cutter_new(feed->job, feed->input, feed->fd, &options, feed->report);
    else
        os_close(feed->fd);
    feed->fd = -1;
    feed->window.has_met_time = feed->clock->input != NULL;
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
    bool may_part_traces = feed->framer && !feed->job->rules->record_start && !feed->options.from;
    int containers = may_part_traces ? wrapping_count_containers(block->text) : 0;
    if (containers)
        report_note(feed->report, containers > 1 ? NOTE_WARNING : NOTE_HINT,
                    "the input looks like the output of docker compose, where one container's line "
                    "can cut another's trace in two; unwrap = compose in [input] keeps each whole");
}

static struct wrapped_blocks *wrapped_blocks_of(struct feed *feed)
{
    if (feed->options.wrapped_blocks)
        return feed->options.wrapped_blocks;
    if (!feed->own_blocks)
        feed->own_blocks = wrapped_blocks_new(feed->job, false);
    return feed->own_blocks;
}

static enum read_status next_unwrapped(struct feed *feed, struct block *block, GError **error)
{
    enum read_status status = READ_FAILED;
    if (feed->must_reread &&
        !unwrapper_reread(feed->unwrapper, feed->fd, feed_offset(&feed->base), error))
        return status;
    feed->must_reread = false;
    while (!feed->damage) {
        const struct unwrapped_lines *lines;
        status = wrapped_blocks_next(wrapped_blocks_of(feed), feed->cutter, &lines, &feed->damage);
        if (status != READ_BLOCK)
            break;
        if (!unwrapper_add(feed->unwrapper, lines, block, error))
            return READ_FAILED;
        if (block->marks->len)
            return READ_BLOCK;
    }
    bool at_end =
        status == READ_END || (feed->damage && cutter_ends_with(feed->cutter, feed->damage));
    if ((at_end || (status == READ_IDLE && feed->releasing)) &&
        !unwrapper_release(feed->unwrapper, at_end && !feed->options.has_successor, block, error))
        return READ_FAILED;
    feed->releasing = false;
    if (block->marks->len)
        return READ_BLOCK;
    if (!feed->damage)
        return status;
    g_propagate_error(error, g_steal_pointer(&feed->damage));
    return READ_FAILED;
}

/* Links the block's first lines to the head that they continue, and keeps its last record as the
 * next head if no other is known to follow it. */
static void link_records(struct feed *feed, struct block *block)
{
    struct record_head *earlier = g_steal_pointer(&feed->head);
    struct bytes before = block->offset == block->padding ? (struct bytes){ 0 } : SOME_LINE;
    if (earlier && before.data)
        before = last_line(bytes_in(earlier->text), before);
    if (earlier && framer_test(feed->framer,
                               bytes_slice(block->text, 0, bytes_first_line(block->text).len + 1),
                               before) != MATCH_YES)
        block_continue(block, earlier);
    record_head_unref(earlier);
    if (!feed->framer || !(feed->options.growing || feed->options.has_successor) ||
        !cutter_gave_all_lines(feed->cutter))
        return;
    struct bytes text = block->text;
    size_t start = framer_last_start(feed->framer, text, SOME_LINE);
    /* Once a record has started, the cutter begins each block with one. */
    if (start == text.len && !block->continues &&
        (!block->before_first_start || cutter_position(feed->cutter).started))
        start = 0;
    bool starts = start < text.len && (start || !block->continues);
    if (starts || block->continues)
        feed->head = record_head_new(starts ? NULL : block->continues,
                                     bytes_slice(text, starts ? start : 0, text.len), feed->input,
                                     (struct timestamp){ 0 }, feed->job);
}

static enum read_status next_plain(struct feed *feed, struct block *block, GError **error)
{
    enum read_status status = cutter_next(feed->cutter, block, error);
    block->clock = feed->clock;
    if (status != READ_BLOCK)
        return status;
    midnights_attach(feed->midnights, block);
    if (!feed->has_given)
        point_out_wrapping(feed, block);
    feed->has_given = true;
    link_records(feed, block);
    return status;
}

static enum read_status next_records(struct block_source *records, struct block *block,
                                     GError **error)
{
    struct feed *feed = (struct feed *)((char *)records - offsetof(struct feed, records));
    if (!feed->cutter && feed->fd >= 0 && !open_range(feed, error))
        return READ_FAILED;
    if (!feed->cutter)
        return READ_END;
    enum read_status status = (feed->unwrapper ? next_unwrapped : next_plain)(feed, block, error);
    if (status == READ_BLOCK && feed->report)
        window_check_add(&feed->window, feed->job, block);
    else if (status != READ_FAILED && feed->ends_input)
        window_check_report(&feed->window, status == READ_END ? 1 : MIN_UNDATED_WHILE_GROWING,
                            feed->input, feed->report);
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

static void free_stages(struct feed *feed)
{
    block_source_free(feed->context);
    if (feed->options.wrapped_blocks)
        wrapped_blocks_discard(feed->options.wrapped_blocks);
    wrapped_blocks_free(feed->own_blocks);
    unwrapper_free(feed->unwrapper);
    framer_free(feed->framer);
    record_head_unref(feed->head);
}

static void feed_free(struct block_source *base)
{
    struct feed *feed = (struct feed *)base;
    free_stages(feed);
    if (feed->cutter)
        cutter_free(feed->cutter);
    else if (feed->fd >= 0)
        os_close(feed->fd);
    midnights_unref(feed->midnights);
    g_clear_error(&feed->damage);
    g_free(feed);
}

static void add_unwrapper(struct feed *feed)
{
    feed->unwrapper = unwrapper_new(feed->job, feed->input, feed->clock, feed->report);
}

/* Returns the part that 1.0 saved, and sets *extras. The caller frees both. */
static GVariant *open_saved(GVariant *saved, GVariantDict **extras)
{
    bool has_extras = g_variant_is_of_type(saved, G_VARIANT_TYPE(FEED_SAVED_WITH_EXTRAS));
    g_autoptr(GVariant) dictionary = has_extras ? g_variant_get_child_value(saved, 1) : NULL;
    *extras = g_variant_dict_new(dictionary);
    return has_extras ? g_variant_get_child_value(saved, 0) : g_variant_ref(saved);
}

/* A stage that holds records is restored even if the rules no longer ask for it. */
static struct cut_position restore(struct feed *feed, GVariant *all)
{
    g_autoptr(GVariantDict) extras = NULL;
    g_autoptr(GVariant) saved = open_saved(all, &extras);
    struct cut_position position;
    gboolean started;
    g_autoptr(GVariant) time = NULL;
    g_autoptr(GVariant) unwrapper = NULL;
    g_autoptr(GVariant) context = NULL;
    g_variant_get(saved, "(tb*m*m*)", &position.offset, &started, &time, &unwrapper, &context);
    position.started = started;
    *feed->clock = (struct clock){ restore_time(time), feed->input };
    feed->window.has_met_time = feed->clock->last.known;
    feed->options.has_successor |= g_variant_dict_contains(extras, SUCCESSOR_KEY);
    if (feed->framer)
        feed->head = record_head_restore_at(extras, HEAD_KEY, 0, feed->input);
    if (unwrapper) {
        add_unwrapper(feed);
        unwrapper_restore(feed->unwrapper, unwrapper, extras);
        feed->must_reread = true;
    }
    if (context) {
        feed->context = context_new(feed->job, &feed->records, feed->report);
        context_restore(feed->context, context, extras, feed->input);
    }
    return position;
}

static void add_context_if_needed(struct feed *feed)
{
    if (!feed->context && !feed->options.without_context && context_is_needed(feed->job))
        feed->context = context_new(feed->job, &feed->records, feed->report);
}

static void inherit(struct feed *feed, const struct handover *handover)
{
    feed->inherited_time = handover->last;
    /* A live file that has just been rotated may hold no more than a header. */
    feed->window.has_met_time = feed->options.growing && handover->last.known;
    if (!feed->options.shares_clock)
        *feed->clock = (struct clock){ .last = handover->last };
    if (feed->framer && feed->job->rules->unwrap == UNWRAP_NONE && !feed->options.from)
        feed->head = record_head_ref(handover->streams[FROM_NO_CONTAINER].head);
}

/* The runtime's times date what it has wrapped. */
static void add_midnights_if_needed(struct feed *feed, uint64_t from)
{
    const struct feed_options *options = &feed->options;
    if (!feed->unwrapper && (options->midnight_cache || job_needs_time(feed->job)))
        feed->midnights = midnights_new(feed->job, feed->input, options->growing ? feed->fd : -1,
                                        from, options->midnight_cache, feed->report);
}

struct block_source *feed_new(const struct job *job, const struct input *input, int fd,
                              const struct feed_options *options, struct report *report)
{
    struct feed *feed = g_new(struct feed, 1);
    *feed = (struct feed){ .base = { .next = next, .free = feed_free },
                           .records = { .next = next_records, .free = leave_to_feed },
                           .job = job,
                           .input = input,
                           .report = report,
                           .options = *options,
                           .fd = fd,
                           .framer = framer_new(job->rules),
                           .ends_input = true,
                           .clock = options->clock ? options->clock : &feed->own_clock };
    if (options->inherited && !options->saved)
        inherit(feed, options->inherited);
    if (options->from || options->until) {
        add_midnights_if_needed(feed, 0);
        return &feed->base;
    }

    if (!input->is_regular)
        fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
    struct cutter_options cutting = { .from.started = feed->head != NULL,
                                      .growing = options->growing,
                                      .without_mapping = options->without_mapping,
                                      .stream = options->stream };
    if (options->saved)
        cutting.from = restore(feed, options->saved);
    if (!feed->unwrapper && job->rules->unwrap != UNWRAP_NONE)
        add_unwrapper(feed);
    if (feed->unwrapper && options->inherited)
        unwrapper_inherit(feed->unwrapper, options->inherited);
    add_context_if_needed(feed);
    add_midnights_if_needed(feed, cutting.from.offset);
    cutting.lines_only = feed->unwrapper != NULL;
    feed->cutter = cutter_new(job, input, fd, &cutting, report);
    return &feed->base;
}

struct handover *feed_handover(const struct block_source *base)
{
    const struct feed *feed = (const struct feed *)base;
    struct handover *handover = handover_new();
    if (!feed->options.shares_clock)
        handover->last = feed->clock->last;
    if (feed->unwrapper)
        unwrapper_hand_over(feed->unwrapper, handover);
    else
        handover->streams[FROM_NO_CONTAINER].head = record_head_ref(feed->head);
    return handover;
}

struct handover *feed_recall_handover(const struct job *job, const struct input *input, int fd,
                                      GVariant *saved)
{
    struct feed feed = { .job = job, .input = input, .framer = framer_new(job->rules) };
    feed.clock = &feed.own_clock;
    uint64_t until = saved ? restore(&feed, saved).offset : 0;
    if (feed.unwrapper)
        unwrapper_reread(feed.unwrapper, fd, until, NULL);
    struct handover *handover = feed_handover(&feed.base);
    free_stages(&feed);
    return handover;
}

bool feed_needs_handover(GVariant *saved)
{
    if (!saved)
        return true;
    g_autoptr(GVariantDict) extras = NULL;
    g_variant_unref(open_saved(saved, &extras));
    return unwrapper_needs_handover(extras);
}

void feed_expect_successor(struct block_source *base)
{
    ((struct feed *)base)->options.has_successor = true;
}

void feed_check_window(struct block_source *base)
{
    const struct feed *feed = (const struct feed *)base;
    window_check_report(&feed->window, 1, feed->input, feed->report);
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
    struct feed *feed = (struct feed *)base;
    cutter_stop_growing(feed->cutter, true);
    feed->fd = -1;
}

void feed_change_job(struct block_source *base, const struct job *job)
{
    struct feed *feed = (struct feed *)base;
    feed->job = job;
    framer_free(feed->framer);
    feed->framer = framer_new(job->rules);
    if (!feed->framer)
        g_clear_pointer(&feed->head, record_head_unref);
    cutter_change_job(feed->cutter, job);
    g_clear_pointer(&feed->own_blocks, wrapped_blocks_free);
    midnights_change_job(feed->midnights, job);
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
    const struct ruleset *rules = feed->job->rules;
    bool holds_text = feed->unwrapper || feed->context || feed->head;
    struct masker *masker = holds_text && rules->mask_count ? masker_new(rules) : NULL;
    g_autoptr(GVariantDict) extras = g_variant_dict_new(NULL);
    record_head_save_at(extras, HEAD_KEY, 0, feed->head, masker);
    if (feed->unwrapper && feed->options.has_successor)
        g_variant_dict_insert(extras, SUCCESSOR_KEY, "b", TRUE);
    GVariant *saved =
        g_variant_new("(tb*m@" UNWRAPPER_SAVED "m@" CONTEXT_SAVED ")", position.offset,
                      position.started, save_time(feed->clock->last),
                      feed->unwrapper ? unwrapper_save(feed->unwrapper, masker, extras) : NULL,
                      feed->context ? context_save(feed->context, masker, extras) : NULL);
    masker_free(masker);
    g_autoptr(GVariant) dictionary = g_variant_ref_sink(g_variant_dict_end(extras));
    return g_variant_n_children(dictionary) ? g_variant_new("(**)", saved, dictionary) : saved;
}

bool feed_can_restore(GVariant *saved)
{
    return g_variant_is_of_type(saved, G_VARIANT_TYPE(FEED_SAVED)) ||
           g_variant_is_of_type(saved, G_VARIANT_TYPE(FEED_SAVED_WITH_EXTRAS));
}
