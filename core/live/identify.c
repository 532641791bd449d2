/* Identifies the files that a rescan does not know by their inode. An orphan is a tracked log that
 * has lost its file; the file that takes it over, with its offset, is its heir. The tests, in
 * order:
 *
 *   a copy       x.gz, while the x that it is being made from is still there
 *   an heir      it begins with an orphan's content
 *   an heir      it is the start of that content, and was written before we read the rest
 *   a copy       it is the start of the live file, which copytruncate has yet to empty
 *   a generation its times show that it was written and rotated between two rescans
 *   a new log    any other input
 */
#include "core/live/found_files.h"

#include "core/base/os.h"
#include "core/input/listing/choice.h"

#include <inttypes.h>

/* A few short lines, such as a banner, may well open two different logs. */
enum { MIN_UNIQUE_LENGTH = 256 };
#define STILL_CHANGING (2 * G_TIME_SPAN_SECOND)

struct candidate {
    struct found_file *found_file;
    struct contents contents;
    GArray *matches; /* guint: the orphans whose content it begins with */
    bool was_copy;   /* it was a copy at the last rescan, and has not grown */
    bool is_examined, is_settled;
};

struct matching {
    struct rescan *rescan;
    struct tracker *tracker;
    GHashTable *at;     /* path -> struct found_file */
    GPtrArray *orphans; /* an element becomes NULL once its heir is found */
    GArray *contents;   /* struct fingerprint, of the orphans */
    GPtrArray
        *in_transit; /* the tracked logs that are still read, on their way to an archive's name */
};

static void note_if_in_transit(struct matching *matching, const struct found_file *found_file)
{
    if (found_file->tracked_log && found_file->tracked_log->stored.role == ROLE_READ &&
        !found_file_is_live(found_file) &&
        (found_file->name.is_temporary || found_file->name.hint < HINT_WEAK))
        g_ptr_array_add(matching->in_transit, found_file->tracked_log);
}

static void gather(struct matching *matching)
{
    const GPtrArray *tracked_logs = matching->tracker->tracked_logs,
                    *found_files = matching->rescan->found_files;
    for (size_t i = 0; i < tracked_logs->len; i++) {
        struct tracked_log *tracked_log = tracked_logs->pdata[i];
        if (tracked_log->location == TRACKED_LOG_HELD)
            g_ptr_array_add(matching->in_transit, tracked_log);
        if (tracked_log->stored.content.length && tracked_log_is_orphan(tracked_log)) {
            g_ptr_array_add(matching->orphans, tracked_log);
            g_array_append_val(matching->contents, tracked_log->stored.content);
        }
    }
    for (size_t i = 0; i < found_files->len; i++) {
        struct found_file *found_file = found_files->pdata[i];
        g_hash_table_insert(matching->at, found_file->path, found_file);
        note_if_in_transit(matching, found_file);
    }
}

static void leave_for_later(struct candidate *candidate)
{
    struct tracked_log *tracked_log = candidate->found_file->tracked_log;
    if (tracked_log && !candidate->was_copy) {
        tracked_log->is_due = false;
        tracked_log->verified = (struct file_look){ 0 };
    }
    candidate->is_settled = true;
}

/* A file that cannot be examined may be an orphan's heir, so its log is not judged yet. */
static void postpone(struct candidate *candidate)
{
    if (candidate->found_file->log)
        candidate->found_file->log->is_unsure = true;
    leave_for_later(candidate);
}

static struct tracked_log *give_tracked_log(struct matching *matching, struct candidate *candidate,
                                            struct tracked_log *orphan, enum role role)
{
    struct tracker *tracker = matching->tracker;
    struct found_file *found_file = candidate->found_file;
    struct tracked_log *tracked_log = orphan ? orphan : found_file->tracked_log;
    if (found_file->tracked_log && orphan) {
        tracker_lose(tracker, found_file->tracked_log);
        /* The file's own tracked log is emptied, so that no rescan matches it and the next forgets
         * it. */
        found_file->tracked_log->stored.content = (struct fingerprint){ 0 };
        found_file->tracked_log->stored.id = (struct file_id){ 0 };
        found_file->tracked_log->stored.is_accounted_for = true;
    }
    if (orphan) {
        tracker_lose(tracker, orphan);
    } else if (!tracked_log) {
        tracked_log = tracked_log_new(input_copy(found_file->input), found_file->path);
        g_ptr_array_add(tracker->tracked_logs, tracked_log);
    }
    if (!orphan)
        tracked_log_set_log(tracked_log, found_file->log->path);
    g_clear_pointer(&tracked_log->feed, block_source_free);

