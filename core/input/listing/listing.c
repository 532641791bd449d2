#include "core/input/listing/listing.h"

#include "core/base/os.h"
#include "core/base/thread_group.h"
#include "core/input/archive/member_order.h"
#include "core/input/listing/choice.h"
#include "core/input/listing/entry.h"
#include "core/input/listing/family.h"
#include "core/input/listing/folder_walk.h"
#include "rules/base/error.h"

#include <unistd.h>

enum { MIN_FILES_PER_THREAD = 4, DESCRIPTORS_PER_THREAD = 16 };

struct listing {
    const struct job *job;
    struct folder_walk_options walking;
    struct content_cache *cache;
    bool opens_archives, takes_snapshots;
    const char *mode_without_archives; /* for the refusal of a named one; NULL if it just stays */
    struct unpacker unpacker;
    unsigned depth; /* how many archives are open */
    GPtrArray *inputs;
};

static GPtrArray *input_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
}

static struct listing listing_for(const struct job *job, GPtrArray *left_out)
{
    return (struct listing){ .job = job,
                             .walking = { .rules = job->rules, .left_out = left_out },
                             .unpacker = { .job = job },
                             .inputs = input_list_new() };
}

static bool add_found_files(struct listing *listing, GPtrArray *found, GError **error);

/* The {path} of its members begins with `folder`, which is NULL for an argument. */
static bool add_archive(struct listing *listing, const struct input *archive, enum content kind,
                        const char *folder, GError **error)
{
    if (listing->depth == MAX_NESTING) {
        struct input *refused = input_copy(archive);
        refused->unreadable = g_strdup_printf(
            "archives are opened only %d deep; unpack the outer ones first", MAX_NESTING);
        g_ptr_array_add(listing->inputs, refused);
        return true;
    }
    if (!listing->depth++)
        unpacker_begin(&listing->unpacker, archive);
    g_autoptr(GPtrArray) members = input_list_new();
    g_autoptr(GPtrArray) faults = input_list_new();
    bool added =
        archive_unpack(&listing->unpacker, archive, kind, folder, members, faults, error) &&
        members_order(&listing->unpacker, archive, members, error) &&
        add_found_files(listing, members, error);
    g_ptr_array_extend_and_steal(listing->inputs, g_steal_pointer(&faults));
    listing->depth--;
    return added;
}

static bool is_included(const struct listing *listing, const struct input *input)
{
    return S_ISDIR(input->mode) ||
           choice_includes(listing->job->rules, input->name, input->names.path);
}

/* The files of one folder or archive, while threads look into them. */
struct judging {
    const struct listing *listing;
    GPtrArray *found;
    enum content *contents;
    atomic_uint next;
};

/* An archive counts as a folder, which `include` need not name. */
static void judge_files(void *context, size_t member G_GNUC_UNUSED)
{
    struct judging *judging = context;
    const struct listing *listing = judging->listing;
    for (guint i; job_goes_on(listing->job, NULL) && (i = judging->next++) < judging->found->len;) {
        struct input *input = judging->found->pdata[i];
        bool looks = !input->unreadable && (listing->opens_archives || is_included(listing, input));
        judging->contents[i] =
            looks ? content_judge(input, input_encoding(listing->job->rules, input),
                                  listing->takes_snapshots, listing->cache)
                  : CONTENT_TEXT;
    }
}

/* Takes *input if it is to be read. */
static bool add_found(struct listing *listing, struct input **input, enum content content,
                      GError **error)
{
    if (content_is_archive(content) && listing->opens_archives)
        return add_archive(listing, *input, content, (*input)->names.path, error);
    if (!is_included(listing, *input))
        left_out_add(listing->walking.left_out, (*input)->name, LEFT_OUT_NOT_CHOSEN);
    else if (content == CONTENT_NO_TEXT)
        left_out_add(listing->walking.left_out, (*input)->name, LEFT_OUT_NO_TEXT);
    else
        g_ptr_array_add(listing->inputs, g_steal_pointer(input));
    return true;
}

