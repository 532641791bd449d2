/* Which log a file belongs to. */
#include "core/live/found_files.h"

static void free_log(void *data)
{
    struct log *log = data;
    g_ptr_array_unref(log->tracked_logs);
    input_free(log->input);
    g_free(log->folder_name);
    g_free(log->folder);
    g_free(log->path);
    g_free(log);
}

struct log *log_at(struct rescan *rescan, const char *path)
{
    struct log *log = g_hash_table_lookup(rescan->logs, path);
    if (log)
        return log;
    log = g_new(struct log, 1);
    *log = (struct log){ .path = g_strdup(path),
                         .folder = g_path_get_dirname(path),
                         .tracked_logs = g_ptr_array_new(),
                         .known_since = NEVER };
    const char *slash = strrchr(log->path, '/');
    log->name = slash ? slash + 1 : log->path;
    g_hash_table_insert(rescan->logs, log->path, log);
    return log;
}

static void note_pattern(struct rescan *rescan, struct log *log,
                         const struct tracked_log *tracked_log)
{
    if (tracked_log->stored.role != ROLE_READ || g_str_equal(tracked_log->stored.path, log->path))
        return;
    struct archive_name name = archive_name_of(tracked_log->stored.path, log->path);
    if (!name.hint)
        g_hash_table_insert(rescan->logs_by_pattern, g_memdup2(&name.pattern, sizeof name.pattern),
                            log);
}

static void add_tracked_log(struct rescan *rescan, struct log *log, struct tracked_log *tracked_log)
{
    g_ptr_array_add(log->tracked_logs, tracked_log);
    if (tracked_log->stored.role != ROLE_READ)
        return;
    note_pattern(rescan, log, tracked_log);
    log->known_since = MIN(log->known_since, tracked_log->stored.known_since);
    input_free(log->input);
    log->input = input_copy(tracked_log->input);
}

void logs_init(struct rescan *rescan)
{
    rescan->logs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_log);
    rescan->logs_by_pattern = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    const GPtrArray *tracked_logs = rescan->tracker->tracked_logs;
    for (size_t i = 0; i < tracked_logs->len; i++) {
        struct tracked_log *tracked_log = tracked_logs->pdata[i];
        add_tracked_log(rescan, log_at(rescan, tracked_log->stored.log), tracked_log);
    }
}

void log_follow_link(struct rescan *rescan, struct log *log, const struct input *link)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, rescan->logs);
    for (void *value; !log->tracked_logs->len && g_hash_table_iter_next(&each, NULL, &value);) {
        struct log *old = value;
        if (!old->input || !g_str_equal(old->input->names.path, link->names.path) ||
            !g_str_equal(old->folder, log->folder) || old->folder_name)
            continue;
        for (size_t i = 0; i < old->tracked_logs->len; i++) {
            tracked_log_set_log(old->tracked_logs->pdata[i], log->path);
            add_tracked_log(rescan, log, old->tracked_logs->pdata[i]);
        }
        g_ptr_array_set_size(old->tracked_logs, 0);
        rescan->tracker->has_changes = true;
    }
}

bool log_is_input(const struct rescan *rescan, const struct log *log)
{
    bool is_input = log->folder_name != NULL;
    for (size_t i = 0; i < rescan->folders->len && !is_input; i++) {
        const char *folder = rescan->folders->pdata[i];
        is_input = g_str_has_prefix(log->path, folder) && log->path[strlen(folder)] == '/';
    }
    return is_input;
}

void found_file_set_log(struct found_file *found_file, struct log *log)
{
    found_file->log = log;
    found_file->name = log && !found_file_is_live(found_file)
                           ? archive_name_of(found_file->path, log->path)
                           : (struct archive_name){ .number = -1 };
    if (found_file_is_live(found_file))
        log->live = found_file;
}

/* A rotation leaves a new file under the old name, or gives a name that is made from it. */
static bool was_renamed_for_good(const struct found_file *found_file,
                                 const struct tracked_log *tracked_log)
{
    bool keeps_name = g_str_has_suffix(found_file->path, strrchr(tracked_log->stored.log, '/'));
    return found_file->is_input &&
           (keeps_name || !archive_name_of(found_file->path, tracked_log->stored.log).hint) &&
           g_str_equal(tracked_log->stored.path, tracked_log->stored.log) &&
           !g_file_test(tracked_log->stored.log, G_FILE_TEST_EXISTS);
}