    const struct contents *contents = &candidate->contents;
    tracked_log->stored.is_finished &= tracked_log->stored.content.length == contents->whole.length;
    tracked_log->stored.role = role;
    tracked_log->stored.packed = contents->is_packed ? contents->raw : (struct fingerprint){ 0 };
    tracked_log->stored.is_cut_short = contents->is_damaged;
    tracked_log->stored.was_truncated = false;
    tracked_log->is_due = true;
    tracked_log->active_at = g_get_monotonic_time();
    tracked_log->verified = found_file->look;
    tracked_log_set_content(tracked_log, &contents->whole);
    found_file_attach(matching->rescan, found_file, tracked_log);
    note_if_in_transit(matching, found_file);
    tracker->has_changes = candidate->is_settled = true;
    return tracked_log;
}

/* The file whose name is this one's without .gz or the like; NULL if there is none. */
static struct found_file *uncompressed_file_of(const struct matching *matching,
                                               const struct found_file *found_file)
{
    g_autofree char *plain = archive_name_unpacked(found_file->path);
    struct found_file *source = g_hash_table_lookup(matching->at, plain);
    /* logrotate's `renamecopy` moves the live file to x.tmp, beside a new x. */
    bool is_moved = source && found_file->name.is_temporary && found_file_is_live(source);
    return source == found_file || !found_file->log || is_moved ? NULL : source;
}

static enum finding compare_with_source(struct matching *matching,
                                        const struct candidate *candidate,
                                        const struct found_file *source)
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
    /* The source may have been shredded just now: rescan again, so that this file takes over. */
    if (finding == FINDING_DIFFERENT &&
        (!file_look(fd, NULL, &look) || look.changed != source->look.changed ||
         (source->tracked_log && tracked_log_verify(source->tracked_log, fd) != FINDING_SAME))) {
        matching->tracker->wants_rescan = true;
        finding = FINDING_FAILED;
    }
    os_close(fd);
    return finding;
}

static bool read_contents(struct matching *matching, struct candidate *candidate)
{
    struct tracker *tracker = matching->tracker;
    struct found_file *found_file = candidate->found_file;
    int fd;
    struct file_id id = found_file->look.id;
    if (tracker_open_file(tracker, found_file->input, &id, &fd, &found_file->look) != FINDING_SAME)
        return false;
    found_file->input->size = found_file->look.size;
    bool needs_no_unpacking = !found_file->is_input && found_file->log &&
                              found_file->log->known_since == NEVER && !matching->orphans->len &&
                              !uncompressed_file_of(matching, found_file);
    enum finding finding = contents_examine(
        found_file->input, fd, found_file->look.size, tracker->job->limits.max_record,
        needs_no_unpacking ? NULL : matching->contents, candidate->matches, &candidate->contents);
    if (finding == FINDING_SAME) /* it may have been overwritten between its two ends' reads */
        finding = fingerprint_holds(fd, &candidate->contents.raw);
    if (finding == FINDING_SAME && found_file->tracked_log) /* it may have been truncated since */
        finding = tracked_log_verify(found_file->tracked_log, fd);
    if (finding == FINDING_FAILED)
        tracker_cannot_read(tracker, found_file->input);
    tracker->wants_rescan |= finding == FINDING_DIFFERENT;
    os_close(fd);
    return finding == FINDING_SAME;
}

static bool has_just_changed(const struct found_file *found_file)
{
    return imaxabs(g_get_real_time() - found_file->look.changed / 1000) < STILL_CHANGING;
}

