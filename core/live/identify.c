/* What is a file that we have not seen before? In this order:
 *
 *   a copy      x.gz, while the x that it is being made from is still there
 *   an heir     it begins with the content of a trail that has lost its file, and takes that over
 *   an heir     it is the start of that content, and was written before we read the rest
 *   a copy      it is the start of the live file, which copytruncate has yet to empty
 *   a generation that was written and rotated between two surveys, if its times allow that
 *   a new log   any other input
 */
#include "core/live/sightings.h"

#include "core/os.h"

#include <inttypes.h>

/* A few short lines, such as a banner, may well open two different logs. */
enum { TELLING_LENGTH = 256 };
#define STILL_CHANGING (2 * G_TIME_SPAN_SECOND)

struct candidate {
    struct sighting *sighting;
    struct contents contents;
    GArray *matches; /* guint: the orphans whose content it begins with */
    bool was_copy;   /* of just this content */
    bool is_examined, is_settled;
};

struct inquiry {
    struct survey *survey;
    struct tracker *tracker;
    GHashTable *at;     /* path -> struct sighting */
    GPtrArray *orphans; /* the trails that want a file; NULL where one has been found */
    GArray *contents;   /* struct fingerprint, of the orphans */
    GPtrArray *strays;  /* the trails that are still read, on their way to an archive's name */
};

static void note_if_stray(struct inquiry *inquiry, const struct sighting *sighting)
{
    if (sighting->trail && sighting->trail->role == ROLE_READ && !sighting_is_live(sighting) &&
        (sighting->name.is_temporary || sighting->name.hint < HINT_WEAK))
        g_ptr_array_add(inquiry->strays, sighting->trail);
}

