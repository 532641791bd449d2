#include "core/output/folder/internal.h"

#include "core/base/descriptor.h"
#include "core/job/input.h"
#include "core/job/input_readers.h"
#include "rules/base/error.h"

#include <errno.h>
#include <sys/resource.h>

bool folder_fail(const struct folder *folder, const char *action, const char *path, GError **error)
{
    return fail_errno(error, ERROR_FAILED, "cannot %s %s/%s", action, folder->job->output.folder,
                      path);
}

static guint hash_identity(const void *key)
{
    const struct input *input = key;
    return (guint)(input->inode ^ input->inode >> 32 ^ input->device);
}

static gboolean same_identity(const void *one, const void *other)
{
    const struct input *a = one, *b = other;
    return a->inode == b->inode && a->device == b->device;
}

void folder_protect(struct folder *folder, GPtrArray *inputs)
{
    g_hash_table_remove_all(folder->input_at);
    g_clear_pointer(&folder->inputs, g_ptr_array_unref);
    if (!inputs)
        return;
    folder->inputs = g_ptr_array_ref(inputs);
    for (size_t i = 0; i < inputs->len; i++)
        g_hash_table_add(folder->input_at, inputs->pdata[i]);
}

bool folder_is_input(const struct folder *folder, const struct stat *status)
{
    const struct input key = { .device = status->st_dev, .inode = status->st_ino };
    const struct input *input = g_hash_table_lookup(folder->input_at, &key);
    if (!input || folder->mode != FOLDER_IN_PLACE || input->fd >= 0)
        return input != NULL;
    /* A live input may have been deleted since, and its inode given to a new output. */
    struct stat now;
    return stat(input->name, &now) == 0 && now.st_dev == key.device && now.st_ino == key.inode;
}

bool folder_refuse_input(const struct folder *folder, const char *path, GError **error)
{
    return fail(error, ERROR_FAILED,
                "%s/%s is an input, and inputs are never written; choose another destination or -o",
                folder->job->output.folder, path);
}

/* An eighth of the limit leaves room for the inputs, the reducers' spills and a path's folders. */
static unsigned descriptors_for_outputs(void)
{
    struct rlimit limit = { 0 };
    getrlimit(RLIMIT_NOFILE, &limit);
    return (unsigned)CLAMP(limit.rlim_cur / 8, 1, 1024);
}

static void free_entry(void *data)
{
    struct folder_file *entry = data;
    g_bytes_unref(entry->header);
    g_free(entry->path);
    g_free(entry);
}

static struct folder *folder_new(struct readers readers, const struct job *job,
                                 enum folder_mode mode)
{
    struct folder *folder = g_new(struct folder, 1);
    *folder = (struct folder){
        .job = job,
        .mode = mode,
        .fd = -1,
        .staging_fd = -1,
        .made = g_ptr_array_new_with_free_func(g_free),
        .input_at = g_hash_table_new(hash_identity, same_identity),
        .fixed_readers = readers,
        .readers = &folder->fixed_readers,
        .series = g_ptr_array_new_with_free_func(g_free),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .root = { .path = ".", .is_folder = true },
        .entries = g_ptr_array_new_with_free_func(free_entry),
        .by_path = g_hash_table_new(g_str_hash, g_str_equal),
    };
    sem_init(&folder->descriptors, 0, descriptors_for_outputs());
    folder_protect(folder, job->inputs);
    return folder;
}

static struct folder *acquire_if_needed(struct folder *folder, GError **error)
{
    if (!ruleset_needs(folder->job->rules).writes_files || folder_acquire(folder, error))
        return folder;
    folder_free(folder);
    return NULL;
}

struct folder *folder_open(const struct job *job, GError **error)
{
    return folder_open_for(readers_of_inputs(job->inputs), job, error);
}

struct folder *folder_open_for(struct readers readers, const struct job *job, GError **error)
{
    return acquire_if_needed(folder_new(readers, job, FOLDER_STAGED), error);
}

