/* Which paths the run wants, and whether it may have them. */
#include "core/output/folder/internal.h"

#include "rules/base/error.h"

#include <errno.h>
#include <fcntl.h>

static bool refuse(const struct folder *folder, const char *path, const char *why, GError **error)
{
    return fail(error, ERROR_FAILED, "%s/%s %s", folder->job->output.folder, path, why);
}

static bool refuse_link(const struct folder *folder, const char *path, GError **error)
{
    return refuse(folder, path,
                  "is a symbolic link, and nothing is written through one; remove it, or give -o "
                  "the folder that it leads to",
                  error);
}

static bool inspect_folder(const struct folder *folder, struct folder_file *entry,
                           const struct stat *status, GError **error)
{
    if (S_ISLNK(status->st_mode))
        return refuse_link(folder, entry->path, error);
    if (!S_ISDIR(status->st_mode))
        return refuse(folder, entry->path, "is a file, but is wanted as a folder; move it away",
                      error);
    entry->found = FOUND_FOLDER;
    return true;
}

bool folder_owns(const struct folder *folder, const char *path, const struct stat *status)
{
    const struct own_outputs *own = folder->own;
    int64_t changed = status->st_mtim.tv_sec * G_USEC_PER_SEC + status->st_mtim.tv_nsec / 1000;
    return own && (g_hash_table_contains(own->paths, path) ||
                   (own->changed_before && changed < own->changed_before));
}

static bool inspect_file(const struct folder *folder, struct folder_file *entry,
                         const struct stat *status, GError **error)
{
    const char *path = entry->path;
    bool is_link = S_ISLNK(status->st_mode);
    struct stat target = *status;
    if (is_link && fstatat(folder->fd, path, &target, 0) != 0)
        target = *status;
    if (folder_is_input(folder, &target))
        return folder_refuse_input(folder, path, error);
    if (S_ISDIR(status->st_mode))
        return refuse(folder, path, "is a folder, but is wanted as a file; move it away", error);
    if (!is_link && !S_ISREG(status->st_mode))
        return refuse(folder, path, "is not a regular file; move it away", error);

    /* An empty file is what rotating an output leaves, and holds nothing that could be doubled. */
    bool goes_on = folder->own && (folder_owns(folder, path, status) || status->st_size == 0);
    enum existing_files existing = goes_on ? EXISTING_APPEND : folder->job->output.existing;
    if (existing == EXISTING_REFUSE)
        return fail(error, ERROR_EXISTS, "%s/%s exists; --force replaces it, --append adds to it",
                    folder->job->output.folder, path);
    if (existing == EXISTING_APPEND && is_link)
        return refuse_link(folder, path, error);
    entry->found = is_link ? FOUND_LINK : FOUND_FILE;
    entry->found_size = (uint64_t)status->st_size;
    entry->found_mode = status->st_mode;
    entry->found_group = status->st_gid;
    entry->is_appended = existing == EXISTING_APPEND;
    return true;
}

bool folder_inspect(const struct folder *folder, struct folder_file *entry, GError **error)
{
    entry->found = FOUND_NOTHING;
    /* Nothing can lie in a missing or empty parent. A live run looks anyway, since the parent may
     * have changed since its inspection. */
    if (entry->parent->found != FOUND_FOLDER && folder->mode != FOLDER_IN_PLACE)
        return true;
    struct stat status;
    if (fstatat(folder->fd, entry->path, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT || folder_fail(folder, "write", entry->path, error);
    return entry->is_folder ? inspect_folder(folder, entry, &status, error)
                            : inspect_file(folder, entry, &status, error);
}

static bool prepare(struct folder *folder, struct folder_file *entry, GError **error)
{
    if (!folder_inspect(folder, entry, error))
        return false;
    return folder->mode == FOLDER_IN_PLACE || !entry->is_folder ||
           staging_add_folder(folder, entry, error);
}

static struct folder_file *claim(struct folder *folder, const char *path, bool is_folder,
                                 GError **error)
{
    struct folder_file *known = g_hash_table_lookup(folder->by_path, path);
    if (known && known->is_folder == is_folder)
        return known;
    if (known) {
        refuse(folder, path, "is wanted as both a file and a folder; change one `to`", error);
        return NULL;
    }

    const char *slash = strrchr(path, '/');
    g_autofree char *above = slash ? g_strndup(path, slash - path) : NULL;
    struct folder_file entry = {
        .path = (char *)path,
        .parent = above ? claim(folder, above, true, error) : &folder->root,
        .is_folder = is_folder,
    };
    if (!entry.parent || !prepare(folder, &entry, error))
        return NULL;
    entry.path = g_strdup(path);
    known = g_memdup2(&entry, sizeof entry);
    g_ptr_array_add(folder->entries, known);
    g_hash_table_insert(folder->by_path, known->path, known);
    return known;
}

static bool check_name(const struct folder *folder, const char *path, GError **error)
{
    if (g_str_has_prefix(path, STAGING_PREFIX) || g_str_equal(path, SUCCESS_MARKER) ||
        g_str_has_prefix(path, SUCCESS_MARKER "/"))
        return refuse(folder, path, "is a name that logsplit needs itself; change the `to`", error);
    if (strlen(path) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return folder_fail(folder, "write", path, error);
    }
    return true;
}

struct folder_file *folder_claim(struct folder *folder, const char *path, GError **error)
{
    pthread_mutex_lock(&folder->lock);
    bool may_claim = check_name(folder, path, error) && folder_acquire(folder, error);
    struct folder_file *file = may_claim ? claim(folder, path, false, error) : NULL;
    pthread_mutex_unlock(&folder->lock);
    return file;
}
