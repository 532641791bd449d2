#include "core/job/input_readers.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/xattr.h>
#include <unistd.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static dev_t pipe_device; /* that all pipes without a name share */

static void find_pipe_device(void)
{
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
    pthread_once(&once, find_pipe_device);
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
