#include "core/live/sightings.h"

#include "core/safe_save.h"
#include "rules/error.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

/* A file INPUT, beside which its rotated siblings may lie. */
struct root {
    struct input_names names;
    size_t rank;
    bool is_known; /* to an earlier survey */
};

struct listing {
    struct tracker *tracker;
    GPtrArray *sightings;
    GHashTable *ids;     /* of the files in sightings */
    GHashTable *folders; /* path -> (name -> struct root) */
    size_t rank;
};

static void free_sighting(void *data)
{
    struct sighting *sighting = data;
    input_free(sighting->input);
    rotation_clear(&sighting->rotation);
    g_free(sighting->path);
    g_free(sighting->family);
    g_free(sighting);
}

static char *absolute(const char *path)
{
    g_autofree char *here = g_path_is_absolute(path) ? NULL : g_get_current_dir();
    return g_canonicalize_filename(path, here);
}

static bool is_state_file(const struct tracker *tracker, const struct input *input)
{
    return tracker->state &&
           state_is_file(tracker->state,
                         &(struct stat){ .st_dev = input->device, .st_ino = input->inode });
}

static struct sighting *add_file(struct listing *listing, const struct input *input,
                                 const char *path, enum standing standing, size_t rank)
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
    *sighting = (struct sighting){
        .input = input_copy(input),
        .path = absolute(path),
        .standing = standing,
        .look = look,
        .rank = rank,
    };
    g_autofree char *folder = g_path_get_dirname(sighting->path);
    sighting->rotation = rotation_of(strrchr(sighting->path, '/') + 1);
    sighting->family = g_build_filename(folder, sighting->rotation.family, NULL);
    g_hash_table_add(listing->ids, &sighting->look.id);
    g_ptr_array_add(listing->sightings, sighting);
    return sighting;
}

static void free_root(void *data)
{
    struct root *root = data;
    g_free(root->names.file);
    g_free(root->names.stem);
    g_free(root);
}

static void add_root(struct listing *listing, const char *argument, const char *target)
{
    g_autofree char *path = absolute(argument);
    g_autofree char *folder = g_path_get_dirname(target);
    GHashTable *roots = g_hash_table_lookup(listing->folders, folder);
    if (!roots) {
        roots = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_root);
        g_hash_table_insert(listing->folders, g_strdup(folder), roots);
        events_add_folder(listing->tracker->events, folder);
    }

    struct root *root = g_new(struct root, 1);
    char *name = g_path_get_basename(argument);
    struct rotation rotation = rotation_of(name);
    *root = (struct root){
        .names = { name, rotation_stem(&rotation), name },
        .rank = listing->rank,
        .is_known = g_hash_table_contains(listing->tracker->roots, path),
    };
    rotation_clear(&rotation);
    g_hash_table_insert(roots, g_path_get_basename(target), root);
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

static bool add_argument(struct listing *listing, const char *argument, GError **error)
{
    struct tracker *tracker = listing->tracker;
    struct stat status;
    bool is_named = !g_str_equal(argument, "-");
    bool exists = is_named && stat(argument, &status) == 0;
    bool is_folder = exists && S_ISDIR(status.st_mode);
    /* A log that is named through a link is rotated where it really lies. */
    g_autofree char *target =
        is_named && (!exists || S_ISREG(status.st_mode)) ? safe_save_target(argument) : NULL;
    if (is_folder)
        events_add_tree(tracker->events, argument, tracker->job->output_folder);
    if (target)
        add_root(listing, argument, target);
    tracker->has_files |= is_folder || target;

    /* Between a rotation and the writer's next line, a log that we know may well be missing. */
    g_autofree char *path = absolute(argument);
    bool may_fail =
        tracker->has_surveyed || (!exists && g_hash_table_contains(tracker->roots, path));
    g_autoptr(GPtrArray) inputs = expand(tracker, argument, may_fail ? NULL : error);
    for (size_t i = 0; inputs && i < inputs->len; i++) {
        const struct input *input = inputs->pdata[i];
        if (input->unreadable)
            report_note(tracker->report, NOTE_PROBLEM, "cannot read %s: %s", input->name,
                        input->unreadable);
        else if (input->is_regular)
            add_file(listing, input, target ? target : input->name, STANDING_INPUT,
                     listing->rank++);
        else if (!add_pipe(tracker, input, error))
            return false;
        tracker->has_files |= input->is_regular;
    }
    listing->rank += 2; /* leaves a place before each file INPUT, for its renamed files */
    return inputs || may_fail;
}

/* The root whose name this one extends, as app.log.bak does app.log. */
static const struct root *root_of_prefix(GHashTable *roots, const char *name)
{
    g_autofree char *prefix = g_strdup(name);
    for (size_t end = strlen(name); end-- > 1;) {
        if (g_ascii_isalnum(name[end]))
            continue;
        prefix[end] = '\0';
        const struct root *root = g_hash_table_lookup(roots, prefix);
        if (root)
            return root;
    }
    return NULL;
}

