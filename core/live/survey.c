/* tracker_survey: matching the trails with the files that are there now. */
#include "core/live/sightings.h"

enum {
    MOST_LISTINGS = 5,
    MOST_SURVEYS = 4,
    REMEMBERED_LOSSES = 32, /* of logs that may yet turn up again */
};

void sighting_attach(struct tracker *tracker, struct sighting *sighting, struct trail *trail)
{
    struct input *input = trail->input;
    const struct input *seen = sighting->input;
    if (!g_str_equal(trail->path, sighting->path)) {
        /* A rotated log goes to the same files as before; a renamed one follows its name. */
        if (sighting->standing == STANDING_INPUT && sighting_is_live(sighting) &&
            !g_str_has_prefix(seen->names.file, input->names.file))
            input_rename(input, &seen->names);
        g_free(trail->path);
        trail->path = g_strdup(sighting->path);
        tracker->has_news = true;
    }
    g_free(input->name);
    input->name = g_strdup(seen->name);
    input->fd = seen->fd;
    input->device = seen->device;
    input->inode = seen->inode;
    trail->id = sighting->look.id;
    trail->lost_at = 0;
    trail->whereabouts = TRAIL_LISTED;
    sighting->trail = trail;
}

static bool is_unchanged(const struct file_look *before, const struct file_look *now)
{
    return before->size == now->size && before->changed == now->changed;
}

static void note_truncation(struct tracker *tracker, struct trail *trail)
{
    if (trail->role == ROLE_READ)
        tracker_warn(tracker, "%s was truncated or rewritten; reading it from the start",
                     trail->input->name);
    /* The feed stays, because it may hold a last record that is in no file any more. */
    struct block_source *feed = g_steal_pointer(&trail->feed);
    tracker_lose(tracker, trail);
    trail->feed = feed;
    trail->was_truncated = tracker->has_news = true;
}

/* Returns true if the file turned out to hold something else. */
static bool check(struct tracker *tracker, struct sighting *sighting)
{
    struct trail *trail = sighting->trail;
    if (is_unchanged(&trail->verified, &sighting->look) ||
        tracker_open(tracker, trail) != FINDING_SAME)
        return false;
    enum finding finding = trail_verify(trail, trail->fd);
    if (trail->role != ROLE_READ || trail_is_packed(trail))
        tracker_close(tracker, trail);
    if (finding == FINDING_FAILED) {
        tracker_cannot_read(tracker, trail->input);
        return false;
    }
    bool was_repacked = trail_is_packed(trail) && trail->packed.length != sighting->look.size;
    if (finding == FINDING_DIFFERENT)
        note_truncation(tracker, trail);
    else if (was_repacked && trail->role == ROLE_READ)
        tracker_lose(tracker, trail); /* so that it is examined, and inherits from itself */
    if (trail->whereabouts == TRAIL_LOST) {
        sighting->trail = NULL;
        return finding == FINDING_DIFFERENT;
    }
    bool has_grown =
        was_repacked || (!trail_is_packed(trail) && sighting->look.size > trail->content.length);
    sighting->is_undecided = has_grown && (trail->role == ROLE_COPY || !trail->content.length ||
                                           (trail->role == ROLE_READ && trail->offset == 0));
    if (!sighting->is_undecided)
        trail->verified = sighting->look;
    trail->is_due = true;
    return false;
}

static void locate_unlisted(struct tracker *tracker, struct trail *trail)
{
    struct file_look look;
    if (trail->role == ROLE_READ && trail->fd >= 0 && file_look(trail->fd, NULL, &look)) {
        trail->is_due |= !is_unchanged(&trail->verified, &look);
        trail->verified = look;
        trail->whereabouts = TRAIL_HELD;
        if (trail_verify(trail, trail->fd) == FINDING_DIFFERENT)
            note_truncation(tracker, trail);
    } else if (!trail->was_truncated) {
        tracker_lose(tracker, trail);
        if (file_look(-1, trail->path, &look) && file_id_equal(&look.id, &trail->id))
            trail->whereabouts = TRAIL_DORMANT;
    }
}

