#include "core/input/decoders/backlog.h"

#include "core/base/temporary.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

#define KEPT_TEXT "decoded text"

/* The first writes to a file are slow, and a thread may lose its processor during any. */
enum { GRACE_MICROSECONDS = 200000 };

struct backlog_budget {
    size_t memory, max_on_tmpfs;
    atomic_size_t in_memory;
    _Atomic uint64_t in_files, max_in_files;
    atomic_bool uses_files;
    _Atomic int64_t time_gained; /* the decoding of what went to files, less the writing */
    /* Freed buffers would pile up in the allocator, which has an arena for each thread. */
    GPtrArray *spare_buffers;
    pthread_mutex_t spares_lock;
};

struct piece {
    char *text; /* NULL if it is next in the file */
    size_t len;
};

struct backlog {
    struct backlog_budget *budget;
    GQueue pieces;
    size_t given; /* of the first piece */
    int fd;
    uint64_t file_size, file_given;
};

struct backlog_budget *backlog_budget_new(size_t memory, size_t max_on_tmpfs)
{
    struct backlog_budget *budget = g_new(struct backlog_budget, 1);
    *budget = (struct backlog_budget){ .memory = memory,
                                       .max_on_tmpfs = max_on_tmpfs,
                                       .max_in_files = UINT64_MAX,
                                       .uses_files = max_on_tmpfs > 0,
                                       .time_gained = GRACE_MICROSECONDS,
                                       .spare_buffers = g_ptr_array_new_with_free_func(g_free),
                                       .spares_lock = PTHREAD_MUTEX_INITIALIZER };
    return budget;
}

void backlog_budget_free(struct backlog_budget *budget)
{
    g_ptr_array_unref(budget->spare_buffers);
    g_free(budget);
}

static char *take_buffer(struct backlog_budget *budget)
{
    pthread_mutex_lock(&budget->spares_lock);
    GPtrArray *spares = budget->spare_buffers;
    char *buffer = spares->len ? g_ptr_array_steal_index(spares, spares->len - 1) : NULL;
    pthread_mutex_unlock(&budget->spares_lock);
    budget->in_memory += BACKLOG_PIECE_SIZE;
    return buffer ? buffer : g_malloc(BACKLOG_PIECE_SIZE);
}

static void return_buffer(struct backlog_budget *budget, char *buffer)
{
    pthread_mutex_lock(&budget->spares_lock);
    g_ptr_array_add(budget->spare_buffers, buffer);
    pthread_mutex_unlock(&budget->spares_lock);
    budget->in_memory -= BACKLOG_PIECE_SIZE;
}

static bool files_have_room(const struct backlog_budget *budget)
{
    return budget->uses_files && budget->in_files < budget->max_in_files;
}

bool backlog_budget_has_room(const struct backlog_budget *budget)
{
    return budget->in_memory < budget->memory || files_have_room(budget);
}

struct backlog *backlog_new(struct backlog_budget *budget)
{
    struct backlog *backlog = g_new(struct backlog, 1);
    *backlog = (struct backlog){ .budget = budget, .fd = -1 };
    return backlog;
}

static void drop_first_piece(struct backlog *backlog)
{
    struct piece *piece = g_queue_pop_head(&backlog->pieces);
    if (piece->text)
        return_buffer(backlog->budget, piece->text);
    g_free(piece);
    backlog->given = 0;
}

void backlog_free(struct backlog *backlog)
{
    if (!backlog)
        return;
    while (backlog->pieces.length)
        drop_first_piece(backlog);
    if (backlog->fd >= 0)
        os_close(backlog->fd);
    backlog->budget->in_files -= backlog->file_size;
    g_free(backlog);
}

/* Files are given up for good when one fails, or when the disk proves slower than the decoder. */
static bool write_to_file(struct backlog *backlog, struct bytes text, int64_t decoding_time)
{
    struct backlog_budget *budget = backlog->budget;
    int64_t start = g_get_monotonic_time();
    if (backlog->fd < 0)
        backlog->fd = os_temporary_file(NULL);
    if (backlog->fd < 0 || !temporary_write(backlog->fd, &text, 1, NULL, KEPT_TEXT)) {
        budget->uses_files = false;
        return false;
    }
    backlog->file_size += text.len;
    budget->in_files += text.len;
    budget->max_in_files = temporary_spare_room(backlog->fd, budget->max_on_tmpfs);
    budget->time_gained += decoding_time - (g_get_monotonic_time() - start);
    if (budget->time_gained < 0)
        budget->uses_files = false;
    return true;
}

static void add_piece(struct backlog *backlog, struct piece piece)
{
    g_queue_push_tail(&backlog->pieces, g_memdup2(&piece, sizeof piece));
}

void backlog_add(struct backlog *backlog, struct bytes text, int64_t microseconds)
{
    struct backlog_budget *budget = backlog->budget;
    if (budget->in_memory >= budget->memory && files_have_room(budget) &&
        write_to_file(backlog, text, microseconds)) {
        add_piece(backlog, (struct piece){ .len = text.len });
        return;
    }
    for (size_t at = 0; at < text.len; at += BACKLOG_PIECE_SIZE) {
        size_t len = MIN(text.len - at, BACKLOG_PIECE_SIZE);
        add_piece(backlog, (struct piece){ memcpy(take_buffer(budget), text.data + at, len), len });
    }
}

ssize_t backlog_read(struct backlog *backlog, char *buffer, size_t size, GError **error)
{
    const struct piece *piece = g_queue_peek_head(&backlog->pieces);
    if (!piece)
        return 0;
    size_t len = MIN(size, piece->len - backlog->given);
    if (piece->text) {
        memcpy(buffer, piece->text + backlog->given, len);
    } else {
        ssize_t got = os_pread(backlog->fd, buffer, len, backlog->file_given);
        if (got != (ssize_t)len) {
            temporary_fail(error, KEPT_TEXT, g_strerror(got < 0 ? errno : EIO));
            return -1;
        }
        backlog->file_given += len;
    }
    backlog->given += len;
    if (backlog->given == piece->len)
        drop_first_piece(backlog);
    return (ssize_t)len;
}
