/* Identifies the files that a survey does not know by their inode. An orphan is a trail that has
 * lost its file; the file that takes it over, with its offset, is its heir. The tests, in order:
 *
 *   a copy       x.gz, while the x that it is being made from is still there
 *   an heir      it begins with an orphan's content
 *   an heir      it is the start of that content, and was written before we read the rest
 *   a copy       it is the start of the live file, which copytruncate has yet to empty
 *   a generation its times show that it was written and rotated between two surveys
 *   a new log    any other input
 */
#include "core/live/sightings.h"

#include "core/base/os.h"

#include <inttypes.h>

/* A few short lines, such as a banner, may well open two different logs. */
enum { MIN_UNIQUE_LENGTH = 256 };
#define STILL_CHANGING (2 * G_TIME_SPAN_SECOND)

struct candidate {
    struct sighting *sighting;
    struct contents contents;
    GArray *matches; /* guint: the orphans whose content it begins with */
    bool was_copy;   /* it was a copy at the last survey, and has not grown */
    bool is_examined, is_settled;
};

struct matching {
    struct survey *survey;
    struct tracker *tracker;
    GHashTable *at;        /* path -> struct sighting */
    GPtrArray *orphans;    /* an element becomes NULL once its heir is found */
    GArray *contents;      /* struct fingerprint, of the orphans */
    GPtrArray *in_transit; /* the trails that are still read, on their way to an archive's name */
};

static void note_if_in_transit(struct matching *matching, const struct sighting *sighting)
{
    if (sighting->trail && sighting->trail->stored.role == ROLE_READ &&
        !sighting_is_live(sighting) &&
        (sighting->name.is_temporary || sighting->name.hint < HINT_WEAK))
        g_ptr_array_add(matching->in_transit, sighting->trail);
}