/* Finds the trails of known files by identity. Returns true if one had been truncated. */
static bool recognise(struct tracker *tracker, GPtrArray *sightings)
{
    g_autoptr(GHashTable) unlisted = g_hash_table_new(file_id_hash, file_id_equal);
    for (size_t i = 0; i < tracker->trails->len; i++) {
        struct trail *trail = tracker->trails->pdata[i];
        if (!trail->was_truncated)
            g_hash_table_insert(unlisted, &trail->id, trail);
    }
    for (size_t i = 0; i < sightings->len; i++) {
        struct sighting *sighting = sightings->pdata[i];
        void *trail;
        if (g_hash_table_steal_extended(unlisted, &sighting->look.id, NULL, &trail))
            sighting_attach(tracker, sighting, trail);
    }
    bool truncated = false;
    for (size_t i = 0; i < sightings->len; i++) {
        struct sighting *sighting = sightings->pdata[i];
        truncated |= sighting->trail && check(tracker, sighting);
        sighting->is_undecided |= !sighting->trail || (sighting->trail->role == ROLE_IGNORED &&
                                                       sighting->standing == STANDING_INPUT);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, unlisted);
    for (void *trail; g_hash_table_iter_next(&each, NULL, &trail);)
        locate_unlisted(tracker, trail);
    return truncated;
}

/* The copies of a log that has just lost its file may hold what we have not read of it. Returns
 * whether there is anything to decide. */
