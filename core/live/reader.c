#include "core/live/reader.h"

#include "core/base/os.h"
#include "core/base/readers.h"
#include "core/input/feed.h"
#include "core/input/listing/choice.h"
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

/* A tracked log's feed, behind a check that the file was not truncated while a block was read. */
struct guard {
    struct block_source base;
    struct reading *reading;
    struct tracked_log *tracked_log;
    bool verifies, expects_damage;
    uint64_t goal; /* past this offset, the other inputs get their turn */
    /* The workers advance this copy, because the feed's own clock is saved after each block. */
    struct clock clock;
    bool has_lent_clock;
    enum { GOING, PAUSED, AT_GOAL, IDLE, ENDED, VOID } outcome;
};

static void keep_position(struct tracker *tracker, struct tracked_log *tracked_log)
{
    g_autoptr(GVariant) before = tracked_log->stored.saved;
    tracked_log->stored.saved = g_variant_ref_sink(feed_save(tracked_log->feed));
    tracked_log->stored.offset = feed_offset(tracked_log->feed);
    tracker->has_changes |= !before || !g_variant_equal(before, tracked_log->stored.saved);
}

/* The new fingerprint is taken first: if the old one holds after that, the file was the same log
 * throughout, even if it could have been emptied and filled again. */
static enum finding extend_content(struct tracker *tracker, struct tracked_log *tracked_log)
{
    struct file_look look;
    if (!file_look(tracked_log->fd, NULL, &look))
        return FINDING_FAILED;
    uint64_t offset =
        feed_offset(tracked_log->feed); /* counts converted bytes, given an encoding */
    uint64_t length =
        offset && !input_encoding(tracker->job->rules, tracked_log->input) ? offset : look.size;
    struct fingerprint content;
    enum finding finding = fingerprint_take(tracked_log->fd, length, &content);
    if (finding == FINDING_SAME)
        finding = tracked_log_verify(tracked_log, tracked_log->fd);
    if (finding == FINDING_SAME && length != tracked_log->stored.content.length)
        tracked_log_set_content(tracked_log, &content);
    return finding;
}

static void request_verification(struct tracker *tracker, struct tracked_log *tracked_log,
                                 enum finding finding)
{
    if (finding == FINDING_FAILED)
        tracker_cannot_read(tracker, tracked_log->input);
    tracker->wants_rescan |= finding == FINDING_DIFFERENT;
    tracked_log->verified.changed = 0; /* makes the next rescan verify the file again */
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
    struct tracked_log *tracked_log = guard->tracked_log;
    if (guard->outcome != GOING)
        return READ_IDLE;
    enum read_status status = tracked_log->feed->next(tracked_log->feed, block, error);
    if (status == READ_FAILED)
        return status;
    enum finding finding = guard->verifies ? extend_content(tracker, tracked_log) : FINDING_SAME;
    if (finding != FINDING_SAME) {
        request_verification(tracker, tracked_log, finding);
        block_reset(block);
        guard->outcome = VOID;
        return READ_IDLE;
    }
    keep_position(tracker, tracked_log);
    if (status != READ_BLOCK) {
        guard->outcome = status == READ_END ? ENDED : IDLE;
        return status;
    }
    if (block->clock) {
        if (!guard->has_lent_clock)
            guard->clock = tracked_log->clock;
        guard->has_lent_clock = true;
        block->clock = &guard->clock;
    }
    guard->reading->has_read = true;
    if (guard->goal && must_pause(guard->reading))
        guard->outcome = PAUSED;
    else if (guard->goal && tracked_log->stored.offset > guard->goal)
        guard->outcome = AT_GOAL;
    return status;
}

static struct guard guard_for(struct reading *reading, struct tracked_log *tracked_log)
{
    return (
        struct guard){ .base.next = guarded_next, .reading = reading, .tracked_log = tracked_log };
}

/* Gives the engine the tracked log's blocks, up to the offset goal. With a goal of 0 it never
 * pauses. */
