#include "core/aggregate/shuffle/runs.h"

#include "core/aggregate/shuffle/merge.h"
#include "core/base/os.h"
#include "core/base/temporary.h"
#include "rules/base/error.h"

#include <errno.h>

enum { BUFFER_SIZE = 64 << 10 };

/* Precedes a partial: the rest of its key, and its state. Sorted keys share their beginnings, and a
 * percentile has a key for each value, so leaving those out saves most of the disk. */
struct head {
    uint8_t shared; /* with the key before */
    uint8_t rest_len, state_len;
    bool has_long_head; /* which then follows, and gives the lengths */
};

/* Only this process reads the file, so a pointer will do. */
struct long_head {
    const struct group *group; /* also of the partials that follow */
    size_t rest_len, state_len;
    uint64_t position;
};

struct runs {
    const struct job *job;
    int fd;
    GArray *ends; /* uint64_t: where each run ends, and the next begins */
    uint64_t size;
    size_t largest_partial;
    GString *unwritten;
    /* Of the partial last written to this run. */
    const struct group *group;
    char key[UINT8_MAX];
    size_t key_len;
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
    return MAX(BUFFER_SIZE, 2 * runs->largest_partial); /* the key is copied out of the buffer */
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

/* Returns how much of key the last one had too. */
static size_t remember_key(struct runs *runs, struct bytes key)
{
    size_t shared = 0, len = MIN(key.len, sizeof runs->key);
    while (shared < MIN(len, runs->key_len) && runs->key[shared] == key.data[shared])
        shared++;
    memcpy(runs->key + shared, key.data + shared, len - shared);
    runs->key_len = len;
    return shared;
}

static bool write_partial(void *context, const struct partial *partial,
                          bool continues_key G_GNUC_UNUSED, GError **error)
{
    struct runs *runs = context;
    size_t shared = remember_key(runs, partial->key);
    struct bytes rest = bytes_slice(partial->key, shared, partial->key.len), state = partial->state;
    struct long_head long_head = { partial->group, rest.len, state.len, partial->position };
    struct head head = { shared, rest.len, state.len,
                         partial->group != runs->group || partial->position ||
                             MAX(rest.len, state.len) > UINT8_MAX };
    size_t size = sizeof head + head.has_long_head * sizeof long_head + rest.len + state.len;
    runs->group = partial->group;
    runs->size += size;
    runs->largest_partial = MAX(runs->largest_partial, size);

    bytes_append(runs->unwritten, (struct bytes){ (const char *)&head, sizeof head });
    if (head.has_long_head)
        bytes_append(runs->unwritten, (struct bytes){ (const char *)&long_head, sizeof long_head });
    if (runs->unwritten->len + size > BUFFER_SIZE)
        return write_out(runs, rest, state, error);
    bytes_append(runs->unwritten, rest);
    bytes_append(runs->unwritten, state);
    return true;
}

bool runs_add(struct runs *runs, struct cursor **cursors, size_t count, GError **error)
{
    struct consumer writer = { write_partial, runs };
    runs->group = NULL;
    runs->key_len = 0;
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
    GString *key;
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

static inline bool read_head(struct run_cursor *self, void *head, size_t size, GError **error)
{
    if (!read_ahead(self, size, error))
        return false;
    memcpy(head, take_bytes(self, size).data, size);
    return true;
}

static bool advance(struct cursor *cursor, GError **error)
{
    struct run_cursor *self = (struct run_cursor *)cursor;
    if (self->offset == self->end) {
        cursor->current.group = NULL;
        return true;
    }
    struct head head;
    if (!read_head(self, &head, sizeof head, error))
        return false;
    struct long_head whole = { cursor->current.group, head.rest_len, head.state_len, 0 };
    if ((head.has_long_head && !read_head(self, &whole, sizeof whole, error)) ||
        !read_ahead(self, whole.rest_len + whole.state_len, error))
        return false;
    bytes_append(g_string_truncate(self->key, head.shared), take_bytes(self, whole.rest_len));
    cursor->current = (struct partial){ whole.group, bytes_in(self->key),
                                        take_bytes(self, whole.state_len), whole.position };
    return true;
}

static void free_cursor(struct cursor *cursor)
{
    g_free(((struct run_cursor *)cursor)->buffer);
    g_string_free(((struct run_cursor *)cursor)->key, TRUE);
    g_free(cursor);
}

struct cursor *runs_cursor(const struct runs *runs, size_t index)
{
    struct run_cursor *self = g_new(struct run_cursor, 1);
    *self = (struct run_cursor){
        .cursor = { .advance = advance, .free = free_cursor },
        .fd = runs->fd,
        .key = g_string_new(NULL),
        .offset = index ? g_array_index(runs->ends, uint64_t, index - 1) : 0,
        .end = g_array_index(runs->ends, uint64_t, index),
    };
    return &self->cursor;
}