static bool reconsider_copies(const struct tracker *tracker, GPtrArray *sightings)
{
    g_autoptr(GHashTable) bereft = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < tracker->trails->len; i++) {
        const struct trail *trail = tracker->trails->pdata[i];
        if (trail->whereabouts == TRAIL_LOST && !trail->lost_at && trail->role == ROLE_READ)
            g_hash_table_add(bereft, trail->input->names.stem);
    }
    bool undecided = g_hash_table_size(bereft) > 0;
    for (size_t i = 0; i < sightings->len; i++) {
        struct sighting *sighting = sightings->pdata[i];
        if (sighting->trail && sighting->trail->role == ROLE_COPY &&
            g_hash_table_contains(bereft, sighting->trail->input->names.stem))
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
static GPtrArray *list_steadily(struct tracker *tracker, GError **error)
{
    uint64_t previous = 0;
    for (int listings = 1;; listings++) {
        g_autoptr(GPtrArray) sightings = sightings_list(tracker, error);
        if (!sightings)
            return NULL;
        bool truncated = recognise(tracker, sightings);
        bool undecided = reconsider_copies(tracker, sightings);
        uint64_t summary = summarise(sightings);
        bool is_steady = !truncated && (!undecided || summary == previous);
        tracker->wants_survey |= !is_steady && listings == MOST_LISTINGS;
        if (is_steady || listings == MOST_LISTINGS)
            return g_steal_pointer(&sightings);
        previous = summary;
    }
}

static int latest_loss_first(const void *one, const void *other)
{
    const struct trail *a = *(struct trail *const *)one, *b = *(struct trail *const *)other;
    return (a->lost_at < b->lost_at) - (a->lost_at > b->lost_at);
}

/* Keeps the latest losses, and all of those that came at once, as when a disk is unmounted. */
static void remember_losses(struct tracker *tracker, GPtrArray *lost, GHashTable *unsure,
                            GPtrArray *kept)
{
    int64_t now = g_get_real_time() * 1000;
    g_autoptr(GPtrArray) aged = g_ptr_array_new();
    for (size_t i = 0; i < lost->len; i++) {
        struct trail *trail = lost->pdata[i];
        if (trail->feed ||
            (!trail->lost_at && trail->content.length &&
             (tracker->wants_survey || g_hash_table_contains(unsure, trail->input->names.stem)))) {
            g_ptr_array_insert(kept, 0, trail);
        } else if (trail->role != ROLE_READ || !trail->content.length) {
            trail_free(trail);
            tracker->has_news = true;
        } else {
            tracker->has_news |= !trail->lost_at;
            trail->lost_at = trail->lost_at ? trail->lost_at : now;
            g_ptr_array_add(aged, trail);
        }
    }
    g_ptr_array_sort(aged, latest_loss_first);
    int64_t latest = aged->len ? ((struct trail *)aged->pdata[0])->lost_at : 0;
    for (size_t i = 0; i < aged->len; i++) {
        struct trail *trail = aged->pdata[i];
        if (i < REMEMBERED_LOSSES || trail->lost_at == latest)
            g_ptr_array_add(kept, trail);
        else
            trail_free(trail);
    }
}

static void add_with_followers(GPtrArray *trails, struct trail *trail, GHashTable *held_after)
{
    for (; trail; trail = g_hash_table_lookup(held_after, trail))
        g_ptr_array_add(trails, trail);
}

static void put_in_order(struct tracker *tracker, const GPtrArray *sightings, GHashTable *unsure)
{
    g_autoptr(GPtrArray) old = tracker->trails;
    g_autoptr(GPtrArray) lost = g_ptr_array_new();
    /* A file that has lost its name keeps its place, since older ones may still be unread. */
    g_autoptr(GHashTable) held_after = g_hash_table_new(NULL, NULL);
    struct trail *before = NULL;
    tracker->trails = g_ptr_array_new();
    for (size_t i = 0; i < old->len; i++) {
        struct trail *trail = old->pdata[i];
        if (trail->whereabouts == TRAIL_HELD)
            g_hash_table_insert(held_after, before, trail);
        if (trail->whereabouts == TRAIL_HELD || trail->whereabouts == TRAIL_LISTED)
            before = trail;
        else
            g_ptr_array_add(trail->whereabouts == TRAIL_LOST ? lost : tracker->trails, trail);
    }
    remember_losses(tracker, lost, unsure, tracker->trails);
    add_with_followers(tracker->trails, g_hash_table_lookup(held_after, NULL), held_after);
    for (size_t i = 0; i < sightings->len; i++)
        add_with_followers(tracker->trails, ((struct sighting *)sightings->pdata[i])->trail,
                           held_after);
}

/* While a rotation keeps an older file out of reach, the newer ones wait for the next survey. */
static void hold_back_successors(const GPtrArray *sightings)
{
    const char *waiting_family = "";
    for (size_t i = 0; i < sightings->len; i++) {
        const struct sighting *sighting = sightings->pdata[i];
        if (sighting->is_postponed)
            waiting_family = sighting->family;
        if (sighting->trail && g_str_equal(sighting->family, waiting_family)) {
            sighting->trail->is_due = false;
            sighting->trail->awaits_survey = true;
            sighting->trail->verified.changed = 0;
        }
    }
}

static void mark_superseded(const GPtrArray *sightings)
{
    const char *written_family = "";
    for (size_t i = sightings->len; i-- > 0;) {
        const struct sighting *sighting = sightings->pdata[i];
        struct trail *trail = sighting->trail;
        if (!trail || trail->role != ROLE_READ)
            continue;
        bool was_renamed = !g_str_has_suffix(sighting->path, trail->input->names.file);
        trail->is_superseded = g_str_equal(sighting->family, written_family) &&
                               (was_renamed || !sighting->rotation.number_inside);
        if (sighting->look.size)
            written_family = sighting->family;
    }
}

static void list_inputs(struct tracker *tracker, const GPtrArray *sightings)
{
    g_ptr_array_unref(tracker->inputs);
    tracker->inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    for (size_t i = 0; i < sightings->len; i++) {
        struct sighting *sighting = sightings->pdata[i];
        if (sighting->standing == STANDING_INPUT ||
            (sighting->trail && sighting->trail->role == ROLE_READ))
            g_ptr_array_add(tracker->inputs, g_steal_pointer(&sighting->input));
    }
}

static bool survey_once(struct tracker *tracker, GError **error)
{
    tracker->wants_survey = false;
    g_autoptr(GPtrArray) sightings = list_steadily(tracker, error);
    if (!sightings)
        return false;
    g_autoptr(GHashTable) unsure = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    sightings_identify(tracker, sightings, unsure);
    if (!tracker->wants_survey)
        sightings_note_roots(tracker);
    put_in_order(tracker, sightings, unsure);
    mark_superseded(sightings);
    if (tracker->wants_survey)
        hold_back_successors(sightings);
    list_inputs(tracker, sightings);
    return true;
}

bool tracker_survey(struct tracker *tracker, GError **error)
{
    int surveys = 0;
    do {
        if (!survey_once(tracker, error))
            return false;
    } while (tracker->wants_survey && ++surveys < MOST_SURVEYS);
    return true;
}
