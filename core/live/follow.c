/* The loop of a live run: rescan, read, flush, checkpoint, wait. */
#include "core/live/control.h"
#include "core/live/reader.h"
#include "core/live/writer.h"

#include "core/input/feed.h"
#include "core/job/policy.h"
#include "rules/base/error.h"

#include <poll.h>

#define CHECKPOINT_INTERVAL G_TIME_SPAN_SECOND
#define RESCAN_INTERVAL G_TIME_SPAN_SECOND /* for file systems that send no events */
/* Lines that arrive within this time share a write, and a compressed member. */
#define GATHERING (10 * G_TIME_SPAN_MILLISECOND)
#define LAST_ROUND (250 * G_TIME_SPAN_MILLISECOND)

/* Checkpoints and rescans are slow with very many files, so the next one waits this many times as
 * long as the last one took. */
enum { CHECKPOINT_REST = 4, RESCAN_REST = 2, IDLE_RESCAN_REST = 500 };

struct run {
    struct job job; /* holds a reference to its rules */
    const struct follow_options *options;
    struct report *report;
    struct state *state;
    struct tracker *tracker;
    struct live_writer writer;
    size_t notes_given;
    /* On the monotonic clock. */
    int64_t checkpoint_allowed, rescan_allowed, rescan_due;
};

static bool reads_standard_input(const struct follow_options *options)
{
    const char *const *arguments = options->arguments;
    return !arguments || !*arguments || g_strv_contains(arguments, "-");
}

bool follow_check(const struct job *job, const struct follow_options *options, GError **error)
{
    if (!job_check(job, (options->follows ? RUN_FOLLOW : 0) | (options->state_file ? RUN_STATE : 0),
                   error))
        return false;
    return !options->state_file || !reads_standard_input(options) ||
           fail(error, ERROR_USAGE,
                "--state cannot go with standard input, a pipe that cannot be read again; name a "
                "file or a folder");
}

static void give_notes(struct run *run)
{
    const struct follow_options *options = run->options;
    const GArray *notes = run->report->notes;
    for (; options->notify && run->notes_given < notes->len; run->notes_given++) {
        const struct note *note = &g_array_index(notes, struct note, run->notes_given);
        options->notify(options->context, note->kind, note->text);
    }
}

static void remove_given_notes(struct run *run)
{
    for (size_t i = run->notes_given; i-- > 0;) {
        if (g_array_index(run->report->notes, struct note, i).kind != NOTE_PROBLEM)
            g_array_remove_index(run->report->notes, i);
    }
}

static bool rescan(struct run *run, GError **error)
{
    int64_t start = g_get_monotonic_time();
    if (!tracker_rescan(run->tracker, error))
        return false;
    run->job.inputs = run->tracker->inputs;
    if (run->writer.folder)
        folder_protect(run->writer.folder, run->job.inputs);
    int64_t now = g_get_monotonic_time(), length = now - start;
    run->rescan_allowed = now + MIN(RESCAN_REST * length, RESCAN_INTERVAL);
    run->rescan_due = now + CLAMP(IDLE_RESCAN_REST * length, RESCAN_INTERVAL, 30 * RESCAN_INTERVAL);
    return true;
}

static bool checkpoint_if_due(struct run *run, GError **error)
{
    int64_t start = g_get_monotonic_time();
    if (!run->state || !run->tracker->has_changes || start < run->checkpoint_allowed)
        return true;
    if (!live_writer_checkpoint(&run->writer, error))
        return false;
    int64_t now = g_get_monotonic_time();
    run->checkpoint_allowed = now + MAX(CHECKPOINT_INTERVAL, CHECKPOINT_REST * (now - start));
    return true;
}

static void change_rules(struct run *run, const struct ruleset *rules)
{
    run->job.rules = rules;
    const GPtrArray *lists[] = { run->tracker->tracked_logs, run->tracker->pipes };
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (size_t i = 0; i < lists[list]->len; i++) {
            struct tracked_log *tracked_log = lists[list]->pdata[i];
            if (tracked_log->feed)
                feed_change_job(tracked_log->feed, &run->job);
        }
    }
}

static bool can_go_on_with(const struct run *run, const struct ruleset *rules, GError **error)
{
    const struct ruleset *old = run->job.rules;
    if (g_strcmp0(rules->encoding, old->encoding) != 0 || rules->unwrap != old->unwrap ||
        !input_choice_same_encodings(&rules->choice, &old->choice))
        return fail(error, ERROR_USAGE, "`encoding` and `unwrap` cannot change during a run");
    struct job job = run->job;
    job.rules = rules;
    return follow_check(&job, run->options, error);
}

static bool reload(struct run *run, GError **error)
{
    const struct follow_options *options = run->options;
    if (!live_writer_stop_engine(&run->writer, error))
        return false;
    g_autoptr(GError) refusal = NULL;
    const struct ruleset *old = run->job.rules;
    const struct ruleset *rules =
        options->reload ? options->reload(options->context, &refusal) : NULL;
    if (rules && can_go_on_with(run, rules, &refusal)) {
        change_rules(run, rules);
        if (live_writer_start_engine(&run->writer, &refusal)) {
            ruleset_unref(old);
            return true;
        }
        g_clear_pointer(&run->writer.engine, engine_free);
        change_rules(run, old);
    }
    ruleset_unref(rules);
    if (refusal)
        tracker_note(run->tracker, NOTE_WARNING, "keeping the old rules: %s", refusal->message);
    return live_writer_start_engine(&run->writer, error);
}

