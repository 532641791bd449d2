#include "core/job/input.h"

#include "core/base/os.h"
#include "rules/base/error.h"

struct member_file *member_file_new(int fd)
{
    return g_atomic_rc_box_dup(sizeof(struct member_file), &(struct member_file){ fd });
}

static void close_member_file(void *file)
{
    os_close(((struct member_file *)file)->fd);
}

void member_file_unref(struct member_file *file)
{
    if (file)
        g_atomic_rc_box_release_full(file, close_member_file);
}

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
    copy->log_name = g_strdup(input->log_name);
    copy->unreadable = g_strdup(input->unreadable);
    copy->encoding_path = g_strdup(input->encoding_path);
    copy->damage = g_strdup(input->damage);
    if (input->member_file)
        copy->member_file = g_atomic_rc_box_acquire(input->member_file);
    if (input->head)
        g_bytes_ref(input->head);
    return copy;
}

void input_free(struct input *input)
{
    if (!input)
        return;
    g_free(input->name);
    g_free(input->log_name);
    g_free(input->names.file);
    g_free(input->names.stem);
    g_free(input->names.path);
    g_free(input->unreadable);
    g_free(input->encoding_path);
    g_free(input->damage);
    member_file_unref(input->member_file);
    g_bytes_unref(input->head);
    g_free(input);
}

int input_open(const struct input *input, GError **error)
{
    if (input->unreadable) {
        fail(error, ERROR_DAMAGED, "cannot read %s: %s", input->name, input->unreadable);
        return -1;
    }
    int held = input->member_file ? input->member_file->fd : input->fd;
    int fd = held >= 0 ? fcntl(held, F_DUPFD_CLOEXEC, 0)
                       : os_open(AT_FDCWD, input->name, O_RDONLY | O_NONBLOCK | O_NOCTTY, 0);
    if (fd < 0)
        fail_errno(error, ERROR_DAMAGED, "cannot read %s", input->name);
    return fd;
}

ssize_t input_pread(const struct input *input, int fd, void *buffer, size_t size, uint64_t offset)
{
    if (input->member_file)
        size = MIN(size, input->size - MIN(offset, input->size));
    return os_pread(fd, buffer, size, input->member_start + offset);
}

void input_use_copy(struct input *input, int fd)
{
    if (input->member_file)
        input->snapshot = (struct snapshot){ 0 };
    g_clear_pointer(&input->member_file, member_file_unref);
    g_clear_pointer(&input->damage, g_free);
    g_clear_pointer(&input->head, g_bytes_unref);
    input->member_start = 0;
    input->fd = fd;
}
