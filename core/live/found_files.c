#include "core/live/found_files.h"

#include "core/base/safe_save.h"
#include "core/input/handover.h"
#include "core/input/listing/choice.h"
#include "core/input/listing/listing.h"
#include "rules/base/error.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

/* A folder in which generations of some logs may lie. */
struct search {
    char *name;       /* as the user would write it */
    GHashTable *logs; /* file name -> struct log */
    bool lies_in_output;
    bool is_home; /* the logs' live files lie in it */
    /* Not NEVER if one of the logs has lost a file: any file changed since then is listed too. */
    int64_t search_since;
};

struct listing {
    struct rescan *rescan;
    struct tracker *tracker;
    GHashTable *ids;     /* of the files in found files */
    GHashTable *read;    /* the paths of the folders whose files are all inputs */
    GHashTable *folders; /* path -> struct search */
    int64_t known_since; /* when the first tracked log was made */
    size_t argument, rank;
};

static void free_found_file(void *data)
{
    struct found_file *found_file = data;
    input_free(found_file->input);
    g_free(found_file->path);
    g_free(found_file);
}

static bool is_state_file(const struct tracker *tracker, const struct input *input)
{
    return tracker->state &&
           state_is_file(tracker->state,
                         &(struct stat){ .st_dev = input->device, .st_ino = input->inode });
}

static struct found_file *add_file(struct listing *listing, const struct input *input,
                                   const char *path)
{
    struct file_look look;
    if (!file_look(input->fd, input->name, &look)) {
        if (errno == ENOENT)
            listing->tracker->wants_rescan = true;
        else
            tracker_cannot_read(listing->tracker, input);
        return NULL;
    }
    if (g_hash_table_contains(listing->ids, &look.id) || is_state_file(listing->tracker, input))
        return NULL;
    struct found_file *found_file = g_new(struct found_file, 1);
    *found_file = (struct found_file){ .input = input_copy(input),
                                       .path = path_absolute(path),
                                       .look = look };
    g_hash_table_add(listing->ids, &found_file->look.id);
    g_ptr_array_add(listing->rescan->found_files, found_file);
    return found_file;
}

/* Adds a log whose live file alone is an input, so that its folder has to be searched. */
static struct log *add_lone_log(struct listing *listing, const char *target,
                                const struct input *link)
{
    g_autofree char *path = path_absolute(target);
    struct log *log = log_at(listing->rescan, path);
    if (!log->folder_name) {
        log->folder_name = g_path_get_dirname(target);
        log->rank = listing->rank + 1;
    }
    if (link)
        log_follow_link(listing->rescan, log, link);
    return log;
}

static void add_file_argument(struct listing *listing, const char *argument, const char *target,
                              const struct input *input)
{
    g_autofree char *path = path_absolute(argument);
    struct log *log = add_lone_log(listing, target, g_str_equal(argument, target) ? NULL : input);
    if (!g_hash_table_contains(listing->tracker->roots, path))
        log->known_since = NEVER;
    else if (log->known_since == NEVER) /* it could not be opened when it was first listed */
        log->known_since = 0;
}

static bool has_globs(const struct tracker *tracker)
{
    return tracker->job->rules->choice.include || tracker->job->rules->choice.exclude;
}

/* A log that globs have chosen is rotated to names that they may not fit, so its generations are
 * searched for as those of a file INPUT are. folder is absolute. */
static void add_chosen_logs(struct listing *listing, const char *argument, const char *folder)
{
    const struct tracker *tracker = listing->tracker;
    const struct ruleset *rules = tracker->job->rules;
    for (size_t i = 0; i < tracker->tracked_logs->len; i++) {
        const struct tracked_log *tracked_log = tracker->tracked_logs->pdata[i];
        const char *path = tracked_log->stored.log;
        if (tracked_log->stored.role != ROLE_READ || !g_str_has_prefix(path, folder) ||
            path[strlen(folder)] != '/')
            continue;
        const char *below = path + strlen(folder) + 1;
        g_autofree char *name = g_build_filename(argument, below, NULL);
        if (choice_includes(rules, name, below) && !choice_excludes(rules, name, below))
            add_lone_log(listing, name, NULL);
    }
}