static void add_sibling(struct listing *listing, const char *folder, GHashTable *roots,
                        const char *name, bool has_known_inode, bool may_be_output)
{
    struct rotation rotation = rotation_of(name);
    const struct root *root = g_hash_table_lookup(roots, rotation.family);
    /* app.2.log may be another worker's log, and an output may look like anything. */
    bool is_generation = root && root->is_known && !rotation.number_inside && !may_be_output;
    size_t rank = root ? root->rank : 0;
    rotation_clear(&rotation);
    root = root ? root : root_of_prefix(roots, name);
    if ((!root && !has_known_inode) || g_hash_table_contains(roots, name))
        return;

    g_autofree char *path =
        g_str_equal(folder, ".") ? g_strdup(name) : g_build_filename(folder, name, NULL);
    g_autoptr(GPtrArray) inputs = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                      ? inputs_list((const char *[]){ path, NULL }, NULL, NULL)
                                      : NULL;
    if (!inputs || inputs->len != 1) {
        /* It may have been renamed just now, to a name that the listing has passed. */
        listing->tracker->wants_survey |= lstat(path, &(struct stat){ 0 }) != 0 && errno == ENOENT;
        return;
    }
    enum standing standing = is_generation             ? STANDING_GENERATION
                             : root && !root->is_known ? STANDING_ARCHIVE
                                                       : STANDING_NEIGHBOUR;
    struct sighting *sighting =
        add_file(listing, inputs->pdata[0], path, standing, root && !rank ? root->rank - 1 : rank);
    if (sighting && is_generation)
        input_rename(sighting->input, &root->names);
}

static bool lies_in_output_folder(const struct tracker *tracker, const char *folder)
{
    g_autofree char *output = realpath(tracker->job->output_folder, NULL);
    g_autofree char *real = realpath(folder, NULL);
    return output && real && g_str_has_prefix(real, output) && strchr("/", real[strlen(output)]);
}

static void add_siblings(struct listing *listing)
{
    g_autoptr(GHashTable) inodes = g_hash_table_new(g_int64_hash, g_int64_equal);
    const GPtrArray *trails = listing->tracker->trails;
    for (size_t i = 0; i < trails->len; i++) {
        struct trail *trail = trails->pdata[i];
        if (trail->role == ROLE_READ && !trail->lost_at && trail->whereabouts != TRAIL_DORMANT)
            g_hash_table_add(inodes, &trail->id.inode);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, listing->folders);
    for (void *path, *roots; g_hash_table_iter_next(&each, &path, &roots);) {
        bool may_be_output = lies_in_output_folder(listing->tracker, path);
        DIR *folder = opendir(path);
        for (const struct dirent *entry; folder && (entry = readdir(folder));)
            add_sibling(listing, path, roots, entry->d_name,
                        g_hash_table_contains(inodes, &(uint64_t){ entry->d_ino }), may_be_output);
        if (folder)
            closedir(folder);
    }
}

static int compare_sightings(const void *one, const void *other)
{
    const struct sighting *a = *(struct sighting *const *)one,
                          *b = *(struct sighting *const *)other;
    if (a->family_rank != b->family_rank)
        return a->family_rank < b->family_rank ? -1 : 1;
    return rotation_compare(&a->rotation, &b->rotation);
}

static void sort(GPtrArray *sightings)
{
    g_autoptr(GHashTable) first_of = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < sightings->len; i++)
        g_hash_table_add(paths, ((struct sighting *)sightings->pdata[i])->path);
    for (size_t i = 0; i < sightings->len; i++) {
        struct sighting *sighting = sightings->pdata[i];
        const struct sighting *first = g_hash_table_lookup(first_of, sighting->family);
        /* Without an app.log, nothing says that app.2.log is older than app.1.log. */
        if (sighting->rotation.number_inside && !g_hash_table_contains(paths, sighting->family))
            first = sighting;
        else if (!first)
            g_hash_table_insert(first_of, sighting->family, (void *)(first = sighting));
        sighting->family_rank = first->rank;
    }
    g_ptr_array_sort(sightings, compare_sightings);
}

static const char *const *arguments_of(const struct tracker *tracker)
{
    static const char *const standard_input[] = { "-", NULL };
    const char *const *arguments = tracker->options->arguments;
    return arguments && *arguments ? arguments : standard_input;
}

GPtrArray *sightings_list(struct tracker *tracker, GError **error)
{
    g_autoptr(GPtrArray) sightings = g_ptr_array_new_with_free_func(free_sighting);
    g_autoptr(GHashTable) ids = g_hash_table_new(file_id_hash, file_id_equal);
    g_autoptr(GHashTable) folders =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    struct listing listing = { tracker, sightings, ids, folders, 1 };
    for (const char *const *argument = arguments_of(tracker); *argument; argument++) {
        if (!add_argument(&listing, *argument, error))
            return NULL;
    }
    tracker->has_surveyed = true;
    add_siblings(&listing);
    sort(sightings);
    return g_steal_pointer(&sightings);
}

void sightings_note_roots(struct tracker *tracker)
{
    for (const char *const *argument = arguments_of(tracker); *argument; argument++) {
        if (!g_file_test(*argument, G_FILE_TEST_IS_DIR))
            tracker->has_news |= g_hash_table_add(tracker->roots, absolute(*argument));
    }
}