static bool pump(struct guard *guard, uint64_t goal, GError **error)
{
    struct tracker *tracker = guard->reading->tracker;
    struct tracked_log *tracked_log = guard->tracked_log;
    readers_limit(&tracker->report->readers, tracked_log->input, tracked_log->fd);
    guard->goal = goal;
    guard->outcome = GOING;
    guard->has_lent_clock = false;
    GError *failure = NULL;
    if (!engine_pump(guard->reading->engine, &guard->base, &failure)) {
        if (!report_damage(tracker->report, failure, error))
            return false;
        /* Damage is final. A read that failed is tried again after the next rescan. */
        guard->outcome = guard->expects_damage || !tracked_log->input->is_regular ? ENDED : VOID;
        tracked_log->verified.changed = 0;
    }
    if (guard->outcome != VOID && guard->has_lent_clock) {
        tracked_log->clock = guard->clock;
        keep_position(tracker, tracked_log);
    }
    g_clear_pointer(&tracked_log->handover, handover_free);
    if (guard->outcome == ENDED) {
        tracked_log->stored.is_finished = tracker->has_changes = true;
        tracked_log->handover = feed_handover(tracked_log->feed);
    }
    bool is_over = guard->outcome == ENDED || guard->outcome == VOID;
    tracked_log->holds_record = !is_over && feed_holds_record(tracked_log->feed);
    tracked_log->is_due = guard->outcome == PAUSED || guard->outcome == AT_GOAL;
    if (is_over)
        g_clear_pointer(&tracked_log->feed, block_source_free);
    return true;
}

/* Rebuilds the handover of a generation that has no feed any more. NULL if its file has moved. */
static struct handover *recall_handover(struct tracker *tracker,
                                        const struct tracked_log *tracked_log)
{
    int fd = -1;
    bool must_open = tracked_log->stored.role == ROLE_READ &&
                     tracked_log->location == TRACKED_LOG_LISTED && tracked_log->fd < 0;
    if (must_open && tracker_open_file(tracker, tracked_log->input, &tracked_log->stored.id, &fd,
                                       &(struct file_look){ 0 }) == FINDING_DIFFERENT)
        return NULL;
    struct handover *handover =
        feed_recall_handover(tracker->job, tracked_log->input, must_open ? fd : tracked_log->fd,
                             tracked_log->stored.saved);
    if (fd >= 0)
        os_close(fd);
    return handover ? handover : handover_new();
}

/* False if the generation has been rotated since the rescan. */
static bool prepare_handover(struct tracker *tracker, struct tracked_log *tracked_log)
{
    if (!tracked_log->handover)
        tracked_log->handover = tracked_log->feed ? feed_handover(tracked_log->feed)
                                                  : recall_handover(tracker, tracked_log);
    return tracked_log->handover != NULL;
}

static bool open_feed(struct tracker *tracker, struct tracked_log *tracked_log)
{
    if (tracked_log->feed)
        return true;
    struct tracked_log *previous =
        feed_needs_handover(tracked_log->stored.saved) ? tracked_log->previous : NULL;
    if (previous && !prepare_handover(tracker, previous))
        return false;
    int fd = fcntl(tracked_log->fd, F_DUPFD_CLOEXEC, 0);
    if (fd < 0) {
        tracker_cannot_read(tracker, tracked_log->input);
        return false;
    }
    tracked_log_pin_encoding(tracked_log, tracker->job->rules);
    tracked_log->clock = (struct clock){ 0 };
    struct feed_options options = { .growing = true,
                                    .saved = tracked_log->stored.saved,
                                    .inherited = previous ? previous->handover : NULL,
                                    .clock = &tracked_log->clock };
    tracked_log->feed = feed_new(tracker->job, tracked_log->input, fd, &options, tracker->report);
    return true;
}

/* When a file that has left the inputs is closed. */
static int64_t release_time(const struct tracked_log *tracked_log)
{
    if (tracked_log->location != TRACKED_LOG_HELD)
        return NEVER;
    return tracked_log->active_at +
           (tracked_log->verified.is_deleted ? DELETED_WAIT : MOVED_AWAY_WAIT);
}

