#include "core/preview/log/log.h"

#include "core/base/descriptor.h"

#include <sys/stat.h>

static void log_clear(void *object)
{
    struct log *log = object;
    for (size_t i = 0; i < log->count; i++)
        shared_unref(log->extents[i].part);
    g_ptr_array_unref(log->files);
    ruleset_unref(log->chosen_by);
    g_free(log->shortfall);
    g_free(log->refusal);
}

struct log *log_new(size_t most)
{
    struct log *log = shared_new(sizeof *log + most * sizeof(struct extent), log_clear);
    log->files = g_ptr_array_new_with_free_func(shared_unref);
    return log;
}

struct extent *log_add(struct log *log, struct part *part, uint64_t size)
{
    struct extent *extent = &log->extents[log->count++];
    *extent = (struct extent){ .part = shared_ref(part), .input = *part->input };
    extent->input.size = size;
    extent->input.is_utf8 = true; /* the loader has judged it */
    log->size += size;
    return extent;
}

uint64_t log_bytes_before(const struct log *log, log_position position)
{
    size_t part = position_part(position);
    if (part >= log->count)
        return log->size;
    uint64_t bytes = MIN(position_offset(position), log->extents[part].input.size);
    for (size_t i = 0; i < part; i++)
        bytes += log->extents[i].input.size;
    return bytes;
}

log_position log_position_after(const struct log *log, uint64_t bytes)
{
    for (size_t i = 0; i < log->count; i++) {
        if (bytes < log->extents[i].input.size)
            return position_in(i, bytes);
        bytes -= log->extents[i].input.size;
    }
    return LOG_END;
}

static void close_and_free(void *element)
{
    struct input *input = element;
    if (input->fd >= 0)
        os_close(input->fd);
    input_free(input);
}

GPtrArray *log_inputs(const struct log *log)
{
    GPtrArray *inputs = g_ptr_array_new_with_free_func(close_and_free);
    g_autoptr(GPtrArray) copies = g_ptr_array_new(); /* in the order of the log */
    for (size_t i = 0; i < log->files->len; i++) {
        const struct input *file = ((struct part *)log->files->pdata[i])->input;
        struct input *input = input_copy(file);
        struct stat status;
        if (!file->member_file &&
            (file->fd >= 0 ? fstat(file->fd, &status) : stat(file->name, &status)) == 0) {
            input->size = status.st_size;
            input->changed = status.st_mtime;
            /* The log may have been made private since it was opened. A pipe's copy differs. */
            if (status.st_dev == input->device && status.st_ino == input->inode) {
                input->mode = status.st_mode;
                input->group = status.st_gid;
            }
        }
        /* Keep a descriptor only if the name no longer leads to the file: there may be
         * thousands. */
        bool by_name = file->fd < 0 || is_still_at(file->fd, file->name);
        input->fd = by_name ? -1 : input_open(file, NULL);
        /* A generation that appeared while following goes behind its predecessor, as if listed. */
        const struct extent *earlier = i < log->count ? log->extents[i].earlier : NULL;
        guint place;
        bool follows =
            earlier && g_ptr_array_find(inputs, copies->pdata[earlier - log->extents], &place);
        g_ptr_array_insert(inputs, follows ? (int)place + 1 : -1, input);
        g_ptr_array_add(copies, input);
    }
    return inputs;
}
