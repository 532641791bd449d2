/* tracker_survey: matching the trails with the files that are there now. */
#include "core/live/sightings.h"

enum {
    MAX_LISTINGS = 5,
    MAX_SURVEYS = 4,
    MAX_LOSSES = 32, /* to remember, of logs that may yet turn up again */
};

static bool is_unchanged(const struct file_look *before, const struct file_look *now)
{
    return before->size == now->size && before->changed == now->changed;
}

static void note_truncation(struct tracker *tracker, struct trail *trail)
{
    if (trail->stored.role == ROLE_READ && g_str_equal(trail->stored.path, trail->stored.log))
        tracker_warn(tracker, "%s was truncated or rewritten; reading it from the start",
                     trail->input->name);
    /* The feed stays, because it may hold a last record that is in no file any more. */
    struct block_source *feed = g_steal_pointer(&trail->feed);
    tracker_lose(tracker, trail);
    trail->feed = feed;
    trail->stored.was_truncated = tracker->has_news = true;
}

/* Returns true if the file turned out to hold something else. */
static bool check(struct tracker *tracker, struct sighting *sighting)
{
    struct trail *trail = sighting->trail;
    if (is_unchanged(&trail->verified, &sighting->look) ||
        tracker_open(tracker, trail) != FINDING_SAME)
        return false;
    enum finding finding = trail_verify(trail, trail->fd);
    if (trail->stored.role != ROLE_READ || trail_is_packed(trail))
        tracker_close(tracker, trail);
    if (finding == FINDING_FAILED) {
        tracker_cannot_read(tracker, trail->input);
        return false;
    }
    bool was_repacked =
        trail_is_packed(trail) && trail->stored.packed.length != sighting->look.size;
    /* An archive whose size changed is marked lost, so it is identified again and keeps its offset.
     */
    if (finding == FINDING_DIFFERENT)
        note_truncation(tracker, trail);
    else if (was_repacked && trail->stored.role == ROLE_READ)
        tracker_lose(tracker, trail);
    if (trail->whereabouts == TRAIL_LOST) {
        sighting->trail = NULL;
        return finding == FINDING_DIFFERENT;
    }
    bool has_grown = was_repacked || (!trail_is_packed(trail) &&
                                      sighting->look.size > trail->stored.content.length);
    sighting->is_undecided =
        has_grown && (trail->stored.role == ROLE_COPY || !trail->stored.content.length ||
                      (trail->stored.role == ROLE_READ && trail->stored.offset == 0));
    if (!sighting->is_undecided)
        trail->verified = sighting->look;
    trail->is_due = true;
    return false;
}

/* Returns true if the trail has only now left the inputs, or been deleted. */
static bool locate_unlisted(struct tracker *tracker, struct trail *trail)
{
    struct file_look look;
    if (trail->stored.role == ROLE_READ && trail->fd >= 0 && file_look(trail->fd, NULL, &look)) {
        bool has_left =
            trail->whereabouts != TRAIL_HELD || look.is_deleted != trail->verified.is_deleted;
        trail->is_due |= !is_unchanged(&trail->verified, &look);
        trail->verified = look;
        trail->whereabouts = TRAIL_HELD;
        if (trail_verify(trail, trail->fd) == FINDING_DIFFERENT)
            note_truncation(tracker, trail);
        return has_left;
    }
    if (!trail->stored.was_truncated) {
        tracker_lose(tracker, trail);
        if (file_look(-1, trail->stored.path, &look) && file_id_equal(&look.id, &trail->stored.id))
            trail->whereabouts = TRAIL_DORMANT;
    }
    return false;
}

/* Finds the trails of known files by identity. Returns true if one has been truncated or has
 * left, so that a new listing may find more. */
static bool recognise(struct survey *survey)
{
    struct tracker *tracker = survey->tracker;
    const GPtrArray *sightings = survey->sightings;
    g_autoptr(GHashTable) unlisted = g_hash_table_new(file_id_hash, file_id_equal);
    for (size_t i = 0; i < tracker->trails->len; i++) {
        struct trail *trail = tracker->trails->pdata[i];
        if (!trail->stored.was_truncated)
            g_hash_table_insert(unlisted, &trail->stored.id, trail);
    }
    for (size_t i = 0; i < sightings->len; i++) {
        struct sighting *sighting = sightings->pdata[i];
        void *trail;
        if (g_hash_table_steal_extended(unlisted, &sighting->look.id, NULL, &trail))
            sighting_attach(survey, sighting, trail);
    }
    bool has_changed = false;
    for (size_t i = 0; i < sightings->len; i++) {
        struct sighting *sighting = sightings->pdata[i];
        has_changed |= sighting->trail && check(tracker, sighting);
        sighting->is_undecided |=
            !sighting->trail ||
            (sighting->trail->stored.role == ROLE_IGNORED && sighting->is_input);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, unlisted);
    for (void *trail; g_hash_table_iter_next(&each, NULL, &trail);)
        has_changed |= locate_unlisted(tracker, trail);
    return has_changed;
}

/* The copies of a log that has just lost its file may hold what we have not read of it. Returns
 * whether there is anything to decide. */
