#include "core/live/reader.h"

#include "core/base/os.h"
#include "core/base/readers.h"
#include "core/input/feed.h"
#include "core/job/input_readers.h"
#include "rules/base/error.h"

#include <inttypes.h>

/* How long a file must be quiet before we give up waiting for: */
#define RECORD_WAIT G_TIME_SPAN_SECOND           /* the rest of a record */
#define ROTATED_WAIT (2 * G_TIME_SPAN_SECOND)    /* the end of a rotated file's last line */
#define PACKED_WAIT (10 * G_TIME_SPAN_SECOND)    /* the rest of a compressed file */
#define PREVIOUS_WAIT (12 * G_TIME_SPAN_SECOND)  /* the end of the generation before it */
#define DELETED_WAIT (5 * G_TIME_SPAN_SECOND)    /* late writes to a deleted file */
#define MOVED_AWAY_WAIT (5 * G_TIME_SPAN_MINUTE) /* those to one that has left the inputs */

/* A trail's feed, behind a check that the file was not truncated while a block was read. */
struct guard {
    struct block_source base;
    struct reading *reading;
    struct trail *trail;
    bool verifies, expects_damage;
    uint64_t goal; /* past this offset, the other inputs get their turn */
    /* The workers advance this copy, because the feed's own clock is saved after each block. */
    struct clock clock;
    bool has_lent_clock;
    enum { GOING, PAUSED, AT_GOAL, IDLE, ENDED, VOID } outcome;
};

static void keep_position(struct tracker *tracker, struct trail *trail)
{
    g_autoptr(GVariant) before = trail->stored.saved;
    trail->stored.saved = g_variant_ref_sink(feed_save(trail->feed));
    trail->stored.offset = feed_offset(trail->feed);
    tracker->has_news |= !before || !g_variant_equal(before, trail->stored.saved);
}

/* The new fingerprint is taken first: if the old one holds after that, the file was the same log
 * throughout, even if it could have been emptied and filled again. */
static enum finding extend_content(struct tracker *tracker, struct trail *trail)
{
    struct file_look look;
    if (!file_look(trail->fd, NULL, &look))
        return FINDING_FAILED;
    uint64_t offset = feed_offset(trail->feed); /* counts converted bytes, given an encoding */
    uint64_t length = offset && !tracker->job->rules->encoding ? offset : look.size;
    struct fingerprint content;
    enum finding finding = fingerprint_take(trail->fd, length, &content);
    if (finding == FINDING_SAME)
        finding = trail_verify(trail, trail->fd);
    if (finding == FINDING_SAME && length != trail->stored.content.length)
        trail_set_content(trail, &content);
    return finding;
}

static void request_verification(struct tracker *tracker, struct trail *trail, enum finding finding)
{
    if (finding == FINDING_FAILED)
        tracker_cannot_read(tracker, trail->input);
    tracker->wants_survey |= finding == FINDING_DIFFERENT;
    trail->verified.changed = 0; /* makes the next survey verify the file again */
}

static bool must_pause(const struct reading *reading)
{
    return (reading->interrupt && *reading->interrupt) || g_get_monotonic_time() >= reading->until;
}

static enum read_status guarded_next(struct block_source *source, struct block *block,
                                     GError **error)
{
    struct guard *guard = (struct guard *)source;
    struct tracker *tracker = guard->reading->tracker;
    struct trail *trail = guard->trail;
    if (guard->outcome != GOING)
        return READ_IDLE;
    enum read_status status = trail->feed->next(trail->feed, block, error);
    if (status == READ_FAILED)
        return status;
    enum finding finding = guard->verifies ? extend_content(tracker, trail) : FINDING_SAME;
    if (finding != FINDING_SAME) {
        request_verification(tracker, trail, finding);
        block_reset(block);
        guard->outcome = VOID;
        return READ_IDLE;
    }
    keep_position(tracker, trail);
    if (status != READ_BLOCK) {
        guard->outcome = status == READ_END ? ENDED : IDLE;
        return status;
    }
    if (block->clock) {
        if (!guard->has_lent_clock)
            guard->clock = trail->clock;
        guard->has_lent_clock = true;
        block->clock = &guard->clock;
    }
    guard->reading->has_read = true;
    if (guard->goal && must_pause(guard->reading))
        guard->outcome = PAUSED;
    else if (guard->goal && trail->stored.offset > guard->goal)
        guard->outcome = AT_GOAL;
    return status;
}

static struct guard guard_for(struct reading *reading, struct trail *trail)
{
    return (struct guard){ .base.next = guarded_next, .reading = reading, .trail = trail };
}

