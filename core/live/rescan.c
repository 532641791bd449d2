/* tracker_rescan: matching the tracked logs with the files that are there now. */
#include "core/live/found_files.h"

enum {
    MAX_LISTINGS = 5,
    MAX_RESCANS = 4,
    MAX_LOSSES = 32, /* to remember, of logs that may yet turn up again */
};

static bool is_unchanged(const struct file_look *before, const struct file_look *now)
{
    return before->size == now->size && before->changed == now->changed;
}

static void note_truncation(struct tracker *tracker, struct tracked_log *tracked_log)
{
    if (tracked_log->stored.role == ROLE_READ && !tracked_log->truncated_name &&
        g_str_equal(tracked_log->stored.path, tracked_log->stored.log))
        tracked_log->truncated_name = g_strdup(tracked_log->input->name);
    /* The feed stays, because it may hold a last record that is in no file any more. */
    struct block_source *feed = g_steal_pointer(&tracked_log->feed);
    tracker_lose(tracker, tracked_log);
    tracked_log->feed = feed;
    tracked_log->stored.was_truncated = tracker->has_changes = true;
}

/* Returns true if the file turned out to hold something else. */
static bool check(struct tracker *tracker, struct found_file *found_file)
{
    struct tracked_log *tracked_log = found_file->tracked_log;
    if (is_unchanged(&tracked_log->verified, &found_file->look) ||
        tracker_open(tracker, tracked_log) != FINDING_SAME)
        return false;
    enum finding finding = tracked_log_verify(tracked_log, tracked_log->fd);
    if (tracked_log->stored.role != ROLE_READ || tracked_log_is_packed(tracked_log))
        tracker_close(tracker, tracked_log);
    if (finding == FINDING_FAILED) {
        tracker_cannot_read(tracker, tracked_log->input);
        return false;
    }
    bool was_repacked = tracked_log_is_packed(tracked_log) &&
                        tracked_log->stored.packed.length != found_file->look.size;
    /* An archive whose size changed is marked lost, so it is identified again and keeps its offset.
     */
    if (finding == FINDING_DIFFERENT)
        note_truncation(tracker, tracked_log);
    else if (was_repacked && tracked_log->stored.role == ROLE_READ)
        tracker_lose(tracker, tracked_log);
    if (tracked_log->location == TRACKED_LOG_LOST) {
        found_file->tracked_log = NULL;
        return finding == FINDING_DIFFERENT;
    }
    bool has_grown = was_repacked || (!tracked_log_is_packed(tracked_log) &&
                                      found_file->look.size > tracked_log->stored.content.length);
    found_file->is_undecided =
        has_grown &&
        (tracked_log->stored.role == ROLE_COPY || !tracked_log->stored.content.length ||
         (tracked_log->stored.role == ROLE_READ && tracked_log->stored.offset == 0));
    if (!found_file->is_undecided)
        tracked_log->verified = found_file->look;
    tracked_log->is_due = true;
    return false;
}

/* Returns true if the tracked log has only now left the inputs, or been deleted. */
static bool locate_unlisted(struct tracker *tracker, struct tracked_log *tracked_log)
{
    struct file_look look;
    if (tracked_log->stored.role == ROLE_READ && tracked_log->fd >= 0 &&
        file_look(tracked_log->fd, NULL, &look)) {
        bool has_left = tracked_log->location != TRACKED_LOG_HELD ||
                        look.is_deleted != tracked_log->verified.is_deleted;
        tracked_log->is_due |= !is_unchanged(&tracked_log->verified, &look);
        tracked_log->verified = look;
        tracked_log->location = TRACKED_LOG_HELD;
        if (tracked_log_verify(tracked_log, tracked_log->fd) == FINDING_DIFFERENT)
            note_truncation(tracker, tracked_log);
        return has_left;
    }
    if (!tracked_log->stored.was_truncated) {
        tracker_lose(tracker, tracked_log);
        if (file_look(-1, tracked_log->stored.path, &look) &&
            file_id_equal(&look.id, &tracked_log->stored.id))
            tracked_log->location = TRACKED_LOG_DORMANT;
    }
    return false;
}

/* Finds the tracked logs of known files by identity. Returns true if one has been truncated or has
 * left, so that a new listing may find more. */
