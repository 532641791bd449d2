#include "core/job/input.h"

#include "core/base/os.h"
#include "rules/base/error.h"

bool input_take_snapshot(struct input *input, int fd)
{
    return snapshot_take(&input->snapshot, fd, input->size);
}

struct input *input_copy(const struct input *input)
{
    struct input *copy = g_memdup2(input, sizeof *input);
    copy->name = g_strdup(input->name);
    copy->names.file = g_strdup(input->names.file);
    copy->names.stem = g_strdup(input->names.stem);
    copy->names.path = g_strdup(input->names.path);
    copy->unreadable = g_strdup(input->unreadable);
    return copy;
}

void input_free(struct input *input)
{
    if (!input)
        return;
    g_free(input->name);
    g_free(input->names.file);
    g_free(input->names.stem);
    g_free(input->names.path);
    g_free(input->unreadable);
    g_free(input);
}

int input_open(const struct input *input, GError **error)
{
    if (input->unreadable) {
        fail(error, ERROR_DAMAGED, "cannot read %s: %s", input->name, input->unreadable);
        return -1;
    }
    int fd = input->fd >= 0 ? fcntl(input->fd, F_DUPFD_CLOEXEC, 0)
                            : os_open(AT_FDCWD, input->name, O_RDONLY | O_NONBLOCK | O_NOCTTY, 0);
    if (fd < 0)
        fail_errno(error, ERROR_DAMAGED, "cannot read %s", input->name);
    return fd;
}