static void examine(struct matching *matching, struct candidate *candidate)
{
    struct found_file *found_file = candidate->found_file;
    const struct found_file *source = uncompressed_file_of(matching, found_file);
    if (candidate->is_examined)
        return;
    candidate->is_examined = true;
    /* An archive that is still growing waits: unpacking it at each rescan would delay reading. */
    if (source && source->tracked_log && matching->tracker->options->follows &&
        has_just_changed(found_file)) {
        leave_for_later(candidate);
        return;
    }
    if (!read_contents(matching, candidate)) {
        postpone(candidate);
        return;
    }
    const struct tracked_log *old = found_file->tracked_log;
    candidate->was_copy = old && old->stored.role == ROLE_COPY &&
                          old->stored.content.length == candidate->contents.whole.length;
    enum finding finding =
        source ? compare_with_source(matching, candidate, source) : FINDING_DIFFERENT;
    if (finding == FINDING_SAME) {
        if (source->tracked_log)
            found_file_set_log(found_file, source->log);
        give_tracked_log(matching, candidate, NULL, ROLE_COPY);
    } else if (finding == FINDING_FAILED) {
        postpone(candidate);
    }
}

static void examine_if_likely(struct matching *matching, struct candidate *candidate)
{
    if (candidate->found_file->log)
        examine(matching, candidate);
}

/* A file whose name says nothing is opened only while a log's last generation is still missing. */
static void examine_if_needed(struct matching *matching, struct candidate *candidate)
{
    for (size_t i = 0; i < matching->orphans->len && !candidate->is_examined; i++) {
        const struct tracked_log *orphan = matching->orphans->pdata[i];
        if (orphan && orphan->stored.role == ROLE_READ && !orphan->stored.is_accounted_for)
            examine(matching, candidate);
    }
    candidate->is_settled |= !candidate->is_examined;
}

/* How well the file's name and place fit an archive of the orphan. */
static enum name_hint hint_at(const struct found_file *found_file, const struct tracked_log *orphan)
{
    enum name_hint hint = archive_name_of(found_file->path, orphan->stored.log).hint;
    if (found_file->log && g_str_equal(found_file->log->path, orphan->stored.log))
        return hint;
    if (g_str_equal(found_file->path, orphan->stored.path))
        return HINT_WEAK;
    return found_file_is_live(found_file) ? HINT_NONE : MIN(hint, HINT_FAINT);
}

static bool may_inherit(const struct candidate *candidate, const struct tracked_log *orphan,
                        enum name_hint least)
{
    const struct found_file *found_file = candidate->found_file;
    uint64_t length = candidate->contents.whole.length;
    enum name_hint hint = hint_at(found_file, orphan);
    bool same_path = g_str_equal(orphan->stored.path, found_file->path);
    bool is_unique = orphan->stored.content.length >= MIN_UNIQUE_LENGTH;
    if (hint < least || (!hint && orphan->stored.role != ROLE_READ))
        return false;
    if (!same_path && g_str_equal(found_file->path, orphan->stored.log))
        return false; /* rotation never leads back to the live name */
    if (orphan->stored.was_truncated && file_id_equal(&orphan->stored.id, &found_file->look.id))
        return false;
    if (orphan->location == TRACKED_LOG_HELD && length < orphan->verified.size)
        return false; /* the deleted file has more */
    if (orphan->stored.role != ROLE_READ)
        return orphan->stored.role == ROLE_IGNORED ? !found_file->is_input
                                                   : length == orphan->stored.content.length;
    /* app-error.log may begin as app.log does, but an archive is made after the log was seen. */
    if (!hint && !found_file->is_input &&
        ((found_file->look.id.born &&
          found_file->look.id.born < orphan->stored.filled_at - CLOCK_TICK) ||
         !(is_unique || candidate->contents.is_packed)))
        return false;
    return !orphan->stored.lost_at || same_path || is_unique ||
           (hint && !orphan->stored.is_accounted_for);
}