/* When the file counts as complete, so that its last line is given with or without an end. */
static int64_t finish_time(const struct tracker *tracker, const struct tracked_log *tracked_log)
{
    if (tracked_log->stored.is_finished || tracked_log->awaits_rescan)
        return NEVER;
    if (tracked_log_is_packed(tracked_log)) {
        int64_t left =
            PACKED_WAIT - imaxabs(g_get_real_time() - tracked_log->verified.modified / 1000);
        return tracked_log->stored.is_cut_short && left > 0 ? g_get_monotonic_time() + left : 0;
    }
    if (!tracked_log->is_superseded || !tracked_log->stored.content.length)
        return NEVER;
    return tracker->options->follows && tracked_log->ends_in_mid_line
               ? tracked_log->active_at + ROTATED_WAIT
               : 0;
}

static int64_t deadline(const struct tracker *tracker, const struct tracked_log *tracked_log)
{
    if (tracked_log->stored.was_truncated)
        return tracked_log->feed ? 0 : NEVER;
    if (tracked_log->stored.role != ROLE_READ || tracked_log->location == TRACKED_LOG_DORMANT ||
        tracked_log->location == TRACKED_LOG_LOST ||
        (tracked_log_is_packed(tracked_log) && tracked_log->stored.is_finished))
        return NEVER;
    if (tracked_log->awaits_previous)
        return tracked_log->active_at + PREVIOUS_WAIT;
    if (tracked_log->is_due)
        return 0;
    return MIN(tracked_log->holds_record ? tracked_log->active_at + RECORD_WAIT : NEVER,
               MIN(finish_time(tracker, tracked_log), release_time(tracked_log)));
}

int64_t reading_next_deadline(const struct tracker *tracker)
{
    int64_t next = NEVER;
    for (size_t i = 0; i < tracker->tracked_logs->len; i++)
        next = MIN(next, deadline(tracker, tracker->tracked_logs->pdata[i]));
    for (size_t i = 0; i < tracker->pipes->len; i++)
        next = MIN(next, deadline(tracker, tracker->pipes->pdata[i]));
    return next;
}

/* Opens the file and makes sure that it still holds the tracked log. */
static bool prepare_file(struct tracker *tracker, struct tracked_log *tracked_log)
{
    struct file_look look;
    if (tracker_open(tracker, tracked_log) != FINDING_SAME) {
        tracked_log->verified.changed = 0;
        return false;
    }
    enum finding finding = file_look(tracked_log->fd, NULL, &look)
                               ? tracked_log_verify(tracked_log, tracked_log->fd)
                               : FINDING_FAILED;
    /* An empty file has no fingerprint: once it grows, a rescan must identify it. */
    if (finding == FINDING_SAME && !tracked_log->stored.content.length &&
        !tracked_log_is_packed(tracked_log) && look.size &&
        tracked_log->location != TRACKED_LOG_HELD)
        finding = FINDING_DIFFERENT;
    if (finding != FINDING_SAME) {
        request_verification(tracker, tracked_log, finding);
        if (finding == FINDING_FAILED)
            g_clear_pointer(&tracked_log->feed, block_source_free);
        return false;
    }
    if (look.size != tracked_log->read_size) {
        tracked_log->active_at = g_get_monotonic_time();
        tracked_log->stored.is_finished = false;
    }
    char last = '\n';
    if (tracked_log->is_superseded && look.size)
        os_pread(tracked_log->fd, &last, 1, look.size - 1);
    tracked_log->ends_in_mid_line = last != '\n';
    tracked_log->read_size = tracked_log->input->size = look.size;
    tracked_log->input->changed = look.modified / 1000000000;
    return true;
}