void found_file_attach(struct rescan *rescan, struct found_file *found_file,
                       struct tracked_log *tracked_log)
{
    struct input *input = tracked_log->input;
    const struct input *seen = found_file->input;
    bool has_moved = !g_str_equal(tracked_log->stored.path, found_file->path);
    if (has_moved) {
        /* A rotated log goes to the same files as before; a renamed one follows its name. */
        if (was_renamed_for_good(found_file, tracked_log)) {
            if (!g_str_equal(seen->names.file, input->names.file))
                input_rename(input, &seen->names);
            tracked_log_set_log(tracked_log, found_file->path);
        }
        g_free(tracked_log->stored.path);
        tracked_log->stored.path = g_strdup(found_file->path);
        rescan->tracker->has_changes = true;
    }
    g_free(input->name);
    input->name = g_strdup(seen->name);
    input->fd = seen->fd;
    input->device = seen->device;
    input->inode = seen->inode;
    input->mode = seen->mode;
    input->owner = seen->owner;
    input->group = seen->group;
    tracked_log->stored.id = found_file->look.id;
    tracked_log->stored.lost_at = 0;
    tracked_log->stored.is_accounted_for = false;
    tracked_log->location = TRACKED_LOG_LISTED;
    found_file->tracked_log = tracked_log;
    found_file_set_log(found_file, log_at(rescan, tracked_log->stored.log));
    if (has_moved)
        note_pattern(rescan, found_file->log, tracked_log);
}

static bool lies_in(const char *path, const char *folder)
{
    g_autofree char *own = g_path_get_dirname(path);
    return g_str_equal(own, folder);
}

/* Below the log's own folder, or where an earlier generation has gone. */
static bool lies_near(const struct log *log, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    bool is_near = g_str_equal(folder, log->folder) || lies_in(folder, log->folder);
    for (size_t i = 0; i < log->tracked_logs->len && !is_near; i++)
        is_near = lies_in(((struct tracked_log *)log->tracked_logs->pdata[i])->stored.path, folder);
    return is_near;
}

struct log *log_by_pattern(const struct rescan *rescan, const char *path)
{
    if (!g_hash_table_size(rescan->logs_by_pattern))
        return NULL;
    struct log *log =
        g_hash_table_lookup(rescan->logs_by_pattern, &(uint64_t){ archive_name_pattern(path) });
    return log && lies_near(log, path) ? log : NULL;
}

static void index_log(GHashTable *by_name, struct log *log)
{
    if (!g_hash_table_contains(by_name, log->name))
        g_hash_table_insert(by_name, (char *)log->name, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(by_name, log->name), log);
}

static struct log *guess_log(struct rescan *rescan, GHashTable *by_name, const char *path)
{
    const GPtrArray *namesakes = archive_name_find(path, by_name);
    if (!namesakes)
        return NULL;
    struct log *first = namesakes->pdata[0];
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *beside = g_build_filename(folder, first->name, NULL);
    struct log *log = g_hash_table_lookup(rescan->logs, beside);
    for (size_t i = 0; i < namesakes->len && !log; i++)
        log = lies_near(namesakes->pdata[i], path) ? namesakes->pdata[i] : NULL;
    return log || namesakes->len > 1 ? log : first;
}

/* A file that has been rotated is a live log, whatever else its name may suggest. */
static bool has_own_archives(const struct log *log)
{
    for (size_t i = 0; log && i < log->tracked_logs->len; i++) {
        const struct tracked_log *tracked_log = log->tracked_logs->pdata[i];
        if (archive_name_of(tracked_log->stored.path, log->path).hint == HINT_STRONG)
            return true;
    }
    return false;
}

static int shortest_name_first(const void *one, const void *other)
{
    const struct found_file *a = *(struct found_file *const *)one,
                            *b = *(struct found_file *const *)other;
    return (int)strlen(strrchr(a->path, '/')) - (int)strlen(strrchr(b->path, '/'));
}

void logs_guess(struct rescan *rescan)
{
    g_autoptr(GPtrArray) strangers = g_ptr_array_new();
    for (size_t i = 0; i < rescan->found_files->len; i++) {
        struct found_file *found_file = rescan->found_files->pdata[i];
        /* A file that was empty may turn out to be a copy in the making. */
        bool was_empty = found_file->tracked_log && found_file->is_undecided &&
                         found_file_is_live(found_file) &&
                         !found_file->tracked_log->stored.content.length;
        if (found_file->is_input && (!found_file->tracked_log || was_empty))
            g_ptr_array_add(strangers, found_file);
    }
    if (!strangers->len)
        return;
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    GHashTableIter each;
    g_hash_table_iter_init(&each, rescan->logs);
    for (void *log; g_hash_table_iter_next(&each, NULL, &log);)
        index_log(by_name, log);

    /* A live file has a shorter name than its archives, so its log is there before they come. */
    g_ptr_array_sort(strangers, shortest_name_first);
    for (size_t i = 0; i < strangers->len; i++) {
        struct found_file *found_file = strangers->pdata[i];
        bool is_live = has_own_archives(g_hash_table_lookup(rescan->logs, found_file->path));
        found_file_set_log(found_file,
                           is_live ? NULL : guess_log(rescan, by_name, found_file->path));
        if (found_file->log && found_file->name.hint == HINT_STRONG)
            continue;
        bool is_new = !g_hash_table_contains(rescan->logs, found_file->path);
        struct log *own = log_at(rescan, found_file->path);
        if (is_new)
            index_log(by_name, own);
        if (!found_file->log)
            found_file_set_log(found_file, own);
    }
}