/* The same for the chosen files that no rescan has seen. The archives that lie beside them now are
 * thus recorded as unwanted, which their times could not show later. */
static void add_newly_chosen_logs(struct listing *listing, const GPtrArray *inputs)
{
    const GPtrArray *tracked_logs = listing->tracker->tracked_logs;
    g_autoptr(GHashTable) known = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < tracked_logs->len; i++) {
        struct tracked_log *tracked_log = tracked_logs->pdata[i];
        if (!tracked_log->stored.lost_at)
            g_hash_table_add(known, &tracked_log->stored.id.inode);
    }
    for (size_t i = 0; i < inputs->len; i++) {
        const struct input *input = inputs->pdata[i];
        if (input->is_regular && !input->is_link && !has_successor(inputs, i) &&
            !g_hash_table_contains(known, &(uint64_t){ input->inode }))
            add_lone_log(listing, input->name, NULL);
    }
}

/* A log that is named through a link is rotated where it really lies. */
static void add_folder_entry(struct listing *listing, const struct input *input, char **target,
                             bool *may_be_missing)
{
    if (!input->is_link) {
        g_autofree char *folder = g_path_get_dirname(input->name);
        if (!has_globs(listing->tracker))
            g_hash_table_add(listing->read, path_absolute(folder));
        return;
    }
    *target = safe_save_target(input->name);
    struct log *log = add_lone_log(listing, *target, input);
    /* A known log is missing for a moment in a rotation, and may be back since it was listed. */
    *may_be_missing = input->unreadable && log->tracked_logs->len &&
                      (access(*target, F_OK) == 0 || errno == ENOENT);
    if (log->known_since == NEVER)
        log->known_since = listing->known_since;
}

static bool add_pipe(struct tracker *tracker, const struct input *input, GError **error)
{
    if (tracker->has_rescanned)
        return true;
    if (tracker->state)
        return fail(error, ERROR_USAGE,
                    "--state cannot go with %s, which is a pipe and cannot be read again",
                    input->name);
    g_ptr_array_add(tracker->pipes, tracked_log_new(input_copy(input), input->name));
    return true;
}

static GPtrArray *expand(struct tracker *tracker, const char *argument, GError **error)
{
    bool is_standard = g_str_equal(argument, "-");
    GPtrArray *inputs;
    if (is_standard && tracker->standard_input) {
        inputs = g_ptr_array_new();
        g_ptr_array_add(inputs, tracker->standard_input);
        return inputs;
    }
    inputs = inputs_list_again(tracker->job, (const char *[]){ argument, NULL }, tracker->contents,
                               error);
    if (inputs && is_standard)
        tracker->standard_input = input_copy(inputs->pdata[0]);
    return inputs;
}

static bool add_input(struct listing *listing, const struct input *input, bool is_in_folder,
                      const char *path, GError **error)
{
    struct tracker *tracker = listing->tracker;
    g_autofree char *target = NULL;
    bool may_be_missing = false;
    if (is_in_folder)
        add_folder_entry(listing, input, &target, &may_be_missing);
    tracker->has_files |= input->is_regular;
    listing->rank++;
    if (input->unreadable) {
        if (!may_be_missing)
            report_note(tracker->report, NOTE_PROBLEM, "cannot read %s: %s", input->name,
                        input->unreadable);
        return true;
    }
    if (!input->is_regular)
        return add_pipe(tracker, input, error);
    struct found_file *found_file = add_file(listing, input, target ? target : path);
    if (found_file) {
        found_file->is_input = true;
        found_file->argument = listing->argument;
        found_file->rank = listing->rank;
    }
    return true;
}

