#include "core/live/sightings.h"

#include "core/base/safe_save.h"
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
    struct survey *survey;
    struct tracker *tracker;
    GHashTable *ids;     /* of the files in sightings */
    GHashTable *read;    /* the paths of the folders whose files are all inputs */
    GHashTable *folders; /* path -> struct search */
    int64_t known_since; /* when the first trail was made */
    size_t argument, rank;
};

static void free_sighting(void *data)
{
    struct sighting *sighting = data;
    input_free(sighting->input);
    g_free(sighting->path);
    g_free(sighting);
}

static bool is_state_file(const struct tracker *tracker, const struct input *input)
{
    return tracker->state &&
           state_is_file(tracker->state,
                         &(struct stat){ .st_dev = input->device, .st_ino = input->inode });
}

static struct sighting *add_file(struct listing *listing, const struct input *input,
                                 const char *path)
{
    struct file_look look;
    if (!file_look(input->fd, input->name, &look)) {
        if (errno == ENOENT)
            listing->tracker->wants_survey = true;
        else
            tracker_cannot_read(listing->tracker, input);
        return NULL;
    }
    if (g_hash_table_contains(listing->ids, &look.id) || is_state_file(listing->tracker, input))
        return NULL;
    struct sighting *sighting = g_new(struct sighting, 1);
    *sighting =
        (struct sighting){ .input = input_copy(input), .path = path_absolute(path), .look = look };
    g_hash_table_add(listing->ids, &sighting->look.id);
    g_ptr_array_add(listing->survey->sightings, sighting);
    return sighting;
}

/* Adds a log whose live file alone is an input, so that its folder has to be searched. */
static struct log *add_lone_log(struct listing *listing, const char *target,
                                const struct input *link)
{
    g_autofree char *path = path_absolute(target);
    struct log *log = log_at(listing->survey, path);
    if (!log->folder_name) {
        log->folder_name = g_path_get_dirname(target);
        log->rank = listing->rank + 1;
    }
    if (link)
        log_follow_link(listing->survey, log, link);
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

/* A log that is named through a link is rotated where it really lies. */
static void add_folder_entry(struct listing *listing, const struct input *input, char **target,
                             bool *may_be_missing)
{
    if (!input->is_link) {
        g_autofree char *folder = g_path_get_dirname(input->name);
        g_hash_table_add(listing->read, path_absolute(folder));
        return;
    }
    *target = safe_save_target(input->name);
    struct log *log = add_lone_log(listing, *target, input);
    *may_be_missing = log->trails->len && !g_file_test(*target, G_FILE_TEST_EXISTS);
    if (log->known_since == NEVER)
        log->known_since = listing->known_since;
}

static bool add_pipe(struct tracker *tracker, const struct input *input, GError **error)
{
    if (tracker->has_surveyed)
        return true;
    if (tracker->state)
        return fail(error, ERROR_USAGE,
                    "--state cannot go with %s, which is a pipe and cannot be read again",
                    input->name);
    g_ptr_array_add(tracker->pipes, trail_new(input_copy(input), input->name));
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
    inputs = inputs_list((const char *[]){ argument, NULL }, tracker->job->output_folder, error);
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
    struct sighting *sighting = add_file(listing, input, target ? target : path);
    if (sighting) {
        sighting->is_input = true;
        sighting->argument = listing->argument;
        sighting->rank = listing->rank;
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
        events_add_tree(tracker->events, argument, tracker->job->output_folder);
        g_ptr_array_add(listing->survey->folders, path_absolute(argument));
    }
    tracker->has_files |= is_folder || target;

    /* Between a rotation and the writer's next line, a log that we know may well be missing. */
    g_autofree char *path = path_absolute(argument);
    bool may_fail =
        tracker->has_surveyed || (!exists && g_hash_table_contains(tracker->roots, path));
    g_autoptr(GPtrArray) inputs = expand(tracker, argument, may_fail ? NULL : error);
    if (target)
        add_file_argument(listing, argument, target,
                          inputs && inputs->len ? inputs->pdata[0] : NULL);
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
    g_autofree char *output = realpath(tracker->job->output_folder, NULL);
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
        listing->tracker->wants_survey |= lstat(path, &(struct stat){ 0 }) != 0 && errno == ENOENT;
        return;
    }
    struct sighting *sighting = add_file(listing, inputs->pdata[0], path);
    if (sighting)
        sighting_set_log(sighting, log);
}

