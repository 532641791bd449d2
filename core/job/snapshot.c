#include "core/job/snapshot.h"

#include "core/base/os.h"

#include <isa-l/crc64.h>

enum { WINDOW = 4096, WINDOWS = 3, GROWTH_CHECKS = 20, GROWTH_PAUSE_MICROSECONDS = 10000 };

/* start is what the caller has read of the file already. */
static enum file_change read_checksum(int fd, uint64_t length, struct bytes start,
                                      uint64_t *checksum)
{
    unsigned char sample[WINDOWS * WINDOW];
    size_t count = length > sizeof sample ? WINDOWS : 1, size = count > 1 ? WINDOW : length;
    for (size_t i = 0; i < count && size; i++) {
        size_t known = i ? 0 : MIN(start.len, size);
        memcpy(sample, start.data, known);
        ssize_t got = os_pread(fd, sample + i * size + known, size - known,
                               (length - size) * i / (WINDOWS - 1) + known);
        if (got != (ssize_t)(size - known))
            return got < 0 ? FILE_UNREADABLE : FILE_SHRANK;
    }
    *checksum = size ? crc64_ecma_refl(0, sample, count * size) : 0;
    return FILE_INTACT;
}

struct snapshot snapshot_begin(const struct stat *status)
{
    return (struct snapshot){ .inode = status->st_ino,
                              .file_size = status->st_size,
                              .modified = status->st_mtim,
                              .status_changed = status->st_ctim };
}

bool snapshot_complete(struct snapshot *snapshot, int fd, uint64_t length, struct bytes start)
{
    snapshot->length = length;
    snapshot->is_taken = read_checksum(fd, length, start, &snapshot->checksum) == FILE_INTACT;
    return snapshot->is_taken;
}

bool snapshot_take(struct snapshot *snapshot, int fd, uint64_t length)
{
    struct stat status;
    *snapshot = (struct snapshot){ 0 };
    if (fstat(fd, &status) < 0)
        return false;
    *snapshot = snapshot_begin(&status);
    return snapshot_complete(snapshot, fd, length, bytes_of(""));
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
    enum file_change change = read_checksum(fd, snapshot->length, bytes_of(""), &checksum);
    if (change != FILE_INTACT)
        return change;
    /* A write that added nothing has replaced something, perhaps between the windows. */
    bool is_intact = checksum == snapshot->checksum &&
                     (has_grown || same_time(status.st_mtim, snapshot->modified) ||
                      is_about_to_grow(fd, status.st_size));
    return is_intact ? FILE_INTACT : FILE_REWRITTEN;
}