/* Gives the engine the trail's blocks, up to the offset goal. With a goal of 0 it never pauses. */
static bool pump(struct guard *guard, uint64_t goal, GError **error)
{
    struct tracker *tracker = guard->reading->tracker;
    struct trail *trail = guard->trail;
    readers_limit(&tracker->report->readers, trail->input, trail->fd);
    guard->goal = goal;
    guard->outcome = GOING;
    guard->has_lent_clock = false;
    GError *failure = NULL;
    if (!engine_pump(guard->reading->engine, &guard->base, &failure)) {
        if (!report_damage(tracker->report, failure, error))
            return false;
        /* Damage is final. A read that failed is tried again after the next survey. */
        guard->outcome = guard->expects_damage || !trail->input->is_regular ? ENDED : VOID;
        trail->verified.changed = 0;
    }
    if (guard->outcome != VOID && guard->has_lent_clock) {
        trail->clock = guard->clock;
        keep_position(tracker, trail);
    }
    g_clear_pointer(&trail->handover, handover_free);
    if (guard->outcome == ENDED) {
        trail->stored.is_finished = tracker->has_news = true;
        trail->handover = feed_handover(trail->feed);
    }
    bool is_over = guard->outcome == ENDED || guard->outcome == VOID;
    trail->holds_record = !is_over && feed_holds_record(trail->feed);
    trail->is_due = guard->outcome == PAUSED || guard->outcome == AT_GOAL;
    if (is_over)
        g_clear_pointer(&trail->feed, block_source_free);
    return true;
}

/* Rebuilds the handover of a generation that has no feed any more. NULL if its file has moved. */
static struct handover *recall_handover(struct tracker *tracker, const struct trail *trail)
{
    int fd = -1;
    bool must_open =
        trail->stored.role == ROLE_READ && trail->whereabouts == TRAIL_LISTED && trail->fd < 0;
    if (must_open && tracker_open_file(tracker, trail->input, &trail->stored.id, &fd,
                                       &(struct file_look){ 0 }) == FINDING_DIFFERENT)
        return NULL;
    struct handover *handover = feed_recall_handover(
        tracker->job, trail->input, must_open ? fd : trail->fd, trail->stored.saved);
    if (fd >= 0)
        os_close(fd);
    return handover ? handover : handover_new();
}

/* False if the generation has been rotated since the survey. */
static bool prepare_handover(struct tracker *tracker, struct trail *trail)
{
    if (!trail->handover)
        trail->handover =
            trail->feed ? feed_handover(trail->feed) : recall_handover(tracker, trail);
    return trail->handover != NULL;
}

static bool open_feed(struct tracker *tracker, struct trail *trail)
{
    if (trail->feed)
        return true;
    struct trail *previous = feed_needs_handover(trail->stored.saved) ? trail->previous : NULL;
    if (previous && !prepare_handover(tracker, previous))
        return false;
    int fd = fcntl(trail->fd, F_DUPFD_CLOEXEC, 0);
    if (fd < 0) {
        tracker_cannot_read(tracker, trail->input);
        return false;
    }
    trail->clock = (struct clock){ 0 };
    struct feed_options options = { .growing = true,
                                    .saved = trail->stored.saved,
                                    .inherited = previous ? previous->handover : NULL,
                                    .clock = &trail->clock };
    trail->feed = feed_new(tracker->job, trail->input, fd, &options, tracker->report);
    return true;
}

/* When a file that has left the inputs is closed. */
static int64_t release_time(const struct trail *trail)
{
    if (trail->whereabouts != TRAIL_HELD)
        return NEVER;
    return trail->active_at + (trail->verified.is_deleted ? DELETED_WAIT : MOVED_AWAY_WAIT);
}

/* When the file counts as complete, so that its last line is given with or without an end. */
static int64_t finish_time(const struct tracker *tracker, const struct trail *trail)
{
    if (trail->stored.is_finished || trail->awaits_survey)
        return NEVER;
    if (trail_is_packed(trail)) {
        int64_t left = PACKED_WAIT - imaxabs(g_get_real_time() - trail->verified.modified / 1000);
        return trail->stored.is_cut_short && left > 0 ? g_get_monotonic_time() + left : 0;
    }
    if (!trail->is_superseded || !trail->stored.content.length)
        return NEVER;
    return tracker->options->follows && trail->ends_in_mid_line ? trail->active_at + ROTATED_WAIT
                                                                : 0;
}

static int64_t deadline(const struct tracker *tracker, const struct trail *trail)
{
    if (trail->stored.was_truncated)
        return trail->feed ? 0 : NEVER;
    if (trail->stored.role != ROLE_READ || trail->whereabouts == TRAIL_DORMANT ||
        trail->whereabouts == TRAIL_LOST || (trail_is_packed(trail) && trail->stored.is_finished))
        return NEVER;
    if (trail->awaits_previous)
        return trail->active_at + PREVIOUS_WAIT;
    if (trail->is_due)
        return 0;
    return MIN(trail->holds_record ? trail->active_at + RECORD_WAIT : NEVER,
               MIN(finish_time(tracker, trail), release_time(trail)));
}

