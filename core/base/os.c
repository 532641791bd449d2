#include "core/base/os.h"

#include "rules/base/error.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PARTS_PER_CALL = 256 };

static int system_openat(int folder, const char *path, int flags, mode_t mode)
{
    return openat(folder, path, flags, mode);
}

struct os_calls os = {
    .openat = system_openat,
    .read = read,
    .pread = pread,
    .writev = writev,
    .renameat2 = renameat2,
    .mkdirat = mkdirat,
    .ftruncate = ftruncate,
    .fsync = fsync,
    .close = close,
};

int os_open(int folder, const char *path, int flags, mode_t mode)
{
    return (int)TEMP_FAILURE_RETRY(os.openat(folder, path, flags | O_CLOEXEC, mode));
}

ssize_t os_read(int fd, void *buffer, size_t size)
{
    return TEMP_FAILURE_RETRY(os.read(fd, buffer, size));
}

ssize_t os_pread(int fd, void *buffer, size_t size, uint64_t offset)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = TEMP_FAILURE_RETRY(
            os.pread(fd, (char *)buffer + done, size - done, (off_t)(offset + done)));
        if (got < 0)
            return -1;
        if (got == 0)
            break;
        done += got;
    }
    return (ssize_t)done;
}

bool os_write(int fd, struct bytes data)
{
    return os_write_parts(fd, &data, 1);
}

bool os_write_parts(int fd, const struct bytes *parts, size_t count)
{
    size_t done = 0; /* bytes written, from the start of parts[0] */
    for (;;) {
        for (; count && done >= parts->len; parts++, count--)
            done -= parts->len;
        if (!count)
            return true;

        struct iovec vector[PARTS_PER_CALL];
        size_t used = MIN(count, PARTS_PER_CALL);
        for (size_t i = 0; i < used; i++)
            vector[i] = (struct iovec){ (void *)parts[i].data, parts[i].len };
        vector[0] = (struct iovec){ (char *)parts->data + done, parts->len - done };

        ssize_t written = TEMP_FAILURE_RETRY(os.writev(fd, vector, (int)used));
        if (written >= 0)
            done += written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
        else
            return false;
    }
}

bool os_sync(int fd)
{
    return TEMP_FAILURE_RETRY(os.fsync(fd)) == 0;
}

bool os_close(int fd)
{
    return os.close(fd) == 0 || errno == EINTR; /* Linux has closed it by then */
}

int os_temporary_file(GError **error)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "logsplit-XXXXXX", NULL);
    int fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (fd < 0)
        fail_errno(error, ERROR_FAILED, "cannot make a temporary file in %s (TMPDIR names another)",
                   g_get_tmp_dir());
    else
        unlink(path);
    return fd;
}

size_t os_descriptor_limit(void)
{
    struct rlimit limit = { 0 };
    getrlimit(RLIMIT_NOFILE, &limit);
    return MIN(limit.rlim_cur, SIZE_MAX);
}