static bool has_file(const struct log *log, const struct file_id *id)
{
    for (size_t i = 0; i < log->trails->len; i++) {
        if (file_id_equal(&((struct trail *)log->trails->pdata[i])->stored.id, id))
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
        (!is_home && g_hash_table_contains(listing->survey->logs, namesake)))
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
static void look_where_trails_went(struct listing *listing, struct log *log, struct search *home)
{
    for (size_t i = 0; i < log->trails->len; i++) {
        const struct trail *trail = log->trails->pdata[i];
        g_autofree char *path = NULL;
        if (trail->whereabouts == TRAIL_HELD) {
            g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", trail->fd);
            path = g_file_read_link(link, NULL);
        }
        g_autofree char *folder = g_path_get_dirname(path ? path : trail->stored.path);
        if (!g_str_equal(folder, log->folder))
            look_in(listing, folder, log);
        if (home && listing->tracker->has_surveyed && trail->stored.role == ROLE_READ &&
            trail_is_orphan(trail) && !trail->stored.lost_at && !trail->stored.is_accounted_for)
            home->search_since = MIN(home->search_since, trail->stored.known_since - SECOND);
    }
}

/* The earliest time of a rotation that no survey has dealt with; NEVER if there was none. */
static int64_t may_have_rotated_since(const struct log *log)
{
    int64_t since = NEVER;
    bool is_intact = false;
    for (size_t i = 0; i < log->trails->len; i++) {
        const struct trail *trail = log->trails->pdata[i];
        if (trail->stored.is_accounted_for || !g_str_equal(trail->stored.path, log->path))
            continue;
        if (trail->whereabouts == TRAIL_LISTED && trail->stored.saved)
            is_intact = true;
        else
            since = MIN(since, trail->stored.known_since - SECOND);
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
    if (!log && g_hash_table_size(listing->survey->logs_by_pattern)) {
        g_autofree char *absolute = path_absolute(path);
        log = log_by_pattern(listing->survey, absolute);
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
    const GPtrArray *trails = listing->tracker->trails;
    for (size_t i = 0; i < trails->len; i++) {
        struct trail *trail = trails->pdata[i];
        if (trail->stored.role == ROLE_READ && !trail->stored.lost_at &&
            trail->whereabouts != TRAIL_DORMANT)
            g_hash_table_add(inodes, &trail->stored.id.inode);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, listing->survey->logs);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        struct log *log = value;
        struct search *home = log->folder_name ? look_in(listing, log->folder_name, log) : NULL;
        log->lies_in_output = home && home->lies_in_output;
        if (log_is_input(listing->survey, log))
            look_where_trails_went(listing, log, home);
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

struct survey *survey_new(struct tracker *tracker, GError **error)
{
    struct survey *survey = g_new(struct survey, 1);
    *survey = (struct survey){ .tracker = tracker,
                               .sightings = g_ptr_array_new_with_free_func(free_sighting),
                               .folders = g_ptr_array_new_with_free_func(g_free) };
    logs_init(survey);
    g_autoptr(GHashTable) ids = g_hash_table_new(file_id_hash, file_id_equal);
    g_autoptr(GHashTable) read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) folders =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_search);
    struct listing listing = { survey, tracker, ids, read, folders, .known_since = NEVER };
    for (size_t i = 0; i < tracker->trails->len; i++)
        listing.known_since = MIN(listing.known_since,
                                  ((struct trail *)tracker->trails->pdata[i])->stored.known_since);
    for (const char *const *argument = arguments_of(tracker); *argument; argument++) {
        if (!add_argument(&listing, *argument, error)) {
            survey_free(survey);
            return NULL;
        }
    }
    add_neighbours(&listing);
    tracker->has_surveyed = true;
    return survey;
}

void survey_free(struct survey *survey)
{
    g_ptr_array_unref(survey->sightings);
    g_ptr_array_unref(survey->folders);
    g_hash_table_unref(survey->logs_by_pattern);
    g_hash_table_unref(survey->logs);
    g_free(survey);
}

void survey_note_roots(const struct survey *survey)
{
    struct tracker *tracker = survey->tracker;
    for (const char *const *argument = arguments_of(tracker); *argument; argument++) {
        if (!g_file_test(*argument, G_FILE_TEST_IS_DIR))
            tracker->has_news |= g_hash_table_add(tracker->roots, path_absolute(*argument));
    }
}
