#include "core/output/sink/file.h"

#include "rules/base/error.h"

enum {
    WRITE_SIZE = 64 << 10,
    /* With so much waiting for plain files, and a page of the kernel's for each, larger writes
     * would save less time than the memory takes to clear. */
    ENOUGH_FOR_PLAIN_FILES = 20 << 20,
    ENOUGH_FOR_EACH = 4 << 10,
    MAGIC_SIZE = 2,              /* what all members of a codec begin with */
    MAX_CODEC_BLOCK = 256 << 10, /* zstd decodes nothing of a block until it has all 128 KiB */
    /* Members end at a fixed length, so that the bytes do not depend on blocks or threads. */
    MEMBER_SIZE = 1 << 20,
};

struct files *files_new(const struct job *job, struct folder *folder, size_t memory)
{
    struct files *files = g_new(struct files, 1);
    *files = (struct files){ .job = job,
                             .folder = folder,
                             .by_path = g_hash_table_new(g_str_hash, g_str_equal),
                             .all = g_ptr_array_new_with_free_func(g_free),
                             .memory = memory,
                             .pool = page_pool_new() };
    return files;
}

void files_free(struct files *files)
{
    g_hash_table_unref(files->by_path);
    g_ptr_array_unref(files->all);
    page_pool_free(files->pool);
    if (files->failure)
        g_error_free(files->failure);
    g_free(files);
}

bool fail_too_many_files(GError **error, const struct job *job, const char *path)
{
    return fail(error, ERROR_FAILED,
                "the rules would write more than %zu files, such as %s; put fewer or coarser "
                "fields in the destination, or raise --max-files",
                job->limits.max_files, path);
}

bool fail_two_formats(GError **error, const char *path)
{
    return fail(error, ERROR_FAILED,
                "%s is wanted in two formats: rules that share a file must agree on format, "
                "columns, dialect, max-size and compression",
                path);
}

static void queue_write(struct files *files, struct file *file, struct bytes borrowed,
                        struct write_queue *queue)
{
    files->plain_waiting -= file->codec ? 0 : file->buffer.len;
    struct write write = { file, file->writes_queued++, buffer_detach(files->pool, &file->buffer),
                           borrowed };
    g_array_append_val(queue->writes, write);
}

void files_put(struct files *files, struct file *file, struct bytes data, uint64_t records,
               bool lasts, struct write_queue *queue)
{
    if (G_UNLIKELY(file->needs_line_end) && data.len) {
        file->needs_line_end = false;
        files_put(files, file, bytes_of("\n"), 0, false, queue);
    }
    file->records += records;
    file->holds_records |= records > 0;
    file->size += data.len;
    if (!file->codec && !file->claim && (!file->is_stdout || files->job->output.dry_run)) {
        file->bytes_written += data.len;
        return;
    }
    if (lasts && !file->codec && file->buffer.len + data.len >= WRITE_SIZE) {
        queue_write(files, file, data, queue);
        return;
    }
    /* A plain file gets whole records with each write, for the sake of those who read it live. */
    size_t full = file->codec ? MEMBER_SIZE : MAX(WRITE_SIZE, data.len);
    if (!file->codec && file->buffer.len && file->buffer.len + data.len > full)
        queue_write(files, file, (struct bytes){ 0 }, queue);
    while (data.len) {
        size_t piece = MIN(data.len, full - file->buffer.len);
        buffer_append(files->pool, &file->buffer, bytes_slice(data, 0, piece));
        files->plain_waiting += file->codec ? 0 : piece;
        data = bytes_slice(data, piece, data.len);
        if (file->buffer.len == full)
            queue_write(files, file, (struct bytes){ 0 }, queue);
    }
}

static bool read_existing(struct files *files, const struct file *file, uint64_t offset,
                          GString *buffer, GError **error)
{
    ssize_t got = folder_read(files->folder, file->path, offset, buffer->str, buffer->len, error);
    g_string_truncate(buffer, MAX(got, 0));
    return got >= 0;
}

/* Fills text, as far as its length, with what the file begins with once decompressed. */
static bool read_start(struct files *files, const struct file *file, GString *text, GError **error)
{
    if (!file->codec)
        return read_existing(files, file, 0, text, error);
    g_autoptr(GString) members =
        g_string_set_size(g_string_new(NULL), MIN(file->size, text->len + MAX_CODEC_BLOCK));
    if (!read_existing(files, file, 0, members, error))
        return false;
    file->codec->read_start(bytes_in(members), text);
    return true;
}

static bool refuse_other_kind(const struct files *files, const struct file *file, const char *kind,
                              GError **error)
{
    return fail(error, ERROR_FAILED,
                "cannot append to %s/%s: logsplit did not write it as %s; use --force or another "
                "name",
                files->job->output.folder, file->path, kind);
}

static bool check_codec(struct files *files, const struct file *file, struct write_queue *queue,
                        GError **error)
{
    struct bytes empty = write_queue_compress(queue, file->codec, bytes_of(""));
    g_autoptr(GString) found = g_string_set_size(g_string_new(NULL), MAGIC_SIZE);
    return read_existing(files, file, 0, found, error) &&
           (bytes_equal(bytes_in(found), bytes_slice(empty, 0, MAGIC_SIZE)) ||
            refuse_other_kind(files, file, file->codec->ending, error));
}

