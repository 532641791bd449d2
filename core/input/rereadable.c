#include "core/input/rereadable.h"

#include "core/input/input.h"
#include "core/os.h"
#include "rules/error.h"

#include <errno.h>
#include <poll.h>

enum { PIECE_SIZE = 64 << 10, CANCEL_CHECK_MS = 100 };

static bool copy_pipe(const struct job *job, int from, struct input *copy, GError **error)
{
    char piece[PIECE_SIZE];
    while (job_goes_on(job, error)) {
        if (poll(&(struct pollfd){ .fd = from, .events = POLLIN }, 1, CANCEL_CHECK_MS) <= 0)
            continue;
        ssize_t got = os_read(from, piece, PIECE_SIZE);
        if (got < 0 && errno == EAGAIN)
            continue;
        if (got <= 0)
            return got == 0 || fail_errno(error, ERROR_DAMAGED, "%s: cannot read", copy->name);
        if (!os_write(copy->fd, (struct bytes){ piece, got }))
            return fail_errno(error, ERROR_FAILED,
                              "%s: cannot keep a copy in %s, which `related` needs (TMPDIR names "
                              "another folder)",
                              copy->name, g_get_tmp_dir());
        copy->size += got;
    }
    return false;
}

static bool spool(const struct job *job, const struct input *pipe, struct input *copy,
                  struct report *report, GError **error)
{
    copy->is_regular = true;
    copy->size = 0;
    if ((copy->fd = os_temporary_file(error)) < 0)
        return false;
    GError *failure = NULL;
    int from = input_open(pipe, &failure);
    if (from >= 0) {
        copy_pipe(job, from, copy, &failure);
        os_close(from);
    }
    return report_damage(report, failure, error);
}

static void free_copy(void *element)
{
    struct input *input = element;
    if (input->fd >= 0)
        os_close(input->fd);
    input_free(input);
}

GPtrArray *rereadable_inputs(const struct job *job, struct report *report, GError **error)
{
    g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(free_copy);
    for (guint i = 0; i < job->inputs->len; i++) {
        const struct input *input = job->inputs->pdata[i];
        struct input *copy = input_copy(input);
        g_ptr_array_add(copies, copy);
        if (input->is_regular || input->unreadable)
            copy->fd = input->fd < 0 ? -1 : fcntl(input->fd, F_DUPFD_CLOEXEC, 0);
        else if (!spool(job, input, copy, report, error))
            return NULL;
    }
    return g_steal_pointer(&copies);
}