static bool recognise(struct rescan *rescan)
{
    struct tracker *tracker = rescan->tracker;
    const GPtrArray *found_files = rescan->found_files;
    g_autoptr(GHashTable) unlisted = g_hash_table_new(file_id_hash, file_id_equal);
    for (size_t i = 0; i < tracker->tracked_logs->len; i++) {
        struct tracked_log *tracked_log = tracker->tracked_logs->pdata[i];
        if (!tracked_log->stored.was_truncated)
            g_hash_table_insert(unlisted, &tracked_log->stored.id, tracked_log);
    }
    for (size_t i = 0; i < found_files->len; i++) {
        struct found_file *found_file = found_files->pdata[i];
        void *tracked_log;
        if (g_hash_table_steal_extended(unlisted, &found_file->look.id, NULL, &tracked_log))
            found_file_attach(rescan, found_file, tracked_log);
    }
    bool has_changed = false;
    for (size_t i = 0; i < found_files->len; i++) {
        struct found_file *found_file = found_files->pdata[i];
        has_changed |= found_file->tracked_log && check(tracker, found_file);
        found_file->is_undecided |=
            !found_file->tracked_log ||
            (found_file->tracked_log->stored.role == ROLE_IGNORED && found_file->is_input);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, unlisted);
    for (void *tracked_log; g_hash_table_iter_next(&each, NULL, &tracked_log);)
        has_changed |= locate_unlisted(tracker, tracked_log);
    return has_changed;
}

/* The copies of a log that has just lost its file may hold what we have not read of it. Returns
 * whether there is anything to decide. */
static bool reconsider_copies(const struct rescan *rescan)
{
    const struct tracker *tracker = rescan->tracker;
    const GPtrArray *found_files = rescan->found_files;
    g_autoptr(GHashTable) logs_with_orphans = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < tracker->tracked_logs->len; i++) {
        const struct tracked_log *tracked_log = tracker->tracked_logs->pdata[i];
        if (tracked_log->location == TRACKED_LOG_LOST && !tracked_log->stored.lost_at &&
            tracked_log->stored.role == ROLE_READ)
            g_hash_table_add(logs_with_orphans, tracked_log->stored.log);
    }
    bool undecided = g_hash_table_size(logs_with_orphans) > 0;
    for (size_t i = 0; i < found_files->len; i++) {
        struct found_file *found_file = found_files->pdata[i];
        if (found_file->tracked_log && found_file->tracked_log->stored.role == ROLE_COPY &&
            g_hash_table_contains(logs_with_orphans, found_file->tracked_log->stored.log))
            found_file->is_undecided = true;
        undecided |= found_file->is_undecided;
    }
    return undecided;
}

static uint64_t summarise(const GPtrArray *found_files)
{
    uint64_t summary = 1;
    for (size_t i = 0; i < found_files->len; i++) {
        const struct found_file *found_file = found_files->pdata[i];
        const struct file_id *id = &found_file->look.id;
        summary = checksum_add(summary, bytes_of(found_file->path));
        summary = checksum_add(summary, (struct bytes){ (const char *)id, sizeof *id });
    }
    return summary;
}

/* A listing made in the midst of a rotation can miss a file, and copytruncate's copy is sure to be
 * there only after the truncation has been seen. So decisions wait for two listings that agree. */
static struct rescan *list_steadily(struct tracker *tracker, GError **error)
{
    uint64_t previous = 0;
    for (int listings = 1;; listings++) {
        struct rescan *rescan = rescan_new(tracker, error);
        if (!rescan)
            return NULL;
        bool has_changed = recognise(rescan);
        bool undecided = reconsider_copies(rescan);
        uint64_t summary = summarise(rescan->found_files);
        bool is_steady = !has_changed && (!undecided || summary == previous);
        tracker->wants_rescan |= !is_steady && listings == MAX_LISTINGS;
        if (is_steady || listings == MAX_LISTINGS)
            return rescan;
        previous = summary;
        rescan_free(rescan);
    }
}

static int latest_loss_first(const void *one, const void *other)
{
    const struct tracked_log *a = *(struct tracked_log *const *)one,
                             *b = *(struct tracked_log *const *)other;
    return (a->stored.lost_at < b->stored.lost_at) - (a->stored.lost_at > b->stored.lost_at);
}