static bool check_header(struct files *files, const struct file *file, struct bytes header,
                         GError **error)
{
    g_autoptr(GString) found = g_string_set_size(g_string_new(NULL), header.len);
    if (!read_start(files, file, found, error))
        return false;
    if (bytes_equal(bytes_in(found), header))
        return true;
    if (!file->format->append_row)
        return refuse_other_kind(files, file, file->format->name, error);
    return fail(error, ERROR_FAILED,
                "cannot append to %s/%s: its first line is not the header of these columns, or was "
                "saved with other line ends or a BOM; use --force or another name",
                files->job->output.folder, file->path);
}

/* Prepares to append: notes whether the last line lacks its end, and refuses another format. */
static bool continue_existing(struct files *files, struct file *file, struct bytes header,
                              struct write_queue *queue, GError **error)
{
    file->holds_records = file->size > header.len;
    if ((file->codec && !check_codec(files, file, queue, error)) ||
        (header.len && !check_header(files, file, header, error)))
        return false;
    if (file->codec || file->format->header)
        return true;
    g_autoptr(GString) last = g_string_set_size(g_string_new(NULL), 1);
    if (!read_existing(files, file, file->size - 1, last, error))
        return false;
    file->needs_line_end = last->str[0] != '\n';
    return true;
}

static bool begin(struct files *files, struct file *file, struct bytes header,
                  struct write_queue *queue, GError **error)
{
    if (files->folder && !file->is_stdout) {
        if (!folder_appends_to(files->folder, file->path, &file->size))
            file->size = 0;
        if (!(file->claim = folder_claim(files->folder, file->path, error)))
            return false;
        if (header.len)
            folder_keep_header(files->folder, file->claim,
                               file->codec ? write_queue_compress(queue, file->codec, header)
                                           : header);
    }
    if (file->size)
        return continue_existing(files, file, header, queue, error);
    file->needs_member = file->codec != NULL;
    files_put(files, file, header, 0, false, queue);
    return true;
}

struct file *files_open(struct files *files, const char *path, const struct output_format *format,
                        struct bytes header, const struct codec *codec, struct write_queue *queue,
                        GError **error)
{
    struct file *file = g_hash_table_lookup(files->by_path, path);
    if (file)
        return (file->format == format && file->codec == codec) || fail_two_formats(error, path)
                   ? file
                   : NULL;
    if (counts_as_a_file(path) && ++files->limited_count > files->job->limits.max_files) {
        fail_too_many_files(error, files->job, path);
        return NULL;
    }

    size_t path_size = strlen(path) + 1;
    file = g_malloc(sizeof *file + path_size);
    *file = (struct file){ .codec = codec,
                           .order = TICKET_LOCK_INIT,
                           .is_stdout = strcmp(path, "-") == 0,
                           .format = format };
    memcpy(file->path, path, path_size);
    if (!begin(files, file, header, queue, error)) {
        g_free(file);
        return NULL;
    }
    g_ptr_array_add(files->all, file);
    g_hash_table_insert(files->by_path, file->path, file);
    return file;
}

bool counts_as_a_file(const char *path)
{
    return strcmp(path, "-") != 0 && strcmp(path, UNDECIDED_FILE) != 0;
}

void file_prefetch(const struct file *file)
{
    if (!file || !file->buffer.last)
        return;
    const char *end = (const char *)(file->buffer.last + 1) - file->buffer.room;
    for (int line = 0; line < 3; line++)
        __builtin_prefetch(end + 64 * line, 1);
}

bool file_would_pass(const struct file *file, size_t len, uint64_t limit)
{
    return file->holds_records && file->size + file->needs_line_end + len > limit;
}

bool files_are_over_budget(const struct files *files, size_t held_elsewhere)
{
    /* Flush at 5/8 of the budget, so that new buffers can fill while the full ones are written. */
    return page_pool_filling(files->pool) + held_elsewhere > files->memory / 8 * 5;
}

void files_wait_for_room(struct files *files)
{
    page_pool_wait(files->pool, files->memory);
}

void files_flush_one(struct files *files, struct file *file, struct write_queue *queue)
{
    /* An empty file is not valid gzip; an empty member is. */
    if (file->buffer.len || (file->needs_member && !file->writes_queued))
        queue_write(files, file, (struct bytes){ 0 }, queue);
}

void files_flush_all(struct files *files, struct write_queue *queue)
{
    for (guint i = 0; i < files->all->len; i++)
        files_flush_one(files, files->all->pdata[i], queue);
}

void files_flush_if_enough(struct files *files, struct write_queue *queue)
{
    if (files->plain_waiting <
        MAX(ENOUGH_FOR_PLAIN_FILES, (size_t)files->all->len * ENOUGH_FOR_EACH))
        return;
    for (guint i = 0; i < files->all->len; i++) {
        struct file *file = files->all->pdata[i];
        if (!file->codec)
            files_flush_one(files, file, queue);
    }
}

void files_report(struct files *files, struct report *report)
{
    for (guint i = 0; i < files->all->len; i++) {
        struct file *file = files->all->pdata[i];
        struct output_report output = { g_strdup(file->path), file->records, file->bytes_written };
        g_array_append_val(report->outputs, output);
        file->records = file->bytes_written = 0;
    }
}
