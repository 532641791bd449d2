#include "core/base/safe_save.h"

#include "core/base/descriptor.h"
#include "rules/base/error.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

char *safe_save_target(const char *path)
{
    /* realpath would not do: the last link may point to a file that is still to be made. */
    char *target = g_strdup(path);
    for (int links = 0; links < MAX_LINKS; links++) {
        g_autofree char *next = g_file_read_link(target, NULL);
        if (!next)
            break;
        g_autofree char *folder = g_path_get_dirname(target);
        g_free(target);
        target = g_path_is_absolute(next) ? g_strdup(next) : g_build_filename(folder, next, NULL);
    }
    return target;
}

/* The name is hashed because it may already be as long as a name can be. */
static char *temporary_prefix(const char *target)
{
    g_autofree char *name = g_path_get_basename(target);
    return g_strdup_printf(".logsplit-%08x-", g_str_hash(name));
}

static bool take_over_access(int fd, const struct stat *old, struct readers readers)
{
    mode_t mode = readers_allow(readers, old->st_mode, old->st_gid);
    /* Only root may give a file away; others can still keep its group. */
    if (fchown(fd, old->st_uid, old->st_gid) != 0 && fchown(fd, (uid_t)-1, old->st_gid) != 0)
        mode &= ~S_IRWXG;
    return fchmod(fd, mode) == 0 || errno == EPERM; /* FAT has no modes */
}

static bool sync_folder(const char *folder)
{
    int fd = os_open(AT_FDCWD, folder, O_RDONLY | O_DIRECTORY, 0);
    if (fd < 0)
        return errno == EACCES; /* a folder may be writable and not readable */
    return close_after(fd, os_sync(fd) || errno == EINVAL);
}

static bool replace(const char *target, const struct stat *old, struct bytes content,
                    struct readers readers)
{
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *prefix = temporary_prefix(target);
    g_autofree char *temporary =
        g_strdup_printf("%s/%s%08x%08x", folder, prefix, g_random_int(), g_random_int());
    int fd = readers_create(old ? OWNER_ONLY : readers, AT_FDCWD, temporary, O_WRONLY | O_EXCL);
    if (fd < 0)
        return false;
    bool written =
        (!old || take_over_access(fd, old, readers)) && os_write(fd, content) && os_sync(fd);
    if (close_after(fd, written) &&
        TEMP_FAILURE_RETRY(os.renameat2(AT_FDCWD, temporary, AT_FDCWD, target, 0)) == 0)
        return sync_folder(folder);
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

static bool save(const char *path, struct bytes content, struct readers readers)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return false;
    if (exists && !S_ISREG(old.st_mode)) {
        int fd = os_open(AT_FDCWD, path, O_WRONLY | O_NOCTTY, 0);
        return fd >= 0 && close_after(fd, os_write(fd, content));
    }
    g_autofree char *target = safe_save_target(path);
    return replace(target, exists ? &old : NULL, content, readers);
}

bool safe_save(const char *path, struct bytes content, GError **error)
{
    return safe_save_for((struct readers){ 0 }, path, content, error);
}

bool safe_save_for(struct readers readers, const char *path, struct bytes content, GError **error)
{
    return save(path, content, readers) || fail_errno(error, ERROR_FAILED, "cannot save %s", path);
}

void safe_save_remove_leftovers(const char *path)
{
    g_autofree char *target = safe_save_target(path);
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *prefix = temporary_prefix(target);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (g_str_has_prefix(name, prefix)) {
            g_autofree char *leftover = g_build_filename(folder, name, NULL);
            unlink(leftover);
        }
    }
}