static void gather(struct matching *matching)
{
    const GPtrArray *trails = matching->tracker->trails, *sightings = matching->survey->sightings;
    for (size_t i = 0; i < trails->len; i++) {
        struct trail *trail = trails->pdata[i];
        if (trail->whereabouts == TRAIL_HELD)
            g_ptr_array_add(matching->in_transit, trail);
        if (trail->stored.content.length && trail_is_orphan(trail)) {
            g_ptr_array_add(matching->orphans, trail);
            g_array_append_val(matching->contents, trail->stored.content);
        }
    }
    for (size_t i = 0; i < sightings->len; i++) {
        struct sighting *sighting = sightings->pdata[i];
        g_hash_table_insert(matching->at, sighting->path, sighting);
        note_if_in_transit(matching, sighting);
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

/* A file that cannot be examined may be an orphan's heir, so its log is not judged yet. */
static void postpone(struct candidate *candidate)
{
    if (candidate->sighting->log)
        candidate->sighting->log->is_unsure = true;
    leave_for_later(candidate);
}

static struct trail *give_trail(struct matching *matching, struct candidate *candidate,
                                struct trail *orphan, enum role role)
{
    struct tracker *tracker = matching->tracker;
    struct sighting *sighting = candidate->sighting;
    struct trail *trail = orphan ? orphan : sighting->trail;
    if (sighting->trail && orphan) {
        tracker_lose(tracker, sighting->trail);
        /* The file's own trail is emptied, so that no survey matches it and the next forgets it. */
        sighting->trail->stored.content = (struct fingerprint){ 0 };
        sighting->trail->stored.id = (struct file_id){ 0 };
        sighting->trail->stored.is_accounted_for = true;
    }
    if (orphan) {
        tracker_lose(tracker, orphan);
    } else if (!trail) {
        trail = trail_new(input_copy(sighting->input), sighting->path);
        g_ptr_array_add(tracker->trails, trail);
    }
    if (!orphan)
        trail_set_log(trail, sighting->log->path);
    g_clear_pointer(&trail->feed, block_source_free);

    const struct contents *contents = &candidate->contents;
    trail->stored.is_finished &= trail->stored.content.length == contents->whole.length;
    trail->stored.role = role;
    trail->stored.packed = contents->is_packed ? contents->raw : (struct fingerprint){ 0 };
    trail->stored.is_cut_short = contents->is_damaged;
    trail->stored.was_truncated = false;
    trail->is_due = true;
    trail->active_at = g_get_monotonic_time();
    trail->verified = sighting->look;
    trail_set_content(trail, &contents->whole);
    sighting_attach(matching->survey, sighting, trail);
    note_if_in_transit(matching, sighting);
    tracker->has_news = candidate->is_settled = true;
    return trail;
}

/* The file whose name is this one's without .gz or the like; NULL if there is none. */
static struct sighting *uncompressed_file_of(const struct matching *matching,
                                             const struct sighting *sighting)
{
    g_autofree char *plain = archive_name_unpacked(sighting->path);
    struct sighting *source = g_hash_table_lookup(matching->at, plain);
    /* logrotate's `renamecopy` moves the live file to x.tmp, beside a new x. */
    bool is_moved = source && sighting->name.is_temporary && sighting_is_live(source);
    return source == sighting || !sighting->log || is_moved ? NULL : source;
}

static enum finding compare_with_source(struct matching *matching,
                                        const struct candidate *candidate,
                                        const struct sighting *source)
{
    int fd;
    struct file_look look;
    enum finding finding =
        tracker_open_file(matching->tracker, source->input, &source->look.id, &fd, &look);
    if (finding != FINDING_SAME)
        return FINDING_FAILED;
    finding = fingerprint_holds(fd, &candidate->contents.whole);
    if (finding == FINDING_FAILED)
        tracker_cannot_read(matching->tracker, source->input);
    /* The source may have been shredded just now: survey again, so that this file takes over. */
    if (finding == FINDING_DIFFERENT &&
        (!file_look(fd, NULL, &look) || look.changed != source->look.changed ||
         (source->trail && trail_verify(source->trail, fd) != FINDING_SAME))) {
        matching->tracker->wants_survey = true;
        finding = FINDING_FAILED;
    }
    os_close(fd);
    return finding;
}

static bool read_contents(struct matching *matching, struct candidate *candidate)
{
    struct tracker *tracker = matching->tracker;
    struct sighting *sighting = candidate->sighting;
    int fd;
    struct file_id id = sighting->look.id;
    if (tracker_open_file(tracker, sighting->input, &id, &fd, &sighting->look) != FINDING_SAME)
        return false;
    sighting->input->size = sighting->look.size;
    bool needs_no_unpacking = !sighting->is_input && sighting->log &&
                              sighting->log->known_since == NEVER && !matching->orphans->len &&
                              !uncompressed_file_of(matching, sighting);
    enum finding finding = contents_examine(
        sighting->input, fd, sighting->look.size, tracker->job->max_record,
        needs_no_unpacking ? NULL : matching->contents, candidate->matches, &candidate->contents);
    if (finding == FINDING_SAME && sighting->trail) /* it may have been truncated since */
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

static void examine(struct matching *matching, struct candidate *candidate)
{
    struct sighting *sighting = candidate->sighting;
    const struct sighting *source = uncompressed_file_of(matching, sighting);
    if (candidate->is_examined)
        return;
    candidate->is_examined = true;
    /* An archive that is still growing waits: unpacking it at each survey would delay reading. */
    if (source && source->trail && matching->tracker->options->follows &&
        has_just_changed(sighting)) {
        leave_for_later(candidate);
        return;
    }
    if (!read_contents(matching, candidate)) {
        postpone(candidate);
        return;
    }
    const struct trail *old = sighting->trail;
    candidate->was_copy = old && old->stored.role == ROLE_COPY &&
                          old->stored.content.length == candidate->contents.whole.length;
    enum finding finding =
        source ? compare_with_source(matching, candidate, source) : FINDING_DIFFERENT;
    if (finding == FINDING_SAME) {
        if (source->trail)
            sighting_set_log(sighting, source->log);
        give_trail(matching, candidate, NULL, ROLE_COPY);
    } else if (finding == FINDING_FAILED) {
        postpone(candidate);
    }
}

static void examine_if_likely(struct matching *matching, struct candidate *candidate)
{
    if (candidate->sighting->log)
        examine(matching, candidate);
}

/* A file whose name says nothing is opened only while a log's last generation is still missing. */
static void examine_if_needed(struct matching *matching, struct candidate *candidate)
{
    for (size_t i = 0; i < matching->orphans->len && !candidate->is_examined; i++) {
        const struct trail *orphan = matching->orphans->pdata[i];
        if (orphan && orphan->stored.role == ROLE_READ && !orphan->stored.is_accounted_for)
            examine(matching, candidate);
    }
    candidate->is_settled |= !candidate->is_examined;
}

/* How well the file's name and place fit an archive of the orphan. */
static enum name_hint hint_at(const struct sighting *sighting, const struct trail *orphan)
{
    enum name_hint hint = archive_name_of(sighting->path, orphan->stored.log).hint;
    if (sighting->log && g_str_equal(sighting->log->path, orphan->stored.log))
        return hint;
    if (g_str_equal(sighting->path, orphan->stored.path))
        return HINT_WEAK;
    return sighting_is_live(sighting) ? HINT_NONE : MIN(hint, HINT_FAINT);
}

static bool may_inherit(const struct candidate *candidate, const struct trail *orphan,
                        enum name_hint least)
{
    const struct sighting *sighting = candidate->sighting;
    uint64_t length = candidate->contents.whole.length;
    enum name_hint hint = hint_at(sighting, orphan);
    bool same_path = g_str_equal(orphan->stored.path, sighting->path);
    bool is_unique = orphan->stored.content.length >= MIN_UNIQUE_LENGTH;
    if (hint < least || (!hint && orphan->stored.role != ROLE_READ))
        return false;
    if (!same_path && g_str_equal(sighting->path, orphan->stored.log))
        return false; /* rotation never leads back to the live name */
    if (orphan->stored.was_truncated && file_id_equal(&orphan->stored.id, &sighting->look.id))
        return false;
    if (orphan->whereabouts == TRAIL_HELD && length < orphan->verified.size)
        return false; /* the deleted file has more */
    if (orphan->stored.role != ROLE_READ)
        return orphan->stored.role == ROLE_IGNORED ? !sighting->is_input
                                                   : length == orphan->stored.content.length;
    /* app-error.log may begin as app.log does, but an archive is made after the log was seen. */
    if (!hint && !sighting->is_input &&
        ((sighting->look.id.born &&
          sighting->look.id.born < orphan->stored.filled_at - CLOCK_TICK) ||
         !(is_unique || candidate->contents.is_packed)))
        return false;
    return !orphan->stored.lost_at || same_path || is_unique ||
           (hint && !orphan->stored.is_accounted_for);
}

static bool has_better_claim(const struct trail *one, const struct trail *other, const char *path)
{
    if ((one->stored.role == ROLE_READ) != (other->stored.role == ROLE_READ))
        return one->stored.role == ROLE_READ;
    if (one->stored.content.length != other->stored.content.length)
        return one->stored.content.length > other->stored.content.length;
    return g_str_equal(one->stored.path, path) || (!one->stored.lost_at && other->stored.lost_at);
}

static void inherit(struct matching *matching, struct candidate *candidate, enum name_hint least)
{
    void **best = NULL;
    for (size_t i = 0; i < candidate->matches->len; i++) {
        void **orphan = &matching->orphans->pdata[g_array_index(candidate->matches, guint, i)];
        if (*orphan && may_inherit(candidate, *orphan, least) &&
            (!best || has_better_claim(*orphan, *best, candidate->sighting->path)))
            best = orphan;
    }
    if (best) {
        struct trail *orphan = g_steal_pointer(best);
        give_trail(matching, candidate, orphan, orphan->stored.role);
    }
}

static void inherit_as_archive(struct matching *matching, struct candidate *candidate)
{
    inherit(matching, candidate, HINT_STRONG);
}

static void inherit_by_any_hint(struct matching *matching, struct candidate *candidate)
{
    inherit(matching, candidate, HINT_FAINT);
}

static void inherit_from_anywhere(struct matching *matching, struct candidate *candidate)
{
    inherit(matching, candidate, HINT_NONE);
}

/* Lines that arrive between copytruncate's copy and its truncation can reach us and not the copy. A
 * later log that merely begins alike was written after we last saw this one. */
static void inherit_as_shorter_copy(struct matching *matching, struct candidate *candidate)
{
    const struct sighting *sighting = candidate->sighting;
    const struct fingerprint *whole = &candidate->contents.whole;
    for (size_t i = 0; i < matching->orphans->len && !sighting_is_live(sighting); i++) {
        struct trail *orphan = matching->orphans->pdata[i];
        if (orphan && whole->first_line && whole->first_line == orphan->stored.content.first_line &&
            whole->length < orphan->stored.content.length &&
            sighting->look.modified <= orphan->stored.seen_at &&
            orphan->whereabouts == TRAIL_LOST && !orphan->stored.lost_at &&
            orphan->stored.role == ROLE_READ && hint_at(sighting, orphan)) {
            matching->orphans->pdata[i] = NULL;
            bool has_news =
                matching->tracker->job->rules->encoding || whole->length > orphan->stored.offset;
            give_trail(matching, candidate, orphan, has_news ? ROLE_READ : ROLE_COPY);
            return;
        }
    }
}

static enum finding compare_with_original(struct matching *matching,
                                          const struct candidate *candidate, struct trail *original)
{
    struct tracker *tracker = matching->tracker;
    const struct fingerprint *whole = &candidate->contents.whole;
    int64_t born = candidate->sighting->look.id.born;
    /* A file that is compressed as soon as it is rotated may be no older than its copy, as far as
     * the clock shows, and the start of that copy may give no text yet. */
    bool is_being_packed = candidate->contents.is_packed &&
                           (original->whereabouts == TRAIL_HELD ||
                            !g_str_equal(original->stored.path, original->stored.log));
    if (original->stored.role != ROLE_READ || trail_is_packed(original) ||
        original == candidate->sighting->trail ||
        (!whole->length && !(is_being_packed && candidate->contents.is_damaged)) ||
        (born && born + is_being_packed <= original->stored.id.born))
        return FINDING_DIFFERENT;
    if (tracker_open(tracker, original) != FINDING_SAME)
        return FINDING_FAILED;
    enum finding finding = fingerprint_holds(original->fd, whole);
    /* If the original has just been truncated, the next survey makes the copy its heir. */
    enum finding intact = trail_verify(original, original->fd);
    if (finding == FINDING_FAILED || intact == FINDING_FAILED)
        tracker_cannot_read(tracker, original->input);
    tracker->wants_survey |= intact == FINDING_DIFFERENT;
    if (finding == FINDING_SAME && !original->stored.content.length)
        trail_set_content(original, whole);
    return intact == FINDING_SAME ? finding : FINDING_FAILED;
}

static enum finding find_original(struct matching *matching, const struct candidate *candidate,
                                  struct trail **original)
{
    const struct sighting *sighting = candidate->sighting;
    if (sighting_is_live(sighting))
        return FINDING_DIFFERENT;
    *original = sighting->log->live ? sighting->log->live->trail : NULL;
    enum finding finding =
        *original ? compare_with_original(matching, candidate, *original) : FINDING_DIFFERENT;
    for (size_t i = 0; finding == FINDING_DIFFERENT && i < matching->in_transit->len; i++) {
        *original = matching->in_transit->pdata[i];
        if (hint_at(sighting, *original) && (*original)->whereabouts != TRAIL_LOST)
            finding = compare_with_original(matching, candidate, *original);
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
static bool is_unusable_archive(const struct matching *matching, const struct candidate *candidate)
{
    const struct sighting *sighting = candidate->sighting;
    if (!candidate->contents.is_noise || matching->tracker->job->rules->encoding ||
        sighting->name.hint < HINT_WEAK || sighting->log->known_since == NEVER)
        return false;
    return has_just_changed(sighting) ||
           (!sighting->is_input && sighting->look.size >= MIN_NOISE_SAMPLE);
}

/* Gives a trail to a file whose content is new, and decides its log and whether it is read. */
static void add_new_content(struct matching *matching, struct candidate *candidate)
{
    struct sighting *sighting = candidate->sighting;
    const struct contents *contents = &candidate->contents;
    const struct trail *old = sighting->trail;
    if (old && old->stored.role == ROLE_READ && g_str_equal(old->stored.log, sighting->log->path)) {
        give_trail(matching, candidate, NULL, ROLE_READ);
        return;
    }
    if (is_unusable_archive(matching, candidate)) {
        leave_for_later(candidate);
        return;
    }
    bool was_unseen = log_has_unseen_generation(matching->survey, sighting, contents->is_packed);
    if (!was_unseen && sighting->is_input && !log_has_archive(sighting))
        sighting_set_log(sighting, log_at(matching->survey, sighting->path));
    const struct log *log = sighting->log;
    struct trail *trail = give_trail(matching, candidate, NULL,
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

static void settle(struct matching *matching, struct candidate *candidate)
{
    struct sighting *sighting = candidate->sighting;
    if (!sighting->log)
        return;
    struct trail *original = NULL;
    enum finding finding =
        candidate->was_copy ? FINDING_SAME : find_original(matching, candidate, &original);
    if (finding == FINDING_FAILED) {
        postpone(candidate);
    } else if (finding == FINDING_SAME) {
        if (original)
            sighting_set_log(sighting, log_at(matching->survey, original->stored.log));
        struct trail *copy = give_trail(matching, candidate, NULL, ROLE_COPY);
        if (original)
            input_rename(copy->input, &original->input->names);
    } else {
        add_new_content(matching, candidate);
    }
}

/* The heirs that were just found may show what a log's archives are called. */
static void guess_by_pattern(struct matching *matching, struct candidate *candidate)
{
    struct sighting *sighting = candidate->sighting;
    if (sighting->trail || (sighting->log && (sighting->name.hint || sighting->log->trails->len)))
        return;
    struct log *log = log_by_pattern(matching->survey, sighting->path);
    if (log)
        sighting_set_log(sighting, log);
}

/* Live and temporary files get their trails first, since other files may be copies of them. */
static void settle_if_live(struct matching *matching, struct candidate *candidate)
{
    if (sighting_is_live(candidate->sighting))
        settle(matching, candidate);
}

static void settle_if_temporary(struct matching *matching, struct candidate *candidate)
{
    if (candidate->sighting->name.is_temporary)
        settle(matching, candidate);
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

typedef void step_function(struct matching *matching, struct candidate *candidate);

static void take_step(struct matching *matching, GArray *candidates, step_function *step)
{
    for (size_t i = 0; i < candidates->len; i++) {
        struct candidate *candidate = &g_array_index(candidates, struct candidate, i);
        if (!candidate->is_settled)
            step(matching, candidate);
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
    g_autoptr(GPtrArray) in_transit = g_ptr_array_new();
    g_autoptr(GArray) contents = g_array_new(false, false, sizeof(struct fingerprint));
    struct matching matching = { survey, survey->tracker, at, orphans, contents, in_transit };
    gather(&matching);

    take_step(&matching, candidates, examine_if_likely);
    g_array_sort(candidates, oldest_first);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        take_step(&matching, candidates, steps[i]);
}
