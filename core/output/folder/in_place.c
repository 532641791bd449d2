/* Writing straight to the destinations, for --follow and --state. */
#include "core/output/folder/internal.h"

#include "core/base/descriptor.h"
#include "rules/base/error.h"

#include <errno.h>
#include <unistd.h>

bool in_place_remove_marker(struct folder *folder, GError **error)
{
    bool found = false;
    if (!folder->marker_is_gone && !folder_find_marker(folder, &found, error))
        return false;
    if (found && unlinkat(folder->fd, SUCCESS_MARKER, 0) != 0)
        return folder_fail(folder, "remove", SUCCESS_MARKER, error);
    folder->marker_is_gone = true;
    return true;
}

/* Makes the file if it is not there. */
static int open_to_append(struct folder *folder, const struct folder_file *file, GError **error)
{
    const struct folder_watcher *watcher = &folder->watcher;
    int fd = tree_open(folder->fd, file->path, O_RDWR | O_APPEND);
    if (fd < 0 && errno == ENOENT) {
        if (watcher->creating && !watcher->creating(watcher->context, file->path, error))
            return -1;
        bool replaces = !file->is_made && file->found == FOUND_FILE;
        fd = tree_create(folder, file->path, O_RDWR | O_APPEND, replaces);
        if (fd >= 0 && replaces)
            modes_take_over(folder, file, fd);
        else if (fd < 0 && errno == EEXIST) /* a rotation has just made it */
            fd = tree_open(folder->fd, file->path, O_RDWR | O_APPEND);
    }
    if (fd < 0)
        folder_fail(folder, "write", file->path, error);
    return fd;
}

/* A file that is replaced goes before the journal or `own` names it, since a restart would add to
 * it from then on. */
static bool take_on(struct folder *folder, struct folder_file *file, GError **error)
{
    if (!in_place_remove_marker(folder, error))
        return false;
    if (!file->is_made && file->found != FOUND_NOTHING && !file->is_appended) {
        if (unlinkat(folder->fd, file->path, 0) != 0 && errno != ENOENT)
            return folder_fail(folder, "replace", file->path, error);
        file->found_size = 0;
    }
    /* At every write, since a file is forgotten while it is rotated away. */
    g_hash_table_add(folder->own->paths, g_strdup(file->path));
    return true;
}

static bool remove_old_parts(struct folder *folder, GError **error)
{
    g_autoptr(GPtrArray) paths = series_find_old_parts(folder, error);
    if (!paths || !in_place_remove_marker(folder, error))
        return false;
    for (size_t i = 0; i < paths->len; i++)
        if (!folder_remove(folder, paths->pdata[i]))
            return folder_fail(folder, "remove", paths->pdata[i], error);
    g_ptr_array_set_size(folder->series, 0);
    return true;
}

bool folder_make_claimed(struct folder *folder, GError **error)
{
    if (folder->mode != FOLDER_IN_PLACE)
        return true;
    if (folder->series->len && !remove_old_parts(folder, error))
        return false;
    for (; folder->made_count < folder->entries->len; folder->made_count++) {
        struct folder_file *file = folder->entries->pdata[folder->made_count];
        if (!file->is_folder && !file->is_made && !in_place_write(folder, file, NULL, 0, error))
            return false;
    }
    return true;
}

void folder_keep_header(struct folder *folder, struct folder_file *file, struct bytes header)
{
    if (folder->mode == FOLDER_IN_PLACE && !file->header)
        file->header = g_bytes_new(header.data, header.len);
}

static bool append(struct folder *folder, const char *path, int fd, const struct stat *status,
                   const struct bytes *parts, size_t count, GError **error)
{
    const struct folder_watcher *watcher = &folder->watcher;
    if (watcher->writing &&
        !watcher->writing(watcher->context, path, fd, status, parts, count, error))
        return false;
    if (os_write_parts(fd, parts, count))
        return true;
    folder_fail(folder, "write", path, error);
    TEMP_FAILURE_RETRY(os.ftruncate(fd, status->st_size)); /* leaves no half record */
    return false;
}

static bool write_to(struct folder *folder, const struct folder_file *file, int fd,
                     const struct bytes *parts, size_t count, GError **error)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return folder_fail(folder, "write", file->path, error);
    if (folder_is_input(folder, &status))
        return folder_refuse_input(folder, file->path, error);
    if (!modes_narrow(folder, file->path, fd, &status, folder->report, error))
        return false;
    bool was_emptied = status.st_size == 0 && (file->found_size || file->written);
    if (was_emptied && file->header) {
        struct bytes header = { g_bytes_get_data(file->header, NULL),
                                g_bytes_get_size(file->header) };
        if (!append(folder, file->path, fd, &status, &header, 1, error))
            return false;
        status.st_size = (off_t)header.len;
    }
    return append(folder, file->path, fd, &status, parts, count, error);
}

bool in_place_write(struct folder *folder, struct folder_file *file, const struct bytes *parts,
                    size_t count, GError **error)
{
    pthread_mutex_lock(&folder->lock);
    bool is_ours = take_on(folder, file, error);
    pthread_mutex_unlock(&folder->lock);
    int fd = is_ours ? open_to_append(folder, file, error) : -1;
    if (fd < 0)
        return false;
    file->is_made = true;
    bool written = !count || write_to(folder, file, fd, parts, count, error);
    return close_after(fd, written) || (written && folder_fail(folder, "write", file->path, error));
}

int folder_open_existing(struct folder *folder, const char *path, GError **error)
{
    struct stat status;
    if (!tree_path_is_safe(path) || access(folder->job->output.folder, F_OK) != 0 ||
        !folder_acquire(folder, error) ||
        fstatat(folder->fd, path, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode) ||
        folder_is_input(folder, &status))
        return -1;
    int fd = tree_open(folder->fd, path, O_RDWR);
    if (fd < 0 && errno != ENOENT && errno != ENOTDIR)
        folder_fail(folder, "open", path, error);
    return fd;
}

bool folder_remove(struct folder *folder, const char *path)
{
    if (unlinkat(folder->fd, path, 0) != 0)
        return errno == ENOENT;
    tree_remove_empty_parents(folder->fd, path);
    return true;
}

bool folder_sync(struct folder *folder, GHashTable *paths, GError **error)
{
    g_autoptr(GHashTable) synced = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, paths);
    for (void *start; g_hash_table_iter_next(&each, &start, NULL);) {
        /* Upwards, until a folder that has been done. The table owns each path. */
        for (char *path = g_strdup(start); g_hash_table_add(synced, path);
             path = g_path_get_dirname(path)) {
            if (!tree_sync(folder->fd, path) && errno != ENOENT)
                return folder_fail(folder, "flush", path, error);
        }
    }
    for (size_t i = 0; i < folder->made->len; i++) {
        g_autofree char *above = g_build_filename(folder->made->pdata[i], "..", NULL);
        if (!tree_sync(AT_FDCWD, above) && errno != EACCES)
            return folder_fail(folder, "flush", "..", error);
    }
    return true;
}