int64_t reading_next_deadline(const struct tracker *tracker)
{
    int64_t next = NEVER;
    for (size_t i = 0; i < tracker->trails->len; i++)
        next = MIN(next, deadline(tracker, tracker->trails->pdata[i]));
    for (size_t i = 0; i < tracker->pipes->len; i++)
        next = MIN(next, deadline(tracker, tracker->pipes->pdata[i]));
    return next;
}

/* Opens the file and makes sure that it still holds the trail. */
static bool prepare_file(struct tracker *tracker, struct trail *trail)
{
    struct file_look look;
    if (tracker_open(tracker, trail) != FINDING_SAME) {
        trail->verified.changed = 0;
        return false;
    }
    enum finding finding =
        file_look(trail->fd, NULL, &look) ? trail_verify(trail, trail->fd) : FINDING_FAILED;
    /* An empty file has no fingerprint: once it grows, a survey must identify it. */
    if (finding == FINDING_SAME && !trail->stored.content.length && !trail_is_packed(trail) &&
        look.size && trail->whereabouts != TRAIL_HELD)
        finding = FINDING_DIFFERENT;
    if (finding != FINDING_SAME) {
        request_verification(tracker, trail, finding);
        if (finding == FINDING_FAILED)
            g_clear_pointer(&trail->feed, block_source_free);
        return false;
    }
    if (look.size != trail->read_size) {
        trail->active_at = g_get_monotonic_time();
        trail->stored.is_finished = false;
    }
    char last = '\n';
    if (trail->is_superseded && look.size)
        os_pread(trail->fd, &last, 1, look.size - 1);
    trail->ends_in_mid_line = last != '\n';
    trail->read_size = trail->input->size = look.size;
    trail->input->changed = look.modified / 1000000000;
    return true;
}

/* The line that a container runtime left unfinished in a rotated file goes on in the next one. */
static void expect_successor(const struct reading *reading, struct trail *trail)
{
    bool was_rotated =
        trail->stored.was_truncated || !g_str_equal(trail->stored.path, trail->stored.log);
    if (trail->is_superseded || (was_rotated && (reading->tracker->state || !reading->is_last)))
        feed_expect_successor(trail->feed);
}

/* Gives the text that an idle feed holds back, if its time has come. A half line is given at the
 * end of a run unless a state file can leave it to the next. */
static bool give_what_is_held(struct guard *guard, GError **error)
{
    const struct reading *reading = guard->reading;
    struct trail *trail = guard->trail;
    int64_t now = g_get_monotonic_time();
    if (now >= MIN(finish_time(reading->tracker, trail), release_time(trail)) ||
        (reading->is_last &&
         (trail->whereabouts == TRAIL_HELD || (trail->is_superseded && !trail_is_packed(trail))))) {
        expect_successor(reading, trail);
        feed_stop_growing(trail->feed);
    } else if (reading->is_last && !reading->tracker->state) {
        feed_abandon(trail->feed);
    } else if (trail->holds_record && (reading->is_last || now >= trail->active_at + RECORD_WAIT)) {
        feed_release_records(trail->feed);
    } else {
        return true;
    }
    return pump(guard, 0, error);
}

/* When following, a file that grows as fast as it is read must not starve the others. */
static uint64_t goal_for(const struct tracker *tracker, const struct trail *trail)
{
    enum { MAX_BYTES_PER_BYTE = 4 }; /* in a conversion to UTF-8 */
    if (!tracker->options->follows || trail_is_packed(trail))
        return UINT64_MAX;
    return trail->read_size * (tracker->job->rules->encoding ? MAX_BYTES_PER_BYTE : 1);
}

static bool read_open_file(struct guard *guard, GError **error)
{
    struct tracker *tracker = guard->reading->tracker;
    struct trail *trail = guard->trail;
    guard->verifies = !trail_is_packed(trail);
    guard->expects_damage =
        trail->stored.is_cut_short && g_get_monotonic_time() >= finish_time(tracker, trail);
    if (guard->expects_damage)
        feed_stop_growing(trail->feed);
    return pump(guard, goal_for(tracker, trail), error) &&
           (guard->outcome != IDLE || give_what_is_held(guard, error));
}