static bool read_round(struct run *run, struct reading *reading, GError **error)
{
    reading->tracker = run->tracker;
    reading->engine = run->writer.engine;
    bool ok = reading_round(reading, error) &&
              (!reading->has_read || sink_flush(engine_sink(reading->engine), error));
    give_notes(run);
    if (run->options->count)
        run->options->count(run->options->context, run->report);
    return ok;
}

/* Reads what is there now, until the time `until` or until *stop, which may be NULL, is set. */
static bool catch_up(struct run *run, int64_t until, const atomic_bool *stop, GError **error)
{
    enum { MAX_RESCANS = 10 }; /* files that keep moving are left to the next run */
    for (int rescans = 0;;) {
        struct reading reading = { .until =
                                       MIN(until, g_get_monotonic_time() + CHECKPOINT_INTERVAL),
                                   .interrupt = stop,
                                   .is_last = true };
        if (!read_round(run, &reading, error))
            return false;
        if (reading.is_paused ? (stop && *stop) || g_get_monotonic_time() >= until
                              : !run->tracker->wants_rescan || ++rescans > MAX_RESCANS)
            return true;
        if (reading.is_paused ? !checkpoint_if_due(run, error) : !rescan(run, error))
            return false;
    }
}

static bool has_inputs_left(const struct tracker *tracker)
{
    for (size_t i = 0; i < tracker->pipes->len; i++) {
        if (((struct tracked_log *)tracker->pipes->pdata[i])->location != TRACKED_LOG_LOST)
            return true;
    }
    return tracker->has_files;
}

static int64_t next_rescan(const struct run *run)
{
    if (!run->tracker->has_files)
        return G_MAXINT64;
    return run->tracker->wants_rescan ? run->rescan_allowed : run->rescan_due;
}

static void wait_for_work(struct run *run)
{
    enum { CONTROL, EVENTS, PIPES };
    struct tracker *tracker = run->tracker;
    int64_t until = MIN(reading_next_deadline(tracker), next_rescan(run));
    if (run->state && tracker->has_changes)
        until = MIN(until, run->checkpoint_allowed);
    int64_t wait = CLAMP(until - g_get_monotonic_time(), -1, G_TIME_SPAN_HOUR);

    size_t count = PIPES + tracker->pipes->len;
    struct pollfd *waited = g_new(struct pollfd, count);
    waited[CONTROL] = (struct pollfd){ run->options->control->wake_fd, POLLIN, 0 };
    waited[EVENTS] = (struct pollfd){ events_fd(tracker->events), POLLIN, 0 };
    for (size_t i = PIPES; i < count; i++)
        waited[i] = (struct pollfd){ ((struct tracked_log *)tracker->pipes->pdata[i - PIPES])->fd,
                                     POLLIN, 0 };
    poll(waited, count, wait < 0 ? 0 : (int)(wait / 1000) + 1);

    if (waited[EVENTS].revents)
        tracker_collect_events(tracker);
    for (size_t i = PIPES; i < count; i++)
        ((struct tracked_log *)tracker->pipes->pdata[i - PIPES])->is_due |= waited[i].revents != 0;
    g_free(waited);
}

static bool follow(struct run *run, GError **error)
{
    struct follow_control *control = run->options->control;
    for (control_acknowledge(control); !control->stop; control_acknowledge(control)) {
        if ((atomic_exchange(&control->reload, false) && !reload(run, error)) ||
            (g_get_monotonic_time() >= next_rescan(run) && !rescan(run, error)))
            return false;
        int64_t start = g_get_monotonic_time();
        struct reading reading = { .until = start + CHECKPOINT_INTERVAL,
                                   .interrupt = &control->has_request };
        if (!read_round(run, &reading, error) || !checkpoint_if_due(run, error) ||
            !job_goes_on(&run->job, error))
            return false;
        if (reading.is_overtaken)
            run->rescan_allowed = 0;
        if (!has_inputs_left(run->tracker))
            return true;
        /* Sleep so that more lines share a write, but not with a pipe, whose small buffer would
         * fill. */
        if (reading.has_read && !run->tracker->pipes->len)
            g_usleep(MAX(start + GATHERING - g_get_monotonic_time(), 0));
        wait_for_work(run);
    }
    /* Read once more, so that lines logged just before the stop are included. */
    return rescan(run, error) && catch_up(run, g_get_monotonic_time() + LAST_ROUND, NULL, error);
}

static bool open_run(struct run *run, GError **error)
{
    const char *state_file = run->options->state_file;
    if (state_file && !(run->state = state_open(state_file, error)))
        return false;
    run->tracker = tracker_new(&run->job, run->options, run->state, run->report, error);
    run->writer =
        (struct live_writer){ .job = &run->job, .tracker = run->tracker, .report = run->report };
    return run->tracker && rescan(run, error) && live_writer_open(&run->writer, error);
}

struct report *follow_run(const struct job *job, const struct follow_options *options,
                          GError **error)
{
    if (!follow_check(job, options, error))
        return NULL;
    struct run run = { .job = *job, .options = options, .report = report_new() };
    run.report->is_increment = options->state_file;
    report_left_out(run.report, job->left_out);
    run.job.rules = ruleset_ref(job->rules);
    bool ok = open_run(&run, error) &&
              (options->follows ? follow(&run, error)
                                : catch_up(&run, G_MAXINT64, &options->control->stop, error)) &&
              live_writer_finish(&run.writer, error);
    give_notes(&run);
    remove_given_notes(&run);
    if (ok)
        report_conclude(run.report, run.job.rules);
    if (!ok || (run.writer.folder && !folder_publish(run.writer.folder, run.report, error)))
        g_clear_pointer(&run.report, report_free);

    live_writer_destroy(&run.writer);
    tracker_free(run.tracker);
    state_free(run.state);
    ruleset_unref(run.job.rules);
    return run.report;
}
