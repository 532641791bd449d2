/* The files of a run before they are published. */
#include "core/output/folder/internal.h"

#include "core/base/descriptor.h"
#include "rules/base/error.h"

#include <errno.h>
#include <unistd.h>

bool staging_make(struct folder *folder, GError **error)
{
    if (modes_make_folder(folder, folder->fd, STAGING_FOLDER)) {
        folder->staging_fd = tree_open(folder->fd, STAGING_FOLDER, O_RDONLY | O_DIRECTORY);
        if (folder->staging_fd >= 0)
            return true;
    }
    fail_errno(error, ERROR_FAILED, "cannot write in the output folder %s",
               folder->job->output.folder);
    unlinkat(folder->fd, STAGING_FOLDER, AT_REMOVEDIR);
    return false;
}

static bool remove_tree(const struct folder *folder, const char *path)
{
    struct stat status;
    if (fstatat(folder->fd, path, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT;
    if (!S_ISDIR(status.st_mode))
        return !folder_is_input(folder, &status) && unlinkat(folder->fd, path, 0) == 0;
    g_autoptr(GPtrArray) names = tree_list(folder->fd, path);
    for (size_t i = 0; names && i < names->len; i++) {
        g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);
        remove_tree(folder, inner);
    }
    return unlinkat(folder->fd, path, AT_REMOVEDIR) == 0;
}

bool staging_remove(const struct folder *folder)
{
    return remove_tree(folder, STAGING_FOLDER);
}

bool staging_add_folder(struct folder *folder, struct folder_file *entry, GError **error)
{
    entry->is_made = modes_make_folder(folder, folder->staging_fd, entry->path);
    return entry->is_made || folder_fail(folder, "make the folder", entry->path, error);
}

static int open_staged(struct folder *folder, struct folder_file *file, GError **error)
{
    int fd = file->is_made ? os_open(folder->staging_fd, file->path, O_WRONLY | O_APPEND, 0)
                           : modes_create_file(folder, folder->staging_fd, file->path,
                                               O_WRONLY | O_EXCL, file->found == FOUND_FILE);
    if (fd >= 0)
        file->is_made = true;
    else if (errno == EEXIST)
        fail(error, ERROR_FAILED,
             "%s/%s and another output differ only in letter case, which this file system ignores",
             folder->job->output.folder, file->path);
    else
        folder_fail(folder, "write", file->path, error);
    return fd;
}

bool staging_write(struct folder *folder, struct folder_file *file, const struct bytes *parts,
                   size_t count, GError **error)
{
    int fd = open_staged(folder, file, error);
    return fd >= 0 && (close_after(fd, os_write_parts(fd, parts, count)) ||
                       folder_fail(folder, "write", file->path, error));
}

bool staging_complete(struct folder *folder, GError **error)
{
    for (size_t i = 0; i < folder->entries->len; i++) {
        struct folder_file *entry = folder->entries->pdata[i];
        if (!entry->is_made && !staging_write(folder, entry, NULL, 0, error))
            return false;
    }
    for (size_t i = 0; folder->job->output.sync && i < folder->entries->len; i++) {
        const struct folder_file *entry = folder->entries->pdata[i];
        if (!job_goes_on(folder->job, error))
            return false;
        if (!tree_sync(folder->staging_fd, entry->path))
            return folder_fail(folder, "flush", entry->path, error);
    }
    return true;
}

static bool copy_in(struct folder *folder, struct folder_file *file, const char *source,
                    GError **error)
{
    int from = os_open(AT_FDCWD, source, O_RDONLY, 0);
    if (from < 0)
        return fail_errno(error, ERROR_FAILED, "cannot read %s", source);
    int to = open_staged(folder, file, error);
    bool ok = to >= 0 && (close_after(to, tree_copy(from, to)) ||
                          folder_fail(folder, "write", file->path, error));
    os_close(from);
    return ok;
}

bool folder_adopt(struct folder *folder, const char *path, const char *source, GError **error)
{
    struct stat status;
    if (stat(source, &status) != 0)
        return fail_errno(error, ERROR_FAILED, "cannot read %s", source);
    struct folder_file *file = folder_claim(folder, path, error);
    if (!file)
        return false;
    file->written = (uint64_t)status.st_size;
    file->is_made = linkat(AT_FDCWD, source, folder->staging_fd, path, 0) == 0;
    return file->is_made || copy_in(folder, file, source, error);
}