static bool read_file(struct guard *guard, GError **error)
{
    struct tracker *tracker = guard->reading->tracker;
    struct trail *trail = guard->trail;
    if (trail->stored.was_truncated) {
        expect_successor(guard->reading, trail);
        feed_abandon(trail->feed);
        return pump(guard, 0, error);
    }
    trail->is_due = trail->holds_record = trail->awaits_survey = false;
    guard->outcome = VOID;
    if (prepare_file(tracker, trail)) {
        if (!trail->read_size) {
            guard->outcome = IDLE;
            trail->stored.is_finished = trail->whereabouts == TRAIL_HELD;
        } else if (open_feed(tracker, trail) && !read_open_file(guard, error)) {
            return false;
        }
    }
    trail->awaits_survey = guard->outcome == VOID;
    if (trail_is_packed(trail) && guard->outcome == IDLE && guard->reading->is_last)
        report_note(tracker->report, NOTE_PROBLEM,
                    "%s ends early; if it is still being written, the next run reads the rest",
                    trail->input->name);
    if (!trail->is_due && !trail->feed && g_get_monotonic_time() >= release_time(trail)) {
        tracker_lose(tracker, trail);
        tracker->wants_survey = true;
    } else if (trail_is_packed(trail) && trail->stored.is_finished) {
        tracker_close(tracker, trail);
    }
    return true;
}

/* What has been taken from a pipe is nowhere else, so the last round gives all of it. */
static bool read_pipe(struct guard *guard, GError **error)
{
    enum { TURN = 4 << 20 };
    struct tracker *tracker = guard->reading->tracker;
    struct trail *trail = guard->trail;
    if (trail->is_due)
        trail->active_at = g_get_monotonic_time();
    if (trail->fd < 0 && (trail->fd = input_open(trail->input, NULL)) < 0)
        tracker_cannot_read(tracker, trail->input);
    trail->input->changed = g_get_real_time() / G_USEC_PER_SEC;
    if (trail->fd >= 0 && open_feed(tracker, trail) &&
        (!pump(guard, trail->stored.offset + TURN, error) ||
         (trail->feed && (guard->outcome == IDLE || guard->reading->is_last) &&
          !give_what_is_held(guard, error))))
        return false;
    if (!trail->feed)
        tracker_lose(tracker, trail);
    return true;
}

static bool is_ready(const struct reading *reading, const struct trail *trail)
{
    if (deadline(reading->tracker, trail) <= g_get_monotonic_time())
        return true;
    bool is_read = trail->stored.role == ROLE_READ && !trail->stored.is_finished &&
                   (trail->whereabouts == TRAIL_LISTED || trail->whereabouts == TRAIL_HELD);
    return reading->is_last && is_read &&
           (trail->holds_record || trail->is_superseded || !reading->tracker->state ||
            trail->whereabouts == TRAIL_HELD);
}

/* A generation that never ends, since another writer still has it open, holds up the next one for
 * a while only. The last round has finished all that it can. */
static bool must_await_previous(const struct reading *reading, const struct trail *trail)
{
    const struct trail *previous = trail->previous;
    if (!previous || !previous->is_superseded || trail->stored.saved || reading->is_last ||
        g_get_monotonic_time() >= trail->active_at + PREVIOUS_WAIT)
        return false;
    return previous->awaits_previous || previous->feed;
}

static void check_windows(const GPtrArray *trails)
{
    for (size_t i = 0; i < trails->len; i++) {
        const struct trail *trail = trails->pdata[i];
        if (trail->feed)
            feed_check_window(trail->feed);
    }
}

bool reading_round(struct reading *reading, GError **error)
{
    struct tracker *tracker = reading->tracker;
    for (size_t i = 0; i < tracker->pipes->len; i++) {
        struct guard guard = guard_for(reading, tracker->pipes->pdata[i]);
        if (is_ready(reading, guard.trail) && !read_pipe(&guard, error))
            return false;
    }
    /* A file that has been rotated since the survey ends the round, to keep its log in order. */
    bool wanted_survey = tracker->wants_survey;
    tracker->wants_survey = reading->is_paused = false;
    for (size_t i = 0; i < tracker->trails->len && !reading->is_paused && !tracker->wants_survey;
         i++) {
        struct guard guard = guard_for(reading, tracker->trails->pdata[i]);
        guard.trail->awaits_previous = must_await_previous(reading, guard.trail);
        if (guard.trail->awaits_previous || !is_ready(reading, guard.trail))
            continue;
        if (!read_file(&guard, error))
            return false;
        reading->is_paused = guard.outcome == PAUSED;
    }
    if (reading->is_last && !reading->is_paused) {
        check_windows(tracker->pipes);
        check_windows(tracker->trails);
    }
    reading->is_overtaken = tracker->wants_survey;
    tracker->wants_survey |= wanted_survey;
    return true;
}