/* Keeps the latest losses, and all of those that came at once, as when a disk is unmounted. */
static void forget_old_losses(struct rescan *rescan)
{
    struct tracker *tracker = rescan->tracker;
    GPtrArray *tracked_logs = tracker->tracked_logs;
    int64_t now = g_get_real_time() * 1000;
    g_autoptr(GPtrArray) aged = g_ptr_array_new();
    g_autoptr(GHashTable) forgotten =
        g_hash_table_new_full(NULL, NULL, (GDestroyNotify)tracked_log_free, NULL);
    for (size_t i = 0; i < tracked_logs->len; i++) {
        struct tracked_log *tracked_log = tracked_logs->pdata[i];
        if (tracked_log->location != TRACKED_LOG_LOST || tracked_log->feed ||
            (!tracked_log->stored.lost_at &&
             (tracker->wants_rescan || log_at(rescan, tracked_log->stored.log)->is_unsure)))
            continue;
        tracker->has_changes |= !tracked_log->stored.lost_at;
        tracked_log->stored.lost_at =
            tracked_log->stored.lost_at ? tracked_log->stored.lost_at : now;
        if (tracked_log->stored.role != ROLE_READ ||
            (!tracked_log->stored.content.length && tracked_log->stored.is_accounted_for))
            g_hash_table_add(forgotten, tracked_log);
        else
            g_ptr_array_add(aged, tracked_log);
    }
    g_ptr_array_sort(aged, latest_loss_first);
    for (size_t i = MAX_LOSSES; i < aged->len; i++) {
        struct tracked_log *tracked_log = aged->pdata[i];
        if (tracked_log->stored.lost_at != ((struct tracked_log *)aged->pdata[0])->stored.lost_at)
            g_hash_table_add(forgotten, tracked_log);
    }
    guint kept = 0;
    for (size_t i = 0; i < tracked_logs->len; i++) {
        struct tracked_log *tracked_log = tracked_logs->pdata[i];
        if (g_hash_table_contains(forgotten, tracked_log->previous))
            tracked_log->previous = NULL;
        if (!g_hash_table_contains(forgotten, tracked_log))
            tracked_logs->pdata[kept++] = tracked_log;
    }
    g_ptr_array_set_size(tracked_logs, (gint)kept);
}

static void list_inputs(struct tracker *tracker, const GPtrArray *found_files)
{
    g_ptr_array_unref(tracker->inputs);
    tracker->inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    for (size_t i = 0; i < found_files->len; i++) {
        struct found_file *found_file = found_files->pdata[i];
        if (found_file->is_input ||
            (found_file->tracked_log && found_file->tracked_log->stored.role == ROLE_READ))
            g_ptr_array_add(tracker->inputs, g_steal_pointer(&found_file->input));
    }
}

/* A rotation may move a file to another folder, and {dir} must stay that of its log. */
static void name_logs(struct rescan *rescan)
{
    const GPtrArray *tracked_logs = rescan->tracker->tracked_logs;
    for (size_t i = 0; i < tracked_logs->len; i++) {
        const struct tracked_log *tracked_log = tracked_logs->pdata[i];
        struct input *input = tracked_log->input;
        const struct log *log = log_at(rescan, tracked_log->stored.log);
        if (input->is_regular && (log->live || !input->log_name)) {
            g_free(input->log_name);
            input->log_name = g_strdup(log->live ? log->live->input->name : log->path);
        }
    }
}

static bool rescan_once(struct tracker *tracker, GError **error)
{
    tracker->wants_rescan = false;
    struct rescan *rescan = list_steadily(tracker, error);
    if (!rescan)
        return false;
    logs_guess(rescan);
    rescan_identify(rescan);
    if (!tracker->wants_rescan)
        rescan_note_roots(rescan);
    rescan_put_in_order(rescan);
    rescan_report_gaps(rescan);
    forget_old_losses(rescan);
    name_logs(rescan);
    list_inputs(tracker, rescan->found_files);
    rescan_free(rescan);
    return true;
}

/* A truncation that left a copy is an ordinary copytruncate, which cron need not hear of. */
static void report_truncations(struct tracker *tracker)
{
    for (size_t i = 0; i < tracker->tracked_logs->len; i++) {
        struct tracked_log *tracked_log = tracker->tracked_logs->pdata[i];
        g_autofree char *name = g_steal_pointer(&tracked_log->truncated_name);
        if (name)
            tracker_note(tracker, tracked_log->stored.was_truncated ? NOTE_WARNING : NOTE_HINT,
                         "%s was truncated or rewritten; reading it from the start", name);
    }
}

bool tracker_rescan(struct tracker *tracker, GError **error)
{
    int rescans = 0;
    do {
        if (!rescan_once(tracker, error))
            return false;
    } while (tracker->wants_rescan && ++rescans < MAX_RESCANS);
    report_truncations(tracker);
    return true;
}
