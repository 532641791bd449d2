/* What is a file that we have not seen before? In this order:
 *
 *   a copy      x.gz, while the x that it is being made from is still there
 *   an heir     it begins with the content of a trail that has lost its file, and takes that over
 *   an heir     it is the start of that content, and was written before we read the rest
 *   a copy      it is the start of the live file, which copytruncate has yet to empty
 *   a new log   anything else
 */
#include "core/live/sightings.h"

#include "core/os.h"

#include <inttypes.h>

/* A few short lines, such as a banner, may well open two different logs. */
enum { TELLING_LENGTH = 256 };
#define STILL_COMPRESSING (2 * G_TIME_SPAN_SECOND)

struct candidate {
    struct sighting *sighting;
    struct contents contents;
    GArray *matches; /* guint: the orphans whose content it begins with */
    bool was_copy;   /* of just this content */
    bool is_settled;
};

struct inquiry {
    struct tracker *tracker;
    GHashTable *unsure;
    GHashTable *at;     /* path -> struct sighting */
    GPtrArray *orphans; /* the trails that want a file; NULL where one has been found */
    GArray *contents;   /* struct fingerprint, of the orphans */
    GPtrArray *strays;  /* the trails that are still read, from outside their family */
};

static char *family_of(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    struct rotation rotation = rotation_of(name);
    char *family = g_build_filename(folder, rotation.family, NULL);
    rotation_clear(&rotation);
    return family;
}

static bool has_stem(const struct trail *trail, const struct sighting *sighting)
{
    return g_str_equal(trail->input->names.stem, sighting->input->names.stem);
}

static void gather(struct inquiry *inquiry, const GPtrArray *sightings)
{
    const GPtrArray *trails = inquiry->tracker->trails;
    for (size_t i = 0; i < trails->len; i++) {
        struct trail *trail = trails->pdata[i];
        bool is_held = trail->whereabouts == TRAIL_HELD;
        if (is_held)
            g_ptr_array_add(inquiry->strays, trail);
        if (trail->content.length &&
            (trail->whereabouts == TRAIL_LOST || (is_held && trail->verified.is_deleted))) {
            g_ptr_array_add(inquiry->orphans, trail);
            g_array_append_val(inquiry->contents, trail->content);
        }
    }
    for (size_t i = 0; i < sightings->len; i++) {
        struct sighting *sighting = sightings->pdata[i];
        g_hash_table_insert(inquiry->at, sighting->path, sighting);
        if (sighting->trail && sighting->trail->role == ROLE_READ &&
            !has_stem(sighting->trail, sighting))
            g_ptr_array_add(inquiry->strays, sighting->trail);
    }
}

static void leave_for_later(struct candidate *candidate)
{
    struct trail *trail = candidate->sighting->trail;
    if (trail && !candidate->was_copy) {
        trail->is_due = false;
        trail->verified = (struct file_look){ 0 };
    }
    candidate->is_settled = true;
}

/* For a file that could not be examined, and so may be the heir of a trail that seems lost. */
static void postpone(struct inquiry *inquiry, struct candidate *candidate)
{
    g_hash_table_add(inquiry->unsure, g_strdup(candidate->sighting->input->names.stem));
    candidate->sighting->is_postponed = true;
    leave_for_later(candidate);
}

static struct trail *give_trail(struct inquiry *inquiry, struct candidate *candidate,
                                struct trail *heritage, enum role role)
{
    struct tracker *tracker = inquiry->tracker;
    struct sighting *sighting = candidate->sighting;
    struct trail *trail = heritage ? heritage : sighting->trail;
    if (sighting->trail && heritage) {
        tracker_lose(tracker, sighting->trail);
        sighting->trail->content = (struct fingerprint){ 0 }; /* so that it is forgotten */
    }
    if (heritage) {
        tracker_lose(tracker, heritage);
    } else if (!trail) {
        trail = trail_new(input_copy(sighting->input), sighting->path);
        g_ptr_array_add(tracker->trails, trail);
    }
    g_clear_pointer(&trail->feed, block_source_free);

