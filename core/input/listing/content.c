#include "core/input/listing/content.h"

#include "core/base/os.h"
#include "core/input/decoders/charset.h"
#include "core/input/decoders/decoder.h"
#include "core/input/listing/binary.h"

#include <poll.h>

enum {
    SAMPLE_SIZE = 4096,
    NEAR_SAMPLES = 64, /* one after another, from the start */
    FAR_SAMPLES = 8,   /* spread over the rest of a plain file, the last at its end */
    MIN_LINES_SIZE = 256,
    MAX_RECORD = 1 << 20,
    MAX_CACHED = 200000,
    CANCEL_CHECK_MS = 50,
    TAR_CHECKSUM_AT = 148,
    TAR_CHECKSUM_SIZE = 8,
    TAR_MAGIC_AT = 257,
};

/* The oldest format has no magic number. Its checksum counts its own place as spaces. */
static bool is_tar_header(struct bytes head)
{
    if (head.len < CONTENT_HEAD_SIZE || !memchr(head.data, '\0', CONTENT_HEAD_SIZE))
        return false;
    if (magic_bytes(head, TAR_MAGIC_AT, LITERAL("ustar\0")) == MAGIC_YES ||
        magic_bytes(head, TAR_MAGIC_AT, LITERAL("ustar  \0")) == MAGIC_YES)
        return true;
    char stated[TAR_CHECKSUM_SIZE + 1] = "";
    memcpy(stated, head.data + TAR_CHECKSUM_AT, TAR_CHECKSUM_SIZE);
    uint64_t sum = 0;
    for (size_t i = 0; i < CONTENT_HEAD_SIZE; i++)
        sum += i - TAR_CHECKSUM_AT < TAR_CHECKSUM_SIZE ? ' ' : (uint8_t)head.data[i];
    return sum == g_ascii_strtoull(stated, NULL, 8);
}

static enum content archive_by_magic(const char *name, struct bytes head)
{
    if (bytes_start_with(head, "PK\3\4") || bytes_start_with(head, "PK\5\6"))
        return CONTENT_ZIP;
    /* The name finds a tar that is empty, or damaged in its first header. */
    bool is_tar = is_tar_header(head) ||
                  (g_str_has_suffix(name, ".tar") && memchr(head.data, '\0', head.len));
    return is_tar ? CONTENT_TAR : CONTENT_TEXT;
}

enum content content_by_magic(const char *name, struct bytes head)
{
    return !is_tar_header(head) && is_binary_format(name, head) ? CONTENT_NO_TEXT
                                                                : archive_by_magic(name, head);
}

/* Short of size only at the end, or on failure. */
static struct bytes read_sample(struct stream *stream, char *buffer, size_t size)
{
    size_t len = 0;
    for (ssize_t got = 1; got > 0 && len < size; len += MAX(got, 0))
        got = stream_read(stream, buffer + len, size - len, true, NULL);
    return (struct bytes){ buffer, len };
}

static struct stream *unpacked(const struct input *input, int fd)
{
    return stream_new(input, fd,
                      &(struct stream_options){ .only_unpacks = true, .max_record = MAX_RECORD });
}

/* Reads the first sample, and notes what spares the run another opening of the file. */
static struct bytes read_head(struct input *input, int fd, struct stream *stream, char *buffer,
                              size_t size, bool takes_snapshot)
{
    struct bytes head = read_sample(stream, buffer, size);
    input->decoder_memory = stream_decoder_memory(stream);
    if (takes_snapshot && !input->member_file)
        snapshot_complete(&input->snapshot, fd, input->size,
                          stream_is_plain(stream) ? head : bytes_of(""));
    return head;
}

enum content content_find_archive(struct input *input, bool takes_snapshot)
{
    int fd = input->size ? input_open(input, NULL) : -1; /* reading /proc/kmsg would consume it */
    if (fd < 0)
        return CONTENT_TEXT;
    struct stream *stream = unpacked(input, fd);
    char buffer[CONTENT_HEAD_SIZE];
    enum content content = archive_by_magic(
        input->name, read_head(input, fd, stream, buffer, sizeof buffer, takes_snapshot));
    stream_free(stream);
    os_close(fd);
    return content;
}

enum content content_find_archive_in_pipe(const struct job *job, struct input *pipe, int wait_ms)
{
    int fd = input_open(pipe, NULL);
    if (fd < 0)
        return CONTENT_TEXT;
    struct stream_options options = {
        .only_unpacks = true, .growing = true, .tap = g_string_new(NULL), .max_record = MAX_RECORD
    };
    struct stream *stream = stream_new(pipe, fd, &options);
    int64_t deadline = wait_ms < 0 ? INT64_MAX : g_get_monotonic_time() + (int64_t)wait_ms * 1000;
    char head[CONTENT_HEAD_SIZE];
    size_t len = 0;
    /* A log's first line must not wait for more. */
    while (len < sizeof head && !memchr(head, '\n', len) && job_goes_on(job, NULL)) {
        ssize_t got = stream_read(stream, head + len, sizeof head - len, false, NULL);
        bool undecided;
        if (decoder_for(bytes_in(options.tap), &undecided))
            deadline = INT64_MAX; /* a decoder may need a whole block before it gives anything */
        if (got > 0)
            len += got;
        else if (got != STREAM_IDLE || options.tap->len > MAX_TAPPED ||
                 g_get_monotonic_time() > deadline)
            break;
        else
            poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, CANCEL_CHECK_MS);
    }
    stream_free(stream);
    os_close(fd);
    pipe->head = g_string_free_to_bytes(options.tap);
    return archive_by_magic(pipe->name, (struct bytes){ head, len });
}

