#include "core/output/sink/file.h"

#include "core/base/thread_group.h"
#include "core/output/print.h"

enum { MIN_WRITES_PER_HELPER = 256 };

static size_t codec_position(const struct codec *codec)
{
    size_t position = 0;
    while (codecs[position] != codec)
        position++;
    return position;
}

struct write_queue *write_queue_new(void)
{
    struct write_queue *queue = g_new(struct write_queue, 1);
    *queue =
        (struct write_queue){ g_array_new(FALSE, FALSE, sizeof(struct write)),
                              g_array_new(FALSE, FALSE, sizeof(struct bytes)), g_string_new(NULL),
                              g_string_new(NULL), g_new0(void *, codec_position(NULL)) };
    return queue;
}

void write_queue_free(struct write_queue *queue)
{
    if (!queue)
        return;

    for (size_t i = 0; codecs[i]; i++)
        if (queue->codec_scratch[i])
            codecs[i]->free_scratch(queue->codec_scratch[i]);
    g_free(queue->codec_scratch);
    g_array_unref(queue->writes);
    g_array_unref(queue->parts);
    g_string_free(queue->gathered, TRUE);
    g_string_free(queue->compressed, TRUE);
    g_free(queue);
}

struct bytes write_queue_compress(struct write_queue *queue, const struct codec *codec,
                                  struct bytes data)
{
    buffer_clear(queue->compressed);
    codec->compress(&queue->codec_scratch[codec_position(codec)], data, queue->compressed);
    return bytes_in(queue->compressed);
}

static void compress_parts(struct write_queue *queue, const struct codec *codec)
{
    buffer_clear(queue->gathered);
    for (guint i = 0; i < queue->parts->len; i++)
        bytes_append(queue->gathered, g_array_index(queue->parts, struct bytes, i));
    struct bytes member = write_queue_compress(queue, codec, bytes_in(queue->gathered));
    g_array_append_val(g_array_set_size(queue->parts, 0), member);
}

static bool write_parts(struct files *files, struct file *file, const GArray *list, GError **error)
{
    const struct bytes *parts = (const struct bytes *)list->data;
    for (guint i = 0; i < list->len; i++)
        file->bytes_written += parts[i].len;
    if (file->claim)
        return folder_write(files->folder, file->claim, parts, list->len, error);
    return !file->is_stdout || files->job->output.dry_run ||
           print_records(files->job, parts, list->len, error);
}

/* Compresses and writes, using queue only for its scratch memory. */
static void perform(struct files *files, const struct write *write, struct write_queue *queue)
{
    struct file *file = write->file;
    buffer_list(write->buffer, g_array_set_size(queue->parts, 0));
    if (write->borrowed.len)
        g_array_append_val(queue->parts, write->borrowed);
    if (file->codec && !files->failure)
        compress_parts(queue, file->codec);

    ticket_lock_enter(&file->order, write->ticket);
    GError *failure = NULL, *none = NULL;
    if (!files->failure && !write_parts(files, file, queue->parts, &failure) &&
        !atomic_compare_exchange_strong(&files->failure, &none, failure))
        g_error_free(failure);
    ticket_lock_leave(&file->order);
    buffer_give_back(files->pool, write->buffer);
}

struct drain {
    struct files *files;
    struct write_queue *queue;
    atomic_uint next;
};

static void take_writes(void *context, size_t member)
{
    struct drain *drain = context;
    GArray *writes = drain->queue->writes;
    struct write_queue *scratch = member ? write_queue_new() : drain->queue;
    for (guint i; (i = drain->next++) < writes->len;)
        perform(drain->files, &g_array_index(writes, struct write, i), scratch);
    if (member)
        write_queue_free(scratch);
}

bool files_drain(struct files *files, struct write_queue *queue, GError **error)
{
    thread_group_run(
        MIN(1 + queue->writes->len / MIN_WRITES_PER_HELPER, files->job->limits.threads),
        take_writes, &(struct drain){ files, queue, 0 });
    g_array_set_size(queue->writes, 0);
    const GError *failure = files->failure;
    if (failure)
        g_propagate_error(error, g_error_copy(failure));
    return !failure;
}