    const struct contents *contents = &candidate->contents;
    trail->is_finished &= trail->content.length == contents->whole.length;
    trail->role = role;
    trail->packed = contents->is_packed ? contents->raw : (struct fingerprint){ 0 };
    trail->is_cut_short = contents->is_damaged;
    trail->was_truncated = false;
    trail->is_due = true;
    trail->verified = sighting->look;
    trail_set_content(trail, &contents->whole);
    sighting_attach(tracker, sighting, trail);
    tracker->has_news = candidate->is_settled = true;
    return trail;
}

static struct sighting *twin_of(const struct inquiry *inquiry, const struct sighting *sighting)
{
    if (!sighting->rotation.compressed)
        return NULL;
    g_autofree char *plain =
        g_strndup(sighting->path, strrchr(sighting->path, '.') - sighting->path);
    return g_hash_table_lookup(inquiry->at, plain);
}

static enum finding compare_with_twin(struct inquiry *inquiry, const struct candidate *candidate,
                                      const struct sighting *twin)
{
    int fd;
    struct file_look look;
    enum finding finding =
        tracker_open_file(inquiry->tracker, twin->input, &twin->look.id, &fd, &look);
    if (finding != FINDING_SAME)
        return FINDING_FAILED;
    finding = fingerprint_holds(fd, &candidate->contents.whole);
    if (finding == FINDING_FAILED)
        tracker_cannot_read(inquiry->tracker, twin->input);
    os_close(fd);
    return finding;
}

static bool read_contents(struct inquiry *inquiry, struct candidate *candidate)
{
    struct tracker *tracker = inquiry->tracker;
    struct sighting *sighting = candidate->sighting;
    int fd;
    struct file_id id = sighting->look.id;
    if (tracker_open_file(tracker, sighting->input, &id, &fd, &sighting->look) != FINDING_SAME)
        return false;
    sighting->input->size = sighting->look.size;
    bool is_of_no_interest = sighting->standing == STANDING_ARCHIVE && !inquiry->orphans->len &&
                             !twin_of(inquiry, sighting);
    enum finding finding = contents_examine(
        sighting->input, fd, sighting->look.size, tracker->job->max_record,
        is_of_no_interest ? NULL : inquiry->contents, candidate->matches, &candidate->contents);
    if (finding == FINDING_SAME && sighting->trail) /* truncated since it was recognised? */
        finding = trail_verify(sighting->trail, fd);
    if (finding == FINDING_FAILED)
        tracker_cannot_read(tracker, sighting->input);
    tracker->wants_survey |= finding == FINDING_DIFFERENT;
    os_close(fd);
    return finding == FINDING_SAME;
}

static void examine(struct inquiry *inquiry, struct candidate *candidate)
{
    struct sighting *sighting = candidate->sighting;
    const struct sighting *twin = twin_of(inquiry, sighting);
    /* Unpacking it again at every survey while it grows would hold up the live file. */
    if (twin && inquiry->tracker->options->follows &&
        imaxabs(g_get_real_time() - sighting->look.changed / 1000) < STILL_COMPRESSING) {
        leave_for_later(candidate);
        return;
    }
    if (!read_contents(inquiry, candidate)) {
        postpone(inquiry, candidate);
        return;
    }
    const struct trail *old = sighting->trail;
    candidate->was_copy =
        old && old->role == ROLE_COPY && old->content.length == candidate->contents.whole.length;
    enum finding finding = twin ? compare_with_twin(inquiry, candidate, twin) : FINDING_DIFFERENT;
    if (finding == FINDING_SAME)
        give_trail(inquiry, candidate, NULL, ROLE_COPY);
    else if (finding == FINDING_FAILED)
        postpone(inquiry, candidate);
}

static bool may_inherit(const struct candidate *candidate, const struct trail *orphan,
                        bool within_family)
{
    const struct sighting *sighting = candidate->sighting;
    uint64_t length = candidate->contents.whole.length;
    g_autofree char *family = family_of(orphan->path);
    bool same_path = g_str_equal(orphan->path, sighting->path);
    bool same_family = g_str_equal(family, sighting->family);
    if (!same_family && (within_family || orphan->role != ROLE_READ))
        return false;
    if (same_family && !same_path && sighting_is_live(sighting))
        return false; /* rotation never leads back to the live name */
    if (orphan->was_truncated && file_id_equal(&orphan->id, &sighting->look.id))
        return false;
    if (orphan->whereabouts == TRAIL_HELD && length < orphan->verified.size)
        return false; /* the deleted file has more */
    if (orphan->role != ROLE_READ)
        return orphan->role == ROLE_IGNORED ? sighting->standing != STANDING_INPUT
                                            : length == orphan->content.length;
    return !orphan->lost_at || same_path || orphan->content.length >= TELLING_LENGTH;
}