struct folder *folder_open_in_place(const struct job *job, struct folder_watcher watcher,
                                    struct own_outputs *own, struct report *report, GError **error)
{
    struct folder *folder = folder_new(report->readers, job, FOLDER_IN_PLACE);
    folder->readers = &report->readers;
    folder->watcher = watcher;
    folder->own = own;
    folder->report = report;
    return acquire_if_needed(folder, error);
}

struct folder *folder_open_share(struct readers readers, const struct job *job, const char *staging,
                                 GError **error)
{
    struct folder *folder = folder_new(readers, job, FOLDER_SHARE);
    const char *path = job->output.folder;
    folder->fd = os_open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY, 0);
    if (folder->fd >= 0 || errno == ENOENT) {
        path = staging;
        folder->staging_fd = os_open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY, 0);
    }
    if (folder->staging_fd < 0) {
        fail_errno(error, ERROR_FAILED, "cannot open the folder %s", path);
        folder_free(folder);
        return NULL;
    }
    if (folder->fd >= 0)
        folder_inspect_root(folder);
    return folder;
}

bool folder_close_share(struct folder *folder, GError **error)
{
    return staging_complete(folder, error);
}

void folder_forget_files(struct folder *folder)
{
    g_hash_table_remove_all(folder->by_path);
    g_ptr_array_set_size(folder->entries, 0);
    g_ptr_array_set_size(folder->series, 0);
    folder->made_count = 0;
}

void folder_free(struct folder *folder)
{
    if (!folder)
        return;
    if (folder->staging_fd >= 0) {
        os_close(folder->staging_fd);
        if (folder->mode == FOLDER_STAGED && !folder->keeps_staging)
            staging_remove(folder);
    }
    folder_release(folder);
    folder_protect(folder, NULL);
    g_hash_table_unref(folder->input_at);
    g_hash_table_unref(folder->by_path);
    g_ptr_array_unref(folder->entries);
    g_ptr_array_unref(folder->made);
    g_ptr_array_unref(folder->series);
    sem_destroy(&folder->descriptors);
    g_free(folder);
}

/* No descriptor outlives a write. Opening is cheap compared with writing a large piece, and so
 * there is no limit on files, no shared cache to lock, and no handle on a file that was rotated
 * away. */
bool folder_write(struct folder *folder, struct folder_file *file, const struct bytes *parts,
                  size_t count, GError **error)
{
    TEMP_FAILURE_RETRY(sem_wait(&folder->descriptors));
    bool ok = folder->mode == FOLDER_IN_PLACE ? in_place_write(folder, file, parts, count, error)
                                              : staging_write(folder, file, parts, count, error);
    sem_post(&folder->descriptors);
    for (size_t i = 0; i < count; i++)
        file->written += parts[i].len;
    return ok;
}

bool folder_appends_to(struct folder *folder, const char *path, uint64_t *size)
{
    bool appends = folder->job->output.existing == EXISTING_APPEND;
    if (!appends && !folder->own)
        return false;
    g_autofree char *whole = g_build_filename(folder->job->output.folder, path, NULL);
    struct stat status;
    if (lstat(whole, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    *size = (uint64_t)status.st_size;
    pthread_mutex_lock(&folder->lock);
    appends = appends || folder_owns(folder, path, &status);
    pthread_mutex_unlock(&folder->lock);
    return appends;
}

ssize_t folder_read(struct folder *folder, const char *path, uint64_t offset, char *buffer,
                    size_t size, GError **error)
{
    g_autofree char *whole = g_build_filename(folder->job->output.folder, path, NULL);
    int fd = os_open(AT_FDCWD, whole, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0);
    ssize_t length = fd < 0 ? -1 : os_pread(fd, buffer, size, offset);
    if (length < 0)
        folder_fail(folder, "read", path, error);
    if (fd >= 0)
        os_close(fd);
    return length;
}
