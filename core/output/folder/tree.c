/* Small operations on the files below a folder's descriptor. */
#include "core/output/folder/internal.h"

#include "core/base/descriptor.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

enum { COPY_SIZE = 256 << 10 };

GPtrArray *tree_list(int top, const char *path)
{
    struct dirent **entries;
    int count = scandirat(top, path, &entries, NULL, NULL);
    if (count < 0)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (!g_str_equal(name, ".") && !g_str_equal(name, ".."))
            g_ptr_array_add(names, g_strdup(name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

bool tree_path_is_safe(const char *path)
{
    g_autofree char *enclosed = g_strconcat("/", path, "/", NULL);
    return !strstr(enclosed, "//") && !strstr(enclosed, "/../");
}

/* Opens the folder that holds path, for the caller to close unless it is top, and sets *name to the
 * rest of path. Makes what is missing if maker is not NULL. */
static int open_parent(int top, const char *path, const struct folder *maker, const char **name)
{
    int at = top;
    for (const char *slash; at >= 0 && (slash = strchr(path, '/')); path = slash + 1) {
        g_autofree char *step = g_strndup(path, slash - path);
        int fd = -1;
        if (!maker || modes_make_folder(maker, at, step) || errno == EEXIST)
            fd = os_open(at, step, O_PATH | O_DIRECTORY | O_NOFOLLOW, 0);
        if (at != top)
            close_after(at, false);
        at = fd;
    }
    *name = path;
    return at;
}

int tree_open(int top, const char *path, int flags)
{
    int at = open_parent(top, path, NULL, &path);
    if (at < 0)
        return -1;
    int fd = os_open(at, path, flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY, 0);
    if (at != top)
        close_after(at, false);
    return fd;
}

int tree_create(const struct folder *folder, const char *path, int flags, bool replaces)
{
    int at = open_parent(folder->fd, path, folder, &path);
    if (at < 0)
        return -1;
    int fd = modes_create_file(folder, at, path, flags | O_EXCL, replaces);
    if (at != folder->fd)
        close_after(at, false);
    return fd;
}

void tree_remove_empty_parents(int top, const char *path)
{
    g_autofree char *rest = g_strdup(path);
    for (char *slash; (slash = strrchr(rest, '/'));) {
        *slash = '\0';
        if (unlinkat(top, rest, AT_REMOVEDIR) != 0)
            return;
    }
}

bool tree_sync(int top, const char *path)
{
    int fd = os_open(top, path, O_RDONLY | O_NONBLOCK, 0);
    /* EINVAL: some file systems have no way to flush a folder. */
    return fd >= 0 && close_after(fd, os_sync(fd) || errno == EINVAL);
}

bool tree_copy(int from, int to)
{
    g_autofree char *buffer = g_malloc(COPY_SIZE);
    for (uint64_t offset = 0;; offset += COPY_SIZE) {
        ssize_t length = os_pread(from, buffer, COPY_SIZE, offset);
        if (length < 0 || !os_write(to, (struct bytes){ buffer, (size_t)length }))
            return false;
        if (length < COPY_SIZE)
            return true;
    }
}