static bool has_better_claim(const struct trail *one, const struct trail *other, const char *path)
{
    if ((one->role == ROLE_READ) != (other->role == ROLE_READ))
        return one->role == ROLE_READ;
    if (one->content.length != other->content.length)
        return one->content.length > other->content.length;
    return g_str_equal(one->path, path) || (!one->lost_at && other->lost_at);
}

static void inherit(struct inquiry *inquiry, struct candidate *candidate, bool within_family)
{
    void **best = NULL;
    for (size_t i = 0; i < candidate->matches->len; i++) {
        void **orphan = &inquiry->orphans->pdata[g_array_index(candidate->matches, guint, i)];
        if (*orphan && may_inherit(candidate, *orphan, within_family) &&
            (!best || has_better_claim(*orphan, *best, candidate->sighting->path)))
            best = orphan;
    }
    if (best) {
        struct trail *orphan = g_steal_pointer(best);
        give_trail(inquiry, candidate, orphan, orphan->role);
    }
}

static void inherit_within_family(struct inquiry *inquiry, struct candidate *candidate)
{
    inherit(inquiry, candidate, true);
}

static void inherit_from_anywhere(struct inquiry *inquiry, struct candidate *candidate)
{
    inherit(inquiry, candidate, false);
}

/* Lines that arrive between copytruncate's copy and its truncation can reach us and not the copy. A
 * later log that merely begins alike was written after we last saw this one. */
static void inherit_as_shorter_copy(struct inquiry *inquiry, struct candidate *candidate)
{
    const struct sighting *sighting = candidate->sighting;
    const struct fingerprint *whole = &candidate->contents.whole;
    for (size_t i = 0; i < inquiry->orphans->len && !sighting_is_live(sighting); i++) {
        struct trail *orphan = inquiry->orphans->pdata[i];
        if (orphan && whole->first_line && whole->first_line == orphan->content.first_line &&
            whole->length < orphan->content.length && sighting->look.modified <= orphan->seen_at &&
            orphan->whereabouts == TRAIL_LOST && !orphan->lost_at && orphan->role == ROLE_READ &&
            has_stem(orphan, sighting)) {
            inquiry->orphans->pdata[i] = NULL;
            bool has_news =
                inquiry->tracker->job->rules->encoding || whole->length > orphan->offset;
            give_trail(inquiry, candidate, orphan, has_news ? ROLE_READ : ROLE_COPY);
            return;
        }
    }
}

static enum finding compare_with_original(struct inquiry *inquiry,
                                          const struct candidate *candidate, struct trail *original)
{
    struct tracker *tracker = inquiry->tracker;
    const struct fingerprint *whole = &candidate->contents.whole;
    int64_t born = candidate->sighting->look.id.born;
    if (original->role != ROLE_READ || trail_is_packed(original) || !whole->length ||
        original == candidate->sighting->trail || (born && born <= original->id.born))
        return FINDING_DIFFERENT;
    if (tracker_open(tracker, original) != FINDING_SAME)
        return FINDING_FAILED;
    enum finding finding = fingerprint_holds(original->fd, whole);
    /* If it has only just been truncated, the next survey will make the copy its heir. */
    enum finding intact = trail_verify(original, original->fd);
    if (finding == FINDING_FAILED || intact == FINDING_FAILED)
        tracker_cannot_read(tracker, original->input);
    tracker->wants_survey |= intact == FINDING_DIFFERENT;
    if (finding == FINDING_SAME && !original->content.length)
        trail_set_content(original, whole);
    return intact == FINDING_SAME ? finding : FINDING_FAILED;
}

