#include "core/base/temporary.h"

#include "rules/base/error.h"

#include <errno.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>

enum { MAX_RESERVE = 1 << 30, RESERVE_DIVISOR = 10, SPARE_DIVISOR = 4 };

/* The reserve is a share of the free space, not of the disk, so that a small job still runs on a
 * disk that is nearly full. The largest figure counts, or each write would shrink the reserve. */
static uint64_t reserve_for(uint64_t free_now)
{
    static _Atomic uint64_t max_free;
    uint64_t seen = max_free;
    while (seen < free_now && !atomic_compare_exchange_weak(&max_free, &seen, free_now))
        continue;
    return MIN(MAX(seen, free_now) / RESERVE_DIVISOR, MAX_RESERVE);
}

/* Why size more bytes must not be written, or NULL. */
static char *lack_of_room(int fd, uint64_t size)
{
    struct statvfs disk;
    /* ramfs, and a tmpfs without a limit, report no size. */
    if (size == 0 || fstatvfs(fd, &disk) != 0 || disk.f_blocks == 0)
        return NULL;
    uint64_t free_now = (uint64_t)disk.f_bavail * disk.f_frsize;
    if (free_now >= size + reserve_for(free_now))
        return NULL;
    g_autofree char *left = g_format_size(free_now);
    return g_strdup_printf("its disk is nearly full, with %s left", left);
}

bool temporary_write(int fd, const struct bytes *parts, size_t count, GError **error,
                     const char *what_format, ...)
{
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].len;
    g_autofree char *lack = lack_of_room(fd, size);
    if (!lack && os_write_parts(fd, parts, count))
        return true;
    const char *cause = lack ? lack : g_strerror(errno);

    va_list arguments;
    va_start(arguments, what_format);
    g_autofree char *what = g_strdup_vprintf(what_format, arguments);
    va_end(arguments);
    return temporary_fail(error, what, cause);
}

bool temporary_fail(GError **error, const char *what, const char *cause)
{
    return fail(error, ERROR_FAILED, "cannot keep %s in %s: %s (TMPDIR names another folder)", what,
                g_get_tmp_dir(), cause);
}

uint64_t temporary_spare_room(int fd, uint64_t max_in_memory)
{
    struct statfs disk;
    if (fstatfs(fd, &disk) != 0 || !disk.f_blocks)
        return max_in_memory;
    uint64_t share = (uint64_t)disk.f_bavail * disk.f_bsize / SPARE_DIVISOR;
    return disk.f_type == TMPFS_MAGIC ? MIN(share, max_in_memory) : share;
}
