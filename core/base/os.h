/* logsplit's calls to the file system. Every call that can fail while a file is read,
 * written or published goes through the table `os`, which the fault tests replace. The functions
 * retry after EINTR and report failure as the system does: -1 or false, with errno. */
#pragma once

#include "rules/base/bytes.h"

#include <fcntl.h>
#include <sys/uio.h>

struct os_calls {
    int (*openat)(int folder, const char *path, int flags, mode_t mode);
    ssize_t (*read)(int fd, void *buffer, size_t size);
    ssize_t (*pread)(int fd, void *buffer, size_t size, off_t offset);
    ssize_t (*writev)(int fd, const struct iovec *parts, int count);
    int (*renameat2)(int from_folder, const char *from, int to_folder, const char *to,
                     unsigned flags);
    int (*mkdirat)(int folder, const char *path, mode_t mode);
    int (*ftruncate)(int fd, off_t size);
    int (*fsync)(int fd);
    int (*close)(int fd);
};
extern struct os_calls os;

/* Adds O_CLOEXEC. folder may be AT_FDCWD. */
int os_open(int folder, const char *path, int flags, mode_t mode);
/* One read, which may be short. */
ssize_t os_read(int fd, void *buffer, size_t size);
/* Short only at the end of the file. */
ssize_t os_pread(int fd, void *buffer, size_t size, uint64_t offset);
/* These write everything, and wait if fd is a full non-blocking pipe. */
bool os_write(int fd, struct bytes data);
bool os_write_parts(int fd, const struct bytes *parts, size_t count);
bool os_sync(int fd);
/* The descriptor is gone even on failure. */
bool os_close(int fd);
/* A file without a name, for reading and writing, in the folder for temporary files. On failure
 * returns -1 with ERROR_FAILED. */
int os_temporary_file(GError **error);
/* How many descriptors the process may have open. */
size_t os_descriptor_limit(void);
