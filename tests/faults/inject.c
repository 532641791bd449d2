/* Linked into a program, this makes one of its system calls go wrong. FAULT="CALL N KIND MARK"
 * picks the Nth call of that name through core/base/os.h. The folder MARK is made when the fault
 * strikes, so a test can count N up until a run no longer gets that far.
 *
 *   once     that call fails with EIO           lasting  so does every later one
 *   full     from then on the disk is full      eintr    every other call is interrupted
 *   short    transfers are halved from then on  kill     SIGKILL, in the middle of a write
 *   noflags  renames take no flags, as on NFS, and the Nth fails
 */
#include "core/base/os.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static struct os_calls real;
static char chosen_call[16], kind[16], mark[256];
static long chosen_number;
static atomic_long calls;

static bool is_kind(const char *name)
{
    return strcmp(kind, name) == 0;
}

/* Counts a call. How many have there been since the chosen one? Negative before it. */
static long count(const char *call)
{
    long since = strcmp(call, chosen_call) == 0 ? ++calls - chosen_number : -1;
    if (since == 0)
        mkdir(mark, 0777);
    return since;
}

static bool fails(long since)
{
    if (since == 0 && is_kind("kill"))
        kill(getpid(), SIGKILL);
    if (since < 0 || is_kind("short") || (since > 0 && (is_kind("once") || is_kind("noflags"))) ||
        (since % 2 && is_kind("eintr")))
        return false;
    errno = is_kind("full") ? ENOSPC : is_kind("eintr") ? EINTR : EIO;
    return true;
}

static size_t allowed(long since, size_t size)
{
    return since >= 0 && is_kind("short") ? (size + 1) / 2 : size;
}

static int faulty_openat(int folder, const char *path, int flags, mode_t mode)
{
    return fails(count("open")) ? -1 : real.openat(folder, path, flags, mode);
}

static ssize_t faulty_read(int fd, void *buffer, size_t size)
{
    long since = count("read");
    return fails(since) ? -1 : real.read(fd, buffer, allowed(since, size));
}

static ssize_t faulty_pread(int fd, void *buffer, size_t size, off_t offset)
{
    long since = count("read");
    return fails(since) ? -1 : real.pread(fd, buffer, allowed(since, size), offset);
}

static ssize_t faulty_writev(int fd, const struct iovec *parts, int part_count)
{
    long since = count("write");
    struct iovec half = { parts->iov_base, (parts->iov_len + 1) / 2 };
    if ((since == 0 && is_kind("full")) || (since >= 0 && is_kind("short")))
        return real.writev(fd, &half, 1);
    if (since == 0 && is_kind("kill"))
        real.writev(fd, &half, 1);
    return fails(since) ? -1 : real.writev(fd, parts, part_count);
}

static int faulty_renameat2(int from_folder, const char *from, int to_folder, const char *to,
                            unsigned flags)
{
    if (flags && is_kind("noflags")) {
        errno = EINVAL;
        return -1;
    }
    return fails(count("rename")) ? -1 : real.renameat2(from_folder, from, to_folder, to, flags);
}

static int faulty_mkdirat(int folder, const char *path, mode_t mode)
{
    return fails(count("mkdir")) ? -1 : real.mkdirat(folder, path, mode);
}

static int faulty_ftruncate(int fd, off_t size)
{
    return fails(count("truncate")) ? -1 : real.ftruncate(fd, size);
}

/* No test here can cut the power, so the wait for the disk is spared. */
static int faulty_fsync(int fd G_GNUC_UNUSED)
{
    return fails(count("fsync")) ? -1 : 0;
}

static int faulty_close(int fd)
{
    int result = real.close(fd);
    return fails(count("close")) ? -1 : result;
}

__attribute__((constructor)) static void install(void)
{
    const char *fault = getenv("FAULT");
    if (fault && sscanf(fault, "%15s %ld %15s %255s", chosen_call, &chosen_number, kind, mark) != 4)
        abort();
    real = os;
    os = (struct os_calls){ faulty_openat,    faulty_read,      faulty_pread,
                            faulty_writev,    faulty_renameat2, faulty_mkdirat,
                            faulty_ftruncate, faulty_fsync,     faulty_close };
}