/* The line that a container runtime left unfinished in a rotated file goes on in the next one. */
static void expect_successor(const struct reading *reading, struct tracked_log *tracked_log)
{
    bool was_rotated = tracked_log->stored.was_truncated ||
                       !g_str_equal(tracked_log->stored.path, tracked_log->stored.log);
    if (tracked_log->is_superseded ||
        (was_rotated && (reading->tracker->state || !reading->is_last)))
        feed_expect_successor(tracked_log->feed);
}

/* Gives the text that an idle feed holds back, if its time has come. A half line is given at the
 * end of a run unless a state file can leave it to the next. */
static bool give_what_is_held(struct guard *guard, GError **error)
{
    const struct reading *reading = guard->reading;
    struct tracked_log *tracked_log = guard->tracked_log;
    int64_t now = g_get_monotonic_time();
    if (now >= MIN(finish_time(reading->tracker, tracked_log), release_time(tracked_log)) ||
        (reading->is_last &&
         (tracked_log->location == TRACKED_LOG_HELD ||
          (tracked_log->is_superseded && !tracked_log_is_packed(tracked_log))))) {
        expect_successor(reading, tracked_log);
        feed_stop_growing(tracked_log->feed);
    } else if (reading->is_last && !reading->tracker->state) {
        feed_abandon(tracked_log->feed);
    } else if (tracked_log->holds_record &&
               (reading->is_last || now >= tracked_log->active_at + RECORD_WAIT)) {
        feed_release_records(tracked_log->feed);
    } else {
        return true;
    }
    return pump(guard, 0, error);
}

/* When following, a file that grows as fast as it is read must not starve the others. */
static uint64_t goal_for(const struct tracker *tracker, const struct tracked_log *tracked_log)
{
    enum { MAX_BYTES_PER_BYTE = 4 }; /* in a conversion to UTF-8 */
    if (!tracker->options->follows || tracked_log_is_packed(tracked_log))
        return UINT64_MAX;
    return tracked_log->read_size *
           (input_encoding(tracker->job->rules, tracked_log->input) ? MAX_BYTES_PER_BYTE : 1);
}

static bool read_open_file(struct guard *guard, GError **error)
{
    struct tracker *tracker = guard->reading->tracker;
    struct tracked_log *tracked_log = guard->tracked_log;
    guard->verifies = !tracked_log_is_packed(tracked_log);
    guard->expects_damage = tracked_log->stored.is_cut_short &&
                            g_get_monotonic_time() >= finish_time(tracker, tracked_log);
    if (guard->expects_damage)
        feed_stop_growing(tracked_log->feed);
    return pump(guard, goal_for(tracker, tracked_log), error) &&
           (guard->outcome != IDLE || give_what_is_held(guard, error));
}

static bool read_file(struct guard *guard, GError **error)
{
    struct tracker *tracker = guard->reading->tracker;
    struct tracked_log *tracked_log = guard->tracked_log;
    if (tracked_log->stored.was_truncated) {
        expect_successor(guard->reading, tracked_log);
        feed_abandon(tracked_log->feed);
        return pump(guard, 0, error);
    }
    tracked_log->is_due = tracked_log->holds_record = tracked_log->awaits_rescan = false;
    guard->outcome = VOID;
    if (prepare_file(tracker, tracked_log)) {
        if (!tracked_log->read_size) {
            guard->outcome = IDLE;
            tracked_log->stored.is_finished = tracked_log->location == TRACKED_LOG_HELD;
        } else if (open_feed(tracker, tracked_log) && !read_open_file(guard, error)) {
            return false;
        }
    }
    tracked_log->awaits_rescan = guard->outcome == VOID;
    if (tracked_log_is_packed(tracked_log) && guard->outcome == IDLE && guard->reading->is_last)
        report_note(tracker->report, NOTE_PROBLEM,
                    "%s ends early; if it is still being written, the next run reads the rest",
                    tracked_log->input->name);
    if (!tracked_log->is_due && !tracked_log->feed &&
        g_get_monotonic_time() >= release_time(tracked_log)) {
        tracker_lose(tracker, tracked_log);
        tracker->wants_rescan = true;
    } else if (tracked_log_is_packed(tracked_log) && tracked_log->stored.is_finished) {
        tracker_close(tracker, tracked_log);
    }
    return true;
}

