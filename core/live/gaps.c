/* The evidence that records of a log may be missing. Each gap is reported once. */
#include "core/live/found_files.h"

#include "core/input/listing/choice.h"
/* The tracked logs of one log, oldest first. */
struct history {
    struct rescan *rescan;
    const struct log *log;
    struct tracked_log **tracked_logs;
    size_t count;
};

static const struct tracked_log *successor_of(const struct history *history, size_t at)
{
    while (++at < history->count) {
        if (history->tracked_logs[at]->stored.role == ROLE_READ &&
            history->tracked_logs[at]->location == TRACKED_LOG_LISTED)
            return history->tracked_logs[at];
    }
    return NULL;
}

static bool has_copy(const struct history *history, const struct tracked_log *tracked_log)
{
    for (size_t i = 0; i < history->count; i++) {
        const struct tracked_log *copy = history->tracked_logs[i];
        if (copy->stored.role == ROLE_COPY && copy->location == TRACKED_LOG_LISTED &&
            copy->stored.content.first_line == tracked_log->stored.content.first_line)
            return true;
    }
    return false;
}

/* With an encoding, the offset counts converted bytes and cannot be compared with a length. */
static bool has_unread_text(const struct tracker *tracker, const struct tracked_log *tracked_log)
{
    return !tracked_log->feed && !tracked_log->stored.is_finished &&
           tracked_log->stored.content.length > tracked_log->stored.offset &&
           (!tracked_log->stored.offset ||
            !input_encoding(tracker->job->rules, tracked_log->input));
}

/* For a tracked log whose file is gone, and whose content no other file begins with. */
static void account_for(const struct history *history, size_t at)
{
    struct tracker *tracker = history->rescan->tracker;
    struct tracked_log *tracked_log = history->tracked_logs[at];
    const struct tracked_log *successor = successor_of(history, at);
    const char *name = history->log->input ? history->log->input->name : tracked_log->input->name;
    bool was_live = g_str_equal(tracked_log->stored.path, tracked_log->stored.log);
    bool has_rotated_on = successor && successor->was_unseen;
    if (has_unread_text(tracker, tracked_log) && tracked_log->location == TRACKED_LOG_LOST)
        report_note(tracker->report, NOTE_PROBLEM,
                    "records of %s are missing: the file was removed or emptied before it had been "
                    "read to its end",
                    tracked_log->input->name);
    else if (was_live && !successor)
        return; /* it may come back */
    else if (was_live && has_rotated_on && tracked_log->stored.content.length &&
             successor->stored.content.length && !has_copy(history, tracked_log))
        report_note(tracker->report, NOTE_PROBLEM,
                    "records of %s may be missing: the generation that was read last is gone, and "
                    "the oldest one left is %s; keep more generations, or run more often",
                    name, successor->input->name);
    else if (was_live && !has_rotated_on && tracked_log->location == TRACKED_LOG_LOST &&
             !tracked_log->stored.is_finished && !tracked_log->stored.was_truncated &&
             !g_str_has_suffix(tracked_log->stored.path, ".tmp"))
        report_note(
            tracker->report, NOTE_PROBLEM,
            "records of %s may be missing: it is a new file, and the one that was read last "
            "cannot be found; if it was moved to another folder, give that as an INPUT too",
            name);
    tracked_log->stored.is_accounted_for = tracker->has_changes = true;
}

static bool has_number(const struct history *history, struct archive_name like, int number)
{
    for (size_t i = 0; i < history->count; i++) {
        const struct tracked_log *tracked_log = history->tracked_logs[i];
        struct archive_name name =
            archive_name_of(tracked_log->stored.path, tracked_log->stored.log);
        if (tracked_log->location == TRACKED_LOG_LISTED && name.pattern == like.pattern &&
            name.number == number)
            return true;
    }
    return false;
}

/* app.log.3 and app.log.1 without app.log.2. A rotator leaves such a hole for a moment as it
 * renames the files one by one, so it counts only if the rotation went on after that. */
static void check_numbers(const struct history *history, const struct tracked_log *tracked_log)
{
    const struct tracked_log *older = tracked_log->previous;
    const struct found_file *live = history->log->live;
    if (!older || older->location != TRACKED_LOG_LISTED || !live)
        return;
    struct archive_name a = archive_name_of(older->stored.path, older->stored.log);
    struct archive_name b = archive_name_of(tracked_log->stored.path, tracked_log->stored.log);
    int64_t rotated_at = tracked_log_is_packed(tracked_log)
                             ? live->look.id.born
                             : MAX(live->look.id.born, tracked_log->stored.id.born);
    int between = a.number + (a.number < b.number ? 1 : -1);
    if (a.number >= 0 && b.number >= 0 && a.number != b.number && a.pattern == b.pattern &&
        older->verified.changed && older->verified.changed <= rotated_at &&
        !has_number(history, a, between))
        report_note(history->rescan->tracker->report, NOTE_PROBLEM,
                    "records of %s may be missing: there is no generation between %s and %s",
                    live->input->name, older->input->name, tracked_log->input->name);
}

static void check_history(const struct history *history)
{
    for (size_t i = 0; i < history->count; i++) {
        struct tracked_log *tracked_log = history->tracked_logs[i];
        if (tracked_log->stored.role != ROLE_READ)
            continue;
        if (tracked_log_is_orphan(tracked_log) && !tracked_log->stored.is_accounted_for)
            account_for(history, i);
        else if (tracked_log->was_unseen && tracked_log->location == TRACKED_LOG_LISTED)
            check_numbers(history, tracked_log);
    }
    for (size_t i = 0; i < history->count; i++)
        history->tracked_logs[i]->was_unseen = false;
}

void rescan_report_gaps(struct rescan *rescan)
{
    const GPtrArray *tracked_logs = rescan->tracker->tracked_logs;
    if (rescan->tracker->wants_rescan)
        return;
    for (size_t at = 0; at < tracked_logs->len;) {
        struct history history = { rescan, .tracked_logs =
                                               (struct tracked_log **)tracked_logs->pdata + at };
        history.log = log_at(rescan, history.tracked_logs[0]->stored.log);
        while (at + history.count < tracked_logs->len &&
               g_str_equal(history.tracked_logs[history.count]->stored.log, history.log->path))
            history.count++;
        if (!history.log->is_unsure && log_is_input(rescan, history.log))
            check_history(&history);
        at += history.count;
    }
}
