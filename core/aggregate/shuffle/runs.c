#include "core/aggregate/shuffle/runs.h"

#include "core/aggregate/shuffle/merge.h"
#include "core/base/os.h"
#include "core/base/temporary.h"
#include "rules/base/error.h"

#include <errno.h>

enum { BUFFER_SIZE = 64 << 10 };

/* Precedes a partial's key and state. Only this process reads the file, so a pointer will do. */
struct head {
    const struct group *group;
    size_t key_len, state_len;
    uint64_t position;
};

struct runs {
    const struct job *job;
    int fd;
    GArray *ends; /* uint64_t: where each run ends, and the next begins */
    uint64_t size;
    size_t largest_partial;
    GString *unwritten;
};

struct runs *runs_new(const struct job *job)
{
    struct runs *runs = g_new(struct runs, 1);
    *runs = (struct runs){
        .job = job,
        .fd = -1,
        .ends = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
        .unwritten = g_string_new(NULL),
    };
    return runs;
}

void runs_free(struct runs *runs)
{
    if (runs->fd >= 0)
        os_close(runs->fd);
    g_array_unref(runs->ends);
    g_string_free(runs->unwritten, TRUE);
    g_free(runs);
}

size_t runs_count(const struct runs *runs)
{
    return runs->ends->len;
}

size_t runs_cursor_memory(const struct runs *runs)
{
    return MAX(BUFFER_SIZE, runs->largest_partial);
}

/* Writes the buffer, and then key and state directly, because they may not fit in it. */
static bool write_out(struct runs *runs, struct bytes key, struct bytes state, GError **error)
{
    if (runs->fd < 0 && (runs->fd = os_temporary_file(error)) < 0)
        return false;
    struct bytes parts[] = { bytes_in(runs->unwritten), key, state };
    if (!temporary_write(runs->fd, parts, G_N_ELEMENTS(parts), error, "a reducer's keys"))
        return false;
    buffer_clear(runs->unwritten);
    return true;
}

static bool write_partial(void *context, const struct partial *partial,
                          bool continues_key G_GNUC_UNUSED, GError **error)
{
    struct runs *runs = context;
    struct head head = { partial->group, partial->key.len, partial->state.len, partial->position };
    size_t size = sizeof head + head.key_len + head.state_len;
    runs->size += size;
    runs->largest_partial = MAX(runs->largest_partial, size);

    bytes_append(runs->unwritten, (struct bytes){ (const char *)&head, sizeof head });
    if (runs->unwritten->len + size > BUFFER_SIZE)
        return write_out(runs, partial->key, partial->state, error);
    bytes_append(runs->unwritten, partial->key);
    bytes_append(runs->unwritten, partial->state);
    return true;
}

bool runs_add(struct runs *runs, struct cursor **cursors, size_t count, GError **error)
{
    struct consumer writer = { write_partial, runs };
    if (!merge_cursors(runs->job, cursors, count, writer, error) ||
        !write_out(runs, bytes_of(""), bytes_of(""), error))
        return false;
    g_array_append_val(runs->ends, runs->size);
    return true;
}

struct run_cursor {
    struct cursor cursor;
    int fd;
    uint64_t offset, end; /* what is left of the run */
    char *buffer;
    size_t capacity;
    struct bytes ahead; /* in the buffer: the bytes from offset on */
};

static bool read_ahead(struct run_cursor *self, size_t needed, GError **error)
{
    if (self->ahead.len >= needed)
        return true;
    size_t size = MIN(MAX(needed, BUFFER_SIZE), self->end - self->offset);
    if (size > self->capacity) {
        g_free(self->buffer);
        self->buffer = g_malloc(size);
        self->capacity = size;
    }
    self->ahead = (struct bytes){ self->buffer, size };
    errno = ENODATA;
    return os_pread(self->fd, self->buffer, size, self->offset) == (ssize_t)size ||
           fail_errno(error, ERROR_FAILED, "cannot read a reducer's keys back from %s",
                      g_get_tmp_dir());
}

static struct bytes take_bytes(struct run_cursor *self, size_t count)
{
    struct bytes taken = bytes_slice(self->ahead, 0, count);
    self->ahead = bytes_slice(self->ahead, count, self->ahead.len);
    self->offset += count;
    return taken;
}

static bool advance(struct cursor *cursor, GError **error)
{
    struct run_cursor *self = (struct run_cursor *)cursor;
    if (self->offset == self->end) {
        cursor->current.group = NULL;
        return true;
    }
    struct head head;
    if (!read_ahead(self, sizeof head, error))
        return false;
    memcpy(&head, take_bytes(self, sizeof head).data, sizeof head);
    if (!read_ahead(self, head.key_len + head.state_len, error))
        return false;
    cursor->current.group = head.group;
    cursor->current.key = take_bytes(self, head.key_len);
    cursor->current.state = take_bytes(self, head.state_len);
    cursor->current.position = head.position;
    return true;
}

static void free_cursor(struct cursor *cursor)
{
    g_free(((struct run_cursor *)cursor)->buffer);
    g_free(cursor);
}

struct cursor *runs_cursor(const struct runs *runs, size_t index)
{
    struct run_cursor *self = g_new(struct run_cursor, 1);
    *self = (struct run_cursor){
        .cursor = { .advance = advance, .free = free_cursor },
        .fd = runs->fd,
        .offset = index ? g_array_index(runs->ends, uint64_t, index - 1) : 0,
        .end = g_array_index(runs->ends, uint64_t, index),
    };
    return &self->cursor;
}