/* It was written after we came to know the log, and before the live file that we are reading. */
static bool fits_in_time(const struct found_file *found_file)
{
    const struct log *log = found_file->log;
    const struct file_look *look = &found_file->look;
    int64_t written = lies_in(found_file->path, log->folder) ? MAX(look->modified, look->id.born)
                                                             : look->modified;
    int64_t precision = written % SECOND ? 0 : 2 * SECOND; /* some copies keep only seconds */
    if (written < log->known_since - precision)
        return false;
    const struct tracked_log *live = log->live ? log->live->tracked_log : NULL;
    int64_t begun = look->id.born ? MIN(look->id.born, look->modified) : look->modified;
    return !live || !live->stored.saved || begun <= live->stored.filled_at;
}

/* What the log's earlier rotations say about a name. */
struct precedent {
    bool exists, agrees;
    bool was_empty; /* the last live file that we saw, so that no content can lead to its archive */
    bool was_lost;
};

static struct precedent find_precedent(const struct found_file *found_file)
{
    const struct log *log = found_file->log;
    struct precedent precedent = { 0 };
    for (size_t i = 0; i < log->tracked_logs->len; i++) {
        const struct tracked_log *tracked_log = log->tracked_logs->pdata[i];
        if (tracked_log->stored.role == ROLE_IGNORED || tracked_log == found_file->tracked_log)
            continue;
        if (g_str_equal(tracked_log->stored.path, log->path)) {
            precedent.was_empty |=
                !tracked_log->stored.saved && !tracked_log->stored.is_accounted_for;
            precedent.was_lost |= tracked_log->location != TRACKED_LOG_LISTED &&
                                  !tracked_log->stored.is_accounted_for;
            continue;
        }
        struct archive_name name = archive_name_of(tracked_log->stored.path, log->path);
        precedent.exists |= tracked_log->stored.role == ROLE_READ && !name.is_temporary;
        precedent.agrees |= name.pattern == found_file->name.pattern &&
                            lies_in(tracked_log->stored.path, log->folder) ==
                                lies_in(found_file->path, log->folder);
    }
    return precedent;
}

/* Renaming changes a file's ctime alone; a write changes both times. */
static bool was_renamed(const struct found_file *found_file)
{
    return found_file->look.changed > found_file->look.modified;
}

/* A rotator renames a file or copies it in one go. Another program's log stays, and grows. */
static bool shows_rotation(const struct found_file *found_file, struct precedent precedent)
{
    const struct file_look *look = &found_file->look;
    const struct found_file *live = found_file->log->live;
    bool was_copied = look->modified - look->id.born < SECOND && found_file->name.number <= 1 &&
                      live && look->modified <= live->look.modified;
    return ((precedent.was_empty || precedent.was_lost) && was_renamed(found_file)) ||
           (precedent.was_empty && was_copied);
}

/* app.7.log beside the archive app.1.log. The clock may be too coarse to show a rename, so a file
 * also passes if it continues the numbers and is no newer than the live file. */
static bool is_other_worker(const struct rescan *rescan, const struct found_file *found_file)
{
    const struct archive_name *name = &found_file->name;
    const struct found_file *live = found_file->log->live;
    if (name->hint == HINT_STRONG || name->number <= 1 || was_renamed(found_file))
        return false;
    if (live && live->look.id.born && found_file->look.modified > live->look.id.born)
        return true;
    for (size_t i = 0; i < rescan->found_files->len; i++) {
        const struct found_file *other = rescan->found_files->pdata[i];
        if (other->log == found_file->log && other->name.pattern == name->pattern &&
            other->name.number == name->number - 1)
            return false;
    }
    return true;
}

bool log_has_unseen_generation(const struct rescan *rescan, const struct found_file *found_file,
                               bool is_packed)
{
    const struct log *log = found_file->log;
    const struct archive_name *name = &found_file->name;
    if (found_file_is_live(found_file) || !fits_in_time(found_file) ||
        (!is_packed && is_other_worker(rescan, found_file)))
        return false;
    struct precedent precedent = find_precedent(found_file);
    if (precedent.agrees || log->lies_in_output)
        return precedent.agrees;
    if (name->hint <= HINT_FAINT)
        return false;
    if (lies_in(found_file->path, log->folder) && (name->hint == HINT_STRONG || name->is_temporary))
        return true;
    return !precedent.exists && ((is_packed && (precedent.was_empty || precedent.was_lost)) ||
                                 shows_rotation(found_file, precedent));
}

bool log_has_archive(const struct found_file *found_file)
{
    return found_file->name.hint == HINT_STRONG &&
           (found_file->log->folder_name || lies_near(found_file->log, found_file->path));
}