static bool reconsider_copies(const struct survey *survey)
{
    const struct tracker *tracker = survey->tracker;
    const GPtrArray *sightings = survey->sightings;
    g_autoptr(GHashTable) logs_with_orphans = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < tracker->trails->len; i++) {
        const struct trail *trail = tracker->trails->pdata[i];
        if (trail->whereabouts == TRAIL_LOST && !trail->stored.lost_at &&
            trail->stored.role == ROLE_READ)
            g_hash_table_add(logs_with_orphans, trail->stored.log);
    }
    bool undecided = g_hash_table_size(logs_with_orphans) > 0;
    for (size_t i = 0; i < sightings->len; i++) {
        struct sighting *sighting = sightings->pdata[i];
        if (sighting->trail && sighting->trail->stored.role == ROLE_COPY &&
            g_hash_table_contains(logs_with_orphans, sighting->trail->stored.log))
            sighting->is_undecided = true;
        undecided |= sighting->is_undecided;
    }
    return undecided;
}

static uint64_t summarise(const GPtrArray *sightings)
{
    uint64_t summary = 1;
    for (size_t i = 0; i < sightings->len; i++) {
        const struct sighting *sighting = sightings->pdata[i];
        const struct file_id *id = &sighting->look.id;
        summary = checksum_add(summary, bytes_of(sighting->path));
        summary = checksum_add(summary, (struct bytes){ (const char *)id, sizeof *id });
    }
    return summary;
}

/* A listing made in the midst of a rotation can miss a file, and copytruncate's copy is sure to be
 * there only after the truncation has been seen. So decisions wait for two listings that agree. */
static struct survey *list_steadily(struct tracker *tracker, GError **error)
{
    uint64_t previous = 0;
    for (int listings = 1;; listings++) {
        struct survey *survey = survey_new(tracker, error);
        if (!survey)
            return NULL;
        bool has_changed = recognise(survey);
        bool undecided = reconsider_copies(survey);
        uint64_t summary = summarise(survey->sightings);
        bool is_steady = !has_changed && (!undecided || summary == previous);
        tracker->wants_survey |= !is_steady && listings == MAX_LISTINGS;
        if (is_steady || listings == MAX_LISTINGS)
            return survey;
        previous = summary;
        survey_free(survey);
    }
}

static int latest_loss_first(const void *one, const void *other)
{
    const struct trail *a = *(struct trail *const *)one, *b = *(struct trail *const *)other;
    return (a->stored.lost_at < b->stored.lost_at) - (a->stored.lost_at > b->stored.lost_at);
}

/* Keeps the latest losses, and all of those that came at once, as when a disk is unmounted. */
static void forget_old_losses(struct survey *survey)
{
    struct tracker *tracker = survey->tracker;
    GPtrArray *trails = tracker->trails;
    int64_t now = g_get_real_time() * 1000;
    g_autoptr(GPtrArray) aged = g_ptr_array_new();
    g_autoptr(GHashTable) forgotten =
        g_hash_table_new_full(NULL, NULL, (GDestroyNotify)trail_free, NULL);
    for (size_t i = 0; i < trails->len; i++) {
        struct trail *trail = trails->pdata[i];
        if (trail->whereabouts != TRAIL_LOST || trail->feed ||
            (!trail->stored.lost_at &&
             (tracker->wants_survey || log_at(survey, trail->stored.log)->is_unsure)))
            continue;
        tracker->has_news |= !trail->stored.lost_at;
        trail->stored.lost_at = trail->stored.lost_at ? trail->stored.lost_at : now;
        if (trail->stored.role != ROLE_READ ||
            (!trail->stored.content.length && trail->stored.is_accounted_for))
            g_hash_table_add(forgotten, trail);
        else
            g_ptr_array_add(aged, trail);
    }
    g_ptr_array_sort(aged, latest_loss_first);
    for (size_t i = MAX_LOSSES; i < aged->len; i++) {
        struct trail *trail = aged->pdata[i];
        if (trail->stored.lost_at != ((struct trail *)aged->pdata[0])->stored.lost_at)
            g_hash_table_add(forgotten, trail);
    }
    guint kept = 0;
    for (size_t i = 0; i < trails->len; i++) {
        struct trail *trail = trails->pdata[i];
        if (g_hash_table_contains(forgotten, trail->previous))
            trail->previous = NULL;
        if (!g_hash_table_contains(forgotten, trail))
            trails->pdata[kept++] = trail;
    }
    g_ptr_array_set_size(trails, (gint)kept);
}

static void list_inputs(struct tracker *tracker, const GPtrArray *sightings)
{
    g_ptr_array_unref(tracker->inputs);
    tracker->inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    for (size_t i = 0; i < sightings->len; i++) {
        struct sighting *sighting = sightings->pdata[i];
        if (sighting->is_input || (sighting->trail && sighting->trail->stored.role == ROLE_READ))
            g_ptr_array_add(tracker->inputs, g_steal_pointer(&sighting->input));
    }
}

static bool survey_once(struct tracker *tracker, GError **error)
{
    tracker->wants_survey = false;
    struct survey *survey = list_steadily(tracker, error);
    if (!survey)
        return false;
    logs_guess(survey);
    survey_identify(survey);
    if (!tracker->wants_survey)
        survey_note_roots(survey);
    survey_put_in_order(survey);
    survey_report_gaps(survey);
    forget_old_losses(survey);
    list_inputs(tracker, survey->sightings);
    survey_free(survey);
    return true;
}

bool tracker_survey(struct tracker *tracker, GError **error)
{
    int surveys = 0;
    do {
        if (!survey_once(tracker, error))
            return false;
    } while (tracker->wants_survey && ++surveys < MAX_SURVEYS);
    return true;
}
