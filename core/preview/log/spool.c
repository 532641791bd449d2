#include "core/preview/log/spool.h"

#include "core/base/temporary.h"
#include "core/input/decoders/stream.h"
#include "core/input/records/cursor.h"
#include "core/input/sequence.h"
#include "rules/base/error.h"

struct spool {
    struct job job;
    struct progress progress;
    struct spool_state state;
    GString *text;

    /* Used when copying text. */
    int fd;
    struct stream *stream;

    /* Used when copying records. */
    struct block_source *source;
    struct cursor *cursor;
    struct report *report;
    size_t notes_told;
    GHashTable *input_numbers;
    GString *marks;
    uint64_t *lines_copied; /* by input; NULL unless it merges lines as they are */
};

bool spool_forms_records(const struct job *job)
{
    return job->rules->unwrap != UNWRAP_NONE || job->merge;
}

static int temporary_file(GError **error)
{
    int fd = os_temporary_file(error);
    if (fd < 0 || part_may_keep(fd))
        return fd;
    os_close(fd);
    fail(error, ERROR_FAILED, "too many inputs to show them all; raise the limit on open files");
    return -1;
}

static bool open_text(struct spool *spool, const struct feed_options *feeding, GError **error)
{
    const struct input *input = spool->job.inputs->pdata[0];
    spool->fd = input_open(input, error);
    if (spool->fd < 0)
        return false;
    struct stream_options options = { .rules = spool->job.rules,
                                      .max_record = spool->job.limits.max_record,
                                      .growing = feeding->growing };
    spool->stream = stream_new(input, spool->fd, &options);
    return true;
}

static bool open_records(struct spool *spool, const struct feed_options *options, GError **error)
{
    GPtrArray *inputs = spool->job.inputs;
    spool->report = report_new();
    spool->marks = g_string_new(NULL);
    spool->cursor = cursor_new(&spool->job, true, NULL);
    spool->input_numbers = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < inputs->len; i++)
        g_hash_table_insert(spool->input_numbers, inputs->pdata[i], GSIZE_TO_POINTER(i));

    spool->state.part->marks_fd = temporary_file(error);
    if (spool->state.part->marks_fd < 0)
        return false;
    if (spool->job.merge) {
        if (spool->job.rules->unwrap == UNWRAP_NONE)
            spool->lines_copied = g_new0(uint64_t, inputs->len);
        spool->source = sequence_new(&spool->job, false, spool->report);
        return true;
    }
    int fd = input_open(inputs->pdata[0], error);
    if (fd < 0)
        return false;
    spool->source = feed_new(&spool->job, inputs->pdata[0], fd, options, spool->report);
    return true;
}

struct spool *spool_new(const struct job *job, const struct feed_options *options, GError **error)
{
    int fd = temporary_file(error);
    if (fd < 0)
        return NULL;
    struct spool *spool = g_new0(struct spool, 1);
    spool->job = *job;
    spool->job.progress = &spool->progress;
    spool->job.shows_times = true;
    spool->text = g_string_new(NULL);
    spool->state.part = part_new(job->inputs->pdata[0], fd);
    spool->job.inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    for (size_t i = 0; i < job->inputs->len; i++) {
        struct input *input = input_copy(job->inputs->pdata[i]);
        input->is_utf8 = true; /* the loader has judged it */
        g_ptr_array_add(spool->job.inputs, input);
    }
    spool->state.part->record_inputs = spool->job.inputs;

    if (!(spool_forms_records(job) ? open_records : open_text)(spool, options, error))
        g_clear_pointer(&spool, spool_free);
    return spool;
}

void spool_free(struct spool *spool)
{
    if (!spool)
        return;
    if (spool->stream) {
        stream_free(spool->stream);
        os_close(spool->fd);
    }
    if (spool->cursor) {
        cursor_free(spool->cursor);
        block_source_free(spool->source);
        report_free(spool->report);
        g_hash_table_unref(spool->input_numbers);
        g_string_free(spool->marks, true);
    }
    g_free(spool->lines_copied);
    g_string_free(spool->text, true);
    shared_unref(spool->state.part);
    g_free(spool);
}

static enum read_status read_text(struct spool *spool, GError **error)
{
    g_string_set_size(spool->text, spool->job.limits.block_size);
    ssize_t got = stream_read(spool->stream, spool->text->str, spool->text->len, true, error);
    g_string_truncate(spool->text, MAX(got, 0));
    spool->state.consumed = stream_consumed(spool->stream);
    return got > 0 ? READ_BLOCK : got == STREAM_IDLE ? READ_IDLE : READ_END;
}

static enum read_status read_records(struct spool *spool, GError **error)
{
    enum read_status status = cursor_advance(spool->cursor, spool->source, error);
    spool->state.consumed = spool->progress.bytes_read;
    buffer_clear(spool->text);
    buffer_clear(spool->marks);
    struct bytes raw;
    for (struct mark mark; status == READ_BLOCK && cursor_next(spool->cursor, &raw, &mark);) {
        struct stored_mark stored = {
            .offset = spool->state.size + spool->text->len,
            .length = raw.len,
            .input = GPOINTER_TO_SIZE(g_hash_table_lookup(spool->input_numbers, mark.input)),
            .undecided = mark.undecided,
            .time = mark.time,
            .continues = record_head_ref(mark.continues),
        };
        if (spool->lines_copied) {
            stored.line = spool->lines_copied[stored.input] + 1;
            for (size_t at = 0; at < raw.len;
                 at += bytes_first_line(bytes_slice(raw, at, raw.len)).len + 1)
                spool->lines_copied[stored.input]++;
        }
        if (stored.continues)
            spool->state.part->heads = g_slist_prepend(spool->state.part->heads, stored.continues);
        bytes_append(spool->marks, (struct bytes){ (const char *)&stored, sizeof stored });
        bytes_append(spool->text, raw);
    }
    return status == READ_FAILED ? READ_END : status;
}

static bool write_buffer(const struct part *part, int fd, const GString *buffer, GError **error)
{
    struct bytes data = bytes_in(buffer);
    return temporary_write(fd, &data, 1, error, "the rest of %s", part->input->name);
}

static bool store(struct spool *spool, GError **error)
{
    const struct part *part = spool->state.part;
    if (!write_buffer(part, part->input->fd, spool->text, error) ||
        (spool->marks && !write_buffer(part, part->marks_fd, spool->marks, error)))
        return false;
    spool->state.size += spool->text->len;
    spool->state.mark_count += spool->marks ? spool->marks->len / sizeof(struct stored_mark) : 0;
    return true;
}

enum read_status spool_step(struct spool *spool, struct task_run *task_run, GError **error)
{
    GError *damage = NULL;
    enum read_status status = (spool->stream ? read_text : read_records)(spool, &damage);
    if (status == READ_BLOCK && !store(spool, error))
        status = READ_FAILED;
    task_run_post_error(task_run, &damage);
    while (spool->report && spool->notes_told < spool->report->notes->len)
        task_run_post(task_run, "%s",
                      g_array_index(spool->report->notes, struct note, spool->notes_told++).text);
    return status;
}

void spool_release_records(struct spool *spool)
{
    if (spool->source)
        feed_release_records(spool->source);
}

void spool_stop_growing(struct spool *spool)
{
    if (spool->stream)
        stream_stop_growing(spool->stream);
    else
        feed_stop_growing(spool->source);
}

struct handover *spool_handover(const struct spool *spool)
{
    return spool->source && !spool->job.merge ? feed_handover(spool->source) : NULL;
}

struct spool_state spool_state(const struct spool *spool)
{
    return spool->state;
}
