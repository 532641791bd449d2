#include "core/input/listing/rereadable.h"

#include "core/base/temporary.h"
#include "core/job/input.h"
#include "rules/base/error.h"

#include <errno.h>
#include <poll.h>

enum {
    PIECE_SIZE = 64 << 10,
    CANCEL_CHECK_MS = 100,
    MAX_KEPT_OPEN = 256,
    MIN_FREE_DESCRIPTORS = 64, /* for the outputs, and the input that is being read */
};

static bool add_to_copy(struct input *copy, const char *reader, struct bytes piece, GError **error)
{
    if (!temporary_write(copy->fd, &piece, 1, error, "a copy of %s, which %s needs,", copy->name,
                         reader))
        return false;
    copy->size += piece.len;
    return true;
}

static bool copy_pipe(const struct job *job, int from, struct input *copy, const char *reader,
                      GError **error)
{
    char piece[PIECE_SIZE];
    if (copy->head) {
        gsize len;
        const char *head = g_bytes_get_data(copy->head, &len);
        if (!add_to_copy(copy, reader, (struct bytes){ head, len }, error))
            return false;
    }
    while (job_goes_on(job, error)) {
        if (poll(&(struct pollfd){ .fd = from, .events = POLLIN }, 1, CANCEL_CHECK_MS) <= 0)
            continue;
        ssize_t got = os_read(from, piece, PIECE_SIZE);
        if (got < 0 && errno == EAGAIN)
            continue;
        if (got <= 0)
            return got == 0 || fail_errno(error, ERROR_DAMAGED, "%s: cannot read", copy->name);
        if (!add_to_copy(copy, reader, (struct bytes){ piece, got }, error))
            return false;
        if (job->progress)
            job->progress->bytes_read += got;
    }
    return false;
}

static bool spool(const struct job *job, const struct input *pipe, struct input *copy,
                  const char *reader, struct report *report, GError **error)
{
    if (copy->fd >= 0)
        os_close(copy->fd);
    copy->is_regular = true;
    copy->size = 0;
    if ((copy->fd = os_temporary_file(error)) < 0)
        return false;
    GError *failure = NULL;
    int from = input_open(pipe, &failure);
    if (from >= 0) {
        copy_pipe(job, from, copy, reader, &failure);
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

/* A file that cannot be opened is reported when its turn comes. */
static void hold_file(const struct job *job, struct input *input, bool keeps_open)
{
    bool has_snapshot = job->runs_once_listed && input->snapshot.is_taken;
    int fd = has_snapshot && !keeps_open ? -1 : input_open(input, NULL);
    if (fd < 0)
        return;
    bool by_name = input->fd < 0;
    if (!has_snapshot && input_take_snapshot(input, fd) && by_name && input->inode)
        input->snapshot.inode = input->inode; /* it may have been replaced since the listing */
    if (by_name && keeps_open)
        input->fd = fd;
    else
        os_close(fd);
}

static int compare_newest_first(const void *first, const void *second)
{
    const struct input *a = *(struct input *const *)first, *b = *(struct input *const *)second;
    return (a->changed < b->changed) - (a->changed > b->changed);
}

/* --merge opens its inputs at once, and needs the descriptors for that. */
static size_t count_to_keep_open(const struct job *job)
{
    size_t limit = os_descriptor_limit();
    if (job->merge || limit < MIN_FREE_DESCRIPTORS)
        return 0;
    return MIN((limit - MIN_FREE_DESCRIPTORS) / 4, MAX_KEPT_OPEN);
}

static void announce_size(struct progress *progress, const GPtrArray *inputs, unsigned passes)
{
    uint64_t total = 0;
    progress->bytes_read = 0; /* the copying of pipes was counted there */
    for (guint i = 0; i < inputs->len; i++) {
        const struct input *input = inputs->pdata[i];
        if (!input->is_regular && !input->unreadable)
            return;
        total += input->size;
    }
    progress->bytes_total = total * passes;
}

GPtrArray *inputs_hold_for_two_passes(const struct job *job, const char *reader,
                                      struct report *report, GError **error)
{
    bool reads_twice = reader != NULL;
    g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(free_copy);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (guint i = 0; i < job->inputs->len; i++) {
        struct input *copy = input_copy(job->inputs->pdata[i]);
        g_ptr_array_add(copies, copy);
        copy->ends_at_size = reads_twice;
        if (copy->is_regular && !copy->member_file)
            g_ptr_array_add(files, copy);
        if (copy->fd >= 0 && (copy->fd = fcntl(copy->fd, F_DUPFD_CLOEXEC, 0)) < 0) {
            fail_errno(error, ERROR_FAILED, "cannot read %s", copy->name);
            return NULL;
        }
    }

    g_ptr_array_sort(files, compare_newest_first);
    for (size_t i = 0, kept = count_to_keep_open(job); i < files->len; i++) {
        if (!job_goes_on(job, error))
            return NULL;
        hold_file(job, files->pdata[i], i < kept);
    }
    for (guint i = 0; reads_twice && i < copies->len; i++) {
        struct input *copy = copies->pdata[i];
        if (!copy->is_regular && !copy->unreadable &&
            !spool(job, job->inputs->pdata[i], copy, reader, report, error))
            return NULL;
    }
    if (job->progress)
        announce_size(job->progress, copies, reads_twice ? 2 : 1);
    return g_steal_pointer(&copies);
}

GPtrArray *inputs_hold(const struct job *job, struct report *report, GError **error)
{
    const char *reader = ruleset_needs(job->rules).relates ? "`related`" : NULL;
    return inputs_hold_for_two_passes(job, reader, report, error);
}
