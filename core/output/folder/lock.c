/* Making the output folder and locking it. The lock is on the folder itself, so it leaves no file
 * and ends with the process. */
#include "core/output/folder/internal.h"

#include "core/base/descriptor.h"
#include "rules/base/error.h"

#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

/* The names in the output folder may come from the log; those in the folders above it do not. */
static bool make_folder(const struct folder *folder, const char *path, bool is_output)
{
    return is_output ? modes_make_folder(folder, AT_FDCWD, path)
                     : os.mkdirat(AT_FDCWD, path, 0777) == 0;
}

/* As mkdir -p, but remembers what it made. */
static bool make_folders(struct folder *folder, const char *path, bool is_output)
{
    bool is_made = make_folder(folder, path, is_output);
    if (!is_made && errno == ENOENT) {
        g_autofree char *above = g_path_get_dirname(path);
        g_autofree char *name = g_path_get_basename(path);
        bool is_same_folder = g_str_has_suffix(path, "/") || g_str_equal(name, ".");
        if (g_str_equal(above, path) || !make_folders(folder, above, is_output && is_same_folder))
            return false;
        is_made = make_folder(folder, path, is_output);
    }
    if (!is_made)
        return errno == EEXIST;
    g_ptr_array_add(folder->made, g_strdup(path));
    return true;
}

static bool lock(struct folder *folder, GError **error)
{
    const char *path = folder->job->output.folder;
    if (!make_folders(folder, path, true))
        return fail_errno(error, ERROR_FAILED, "cannot make the output folder %s", path);
    int fd = os_open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY, 0);
    if (fd < 0)
        return fail_errno(error, ERROR_FAILED, "cannot open the output folder %s", path);
    /* Some network file systems cannot lock a folder; that is no reason not to run. A failing run
     * removes the folder that it made, so the one that we opened may be gone. */
    if ((flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) || !is_still_at(fd, path)) {
        os_close(fd);
        g_ptr_array_set_size(folder->made, 0);
        return fail(error, ERROR_FAILED,
                    "%s is busy: another run is writing to it; wait for that, or choose another -o",
                    path);
    }
    folder->fd = fd;
    return true;
}

static bool clear_stale_staging(struct folder *folder, GError **error)
{
    if (faccessat(folder->fd, STAGING_FOLDER, F_OK, AT_SYMLINK_NOFOLLOW) != 0)
        return true;
    return append_undo_killed_run(folder, error) &&
           (staging_remove(folder) || folder_fail(folder, "remove", STAGING_FOLDER, error));
}

void folder_inspect_root(struct folder *folder)
{
    g_autoptr(GPtrArray) names = tree_list(folder->fd, ".");
    bool empty = names && (names->len == 0 ||
                           (names->len == 1 && g_str_equal(names->pdata[0], STAGING_FOLDER)));
    folder->root.found = empty ? FOUND_EMPTY_FOLDER : FOUND_FOLDER;
}

bool folder_acquire(struct folder *folder, GError **error)
{
    if (folder->fd >= 0 || folder->mode == FOLDER_SHARE)
        return true;
    if (lock(folder, error) && clear_stale_staging(folder, error) &&
        (folder->mode == FOLDER_IN_PLACE || staging_make(folder, error))) {
        folder_inspect_root(folder);
        return true;
    }
    folder_release(folder);
    return false;
}

void folder_release(struct folder *folder)
{
    for (size_t i = folder->made->len; i-- > 0;)
        rmdir(folder->made->pdata[i]);
    g_ptr_array_set_size(folder->made, 0);
    if (folder->fd >= 0)
        os_close(folder->fd);
    folder->fd = -1;
}
