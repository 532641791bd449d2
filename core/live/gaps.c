/* The evidence that records of a log may be missing. Each gap is reported once. */
#include "core/live/sightings.h"

/* The trails of one log, oldest first. */
struct history {
    struct survey *survey;
    const struct log *log;
    struct trail **trails;
    size_t count;
};

static const struct trail *successor_of(const struct history *history, size_t at)
{
    while (++at < history->count) {
        if (history->trails[at]->stored.role == ROLE_READ &&
            history->trails[at]->whereabouts == TRAIL_LISTED)
            return history->trails[at];
    }
    return NULL;
}

static bool has_copy(const struct history *history, const struct trail *trail)
{
    for (size_t i = 0; i < history->count; i++) {
        const struct trail *copy = history->trails[i];
        if (copy->stored.role == ROLE_COPY && copy->whereabouts == TRAIL_LISTED &&
            copy->stored.content.first_line == trail->stored.content.first_line)
            return true;
    }
    return false;
}

/* With an encoding, the offset counts converted bytes and cannot be compared with a length. */
static bool has_unread_text(const struct tracker *tracker, const struct trail *trail)
{
    return !trail->feed && !trail->stored.is_finished &&
           trail->stored.content.length > trail->stored.offset &&
           (!trail->stored.offset || !tracker->job->rules->encoding);
}

/* For a trail whose file is gone, and whose content no other file begins with. */
static void account_for(const struct history *history, size_t at)
{
    struct tracker *tracker = history->survey->tracker;
    struct trail *trail = history->trails[at];
    const struct trail *successor = successor_of(history, at);
    const char *name = history->log->input ? history->log->input->name : trail->input->name;
    bool was_live = g_str_equal(trail->stored.path, trail->stored.log);
    bool has_rotated_on = successor && successor->was_unseen;
    if (has_unread_text(tracker, trail) && trail->whereabouts == TRAIL_LOST)
        report_note(tracker->report, NOTE_PROBLEM,
                    "records of %s are missing: the file was removed or emptied before it had been "
                    "read to its end",
                    trail->input->name);
    else if (was_live && !successor)
        return; /* it may come back */
    else if (was_live && has_rotated_on && trail->stored.content.length &&
             successor->stored.content.length && !has_copy(history, trail))
        report_note(tracker->report, NOTE_PROBLEM,
                    "records of %s may be missing: the generation that was read last is gone, and "
                    "the oldest one left is %s; keep more generations, or run more often",
                    name, successor->input->name);
    else if (was_live && !has_rotated_on && trail->whereabouts == TRAIL_LOST &&
             !trail->stored.is_finished && !trail->stored.was_truncated &&
             !g_str_has_suffix(trail->stored.path, ".tmp"))
        report_note(
            tracker->report, NOTE_PROBLEM,
            "records of %s may be missing: it is a new file, and the one that was read last "
            "cannot be found; if it was moved to another folder, give that as an INPUT too",
            name);
    trail->stored.is_accounted_for = tracker->has_news = true;
}

static bool has_number(const struct history *history, struct archive_name like, int number)
{
    for (size_t i = 0; i < history->count; i++) {
        const struct trail *trail = history->trails[i];
        struct archive_name name = archive_name_of(trail->stored.path, trail->stored.log);
        if (trail->whereabouts == TRAIL_LISTED && name.pattern == like.pattern &&
            name.number == number)
            return true;
    }
    return false;
}

/* app.log.3 and app.log.1 without app.log.2. A rotator leaves such a hole for a moment as it
 * renames the files one by one, so it counts only if the rotation went on after that. */
static void check_numbers(const struct history *history, const struct trail *trail)
{
    const struct trail *older = trail->previous;
    const struct sighting *live = history->log->live;
    if (!older || older->whereabouts != TRAIL_LISTED || !live)
        return;
    struct archive_name a = archive_name_of(older->stored.path, older->stored.log);
    struct archive_name b = archive_name_of(trail->stored.path, trail->stored.log);
    int64_t rotated_at = trail_is_packed(trail) ? live->look.id.born
                                                : MAX(live->look.id.born, trail->stored.id.born);
    int between = a.number + (a.number < b.number ? 1 : -1);
    if (a.number >= 0 && b.number >= 0 && a.number != b.number && a.pattern == b.pattern &&
        older->verified.changed && older->verified.changed <= rotated_at &&
        !has_number(history, a, between))
        report_note(history->survey->tracker->report, NOTE_PROBLEM,
                    "records of %s may be missing: there is no generation between %s and %s",
                    live->input->name, older->input->name, trail->input->name);
}

static void check_history(const struct history *history)
{
    for (size_t i = 0; i < history->count; i++) {
        struct trail *trail = history->trails[i];
        if (trail->stored.role != ROLE_READ)
            continue;
        if (trail_is_orphan(trail) && !trail->stored.is_accounted_for)
            account_for(history, i);
        else if (trail->was_unseen && trail->whereabouts == TRAIL_LISTED)
            check_numbers(history, trail);
    }
    for (size_t i = 0; i < history->count; i++)
        history->trails[i]->was_unseen = false;
}

void survey_report_gaps(struct survey *survey)
{
    const GPtrArray *trails = survey->tracker->trails;
    if (survey->tracker->wants_survey)
        return;
    for (size_t at = 0; at < trails->len;) {
        struct history history = { survey, .trails = (struct trail **)trails->pdata + at };
        history.log = log_at(survey, history.trails[0]->stored.log);
        while (at + history.count < trails->len &&
               g_str_equal(history.trails[history.count]->stored.log, history.log->path))
            history.count++;
        if (!history.log->is_unsure && log_is_input(survey, history.log))
            check_history(&history);
        at += history.count;
    }
}
