#include "core/job/snapshot.h"

#include "core/base/os.h"

#include <isa-l/crc64.h>

enum { WINDOW = 4096, WINDOWS = 3, GROWTH_CHECKS = 20, GROWTH_PAUSE_MICROSECONDS = 10000 };

static enum file_change read_checksum(int fd, uint64_t length, uint64_t *checksum)
{
    unsigned char sample[WINDOWS * WINDOW];
    size_t count = length > sizeof sample ? WINDOWS : 1, size = count > 1 ? WINDOW : length;
    for (size_t i = 0; i < count && size; i++) {
        ssize_t got = os_pread(fd, sample + i * size, size, (length - size) * i / (WINDOWS - 1));
        if (got != (ssize_t)size)
            return got < 0 ? FILE_UNREADABLE : FILE_SHRANK;
    }
    *checksum = size ? crc64_ecma_refl(0, sample, count * size) : 0;
    return FILE_INTACT;
}

bool snapshot_take(struct snapshot *snapshot, int fd, uint64_t length)
{
    struct stat status;
    uint64_t checksum;
    *snapshot = (struct snapshot){ 0 };
    if (fstat(fd, &status) < 0 || read_checksum(fd, length, &checksum) != FILE_INTACT)
        return false;
    *snapshot = (struct snapshot){ .is_taken = true,
                                   .length = length,
                                   .checksum = checksum,
                                   .inode = status.st_ino,
                                   .file_size = status.st_size,
                                   .modified = status.st_mtim,
                                   .status_changed = status.st_ctim };
    return true;
}

static bool same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* The kernel sets the mtime of a file before an append shows in its size. */
static bool is_about_to_grow(int fd, off_t size)
{
    struct stat status;
    for (int i = 0; i < GROWTH_CHECKS; i++) {
        g_usleep(GROWTH_PAUSE_MICROSECONDS);
        if (fstat(fd, &status) == 0 && status.st_size > size)
            return true;
    }
    return false;
}

enum file_change snapshot_compare(const struct snapshot *snapshot, int fd)
{
    struct stat status;
    if (!snapshot->is_taken)
        return FILE_INTACT;
    if (fstat(fd, &status) < 0)
        return FILE_UNREADABLE;
    if (status.st_ino != snapshot->inode)
        return FILE_REPLACED;
    if (status.st_size < snapshot->file_size)
        return FILE_SHRANK;
    bool has_grown = status.st_size > snapshot->file_size;
    if (!snapshot->length || (!has_grown && same_time(status.st_ctim, snapshot->status_changed)))
        return FILE_INTACT;

    uint64_t checksum;
    enum file_change change = read_checksum(fd, snapshot->length, &checksum);
    if (change != FILE_INTACT)
        return change;
    /* A write that added nothing has replaced something, perhaps between the windows. */
    bool is_intact = checksum == snapshot->checksum &&
                     (has_grown || same_time(status.st_mtim, snapshot->modified) ||
                      is_about_to_grow(fd, status.st_size));
    return is_intact ? FILE_INTACT : FILE_REWRITTEN;
}
