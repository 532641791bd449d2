#include "core/live/control.h"

#include "rules/base/error.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct follow_control *follow_control_new(GError **error)
{
    int fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (fd < 0) {
        fail_errno(error, ERROR_FAILED, "cannot start following");
        return NULL;
    }
    struct follow_control *control = g_new0(struct follow_control, 1);
    control->wake_fd = fd;
    return control;
}

void follow_control_free(struct follow_control *control)
{
    if (control)
        close(control->wake_fd);
    g_free(control);
}

static void request(struct follow_control *control, atomic_bool *what)
{
    int interrupted_errno = errno;
    *what = true;
    control->has_request = true;
    eventfd_write(control->wake_fd, 1);
    errno = interrupted_errno;
}

void follow_request_stop(struct follow_control *control)
{
    request(control, &control->stop);
}

void follow_request_reload(struct follow_control *control)
{
    request(control, &control->reload);
}

void control_acknowledge(struct follow_control *control)
{
    eventfd_read(control->wake_fd, &(eventfd_t){ 0 });
    control->has_request = false;
}
