#include "core/input/archive/member_spool.h"

#include "core/base/temporary.h"

#include <errno.h>
#include <unistd.h>
#include <zstd.h>

enum {
    MAX_PLAIN_IN_MEMORY = 128 << 20,
    MIN_COMPRESSED_SIZE = 4 << 10,
    OUT_SIZE = 256 << 10,
};

struct member_spool {
    struct member_file *file;
    uint64_t size, written; /* the first with holes, the second without */
    uint64_t plain_budget;  /* how much may be written before compressing is worth its time */
    ZSTD_CCtx *zstd;
    char *out;

    struct input *member;
    uint64_t start;
    bool compresses;
};

struct member_spool *member_spool_new(GError **error)
{
    int fd = os_temporary_file(error);
    if (fd < 0)
        return NULL;
    struct member_spool *spool = g_new(struct member_spool, 1);
    *spool = (struct member_spool){ .file = member_file_new(fd),
                                    .plain_budget = temporary_spare_room(fd, MAX_PLAIN_IN_MEMORY) };
    return spool;
}

void member_spool_free(struct member_spool *spool)
{
    if (!spool)
        return;
    member_file_unref(spool->file);
    ZSTD_freeCCtx(spool->zstd);
    g_free(spool->out);
    g_free(spool);
}

void member_spool_begin(struct member_spool *spool, struct input *member, uint64_t expected_size,
                        bool may_compress)
{
    spool->member = member;
    spool->start = spool->size;
    spool->compresses = may_compress && expected_size >= MIN_COMPRESSED_SIZE &&
                        spool->written + expected_size > spool->plain_budget;
    if (spool->compresses && !spool->zstd && (spool->zstd = ZSTD_createCCtx())) {
        ZSTD_CCtx_setParameter(spool->zstd, ZSTD_c_compressionLevel, 1);
        spool->out = g_malloc(OUT_SIZE);
    }
    spool->compresses &= spool->zstd != NULL;
}

static bool append(struct member_spool *spool, struct bytes data, GError **error)
{
    spool->size += data.len;
    spool->written += data.len;
    return !data.len ||
           temporary_write(spool->file->fd, &data, 1, error, "%s", spool->member->name);
}

static bool compress(struct member_spool *spool, struct bytes data, ZSTD_EndDirective directive,
                     GError **error)
{
    ZSTD_inBuffer in = { data.data, data.len, 0 };
    for (size_t left = 1; directive == ZSTD_e_end ? left > 0 : in.pos < in.size;) {
        ZSTD_outBuffer out = { spool->out, OUT_SIZE, 0 };
        left = ZSTD_compressStream2(spool->zstd, &out, &in, directive);
        if (ZSTD_isError(left))
            return temporary_fail(error, spool->member->name, ZSTD_getErrorName(left));
        if (!append(spool, (struct bytes){ spool->out, out.pos }, error))
            return false;
    }
    return true;
}

bool member_spool_add(struct member_spool *spool, uint64_t offset, struct bytes data,
                      GError **error)
{
    if (spool->compresses)
        return compress(spool, data, ZSTD_e_continue, error);
    if (spool->start + offset > spool->size) {
        spool->size = spool->start + offset;
        if (os.ftruncate(spool->file->fd, (off_t)spool->size) != 0 ||
            lseek(spool->file->fd, 0, SEEK_END) < 0)
            return temporary_fail(error, spool->member->name, g_strerror(errno));
    }
    return append(spool, data, error);
}

bool member_spool_end(struct member_spool *spool, GError **error)
{
    if (spool->compresses && !compress(spool, bytes_of(""), ZSTD_e_end, error))
        return false;
    spool->member->member_file = g_atomic_rc_box_acquire(spool->file);
    spool->member->member_start = spool->start;
    spool->member->size = spool->size - spool->start;
    return true;
}