/* app.log, for app.log.1 and also for app.log.bak. */
static const struct sighting *live_file_of(const struct inquiry *inquiry,
                                           const struct sighting *sighting)
{
    if (!sighting_is_live(sighting))
        return g_hash_table_lookup(inquiry->at, sighting->family);
    const char *dot = strrchr(sighting->path, '.');
    g_autofree char *shorter = g_strndup(sighting->path, dot ? dot - sighting->path : 0);
    return g_hash_table_lookup(inquiry->at, shorter);
}

static enum finding find_original(struct inquiry *inquiry, const struct candidate *candidate,
                                  struct trail **original)
{
    const struct sighting *sighting = candidate->sighting;
    const struct sighting *live = live_file_of(inquiry, sighting);
    *original = live ? live->trail : NULL;
    enum finding finding =
        *original ? compare_with_original(inquiry, candidate, *original) : FINDING_DIFFERENT;
    for (size_t i = 0; finding == FINDING_DIFFERENT && i < inquiry->strays->len; i++) {
        *original = inquiry->strays->pdata[i];
        if (!sighting_is_live(sighting) && has_stem(*original, sighting) &&
            (*original)->whereabouts != TRAIL_LOST)
            finding = compare_with_original(inquiry, candidate, *original);
    }
    return finding;
}

static void settle(struct inquiry *inquiry, struct candidate *candidate)
{
    const struct sighting *sighting = candidate->sighting;
    bool is_wanted = sighting->standing == STANDING_INPUT ||
                     sighting->standing == STANDING_GENERATION ||
                     (sighting->trail && sighting->trail->role == ROLE_READ);
    bool was_taken_for_copy = sighting->trail && sighting->trail->role == ROLE_COPY;
    struct trail *original = NULL;
    enum finding finding =
        candidate->was_copy ? FINDING_SAME : find_original(inquiry, candidate, &original);
    if (finding == FINDING_FAILED) {
        postpone(inquiry, candidate);
    } else if (finding == FINDING_SAME) {
        struct trail *copy = give_trail(inquiry, candidate, NULL, ROLE_COPY);
        if (original)
            input_rename(copy->input, &original->input->names);
    } else {
        struct trail *trail =
            give_trail(inquiry, candidate, NULL, is_wanted ? ROLE_READ : ROLE_IGNORED);
        if (was_taken_for_copy)
            input_rename(trail->input, &sighting->input->names);
    }
}

/* These come first, so that the others can be compared with them. */
static void settle_if_live(struct inquiry *inquiry, struct candidate *candidate)
{
    if (sighting_is_live(candidate->sighting) && !live_file_of(inquiry, candidate->sighting))
        settle(inquiry, candidate);
}

static void clear_candidate(void *candidate)
{
    g_array_unref(((struct candidate *)candidate)->matches);
}

void sightings_identify(struct tracker *tracker, GPtrArray *sightings, GHashTable *unsure)
{
    static void (*const steps[])(struct inquiry *, struct candidate *) = {
        examine,
        inherit_within_family,
        inherit_from_anywhere,
        inherit_as_shorter_copy,
        settle_if_live,
        settle,
    };
    g_autoptr(GHashTable) at = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) orphans = g_ptr_array_new();
    g_autoptr(GPtrArray) strays = g_ptr_array_new();
    g_autoptr(GArray) contents = g_array_new(false, false, sizeof(struct fingerprint));
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(struct candidate));
    g_array_set_clear_func(candidates, clear_candidate);
    struct inquiry inquiry = { tracker, unsure, at, orphans, contents, strays };
    gather(&inquiry, sightings);

    for (size_t i = 0; i < sightings->len; i++) {
        struct candidate candidate = { .sighting = sightings->pdata[i] };
        if (candidate.sighting->is_undecided) {
            candidate.matches = g_array_new(false, false, sizeof(guint));
            g_array_append_val(candidates, candidate);
        }
    }
    for (size_t step = 0; step < G_N_ELEMENTS(steps); step++) {
        for (size_t i = 0; i < candidates->len; i++) {
            struct candidate *candidate = &g_array_index(candidates, struct candidate, i);
            if (!candidate->is_settled)
                steps[step](&inquiry, candidate);
        }
    }
}
