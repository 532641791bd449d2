#include "core/base/descriptor.h"

#include <errno.h>
#include <sys/stat.h>

bool close_after(int fd, bool ok)
{
    int cause = errno;
    bool closed = os_close(fd);
    if (!ok)
        errno = cause;
    return ok && closed;
}

GBytes *read_whole_file(int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return NULL;
    g_autofree char *data = g_malloc((size_t)status.st_size + 1);
    ssize_t length = os_pread(fd, data, (size_t)status.st_size, 0);
    return length < 0 ? NULL : g_bytes_new_take(g_steal_pointer(&data), (size_t)length);
}

bool is_still_at(int fd, const char *path)
{
    struct stat held, named;
    return fstat(fd, &held) == 0 && stat(path, &named) == 0 && held.st_dev == named.st_dev &&
           held.st_ino == named.st_ino;
}
