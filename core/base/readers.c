#include "core/base/readers.h"

#include "core/base/os.h"

#include <pthread.h>
#include <unistd.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static mode_t process_umask;

static void read_umask(void)
{
    /* Reading the umask means setting it. A file made in that moment errs on the private side. */
    process_umask = umask(S_IRWXG | S_IRWXO);
    umask(process_umask);
}

/* What is for a group starts private, and is opened only once it belongs to that group. It stays
 * private if the user is not a member. */
static void open_to_group(struct readers readers, int fd, mode_t group_bits)
{
    pthread_once(&once, read_umask);
    struct stat status;
    if (fchown(fd, (uid_t)-1, readers.group) == 0 && fstat(fd, &status) == 0)
        fchmod(fd, (status.st_mode & ALLPERMS) | (group_bits & ~process_umask));
}

int readers_create(struct readers readers, int at, const char *path, int flags)
{
    int fd = os_open(at, path, flags | O_CREAT, readers.kind == READERS_ALL ? 0666 : 0600);
    if (fd >= 0 && readers.kind == READERS_GROUP)
        open_to_group(readers, fd, S_IRGRP);
    return fd;
}

bool readers_make_folder(struct readers readers, int at, const char *path)
{
    if (os.mkdirat(at, path, readers.kind == READERS_ALL ? 0777 : 0700) != 0)
        return false;
    int fd = readers.kind == READERS_GROUP
                 ? os_open(at, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW, 0)
                 : -1;
    if (fd >= 0) {
        open_to_group(readers, fd, S_IRGRP | S_IXGRP);
        os_close(fd);
    }
    return true;
}

mode_t readers_allow(struct readers readers, mode_t mode, gid_t group)
{
    mode_t barred = readers.kind == READERS_ALL ? 0 : S_IRWXO;
    if (readers.kind == READERS_OWNER || (readers.kind == READERS_GROUP && group != readers.group))
        barred |= S_IRWXG;
    return mode & ACCESSPERMS & ~barred;
}
