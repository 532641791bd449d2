/* Which log a file belongs to. */
#include "core/live/sightings.h"

static void free_log(void *data)
{
    struct log *log = data;
    g_ptr_array_unref(log->trails);
    input_free(log->input);
    g_free(log->folder_name);
    g_free(log->folder);
    g_free(log->path);
    g_free(log);
}

struct log *log_at(struct survey *survey, const char *path)
{
    struct log *log = g_hash_table_lookup(survey->logs, path);
    if (log)
        return log;
    log = g_new(struct log, 1);
    *log = (struct log){ .path = g_strdup(path),
                         .folder = g_path_get_dirname(path),
                         .trails = g_ptr_array_new(),
                         .known_since = NEVER };
    const char *slash = strrchr(log->path, '/');
    log->name = slash ? slash + 1 : log->path;
    g_hash_table_insert(survey->logs, log->path, log);
    return log;
}

static void note_pattern(struct survey *survey, struct log *log, const struct trail *trail)
{
    if (trail->stored.role != ROLE_READ || g_str_equal(trail->stored.path, log->path))
        return;
    struct archive_name name = archive_name_of(trail->stored.path, log->path);
    if (!name.hint)
        g_hash_table_insert(survey->logs_by_pattern, g_memdup2(&name.pattern, sizeof name.pattern),
                            log);
}

static void add_trail(struct survey *survey, struct log *log, struct trail *trail)
{
    g_ptr_array_add(log->trails, trail);
    if (trail->stored.role != ROLE_READ)
        return;
    note_pattern(survey, log, trail);
    log->known_since = MIN(log->known_since, trail->stored.known_since);
    input_free(log->input);
    log->input = input_copy(trail->input);
}

void logs_init(struct survey *survey)
{
    survey->logs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_log);
    survey->logs_by_pattern = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    const GPtrArray *trails = survey->tracker->trails;
    for (size_t i = 0; i < trails->len; i++) {
        struct trail *trail = trails->pdata[i];
        add_trail(survey, log_at(survey, trail->stored.log), trail);
    }
}

void log_follow_link(struct survey *survey, struct log *log, const struct input *link)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, survey->logs);
    for (void *value; !log->trails->len && g_hash_table_iter_next(&each, NULL, &value);) {
        struct log *old = value;
        if (!old->input || !g_str_equal(old->input->names.path, link->names.path) ||
            !g_str_equal(old->folder, log->folder) || old->folder_name)
            continue;
        for (size_t i = 0; i < old->trails->len; i++) {
            trail_set_log(old->trails->pdata[i], log->path);
            add_trail(survey, log, old->trails->pdata[i]);
        }
        g_ptr_array_set_size(old->trails, 0);
        survey->tracker->has_news = true;
    }
}

bool log_is_input(const struct survey *survey, const struct log *log)
{
    bool is_input = log->folder_name != NULL;
    for (size_t i = 0; i < survey->folders->len && !is_input; i++) {
        const char *folder = survey->folders->pdata[i];
        is_input = g_str_has_prefix(log->path, folder) && log->path[strlen(folder)] == '/';
    }
    return is_input;
}

void sighting_set_log(struct sighting *sighting, struct log *log)
{
    sighting->log = log;
    sighting->name = log && !sighting_is_live(sighting) ? archive_name_of(sighting->path, log->path)
                                                        : (struct archive_name){ .number = -1 };
    if (sighting_is_live(sighting))
        log->live = sighting;
}

/* A rotation leaves a new file under the old name, or gives a name that is made from it. */
static bool was_renamed_for_good(const struct sighting *sighting, const struct trail *trail)
{
    bool keeps_name = g_str_has_suffix(sighting->path, strrchr(trail->stored.log, '/'));
    return sighting->is_input &&
           (keeps_name || !archive_name_of(sighting->path, trail->stored.log).hint) &&
           g_str_equal(trail->stored.path, trail->stored.log) &&
           !g_file_test(trail->stored.log, G_FILE_TEST_EXISTS);
}