static void gather(struct inquiry *inquiry)
{
    const GPtrArray *trails = inquiry->tracker->trails, *sightings = inquiry->survey->sightings;
    for (size_t i = 0; i < trails->len; i++) {
        struct trail *trail = trails->pdata[i];
        if (trail->whereabouts == TRAIL_HELD)
            g_ptr_array_add(inquiry->strays, trail);
        if (trail->content.length && trail_is_orphan(trail)) {
            g_ptr_array_add(inquiry->orphans, trail);
            g_array_append_val(inquiry->contents, trail->content);
        }
    }
    for (size_t i = 0; i < sightings->len; i++) {
        struct sighting *sighting = sightings->pdata[i];
        g_hash_table_insert(inquiry->at, sighting->path, sighting);
        note_if_stray(inquiry, sighting);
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
static void postpone(struct candidate *candidate)
{
    if (candidate->sighting->log)
        candidate->sighting->log->is_unsure = true;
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
        /* The file's own trail is emptied, so that no survey matches it and the next forgets it. */
        sighting->trail->content = (struct fingerprint){ 0 };
        sighting->trail->id = (struct file_id){ 0 };
        sighting->trail->is_accounted_for = true;
    }
    if (heritage) {
        tracker_lose(tracker, heritage);
    } else if (!trail) {
        trail = trail_new(input_copy(sighting->input), sighting->path);
        g_ptr_array_add(tracker->trails, trail);
    }
    if (!heritage)
        trail_set_log(trail, sighting->log->path);
    g_clear_pointer(&trail->feed, block_source_free);

    const struct contents *contents = &candidate->contents;
    trail->is_finished &= trail->content.length == contents->whole.length;
    trail->role = role;
    trail->packed = contents->is_packed ? contents->raw : (struct fingerprint){ 0 };
    trail->is_cut_short = contents->is_damaged;
    trail->was_truncated = false;
    trail->is_due = true;
    trail->active_at = g_get_monotonic_time();
    trail->verified = sighting->look;
    trail_set_content(trail, &contents->whole);
    sighting_attach(inquiry->survey, sighting, trail);
    note_if_stray(inquiry, sighting);
    tracker->has_news = candidate->is_settled = true;
    return trail;
}

/* The file that this one would be the compressed form of. */
static struct sighting *twin_of(const struct inquiry *inquiry, const struct sighting *sighting)
{
    g_autofree char *plain = archive_name_unpacked(sighting->path);
    struct sighting *twin = g_hash_table_lookup(inquiry->at, plain);
    /* logrotate's `renamecopy` moves the live file to x.tmp, beside a new x. */
    bool is_moved = twin && sighting->name.is_temporary && sighting_is_live(twin);
    return twin == sighting || !sighting->log || is_moved ? NULL : twin;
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
    /* It may have been shredded just now, which leaves this file as its heir. */
    if (finding == FINDING_DIFFERENT &&
        (!file_look(fd, NULL, &look) || look.changed != twin->look.changed ||
         (twin->trail && trail_verify(twin->trail, fd) != FINDING_SAME))) {
        inquiry->tracker->wants_survey = true;
        finding = FINDING_FAILED;
    }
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
    bool is_of_no_interest = !sighting->is_input && sighting->log &&
                             sighting->log->known_since == NEVER && !inquiry->orphans->len &&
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

static bool has_just_changed(const struct sighting *sighting)
{
    return imaxabs(g_get_real_time() - sighting->look.changed / 1000) < STILL_CHANGING;
}

static void examine(struct inquiry *inquiry, struct candidate *candidate)
{
    struct sighting *sighting = candidate->sighting;
    const struct sighting *twin = twin_of(inquiry, sighting);
    if (candidate->is_examined)
        return;
    candidate->is_examined = true;
    /* Unpacking it again at every survey while it grows would hold up the live file. */
    if (twin && twin->trail && inquiry->tracker->options->follows && has_just_changed(sighting)) {
        leave_for_later(candidate);
        return;
    }
    if (!read_contents(inquiry, candidate)) {
        postpone(candidate);
        return;
    }
    const struct trail *old = sighting->trail;
    candidate->was_copy =
        old && old->role == ROLE_COPY && old->content.length == candidate->contents.whole.length;
    enum finding finding = twin ? compare_with_twin(inquiry, candidate, twin) : FINDING_DIFFERENT;
    if (finding == FINDING_SAME) {
        if (twin->trail)
            sighting_set_log(sighting, twin->log);
        give_trail(inquiry, candidate, NULL, ROLE_COPY);
    } else if (finding == FINDING_FAILED) {
        postpone(candidate);
    }
}

static void examine_if_likely(struct inquiry *inquiry, struct candidate *candidate)
{
    if (candidate->sighting->log)
        examine(inquiry, candidate);
}

/* A file whose name says nothing is opened only while a log's last generation is still missing. */
static void examine_if_needed(struct inquiry *inquiry, struct candidate *candidate)
{
    for (size_t i = 0; i < inquiry->orphans->len && !candidate->is_examined; i++) {
        const struct trail *orphan = inquiry->orphans->pdata[i];
        if (orphan && orphan->role == ROLE_READ && !orphan->is_accounted_for)
            examine(inquiry, candidate);
    }
    candidate->is_settled |= !candidate->is_examined;
}

/* How well the file's name and place fit an archive of the orphan. */
static enum name_hint hint_at(const struct sighting *sighting, const struct trail *orphan)
{
    enum name_hint hint = archive_name_of(sighting->path, orphan->log).hint;
    if (sighting->log && g_str_equal(sighting->log->path, orphan->log))
        return hint;
    if (g_str_equal(sighting->path, orphan->path))
        return HINT_WEAK;
    return sighting_is_live(sighting) ? HINT_NONE : MIN(hint, HINT_FAINT);
}

static bool may_inherit(const struct candidate *candidate, const struct trail *orphan,
                        enum name_hint least)
{
    const struct sighting *sighting = candidate->sighting;
    uint64_t length = candidate->contents.whole.length;
    enum name_hint hint = hint_at(sighting, orphan);
    bool same_path = g_str_equal(orphan->path, sighting->path);
    bool is_telling = orphan->content.length >= TELLING_LENGTH;
    if (hint < least || (!hint && orphan->role != ROLE_READ))
        return false;
    if (!same_path && g_str_equal(sighting->path, orphan->log))
        return false; /* rotation never leads back to the live name */
    if (orphan->was_truncated && file_id_equal(&orphan->id, &sighting->look.id))
        return false;
    if (orphan->whereabouts == TRAIL_HELD && length < orphan->verified.size)
        return false; /* the deleted file has more */
    if (orphan->role != ROLE_READ)
        return orphan->role == ROLE_IGNORED ? !sighting->is_input
                                            : length == orphan->content.length;
    /* app-error.log may begin as app.log does, but an archive is made after the log was seen. */
    if (!hint && !sighting->is_input &&
        ((sighting->look.id.born && sighting->look.id.born < orphan->filled_at - CLOCK_TICK) ||
         !(is_telling || candidate->contents.is_packed)))
        return false;
    return !orphan->lost_at || same_path || is_telling || (hint && !orphan->is_accounted_for);
}

static bool has_better_claim(const struct trail *one, const struct trail *other, const char *path)
{
    if ((one->role == ROLE_READ) != (other->role == ROLE_READ))
        return one->role == ROLE_READ;
    if (one->content.length != other->content.length)
        return one->content.length > other->content.length;
    return g_str_equal(one->path, path) || (!one->lost_at && other->lost_at);
}

static void inherit(struct inquiry *inquiry, struct candidate *candidate, enum name_hint least)
{
    void **best = NULL;
    for (size_t i = 0; i < candidate->matches->len; i++) {
        void **orphan = &inquiry->orphans->pdata[g_array_index(candidate->matches, guint, i)];
        if (*orphan && may_inherit(candidate, *orphan, least) &&
            (!best || has_better_claim(*orphan, *best, candidate->sighting->path)))
            best = orphan;
    }
    if (best) {
        struct trail *orphan = g_steal_pointer(best);
        give_trail(inquiry, candidate, orphan, orphan->role);
    }
}

static void inherit_as_archive(struct inquiry *inquiry, struct candidate *candidate)
{
    inherit(inquiry, candidate, HINT_STRONG);
}

static void inherit_by_any_hint(struct inquiry *inquiry, struct candidate *candidate)
{
    inherit(inquiry, candidate, HINT_FAINT);
}

static void inherit_from_anywhere(struct inquiry *inquiry, struct candidate *candidate)
{
    inherit(inquiry, candidate, HINT_NONE);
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
            hint_at(sighting, orphan)) {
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
    /* A file that is compressed as soon as it is rotated may be no older than its copy, as far as
     * the clock shows, and the start of that copy may give no text yet. */
    bool is_being_packed =
        candidate->contents.is_packed &&
        (original->whereabouts == TRAIL_HELD || !g_str_equal(original->path, original->log));
    if (original->role != ROLE_READ || trail_is_packed(original) ||
        original == candidate->sighting->trail ||
        (!whole->length && !(is_being_packed && candidate->contents.is_damaged)) ||
        (born && born + is_being_packed <= original->id.born))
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

static enum finding find_original(struct inquiry *inquiry, const struct candidate *candidate,
                                  struct trail **original)
{
    const struct sighting *sighting = candidate->sighting;
    if (sighting_is_live(sighting))
        return FINDING_DIFFERENT;
    *original = sighting->log->live ? sighting->log->live->trail : NULL;
    enum finding finding =
        *original ? compare_with_original(inquiry, candidate, *original) : FINDING_DIFFERENT;
    for (size_t i = 0; finding == FINDING_DIFFERENT && i < inquiry->strays->len; i++) {
        *original = inquiry->strays->pdata[i];
        if (hint_at(sighting, *original) && (*original)->whereabouts != TRAIL_LOST)
            finding = compare_with_original(inquiry, candidate, *original);
    }
    return finding;
}

static void take_names(struct trail *trail, const struct log *log)
{
    const struct input *named = log->input ? log->input : log->live ? log->live->input : NULL;
    if (named)
        input_rename(trail->input, &named->names);
}

/* logrotate's `shred` overwrites an archive just before it deletes it, and a compression that we do
 * not know looks the same. Only a few odd bytes, or an input, are read once they have stayed. */
static bool is_unusable_archive(const struct inquiry *inquiry, const struct candidate *candidate)
{
    const struct sighting *sighting = candidate->sighting;
    if (!candidate->contents.is_noise || inquiry->tracker->job->rules->encoding ||
        sighting->name.hint < HINT_WEAK || sighting->log->known_since == NEVER)
        return false;
    return has_just_changed(sighting) ||
           (!sighting->is_input && sighting->look.size >= MIN_NOISE_SAMPLE);
}

/* For a file that holds nothing that we know. */
static void take_up(struct inquiry *inquiry, struct candidate *candidate)
{
    struct sighting *sighting = candidate->sighting;
    const struct contents *contents = &candidate->contents;
    const struct trail *old = sighting->trail;
    if (old && old->role == ROLE_READ && g_str_equal(old->log, sighting->log->path)) {
        give_trail(inquiry, candidate, NULL, ROLE_READ);
        return;
    }
    if (is_unusable_archive(inquiry, candidate)) {
        leave_for_later(candidate);
        return;
    }
    bool was_unseen = log_has_unseen_generation(inquiry->survey, sighting, contents->is_packed);
    if (!was_unseen && sighting->is_input && !log_has_archive(sighting))
        sighting_set_log(sighting, log_at(inquiry->survey, sighting->path));
    const struct log *log = sighting->log;
    struct trail *trail = give_trail(inquiry, candidate, NULL,
                                     was_unseen || sighting->is_input ? ROLE_READ : ROLE_IGNORED);
    trail->was_unseen = was_unseen;
    trail->is_placed = false;
    input_rename(trail->input, &sighting->input->names);
    if (was_unseen) {
        take_names(trail, log);
    } else if (log->input) {
        g_free(trail->input->names.stem);
        trail->input->names.stem = g_strdup(log->input->names.stem);
    }
}

static void settle(struct inquiry *inquiry, struct candidate *candidate)
{
    struct sighting *sighting = candidate->sighting;
    if (!sighting->log)
        return;
    struct trail *original = NULL;
    enum finding finding =
        candidate->was_copy ? FINDING_SAME : find_original(inquiry, candidate, &original);
    if (finding == FINDING_FAILED) {
        postpone(candidate);
    } else if (finding == FINDING_SAME) {
        if (original)
            sighting_set_log(sighting, log_at(inquiry->survey, original->log));
        struct trail *copy = give_trail(inquiry, candidate, NULL, ROLE_COPY);
        if (original)
            input_rename(copy->input, &original->input->names);
    } else {
        take_up(inquiry, candidate);
    }
}

/* The heirs that were just found may show what a log's archives are called. */
static void guess_by_pattern(struct inquiry *inquiry, struct candidate *candidate)
{
    struct sighting *sighting = candidate->sighting;
    if (sighting->trail || (sighting->log && (sighting->name.hint || sighting->log->trails->len)))
        return;
    struct log *log = log_by_pattern(inquiry->survey, sighting->path);
    if (log)
        sighting_set_log(sighting, log);
}

/* These two come first, so that the others can be compared with them. */
static void settle_if_live(struct inquiry *inquiry, struct candidate *candidate)
{
    if (sighting_is_live(candidate->sighting))
        settle(inquiry, candidate);
}

static void settle_if_temporary(struct inquiry *inquiry, struct candidate *candidate)
{
    if (candidate->sighting->name.is_temporary)
        settle(inquiry, candidate);
}

static void clear_candidate(void *candidate)
{
    g_array_unref(((struct candidate *)candidate)->matches);
}

/* Of several generations that begin with the same banner, the oldest is the one that we knew. */
static int oldest_first(const void *one, const void *other)
{
    const struct candidate *a = one, *b = other;
    return sighting_compare_age(a->sighting, a->contents.is_packed, b->sighting,
                                b->contents.is_packed);
}

typedef void step_function(struct inquiry *inquiry, struct candidate *candidate);

static void take_step(struct inquiry *inquiry, GArray *candidates, step_function *step)
{
    for (size_t i = 0; i < candidates->len; i++) {
        struct candidate *candidate = &g_array_index(candidates, struct candidate, i);
        if (!candidate->is_settled)
            step(inquiry, candidate);
    }
}

void survey_identify(struct survey *survey)
{
    static step_function *const steps[] = {
        inherit_as_archive, inherit_by_any_hint,   inherit_as_shorter_copy,
        examine_if_needed,  inherit_from_anywhere, guess_by_pattern,
        settle_if_live,     settle_if_temporary,   settle,
    };
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(struct candidate));
    g_array_set_clear_func(candidates, clear_candidate);
    for (size_t i = 0; i < survey->sightings->len; i++) {
        struct candidate candidate = { .sighting = survey->sightings->pdata[i] };
        if (candidate.sighting->is_undecided) {
            candidate.matches = g_array_new(false, false, sizeof(guint));
            g_array_append_val(candidates, candidate);
        }
    }
    if (!candidates->len)
        return;
    g_autoptr(GHashTable) at = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) orphans = g_ptr_array_new();
    g_autoptr(GPtrArray) strays = g_ptr_array_new();
    g_autoptr(GArray) contents = g_array_new(false, false, sizeof(struct fingerprint));
    struct inquiry inquiry = { survey, survey->tracker, at, orphans, contents, strays };
    gather(&inquiry);

    take_step(&inquiry, candidates, examine_if_likely);
    g_array_sort(candidates, oldest_first);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        take_step(&inquiry, candidates, steps[i]);
}