static bool add_argument(struct listing *listing, const char *argument, GError **error)
{
    struct tracker *tracker = listing->tracker;
    struct stat status;
    bool is_named = !g_str_equal(argument, "-");
    bool exists = is_named && stat(argument, &status) == 0;
    bool is_folder = exists && S_ISDIR(status.st_mode);
    g_autofree char *target =
        is_named && (!exists || S_ISREG(status.st_mode)) ? safe_save_target(argument) : NULL;
    if (is_folder) {
        events_add_tree(tracker->events, argument, tracker->job->output.folder);
        g_ptr_array_add(listing->rescan->folders, path_absolute(argument));
    }
    tracker->has_files |= is_folder || target;

    /* Between a rotation and the writer's next line, a log that we know may well be missing. */
    g_autofree char *path = path_absolute(argument);
    bool may_fail =
        tracker->has_rescanned || (!exists && g_hash_table_contains(tracker->roots, path));
    g_autoptr(GPtrArray) inputs = expand(tracker, argument, may_fail ? NULL : error);
    if (target)
        add_file_argument(listing, argument, target,
                          inputs && inputs->len ? inputs->pdata[0] : NULL);
    if (is_folder && has_globs(tracker))
        add_chosen_logs(listing, argument, path);
    if (is_folder && has_globs(tracker) && inputs)
        add_newly_chosen_logs(listing, inputs);
    listing->argument++;
    for (size_t i = 0; inputs && i < inputs->len; i++) {
        const struct input *input = inputs->pdata[i];
        if (!add_input(listing, input, is_folder, target ? target : input->name, error))
            return false;
    }
    listing->rank++;
    return inputs || may_fail;
}

static bool lies_in_output_folder(const struct tracker *tracker, const char *folder)
{
    g_autofree char *output = realpath(tracker->job->output.folder, NULL);
    g_autofree char *real = realpath(folder, NULL);
    return output && real && g_str_has_prefix(real, output) && strchr("/", real[strlen(output)]);
}

static void free_search(void *data)
{
    struct search *search = data;
    g_hash_table_unref(search->logs);
    g_free(search->name);
    g_free(search);
}

static void add_file_at(struct listing *listing, const char *path, struct log *log)
{
    g_autoptr(GPtrArray) inputs = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                      ? inputs_list((const char *[]){ path, NULL }, NULL, NULL)
                                      : NULL;
    if (!inputs || inputs->len != 1) {
        /* It may have been renamed just now, to a name that the listing has passed. */
        listing->tracker->wants_rescan |= lstat(path, &(struct stat){ 0 }) != 0 && errno == ENOENT;
        return;
    }
    struct found_file *found_file = add_file(listing, inputs->pdata[0], path);
    if (found_file)
        found_file_set_log(found_file, log);
}

static bool has_file(const struct log *log, const struct file_id *id)
{
    for (size_t i = 0; i < log->tracked_logs->len; i++) {
        if (file_id_equal(&((struct tracked_log *)log->tracked_logs->pdata[i])->stored.id, id))
            return true;
    }
    return false;
}

/* Another folder that has a file of the log's own name is the home of another log, unless that
 * file is the one that we knew. */
static struct search *look_in(struct listing *listing, const char *name, struct log *log)
{
    g_autofree char *path = path_absolute(name);
    bool is_home = g_str_equal(path, log->folder);
    struct search *search = g_hash_table_lookup(listing->folders, path);
    if (search && g_hash_table_lookup(search->logs, log->name) == log)
        return search;
    g_autofree char *namesake = g_build_filename(path, log->name, NULL);
    if (g_hash_table_contains(listing->read, path) ||
        (!is_home && g_hash_table_contains(listing->rescan->logs, namesake)))
        return NULL;
    struct file_look look;
    if (!is_home && file_look(-1, namesake, &look)) {
        if (has_file(log, &look.id))
            add_file_at(listing, namesake, log);
        return NULL;
    }
    if (!search) {
        search = g_new(struct search, 1);
        *search = (struct search){ g_strdup(name), g_hash_table_new(g_str_hash, g_str_equal),
                                   .lies_in_output = lies_in_output_folder(listing->tracker, name),
                                   .search_since = NEVER };
        g_hash_table_insert(listing->folders, g_steal_pointer(&path), search);
    }
    if (is_home && !search->is_home)
        events_add_folder(listing->tracker->events, name);
    search->is_home |= is_home;
    g_hash_table_insert(search->logs, (char *)log->name, log);
    return search;
}