/* What has been taken from a pipe is nowhere else, so the last round gives all of it. */
static bool read_pipe(struct guard *guard, GError **error)
{
    enum { TURN = 4 << 20 };
    struct tracker *tracker = guard->reading->tracker;
    struct tracked_log *tracked_log = guard->tracked_log;
    if (tracked_log->is_due)
        tracked_log->active_at = g_get_monotonic_time();
    if (tracked_log->fd < 0 && (tracked_log->fd = input_open(tracked_log->input, NULL)) < 0)
        tracker_cannot_read(tracker, tracked_log->input);
    tracked_log->input->changed = g_get_real_time() / G_USEC_PER_SEC;
    if (tracked_log->fd >= 0 && open_feed(tracker, tracked_log) &&
        (!pump(guard, tracked_log->stored.offset + TURN, error) ||
         (tracked_log->feed && (guard->outcome == IDLE || guard->reading->is_last) &&
          !give_what_is_held(guard, error))))
        return false;
    if (!tracked_log->feed)
        tracker_lose(tracker, tracked_log);
    return true;
}

static bool is_ready(const struct reading *reading, const struct tracked_log *tracked_log)
{
    if (deadline(reading->tracker, tracked_log) <= g_get_monotonic_time())
        return true;
    bool is_read =
        tracked_log->stored.role == ROLE_READ && !tracked_log->stored.is_finished &&
        (tracked_log->location == TRACKED_LOG_LISTED || tracked_log->location == TRACKED_LOG_HELD);
    return reading->is_last && is_read &&
           (tracked_log->holds_record || tracked_log->is_superseded || !reading->tracker->state ||
            tracked_log->location == TRACKED_LOG_HELD);
}

/* A generation that never ends, since another writer still has it open, holds up the next one for
 * a while only. The last round has finished all that it can. */
static bool must_await_previous(const struct reading *reading,
                                const struct tracked_log *tracked_log)
{
    const struct tracked_log *previous = tracked_log->previous;
    if (!previous || !previous->is_superseded || tracked_log->stored.saved || reading->is_last ||
        g_get_monotonic_time() >= tracked_log->active_at + PREVIOUS_WAIT)
        return false;
    return previous->awaits_previous || previous->feed;
}

static void check_windows(const GPtrArray *tracked_logs)
{
    for (size_t i = 0; i < tracked_logs->len; i++) {
        const struct tracked_log *tracked_log = tracked_logs->pdata[i];
        if (tracked_log->feed)
            feed_check_window(tracked_log->feed);
    }
}

bool reading_round(struct reading *reading, GError **error)
{
    struct tracker *tracker = reading->tracker;
    for (size_t i = 0; i < tracker->pipes->len; i++) {
        struct guard guard = guard_for(reading, tracker->pipes->pdata[i]);
        if (is_ready(reading, guard.tracked_log) && !read_pipe(&guard, error))
            return false;
    }
    /* A file that has been rotated since the rescan ends the round, to keep its log in order. */
    bool wanted_rescan = tracker->wants_rescan;
    tracker->wants_rescan = reading->is_paused = false;
    for (size_t i = 0;
         i < tracker->tracked_logs->len && !reading->is_paused && !tracker->wants_rescan; i++) {
        struct guard guard = guard_for(reading, tracker->tracked_logs->pdata[i]);
        guard.tracked_log->awaits_previous = must_await_previous(reading, guard.tracked_log);
        if (guard.tracked_log->awaits_previous || !is_ready(reading, guard.tracked_log))
            continue;
        if (!read_file(&guard, error))
            return false;
        reading->is_paused = guard.outcome == PAUSED;
    }
    if (reading->is_last && !reading->is_paused) {
        check_windows(tracker->pipes);
        check_windows(tracker->tracked_logs);
    }
    reading->is_overtaken = tracker->wants_rescan;
    tracker->wants_rescan |= wanted_rescan;
    return true;
}