static bool add_found_files(struct listing *listing, GPtrArray *found, GError **error)
{
    g_autofree enum content *contents = g_new0(enum content, found->len);
    size_t threads = listing->opens_archives ? MIN(listing->job->limits.threads,
                                                   os_descriptor_limit() / DESCRIPTORS_PER_THREAD)
                                             : 1;
    thread_group_run(MIN(threads, found->len / MIN_FILES_PER_THREAD), judge_files,
                     &(struct judging){ listing, found, contents, 0 });
    for (guint i = 0; i < found->len; i++) {
        if (!job_goes_on(listing->job, error) ||
            !add_found(listing, (struct input **)&found->pdata[i], contents[i], error))
            return false;
        g_clear_pointer(&found->pdata[i], input_free);
    }
    return true;
}

/* Takes input. A file that is named is read whatever it holds. */
static bool add_named(struct listing *listing, struct input *input, GError **error)
{
    bool looks = input->is_regular && (listing->opens_archives || listing->mode_without_archives);
    enum content content =
        looks ? content_find_archive(input, listing->takes_snapshots) : CONTENT_TEXT;
    if (!content_is_archive(content)) {
        g_ptr_array_add(listing->inputs, input);
        return true;
    }
    bool added = listing->opens_archives
                     ? add_archive(listing, input, content, NULL, error)
                     : fail(error, ERROR_USAGE,
                            "%s is a %s archive, which cannot go with %s; split it in a plain "
                            "run, or unpack it and name the folder",
                            input->name, content == CONTENT_ZIP ? "zip" : "tar",
                            listing->mode_without_archives);
    input_free(input);
    return added;
}

static bool add_standard_input(struct listing *listing, GError **error)
{
    struct stat status;
    if (fstat(STDIN_FILENO, &status) < 0)
        return fail_errno(error, ERROR_FAILED, "cannot read standard input");
    /* A file of which another program has read a part goes on from there, like a pipe. */
    bool whole = S_ISREG(status.st_mode) && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0;
    struct input *input = input_of_file("standard input", &status, whole);
    input->fd = STDIN_FILENO;
    input->names = (struct input_names){ g_strdup("stdin"), g_strdup("stdin"), g_strdup("stdin") };
    return add_named(listing, input, error);
}

static bool add_argument(struct listing *listing, const char *argument, GError **error)
{
    if (strcmp(argument, "-") == 0)
        return add_standard_input(listing, error);
    struct stat status;
    if (stat(argument, &status) < 0)
        return fail_errno(error, ERROR_FAILED, "cannot read %s", argument);
    const struct stat *output = listing->walking.output;
    if (output && status.st_dev == output->st_dev && status.st_ino == output->st_ino)
        return fail(error, ERROR_USAGE,
                    "%s is both an input and the output folder; name another folder with -o, "
                    "which may be inside it",
                    argument);
    if (S_ISDIR(status.st_mode)) {
        g_autoptr(GPtrArray) found = input_list_new();
        folder_walk(argument, &status, &listing->walking, found);
        return add_found_files(listing, found, error);
    }

    struct entry entry;
    entry_init(&entry, g_strdup(argument));
    entry.rotation = rotation_of(entry.name);
    rotation_assume_instance(&entry.rotation);
    struct input *input = input_of_file(argument, &status, S_ISREG(status.st_mode));
    input->names.file = g_strdup(entry.name);
    input->names.stem = rotation_stem(&entry.rotation);
    input->names.path = g_strdup(entry.name);
    entry_clear(&entry);
    return add_named(listing, input, error);
}

static void set_argument(GPtrArray *inputs, guint first, unsigned argument)
{
    for (guint i = first; i < inputs->len; i++)
        ((struct input *)inputs->pdata[i])->argument = argument;
}