static bool has_better_claim(const struct tracked_log *one, const struct tracked_log *other,
                             const char *path)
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
            (!best || has_better_claim(*orphan, *best, candidate->found_file->path)))
            best = orphan;
    }
    if (best) {
        struct tracked_log *orphan = g_steal_pointer(best);
        give_tracked_log(matching, candidate, orphan, orphan->stored.role);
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
    const struct found_file *found_file = candidate->found_file;
    const struct fingerprint *whole = &candidate->contents.whole;
    for (size_t i = 0; i < matching->orphans->len && !found_file_is_live(found_file); i++) {
        struct tracked_log *orphan = matching->orphans->pdata[i];
        if (orphan && whole->first_line && whole->first_line == orphan->stored.content.first_line &&
            whole->length < orphan->stored.content.length &&
            found_file->look.modified <= orphan->stored.seen_at &&
            orphan->location == TRACKED_LOG_LOST && !orphan->stored.lost_at &&
            orphan->stored.role == ROLE_READ && hint_at(found_file, orphan)) {
            matching->orphans->pdata[i] = NULL;
            bool has_changes = input_encoding(matching->tracker->job->rules, orphan->input) ||
                               whole->length > orphan->stored.offset;
            give_tracked_log(matching, candidate, orphan, has_changes ? ROLE_READ : ROLE_COPY);
            return;
        }
    }
}

static enum finding compare_with_original(struct matching *matching,
                                          const struct candidate *candidate,
                                          struct tracked_log *original)
{
    struct tracker *tracker = matching->tracker;
    const struct fingerprint *whole = &candidate->contents.whole;
    int64_t born = candidate->found_file->look.id.born;
    /* A file that is compressed as soon as it is rotated may be no older than its copy, as far as
     * the clock shows, and the start of that copy may give no text yet. */
    bool is_being_packed = candidate->contents.is_packed &&
                           (original->location == TRACKED_LOG_HELD ||
                            !g_str_equal(original->stored.path, original->stored.log));
    if (original->stored.role != ROLE_READ || tracked_log_is_packed(original) ||
        original == candidate->found_file->tracked_log ||
        (!whole->length && !(is_being_packed && candidate->contents.is_damaged)) ||
        (born && born + is_being_packed <= original->stored.id.born))
        return FINDING_DIFFERENT;
    if (tracker_open(tracker, original) != FINDING_SAME)
        return FINDING_FAILED;
    enum finding finding = fingerprint_holds(original->fd, whole);
    /* If the original has just been truncated, the next rescan makes the copy its heir. */
    enum finding intact = tracked_log_verify(original, original->fd);
    if (finding == FINDING_FAILED || intact == FINDING_FAILED)
        tracker_cannot_read(tracker, original->input);
    tracker->wants_rescan |= intact == FINDING_DIFFERENT;
    if (finding == FINDING_SAME && !original->stored.content.length)
        tracked_log_set_content(original, whole);
    return intact == FINDING_SAME ? finding : FINDING_FAILED;
}

static enum finding find_original(struct matching *matching, const struct candidate *candidate,
                                  struct tracked_log **original)
{
    const struct found_file *found_file = candidate->found_file;
    if (found_file_is_live(found_file))
        return FINDING_DIFFERENT;
    *original = found_file->log->live ? found_file->log->live->tracked_log : NULL;
    enum finding finding =
        *original ? compare_with_original(matching, candidate, *original) : FINDING_DIFFERENT;
    for (size_t i = 0; finding == FINDING_DIFFERENT && i < matching->in_transit->len; i++) {
        *original = matching->in_transit->pdata[i];
        if (hint_at(found_file, *original) && (*original)->location != TRACKED_LOG_LOST)
            finding = compare_with_original(matching, candidate, *original);
    }
    return finding;
}

static void take_names(struct tracked_log *tracked_log, const struct log *log)
{
    const struct input *named = log->input ? log->input : log->live ? log->live->input : NULL;
    if (named)
        input_rename(tracked_log->input, &named->names);
}

/* logrotate's `shred` overwrites an archive just before it deletes it, and a compression that we do
 * not know looks the same. Only a few odd bytes, or an input, are read once they have stayed. */
static bool is_unusable_archive(const struct matching *matching, const struct candidate *candidate)
{
    const struct found_file *found_file = candidate->found_file;
    if (!candidate->contents.is_noise ||
        input_encoding(matching->tracker->job->rules, found_file->input) ||
        found_file->name.hint < HINT_WEAK || found_file->log->known_since == NEVER)
        return false;
    return has_just_changed(found_file) ||
           (!found_file->is_input && found_file->look.size >= MIN_NOISE_SAMPLE);
}

