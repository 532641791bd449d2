#include "core/preview/log/pipe_copy.h"

#include "core/base/temporary.h"
#include "rules/base/error.h"

#include <errno.h>
#include <poll.h>

enum { BUFFER_SIZE = 256 << 10, CANCEL_CHECK_MILLISECONDS = 200 };

static void pipe_copy_clear(void *object)
{
    struct pipe_copy *copy = object;
    input_free(copy->pipe);
    os_close(copy->fd);
    g_free(copy->failure);
}

struct pipe_copy *pipe_copy_new(const struct input *pipe, GError **error)
{
    int fd = os_temporary_file(error);
    if (fd < 0)
        return NULL;
    struct pipe_copy *copy = shared_new(sizeof *copy, pipe_copy_clear);
    copy->pipe = input_copy(pipe);
    copy->fd = fd;
    copy->is_open = true;
    return copy;
}

static bool copy_until_end(struct task_run *task_run, const struct pipe_copy *copy, int fd,
                           char *buffer, GError **error)
{
    struct bytes head = { 0 };
    if (copy->pipe->head)
        head.data = g_bytes_get_data(copy->pipe->head, &head.len);
    if (head.len && !temporary_write(copy->fd, &head, 1, error, "%s", copy->pipe->name))
        return false;
    while (!task_run_is_cancelled(task_run)) {
        if (poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, CANCEL_CHECK_MILLISECONDS) <= 0)
            continue;
        ssize_t got = os_read(fd, buffer, BUFFER_SIZE);
        if (got == 0)
            break;
        if (got < 0 && errno != EAGAIN)
            return fail_errno(error, ERROR_DAMAGED, "cannot read %s", copy->pipe->name);
        if (got > 0 && !temporary_write(copy->fd, &(struct bytes){ buffer, got }, 1, error,
                                        "the rest of %s", copy->pipe->name))
            return false;
    }
    return true;
}

void pipe_copy_work(struct task_run *task_run, void *request)
{
    struct pipe_copy *copy = request;
    g_autoptr(GError) error = NULL;
    int fd = input_open(copy->pipe, &error);
    if (fd >= 0) {
        char *buffer = g_malloc(BUFFER_SIZE);
        copy_until_end(task_run, copy, fd, buffer, &error);
        g_free(buffer);
        os_close(fd);
    }
    if (error)
        copy->failure = g_strdup(error->message);
    copy->is_open = false;
}

struct input *pipe_copy_as_input(const struct pipe_copy *copy)
{
    struct input *input = input_copy(copy->pipe);
    input_use_copy(input, copy->fd);
    input->is_regular = true;
    return input;
}