void sighting_attach(struct survey *survey, struct sighting *sighting, struct trail *trail)
{
    struct input *input = trail->input;
    const struct input *seen = sighting->input;
    bool has_moved = !g_str_equal(trail->stored.path, sighting->path);
    if (has_moved) {
        /* A rotated log goes to the same files as before; a renamed one follows its name. */
        if (was_renamed_for_good(sighting, trail)) {
            if (!g_str_equal(seen->names.file, input->names.file))
                input_rename(input, &seen->names);
            trail_set_log(trail, sighting->path);
        }
        g_free(trail->stored.path);
        trail->stored.path = g_strdup(sighting->path);
        survey->tracker->has_news = true;
    }
    g_free(input->name);
    input->name = g_strdup(seen->name);
    input->fd = seen->fd;
    input->device = seen->device;
    input->inode = seen->inode;
    input->mode = seen->mode;
    input->owner = seen->owner;
    input->group = seen->group;
    trail->stored.id = sighting->look.id;
    trail->stored.lost_at = 0;
    trail->stored.is_accounted_for = false;
    trail->whereabouts = TRAIL_LISTED;
    sighting->trail = trail;
    sighting_set_log(sighting, log_at(survey, trail->stored.log));
    if (has_moved)
        note_pattern(survey, sighting->log, trail);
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
    for (size_t i = 0; i < log->trails->len && !is_near; i++)
        is_near = lies_in(((struct trail *)log->trails->pdata[i])->stored.path, folder);
    return is_near;
}

struct log *log_by_pattern(const struct survey *survey, const char *path)
{
    if (!g_hash_table_size(survey->logs_by_pattern))
        return NULL;
    struct log *log =
        g_hash_table_lookup(survey->logs_by_pattern, &(uint64_t){ archive_name_pattern(path) });
    return log && lies_near(log, path) ? log : NULL;
}

static void index_log(GHashTable *by_name, struct log *log)
{
    if (!g_hash_table_contains(by_name, log->name))
        g_hash_table_insert(by_name, (char *)log->name, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(by_name, log->name), log);
}

static struct log *guess_log(struct survey *survey, GHashTable *by_name, const char *path)
{
    const GPtrArray *namesakes = archive_name_find(path, by_name);
    if (!namesakes)
        return NULL;
    struct log *first = namesakes->pdata[0];
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *beside = g_build_filename(folder, first->name, NULL);
    struct log *log = g_hash_table_lookup(survey->logs, beside);
    for (size_t i = 0; i < namesakes->len && !log; i++)
        log = lies_near(namesakes->pdata[i], path) ? namesakes->pdata[i] : NULL;
    return log || namesakes->len > 1 ? log : first;
}

/* A file that has been rotated is a live log, whatever else its name may suggest. */
static bool has_own_archives(const struct log *log)
{
    for (size_t i = 0; log && i < log->trails->len; i++) {
        const struct trail *trail = log->trails->pdata[i];
        if (archive_name_of(trail->stored.path, log->path).hint == HINT_STRONG)
            return true;
    }
    return false;
}

static int shortest_name_first(const void *one, const void *other)
{
    const struct sighting *a = *(struct sighting *const *)one,
                          *b = *(struct sighting *const *)other;
    return (int)strlen(strrchr(a->path, '/')) - (int)strlen(strrchr(b->path, '/'));
}

void logs_guess(struct survey *survey)
{
    g_autoptr(GPtrArray) strangers = g_ptr_array_new();
    for (size_t i = 0; i < survey->sightings->len; i++) {
        struct sighting *sighting = survey->sightings->pdata[i];
        /* A file that was empty may turn out to be a copy in the making. */
        bool was_empty = sighting->trail && sighting->is_undecided && sighting_is_live(sighting) &&
                         !sighting->trail->stored.content.length;
        if (sighting->is_input && (!sighting->trail || was_empty))
            g_ptr_array_add(strangers, sighting);
    }
    if (!strangers->len)
        return;
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    GHashTableIter each;
    g_hash_table_iter_init(&each, survey->logs);
    for (void *log; g_hash_table_iter_next(&each, NULL, &log);)
        index_log(by_name, log);

    /* A live file has a shorter name than its archives, so its log is there before they come. */
    g_ptr_array_sort(strangers, shortest_name_first);
    for (size_t i = 0; i < strangers->len; i++) {
        struct sighting *sighting = strangers->pdata[i];
        bool is_live = has_own_archives(g_hash_table_lookup(survey->logs, sighting->path));
        sighting_set_log(sighting, is_live ? NULL : guess_log(survey, by_name, sighting->path));
        if (sighting->log && sighting->name.hint == HINT_STRONG)
            continue;
        bool is_new = !g_hash_table_contains(survey->logs, sighting->path);
        struct log *own = log_at(survey, sighting->path);
        if (is_new)
            index_log(by_name, own);
        if (!sighting->log)
            sighting_set_log(sighting, own);
    }
}