/* Adds the folders that earlier generations went to. /proc tells that of a file still open. */
static void look_where_tracked_logs_went(struct listing *listing, struct log *log,
                                         struct search *home)
{
    for (size_t i = 0; i < log->tracked_logs->len; i++) {
        const struct tracked_log *tracked_log = log->tracked_logs->pdata[i];
        g_autofree char *path = NULL;
        if (tracked_log->location == TRACKED_LOG_HELD) {
            g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", tracked_log->fd);
            path = g_file_read_link(link, NULL);
        }
        g_autofree char *folder = g_path_get_dirname(path ? path : tracked_log->stored.path);
        if (!g_str_equal(folder, log->folder))
            look_in(listing, folder, log);
        if (home && listing->tracker->has_rescanned && tracked_log->stored.role == ROLE_READ &&
            tracked_log_is_orphan(tracked_log) && !tracked_log->stored.lost_at &&
            !tracked_log->stored.is_accounted_for)
            home->search_since = MIN(home->search_since, tracked_log->stored.known_since - SECOND);
    }
}

/* The earliest time of a rotation that no rescan has dealt with; NEVER if there was none. */
static int64_t may_have_rotated_since(const struct log *log)
{
    int64_t since = NEVER;
    bool is_intact = false;
    for (size_t i = 0; i < log->tracked_logs->len; i++) {
        const struct tracked_log *tracked_log = log->tracked_logs->pdata[i];
        if (tracked_log->stored.is_accounted_for ||
            !g_str_equal(tracked_log->stored.path, log->path))
            continue;
        if (tracked_log->location == TRACKED_LOG_LISTED && tracked_log->stored.saved)
            is_intact = true;
        else
            since = MIN(since, tracked_log->stored.known_since - SECOND);
    }
    return since == NEVER && !is_intact ? 0 : since;
}

static char *entry_path(const struct search *search, const char *name)
{
    return g_str_equal(search->name, ".") ? g_strdup(name)
                                          : g_build_filename(search->name, name, NULL);
}

/* Adds a subfolder that has changed, since it may be an olddir or the folder of a month. */
static void look_below(struct listing *listing, const struct search *home, const char *name)
{
    g_autofree char *path = entry_path(home, name);
    struct stat status;
    if (*name == '.' || stat(path, &status) != 0 || !S_ISDIR(status.st_mode) ||
        lies_in_output_folder(listing->tracker, path))
        return;
    g_autoptr(GList) logs = g_hash_table_get_values(home->logs);
    for (const GList *log = logs; log; log = log->next) {
        struct search *below = status.st_ctime >= may_have_rotated_since(log->data) / SECOND - 1
                                   ? look_in(listing, path, log->data)
                                   : NULL;
        if (below)
            below->search_since = home->search_since;
    }
}

static void add_neighbour(struct listing *listing, const struct search *search, const char *name,
                          bool has_known_inode)
{
    if (g_hash_table_contains(search->logs, name))
        return;
    struct log *log = archive_name_find(name, search->logs);
    g_autofree char *path = entry_path(search, name);
    if (!log && g_hash_table_size(listing->rescan->logs_by_pattern)) {
        g_autofree char *absolute = path_absolute(path);
        log = log_by_pattern(listing->rescan, absolute);
    }
    struct file_look look;
    if (!log && !has_known_inode &&
        (search->search_since == NEVER || *name == '.' || !file_look(-1, path, &look) ||
         look.changed < search->search_since || access(path, R_OK) != 0))
        return;
    add_file_at(listing, path, log);
}

