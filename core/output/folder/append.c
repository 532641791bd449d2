/* Publishing with --append. A file that exists may be huge, so the staged bytes are added to it
 * where it stands. That is not one step, as a rename is, so a notice in the staging folder lets the
 * next run take back the work of one that was killed half way. */
#include "core/output/folder/internal.h"

#include "core/base/descriptor.h"

#include <errno.h>
#include <unistd.h>

#define NOTICE STAGING_FOLDER "/" STAGING_PREFIX "-appending-1"
/* For each file: its path, its size before (-1 if it is new) and the number of bytes to add. */
#define NOTICE_TYPE "a(ayxt)"

enum { COMPARE_SIZE = 32 << 10 };

bool append_announce(struct folder *folder, GError **error)
{
    GVariantBuilder files;
    g_variant_builder_init(&files, G_VARIANT_TYPE(NOTICE_TYPE));
    for (size_t i = 0; i < folder->entries->len; i++) {
        const struct folder_file *file = folder->entries->pdata[i];
        int64_t before = file->found == FOUND_FILE ? (int64_t)file->found_size : -1;
        if (!file->is_folder)
            g_variant_builder_add(&files, "(^ayxt)", file->path, before, file->written);
    }
    g_autoptr(GVariant) notice = g_variant_ref_sink(g_variant_builder_end(&files));
    struct bytes content = { g_variant_get_data(notice), g_variant_get_size(notice) };
    int fd = os_open(folder->fd, NOTICE, O_WRONLY | O_CREAT | O_EXCL, 0600);
    return (fd >= 0 &&
            close_after(fd, os_write(fd, content) && (!folder->job->output.sync || os_sync(fd)))) ||
           folder_fail(folder, "write", NOTICE, error);
}

void append_withdraw_notice(const struct folder *folder)
{
    unlinkat(folder->fd, NOTICE, 0);
}

bool append_staged(const struct folder *folder, const struct folder_file *file,
                   struct report *report, GError **error)
{
    if (!file->written)
        return true;
    int from = os_open(folder->staging_fd, file->path, O_RDONLY, 0);
    int to = from < 0 ? -1 : tree_open(folder->fd, file->path, O_WRONLY | O_APPEND);
    struct stat status;
    bool ok =
        (to >= 0 && fstat(to, &status) == 0) || folder_fail(folder, "append to", file->path, error);
    ok = ok && modes_narrow(folder, file->path, to, &status, report, error) &&
         ((tree_copy(from, to) && (!folder->job->output.sync || os_sync(to))) ||
          folder_fail(folder, "append to", file->path, error));
    if (to >= 0 && !os_close(to) && ok)
        ok = folder_fail(folder, "append to", file->path, error);
    if (from >= 0)
        os_close(from);
    return ok;
}

static bool cut(const struct folder *folder, const char *path, uint64_t size)
{
    int fd = tree_open(folder->fd, path, O_WRONLY);
    return fd >= 0 && close_after(fd, TEMP_FAILURE_RETRY(os.ftruncate(fd, (off_t)size)) == 0);
}

bool append_undo(const struct folder *folder, const struct folder_file *file)
{
    struct stat status;
    if (fstatat(folder->fd, file->path, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT;
    if ((uint64_t)status.st_size > file->found_size && !cut(folder, file->path, file->found_size))
        return false;
    if (status.st_mode != file->found_mode)
        fchmodat(folder->fd, file->path, file->found_mode & ALLPERMS, AT_SYMLINK_NOFOLLOW);
    return true;
}

/* Sets *same if all of target after offset is what staged begins with. */
static bool compare_tail(int target, uint64_t offset, int staged, bool *same)
{
    char found[COMPARE_SIZE], wanted[COMPARE_SIZE];
    for (uint64_t done = 0;; done += COMPARE_SIZE) {
        ssize_t length = os_pread(target, found, COMPARE_SIZE, offset + done);
        ssize_t staged_length = length < 0 ? -1 : os_pread(staged, wanted, (size_t)length, done);
        if (staged_length < 0)
            return false;
        *same = length == staged_length && memcmp(found, wanted, (size_t)length) == 0;
        if (!*same || length < COMPARE_SIZE)
            return true;
    }
}

static bool undo_file(const struct folder *folder, const char *path, int64_t before, uint64_t added)
{
    struct stat status;
    if (!tree_path_is_safe(path) || fstatat(folder->fd, path, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISREG(status.st_mode) || status.st_size <= before || folder_is_input(folder, &status))
        return true;
    int target = tree_open(folder->fd, path, O_RDONLY);
    if (target < 0)
        return errno == ENOTDIR;
    g_autofree char *staged_path = g_build_filename(STAGING_FOLDER, path, NULL);
    int staged = tree_open(folder->fd, staged_path, O_RDONLY);
    bool ok = staged >= 0 || errno == ENOENT, ours = false;
    if (ok && before < 0)
        ours = staged < 0 && (uint64_t)status.st_size == added;
    else if (staged >= 0)
        ok = compare_tail(target, (uint64_t)before, staged, &ours);
    if (staged >= 0)
        close_after(staged, false);
    close_after(target, false);
    if (!ok || !ours)
        return ok;
    return before < 0 ? unlinkat(folder->fd, path, 0) == 0 : cut(folder, path, (uint64_t)before);
}

bool append_undo_killed_run(const struct folder *folder, GError **error)
{
    int fd = tree_open(folder->fd, NOTICE, O_RDONLY);
    if (fd < 0 && (errno == ENOENT || errno == ENOTDIR))
        return true;
    g_autoptr(GBytes) content = fd < 0 ? NULL : read_whole_file(fd);
    if (fd < 0 || !close_after(fd, content != NULL))
        return folder_fail(folder, "read", NOTICE, error);

    g_autoptr(GVariant) notice =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(NOTICE_TYPE), content, false));
    /* If the notice itself was cut short, nothing had been published. */
    size_t count = g_variant_is_normal_form(notice) ? g_variant_n_children(notice) : 0;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = NULL;
        int64_t before;
        uint64_t added;
        g_variant_get_child(notice, i, "(^ayxt)", &path, &before, &added);
        if (!undo_file(folder, path, before, added))
            return folder_fail(folder, "undo an interrupted --append to", path, error);
    }
    append_withdraw_notice(folder);
    return true;
}
