#include "core/input/record_spool.h"

#include "core/base/temporary.h"
#include "core/input/records/head.h"
#include "rules/base/error.h"

#include <errno.h>
#include <lz4.h>

enum { WRITE_SIZE = 256 << 10 };

/* Followed by the packed bytes. Those hold, for each record, its mark, with the record's length
 * as `end`, and its text. The marks' pointers stay valid because only this process reads them. */
struct chunk_header {
    uint32_t size, packed_size;
};

struct record_spool {
    int fd;
    size_t chunk_size;
    uint64_t size, input_start;
    GString *chunk;  /* being filled */
    GString *packed; /* waiting to be written; between inputs, the chunk being read */
    GSList *heads;
};

struct record_spool *record_spool_new(size_t chunk_size, GError **error)
{
    int fd = os_temporary_file(error);
    if (fd < 0)
        return NULL;
    struct record_spool *spool = g_new(struct record_spool, 1);
    *spool = (struct record_spool){ .fd = fd,
                                    .chunk_size = chunk_size,
                                    .chunk = g_string_new(NULL),
                                    .packed = g_string_new(NULL) };
    return spool;
}

void record_spool_free(struct record_spool *spool)
{
    if (!spool)
        return;
    os_close(spool->fd);
    g_string_free(spool->chunk, TRUE);
    g_string_free(spool->packed, TRUE);
    g_slist_free_full(spool->heads, (GDestroyNotify)record_head_unref);
    g_free(spool);
}

static void pack_chunk(struct record_spool *spool)
{
    struct chunk_header header = { .size = spool->chunk->len };
    if (!header.size)
        return;
    size_t start = spool->packed->len;
    int room = LZ4_compressBound((int)header.size);
    char *out = g_string_set_size(spool->packed, start + sizeof header + room)->str + start;
    header.packed_size =
        LZ4_compress_default(spool->chunk->str, out + sizeof header, (int)header.size, room);
    memcpy(out, &header, sizeof header);
    g_string_truncate(spool->packed, start + sizeof header + header.packed_size);
    buffer_clear(spool->chunk);
}

static bool write_packed(struct record_spool *spool, const struct input *input, GError **error)
{
    struct bytes packed = bytes_in(spool->packed);
    spool->size += packed.len;
    bool written =
        temporary_write(spool->fd, &packed, 1, error,
                        "the records of %s, which --merge cannot hold open,", input->name);
    buffer_clear(spool->packed);
    return written;
}

bool record_spool_add(struct record_spool *spool, struct bytes raw, struct mark mark,
                      GError **error)
{
    if (mark.continues)
        spool->heads = g_slist_prepend(spool->heads, record_head_ref(mark.continues));
    if (spool->chunk->len + sizeof mark + raw.len >= spool->chunk_size)
        pack_chunk(spool);
    mark.end = raw.len;
    bytes_append(spool->chunk, (struct bytes){ (const char *)&mark, sizeof mark });
    bytes_append(spool->chunk, raw);
    return spool->packed->len < WRITE_SIZE || write_packed(spool, mark.input, error);
}

bool record_spool_finish(struct record_spool *spool, const struct input *input,
                         struct spooled_input *out, GError **error)
{
    pack_chunk(spool);
    bool written = write_packed(spool, input, error);
    *out = (struct spooled_input){ input, spool->input_start, spool->size, g_string_new(NULL), 0 };
    spool->input_start = spool->size;
    return written;
}

static bool read_chunk(struct record_spool *spool, struct spooled_input *from)
{
    struct chunk_header header;
    errno = EIO; /* unless a call fails with a cause of its own */
    if (os_pread(spool->fd, &header, sizeof header, from->offset) != sizeof header)
        return false;
    /* A buffer that one long record has inflated is not kept. */
    if (from->chunk->len > spool->chunk_size) {
        g_string_free(from->chunk, TRUE);
        from->chunk = g_string_new(NULL);
    }
    char *packed = g_string_set_size(spool->packed, header.packed_size)->str;
    char *chunk = g_string_set_size(from->chunk, header.size)->str;
    bool is_whole = os_pread(spool->fd, packed, header.packed_size, from->offset + sizeof header) ==
                        header.packed_size &&
                    LZ4_decompress_safe(packed, chunk, (int)header.packed_size, (int)header.size) ==
                        (int)header.size;
    buffer_clear(spool->packed);
    from->offset += sizeof header + header.packed_size;
    from->position = 0;
    return is_whole;
}

enum read_status record_spool_next(struct record_spool *spool, struct spooled_input *from,
                                   struct bytes *raw, struct mark *mark, GError **error)
{
    if (from->position == from->chunk->len) {
        if (from->offset == from->end)
            return READ_END;
        if (!read_chunk(spool, from)) {
            fail_errno(error, ERROR_FAILED, "cannot read the copy of %s in %s", from->input->name,
                       g_get_tmp_dir());
            return READ_FAILED;
        }
    }
    memcpy(mark, from->chunk->str + from->position, sizeof *mark);
    *raw = (struct bytes){ from->chunk->str + from->position + sizeof *mark, mark->end };
    from->position += sizeof *mark + raw->len;
    return READ_BLOCK;
}

void spooled_input_clear(struct spooled_input *spooled)
{
    if (spooled->chunk)
        g_string_free(spooled->chunk, TRUE);
    *spooled = (struct spooled_input){ 0 };
}