static void search_folder(struct listing *listing, const struct search *search, GHashTable *inodes)
{
    DIR *folder = opendir(search->name);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (search->is_home && entry->d_type != DT_REG)
            look_below(listing, search, entry->d_name);
        if (entry->d_type != DT_DIR)
            add_neighbour(listing, search, entry->d_name,
                          search->is_home &&
                              g_hash_table_contains(inodes, &(uint64_t){ entry->d_ino }));
    }
    if (folder)
        closedir(folder);
}

static void add_neighbours(struct listing *listing)
{
    g_autoptr(GHashTable) inodes = g_hash_table_new(g_int64_hash, g_int64_equal);
    const GPtrArray *tracked_logs = listing->tracker->tracked_logs;
    for (size_t i = 0; i < tracked_logs->len; i++) {
        struct tracked_log *tracked_log = tracked_logs->pdata[i];
        if (tracked_log->stored.role == ROLE_READ && !tracked_log->stored.lost_at &&
            tracked_log->location != TRACKED_LOG_DORMANT)
            g_hash_table_add(inodes, &tracked_log->stored.id.inode);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, listing->rescan->logs);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        struct log *log = value;
        struct search *home = log->folder_name ? look_in(listing, log->folder_name, log) : NULL;
        log->lies_in_output = home && home->lies_in_output;
        if (log_is_input(listing->rescan, log))
            look_where_tracked_logs_went(listing, log, home);
    }
    /* The logs' own folders come first, since searching them adds their subfolders. */
    for (int homes = 1; homes >= 0; homes--) {
        g_autoptr(GList) searches = g_hash_table_get_values(listing->folders);
        for (const GList *search = searches; search; search = search->next) {
            if (((struct search *)search->data)->is_home == homes)
                search_folder(listing, search->data, inodes);
        }
    }
}

static const char *const *arguments_of(const struct tracker *tracker)
{
    static const char *const standard_input[] = { "-", NULL };
    const char *const *arguments = tracker->options->arguments;
    return arguments && *arguments ? arguments : standard_input;
}

struct rescan *rescan_new(struct tracker *tracker, GError **error)
{
    struct rescan *rescan = g_new(struct rescan, 1);
    *rescan = (struct rescan){ .tracker = tracker,
                               .found_files = g_ptr_array_new_with_free_func(free_found_file),
                               .folders = g_ptr_array_new_with_free_func(g_free) };
    logs_init(rescan);
    g_autoptr(GHashTable) ids = g_hash_table_new(file_id_hash, file_id_equal);
    g_autoptr(GHashTable) read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) folders =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_search);
    struct listing listing = { rescan, tracker, ids, read, folders, .known_since = NEVER };
    for (size_t i = 0; i < tracker->tracked_logs->len; i++)
        listing.known_since =
            MIN(listing.known_since,
                ((struct tracked_log *)tracker->tracked_logs->pdata[i])->stored.known_since);
    for (const char *const *argument = arguments_of(tracker); *argument; argument++) {
        if (!add_argument(&listing, *argument, error)) {
            rescan_free(rescan);
            return NULL;
        }
    }
    add_neighbours(&listing);
    tracker->has_rescanned = true;
    return rescan;
}

void rescan_free(struct rescan *rescan)
{
    g_ptr_array_unref(rescan->found_files);
    g_ptr_array_unref(rescan->folders);
    g_hash_table_unref(rescan->logs_by_pattern);
    g_hash_table_unref(rescan->logs);
    g_free(rescan);
}

void rescan_note_roots(const struct rescan *rescan)
{
    struct tracker *tracker = rescan->tracker;
    for (const char *const *argument = arguments_of(tracker); *argument; argument++) {
        if (!g_file_test(*argument, G_FILE_TEST_IS_DIR))
            tracker->has_changes |= g_hash_table_add(tracker->roots, path_absolute(*argument));
    }
}