/* Returns the inputs, or NULL unless is_complete. */
static GPtrArray *finish(struct listing *listing, bool is_complete)
{
    unpacker_clear(&listing->unpacker);
    if (is_complete)
        families_arrange(listing->inputs, listing->walking.left_out);
    else
        g_clear_pointer(&listing->inputs, g_ptr_array_unref);
    return listing->inputs;
}

static GPtrArray *list(struct listing listing, const char *const *arguments, GError **error)
{
    static const char *const standard_input[] = { "-", NULL };
    if (!arguments || !*arguments)
        arguments = standard_input;
    const char *output_folder = listing.job->output.folder;
    struct stat output;
    if (output_folder && stat(output_folder, &output) == 0 && S_ISDIR(output.st_mode))
        listing.walking.output = &output;

    bool added = true;
    for (unsigned i = 0; added && arguments[i]; i++) {
        guint first = listing.inputs->len;
        added = add_argument(&listing, arguments[i], error);
        set_argument(listing.inputs, first, i);
    }
    return finish(&listing, added);
}

GPtrArray *inputs_list_for(const struct job *job, const char *const *arguments, enum run_mode mode,
                           GError **error)
{
    struct listing listing = listing_for(job, job->left_out);
    listing.opens_archives = mode == RUN_BATCH;
    listing.takes_snapshots = mode == RUN_BATCH && job->runs_once_listed;
    listing.mode_without_archives = mode & RUN_FOLLOW  ? "--follow"
                                    : mode & RUN_STATE ? "--state"
                                                       : "a cluster";
    return list(listing, arguments, error);
}

GPtrArray *inputs_list_again(const struct job *job, const char *const *arguments,
                             struct content_cache *cache, GError **error)
{
    struct job uncancelled = *job;
    uncancelled.progress = NULL;
    struct listing listing = listing_for(&uncancelled, NULL);
    listing.cache = cache;
    return list(listing, arguments, error);
}

GPtrArray *inputs_list(const char *const *arguments, const char *output_folder, GError **error)
{
    return inputs_list_again(&(struct job){ .output.folder = output_folder }, arguments, NULL,
                             error);
}

/* Opening and closing a pipe that has a name would end its writer. */
static bool can_look_into(const struct input *pipe)
{
    if (pipe->fd >= 0)
        return !isatty(pipe->fd);
    return S_ISFIFO(pipe->mode) && (g_str_has_prefix(pipe->name, "/dev/fd/") ||
                                    g_str_has_prefix(pipe->name, "/proc/self/fd/") ||
                                    g_str_equal(pipe->name, "/dev/stdin"));
}

static GPtrArray *list_pipe(const struct job *job, const struct input *pipe, enum content kind,
                            GError **error)
{
    struct listing listing = listing_for(job, job->left_out);
    listing.opens_archives = true;
    bool added = add_archive(&listing, pipe, kind, NULL, error);
    set_argument(listing.inputs, 0, pipe->argument);
    return finish(&listing, added);
}

bool inputs_open_pipes(const struct job *job, int wait_ms, GError **error)
{
    for (guint i = 0; i < job->inputs->len;) {
        struct input *pipe = job->inputs->pdata[i++];
        if (pipe->is_regular || pipe->unreadable)
            continue;
        enum content content = can_look_into(pipe) && !pipe->head
                                   ? content_find_archive_in_pipe(job, pipe, wait_ms)
                                   : CONTENT_TEXT;
        wait_ms = BRIEF_WAIT_MS;
        if (!content_is_archive(content))
            continue;
        GPtrArray *members = list_pipe(job, pipe, content, error);
        if (!members)
            return false;
        g_ptr_array_remove_index(job->inputs, --i);
        for (guint j = 0; j < members->len; j++)
            g_ptr_array_insert(job->inputs, (int)i++, g_steal_pointer(&members->pdata[j]));
        g_ptr_array_unref(members);
    }
    return job_goes_on(job, error);
}