/* It was written after we came to know the log, and before the live file that we are reading. */
static bool fits_in_time(const struct sighting *sighting)
{
    const struct log *log = sighting->log;
    const struct file_look *look = &sighting->look;
    int64_t written =
        lies_in(sighting->path, log->folder) ? MAX(look->modified, look->id.born) : look->modified;
    int64_t precision = written % SECOND ? 0 : 2 * SECOND; /* some copies keep only seconds */
    if (written < log->known_since - precision)
        return false;
    const struct trail *live = log->live ? log->live->trail : NULL;
    int64_t begun = look->id.born ? MIN(look->id.born, look->modified) : look->modified;
    return !live || !live->stored.saved || begun <= live->stored.filled_at;
}

/* What the log's earlier rotations say about a name. */
struct precedent {
    bool exists, agrees;
    bool was_empty; /* the last live file that we saw, so that no content can lead to its archive */
    bool was_lost;
};

static struct precedent find_precedent(const struct sighting *sighting)
{
    const struct log *log = sighting->log;
    struct precedent precedent = { 0 };
    for (size_t i = 0; i < log->trails->len; i++) {
        const struct trail *trail = log->trails->pdata[i];
        if (trail->stored.role == ROLE_IGNORED || trail == sighting->trail)
            continue;
        if (g_str_equal(trail->stored.path, log->path)) {
            precedent.was_empty |= !trail->stored.saved && !trail->stored.is_accounted_for;
            precedent.was_lost |=
                trail->whereabouts != TRAIL_LISTED && !trail->stored.is_accounted_for;
            continue;
        }
        struct archive_name name = archive_name_of(trail->stored.path, log->path);
        precedent.exists |= trail->stored.role == ROLE_READ && !name.is_temporary;
        precedent.agrees |=
            name.pattern == sighting->name.pattern &&
            lies_in(trail->stored.path, log->folder) == lies_in(sighting->path, log->folder);
    }
    return precedent;
}

/* Renaming changes a file's ctime alone; a write changes both times. */
static bool was_renamed(const struct sighting *sighting)
{
    return sighting->look.changed > sighting->look.modified;
}

/* A rotator renames a file or copies it in one go. Another program's log stays, and grows. */
static bool shows_rotation(const struct sighting *sighting, struct precedent precedent)
{
    const struct file_look *look = &sighting->look;
    const struct sighting *live = sighting->log->live;
    bool was_copied = look->modified - look->id.born < SECOND && sighting->name.number <= 1 &&
                      live && look->modified <= live->look.modified;
    return ((precedent.was_empty || precedent.was_lost) && was_renamed(sighting)) ||
           (precedent.was_empty && was_copied);
}

/* app.7.log beside the archive app.1.log. The clock may be too coarse to show a rename, so a file
 * also passes if it continues the numbers and is no newer than the live file. */
static bool is_other_worker(const struct survey *survey, const struct sighting *sighting)
{
    const struct archive_name *name = &sighting->name;
    const struct sighting *live = sighting->log->live;
    if (name->hint == HINT_STRONG || name->number <= 1 || was_renamed(sighting))
        return false;
    if (live && live->look.id.born && sighting->look.modified > live->look.id.born)
        return true;
    for (size_t i = 0; i < survey->sightings->len; i++) {
        const struct sighting *other = survey->sightings->pdata[i];
        if (other->log == sighting->log && other->name.pattern == name->pattern &&
            other->name.number == name->number - 1)
            return false;
    }
    return true;
}

bool log_has_unseen_generation(const struct survey *survey, const struct sighting *sighting,
                               bool is_packed)
{
    const struct log *log = sighting->log;
    const struct archive_name *name = &sighting->name;
    if (sighting_is_live(sighting) || !fits_in_time(sighting) ||
        (!is_packed && is_other_worker(survey, sighting)))
        return false;
    struct precedent precedent = find_precedent(sighting);
    if (precedent.agrees || log->lies_in_output)
        return precedent.agrees;
    if (name->hint <= HINT_FAINT)
        return false;
    if (lies_in(sighting->path, log->folder) && (name->hint == HINT_STRONG || name->is_temporary))
        return true;
    return !precedent.exists && ((is_packed && (precedent.was_empty || precedent.was_lost)) ||
                                 shows_rotation(sighting, precedent));
}

bool log_has_archive(const struct sighting *sighting)
{
    return sighting->name.hint == HINT_STRONG &&
           (sighting->log->folder_name || lies_near(sighting->log, sighting->path));
}