/* Gives a tracked log to a file whose content is new, and decides its log and whether it is read.
 */
static void add_new_content(struct matching *matching, struct candidate *candidate)
{
    struct found_file *found_file = candidate->found_file;
    const struct contents *contents = &candidate->contents;
    const struct tracked_log *old = found_file->tracked_log;
    if (old && old->stored.role == ROLE_READ &&
        g_str_equal(old->stored.log, found_file->log->path)) {
        give_tracked_log(matching, candidate, NULL, ROLE_READ);
        return;
    }
    if (is_unusable_archive(matching, candidate)) {
        leave_for_later(candidate);
        return;
    }
    bool was_unseen = log_has_unseen_generation(matching->rescan, found_file, contents->is_packed);
    if (!was_unseen && found_file->is_input && !log_has_archive(found_file))
        found_file_set_log(found_file, log_at(matching->rescan, found_file->path));
    const struct log *log = found_file->log;
    struct tracked_log *tracked_log = give_tracked_log(
        matching, candidate, NULL, was_unseen || found_file->is_input ? ROLE_READ : ROLE_IGNORED);
    tracked_log->was_unseen = was_unseen;
    tracked_log->is_placed = false;
    input_rename(tracked_log->input, &found_file->input->names);
    if (was_unseen) {
        take_names(tracked_log, log);
    } else if (log->input) {
        g_free(tracked_log->input->names.stem);
        tracked_log->input->names.stem = g_strdup(log->input->names.stem);
    }
}

static void settle(struct matching *matching, struct candidate *candidate)
{
    struct found_file *found_file = candidate->found_file;
    if (!found_file->log)
        return;
    struct tracked_log *original = NULL;
    enum finding finding =
        candidate->was_copy ? FINDING_SAME : find_original(matching, candidate, &original);
    if (finding == FINDING_FAILED) {
        postpone(candidate);
    } else if (finding == FINDING_SAME) {
        if (original)
            found_file_set_log(found_file, log_at(matching->rescan, original->stored.log));
        struct tracked_log *copy = give_tracked_log(matching, candidate, NULL, ROLE_COPY);
        if (original)
            input_rename(copy->input, &original->input->names);
    } else {
        add_new_content(matching, candidate);
    }
}

/* The heirs that were just found may show what a log's archives are called. */
static void guess_by_pattern(struct matching *matching, struct candidate *candidate)
{
    struct found_file *found_file = candidate->found_file;
    if (found_file->tracked_log ||
        (found_file->log && (found_file->name.hint || found_file->log->tracked_logs->len)))
        return;
    struct log *log = log_by_pattern(matching->rescan, found_file->path);
    if (log)
        found_file_set_log(found_file, log);
}

/* Live and temporary files get their tracked logs first, since other files may be copies of them.
 */
static void settle_if_live(struct matching *matching, struct candidate *candidate)
{
    if (found_file_is_live(candidate->found_file))
        settle(matching, candidate);
}

static void settle_if_temporary(struct matching *matching, struct candidate *candidate)
{
    if (candidate->found_file->name.is_temporary)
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
    return found_file_compare_age(a->found_file, a->contents.is_packed, b->found_file,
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

void rescan_identify(struct rescan *rescan)
{
    static step_function *const steps[] = {
        inherit_as_archive, inherit_by_any_hint,   inherit_as_shorter_copy,
        examine_if_needed,  inherit_from_anywhere, guess_by_pattern,
        settle_if_live,     settle_if_temporary,   settle,
    };
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(struct candidate));
    g_array_set_clear_func(candidates, clear_candidate);
    for (size_t i = 0; i < rescan->found_files->len; i++) {
        struct candidate candidate = { .found_file = rescan->found_files->pdata[i] };
        if (candidate.found_file->is_undecided) {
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
    struct matching matching = { rescan, rescan->tracker, at, orphans, contents, in_transit };
    gather(&matching);

    take_step(&matching, candidates, examine_if_likely);
    g_array_sort(candidates, oldest_first);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        take_step(&matching, candidates, steps[i]);
}
