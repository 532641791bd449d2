#include "core/readers.h"

#include "core/input/input.h"
#include "core/os.h"

#include <pthread.h>
#include <sys/xattr.h>
#include <unistd.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static mode_t process_umask;
static dev_t pipe_device; /* that all pipes without a name share */

static void ask_system(void)
{
    /* Reading the umask means setting it. A file made in that moment errs on the private side. */
    process_umask = umask(S_IRWXG | S_IRWXO);
    umask(process_umask);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    struct stat status;
    if (fstat(ends[0], &status) == 0)
        pipe_device = status.st_dev;
    close(ends[0]);
    close(ends[1]);
}

static bool has_access_list(const struct input *input)
{
    static const char name[] = "system.posix_acl_access";
    return (input->fd >= 0 ? fgetxattr(input->fd, name, NULL, 0)
                           : getxattr(input->name, name, NULL, 0)) >= 0;
}

void readers_limit(struct readers *readers, const struct input *input, int fd)
{
    pthread_once(&once, ask_system);
    struct stat status;
    /* input->fd may be a private copy of a pipe. */
    if (fd < 0 || input->fd >= 0 || fstat(fd, &status) != 0)
        status = (struct stat){ .st_mode = input->mode,
                                .st_gid = input->group,
                                .st_dev = input->device };
    mode_t mode = status.st_mode;
    bool has_permissions = S_ISREG(mode) || (S_ISFIFO(mode) && status.st_dev != pipe_device);
    if (input->unreadable || !has_permissions || (mode & S_IRGRP && mode & S_IROTH) ||
        readers->kind == READERS_OWNER)
        return;
    /* With an access list, the group's bits are the list's mask and say nothing about the group. */
    bool group_reads = mode & S_IRGRP && !has_access_list(input) &&
                       (readers->kind == READERS_ALL || readers->group == status.st_gid);
    *readers = group_reads ? (struct readers){ READERS_GROUP, status.st_gid } : OWNER_ONLY;
}

struct readers readers_of_inputs(const GPtrArray *inputs)
{
    struct readers readers = { 0 };
    for (size_t i = 0; inputs && i < inputs->len; i++)
        readers_limit(&readers, inputs->pdata[i], -1);
    return readers;
}

/* What is for a group starts private, and is opened only once it belongs to that group. It stays
 * private if the user is not a member. */
static void open_to_group(struct readers readers, int fd, mode_t group_bits)
{
    pthread_once(&once, ask_system);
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
