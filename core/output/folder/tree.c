/* Small operations on the files below a folder's descriptor. */
#include "core/output/folder/internal.h"

#include "core/descriptor.h"

#include <dirent.h>
#include <errno.h>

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

int tree_open(int top, const char *path, int flags)
{
    g_autofree char *copy = g_strdup(path);
    char *name = copy;
    for (int at = top;;) {
        char *slash = strchr(name, '/');
        int fd = -1;
        if (!slash) {
            fd = os_open(at, name, flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY, 0666);
        } else {
            *slash = '\0';
            if (!(flags & O_CREAT) || os.mkdirat(at, name, 0777) == 0 || errno == EEXIST)
                fd = os_open(at, name, O_PATH | O_DIRECTORY | O_NOFOLLOW, 0);
        }
        if (at != top)
            close_after(at, false);
        if (!slash || fd < 0)
            return fd;
        at = fd;
        name = slash + 1;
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