/* Would a stream refuse it for its packing or its byte order mark? Either may hide a log. */
static bool is_refused(const struct input *input, int fd, struct bytes head)
{
    bool undecided = false;
    const char *wide = wide_encoding_of(head, &undecided);
    if (wide && is_wide_text(head, wide))
        return true;
    struct stream_options options = { .keeps_utf16 = wide != NULL, .max_record = MAX_RECORD };
    struct stream *stream = stream_new(input, fd, &options);
    char first;
    bool refused = stream_read(stream, &first, 1, true, NULL) == STREAM_FAILED;
    stream_free(stream);
    return refused;
}

/* Is the first sample that has more than NULs binary, with no lines in any later one? */
static bool is_binary_throughout(const struct input *input, struct stream *stream, char *buffer,
                                 enum sample_kind first)
{
    bool is_plain = stream_is_plain(stream);
    for (size_t i = 1; i < NEAR_SAMPLES + (is_plain ? FAR_SAMPLES : 0); i++) {
        if (i >= NEAR_SAMPLES)
            stream_seek(stream, (input->size - SAMPLE_SIZE) * (i + 1 - NEAR_SAMPLES) / FAR_SAMPLES);
        struct bytes sample = read_sample(stream, buffer, SAMPLE_SIZE);
        enum sample_kind kind = sample_kind_of(sample);
        /* In a short last piece, or among NULs, a few bytes make a line by chance. */
        size_t filled = 0;
        for (size_t at = 0; kind == SAMPLE_LINES && at < sample.len; at++)
            filled += sample.data[at] != '\0';
        if (first == SAMPLE_NULS)
            first = kind;
        if ((first != SAMPLE_NULS && first != SAMPLE_BINARY) || filled >= MIN_LINES_SIZE)
            return false;
        if (sample.len < SAMPLE_SIZE)
            break;
    }
    return first == SAMPLE_BINARY;
}

static enum content judge(struct input *input, const char *encoding, bool takes_snapshot)
{
    int fd = input->size ? input_open(input, NULL) : -1;
    if (fd < 0)
        return CONTENT_TEXT;
    struct stream *stream = unpacked(input, fd);
    char buffer[SAMPLE_SIZE];
    struct bytes head = read_head(input, fd, stream, buffer, sizeof buffer, takes_snapshot);
    enum content content = content_by_magic(input->name, head);
    enum sample_kind kind = sample_kind_of(head);
    if (content == CONTENT_TEXT && (kind == SAMPLE_BINARY || kind == SAMPLE_NULS) &&
        !(encoding && encoding_unit_size(encoding) > 1) && !is_refused(input, fd, head) &&
        is_binary_throughout(input, stream, buffer, kind))
        content = CONTENT_NO_TEXT;
    stream_free(stream);
    os_close(fd);
    /* Damage may be what made it look so, and must be reported. */
    return content == CONTENT_NO_TEXT && input->damage ? CONTENT_TEXT : content;
}

struct content_cache {
    GHashTable *judgements; /* name -> struct judgement */
};

struct judgement {
    ino_t inode;
    uint64_t size;
    int64_t changed;
    enum content content;
};

struct content_cache *content_cache_new(void)
{
    struct content_cache *cache = g_new(struct content_cache, 1);
    cache->judgements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return cache;
}

void content_cache_free(struct content_cache *cache)
{
    if (cache)
        g_hash_table_unref(cache->judgements);
    g_free(cache);
}

/* A log that is being read stays one as it grows. */
static bool still_holds(const struct judgement *judgement, const struct input *input)
{
    if (judgement->inode != input->inode || input->size < judgement->size)
        return false;
    return (judgement->content == CONTENT_TEXT && judgement->size > 0) ||
           (judgement->size == input->size && judgement->changed == input->changed);
}

enum content content_judge(struct input *input, const char *encoding, bool takes_snapshot,
                           struct content_cache *cache)
{
    const struct judgement *known =
        cache ? g_hash_table_lookup(cache->judgements, input->name) : NULL;
    if (known && still_holds(known, input))
        return known->content;
    struct judgement judgement = { input->inode, input->size, input->changed,
                                   judge(input, encoding, takes_snapshot) };
    if (cache && g_hash_table_size(cache->judgements) >= MAX_CACHED)
        g_hash_table_remove_all(cache->judgements);
    if (cache)
        g_hash_table_insert(cache->judgements, g_strdup(input->name),
                            g_memdup2(&judgement, sizeof judgement));
    return judgement.content;
}
