/* Looks at the first bytes of an input and stacks stages on it until text comes out. */
#include "core/input/decoders/stream.h"

#include "core/input/decoders/backlog.h"
#include "core/input/decoders/encoding_check.h"
#include "core/input/decoders/stage.h"
#include "core/input/listing/choice.h"

enum {
    HEAD_SIZE = 512, /* holds every magic number */
    MAX_STAGES = 4,  /* bounds the stack, since a crafted file can unpack to itself */
};

struct stream {
    struct source source;
    struct stage *top; /* NULL: the source itself */
    unsigned stage_count;
    enum { SNIFFING, READING, REFUSED } phase;
    GString *head; /* read from top and not yet given; NULL if that never happened */
    struct encoding_check check;
    struct backlog *backlog; /* text to give before any more is decoded; may be NULL */
};

#define MAGIC(text)                                                                                \
    {                                                                                              \
        text, sizeof(text) - 1                                                                     \
    }

/* The longer marks come first, because UTF-32LE's begins like UTF-16LE's. */
static const struct {
    struct bytes mark;
    const char *encoding;
} byte_order_marks[] = {
    { MAGIC("\xff\xfe\0\0"), "UTF-32" }, { MAGIC("\0\0\xfe\xff"), "UTF-32" },
    { MAGIC("\xff\xfe"), "UTF-16" },     { MAGIC("\xfe\xff"), "UTF-16" },
    { MAGIC("\xef\xbb\xbf"), "UTF-8" },
};

/* These formats have no magic number, so a file is refused if it has the ending and is binary. */
static const struct {
    const char *ending, *kind, *command;
} packed_endings[] = {
    { ".br", "in the format of Brotli", "brotli -d" },
    { ".snappy", "in Hadoop's Snappy format", "hadoop fs -text" },
    { ".lz4", "in Hadoop's LZ4 format", "hadoop fs -text" },
    { ".lzo_deflate", "in Hadoop's LZO format", "hadoop fs -text" },
    { ".deflate", "in the format of zlib", "pigz -dz" },
    { ".zz", "in the format of zlib", "pigz -dz" },
    { ".zip", "a zip archive without its beginning", "unzip" },
    { ".lzma", "in a rare form of lzma", "xz -d --format=lzma" },
};

/* These formats are refused by name, because read as text they would give garbage and status 0. The
 * first few come here only where a listing could not open them. */
enum { LISTED_FORMATS = 4 };
static const struct {
    size_t offset;
    struct bytes magic;
    const char *kind, *command;
} archives[] = {
    { 257, MAGIC("ustar\0"), "a tar archive", "tar -xf" },
    { 257, MAGIC("ustar  \0"), "a tar archive", "tar -xf" },
    { 0, MAGIC("PK\3\4"), "a zip archive", "unzip" },
    { 0, MAGIC("PK\5\6"), "a zip archive", "unzip" },
    { 0, MAGIC("7z\xbc\xaf\x27\x1c"), "a 7z archive", "7z x" },
    { 0, MAGIC("\x1f\x9d"), "in the format of compress", "gzip -d" },
    { 0, MAGIC("\x02\x21\x4c\x18"), "in the legacy format of lz4", "lz4 -d" },
    { 0, MAGIC("\x1f\x1e"), "in the format of pack", "gzip -d" },
    { 0, MAGIC("LZIP\1"), "in the format of lzip", "lzip -d" },
    { 0, MAGIC("\x89LZO\0\r\n\x1a\n"), "in the format of lzop", "lzop -d" },
    { 0, MAGIC("LRZI\0"), "in the format of lrzip", "lrzip -d" },
    { 0, MAGIC("BZ3v1"), "in the format of bzip3", "bzip3 -d" },
    { 0, MAGIC("\xff\6\0\0sNaPpY"), "in the format of Snappy", "snzip -d" },
    { 0, MAGIC("\x82SNAPPY\0"), "in the format of snappy-java", "snzip -d" },
    { 0, MAGIC("\xff\6\0\0S2sTwO"), "in the format of S2", "s2d" },
    { 0, MAGIC("Rar!\x1a\7"), "a RAR archive", "unrar x" },
    { 0, MAGIC("MSCF\0\0\0\0"), "a cabinet archive", "cabextract" },
    { 0, MAGIC("LPKSHHRH"), "a journal of systemd", "journalctl --file" },
};

struct stream *stream_new(const struct input *input, int fd, const struct stream_options *options)
{
    struct stream *stream = g_new(struct stream, 1);
    *stream = (struct stream){ .source = { .input = input, .fd = fd, .options = *options } };
    struct stream_options *own = &stream->source.options;
    if (own->rules)
        own->encoding = input_encoding(g_steal_pointer(&own->rules), input);
    own->needs_utf8 &= !own->encoding && !input->is_utf8;
    own->is_staged &= !own->growing && !own->starts_within;
    return stream;
}

void stream_free(struct stream *stream)
{
    if (!stream)
        return;
    stage_free(stream->top);
    backlog_free(stream->backlog);
    if (stream->head)
        g_string_free(stream->head, true);
    g_clear_error(&stream->source.failure);
    g_free(stream);
}

static void push_stage(struct stream *stream, const struct decoder *decoder, struct bytes head)
{
    stream->top = stage_new(&stream->source, stream->top, decoder, head);
    stream->stage_count++;
}

static void refuse_packing(struct stream *stream, const char *kind, const char *where,
                           const char *command)
{
    source_fail(&stream->source, "it is %s, which is not read%s; unpack it first with `%s`", kind,
                where, command);
    stream->phase = REFUSED;
}

static bool is_binary(struct bytes head)
{
    for (size_t i = 0; i < MIN(head.len, HEAD_SIZE); i++)
        if ((uint8_t)head.data[i] < '\a')
            return true;
    return false;
}

static bool refuse_packed_ending(struct stream *stream, struct bytes head)
{
    for (size_t i = 0; !stream->top && i < G_N_ELEMENTS(packed_endings); i++) {
        if (g_str_has_suffix(stream->source.input->name, packed_endings[i].ending) &&
            is_binary(head)) {
            refuse_packing(stream, packed_endings[i].kind, "", packed_endings[i].command);
            return true;
        }
    }
    return false;
}

/* Is head a part of an archive's magic number, or all of it? The latter refuses the input. */
static enum magic refuse_archive(struct stream *stream, struct bytes head)
{
    enum magic best = MAGIC_NO;
    for (size_t i = 0; i < G_N_ELEMENTS(archives); i++) {
        enum magic magic = magic_bytes(head, archives[i].offset, archives[i].magic);
        if (magic == MAGIC_YES) {
            const char *where =
                i < LISTED_FORMATS
                    ? " under --follow or --state, on a cluster, or from a named or slow pipe"
                    : "";
            refuse_packing(stream, archives[i].kind, where, archives[i].command);
            return magic;
        }
        if (archives[i].offset == 0) /* a pipe's first line must not wait for tar's byte 257 */
            best = MAX(best, magic);
    }
    return best;
}

/* NULL without a byte order mark. Sets *undecided if more bytes could change the answer. */
static const char *marked_encoding(struct bytes head, bool *undecided)
{
    for (size_t i = 0; i < G_N_ELEMENTS(byte_order_marks); i++) {
        enum magic magic = magic_bytes(head, 0, byte_order_marks[i].mark);
        if (magic == MAGIC_YES)
            return byte_order_marks[i].encoding;
        *undecided |= magic == MAGIC_MAYBE;
    }
    return NULL;
}

/* A byte order mark wins over `encoding`, which may be one setting for many inputs. */
static void begin_text(struct stream *stream, struct bytes head, const char *marked,
                       const char *wide)
{
    struct stream_options *options = &stream->source.options;
    stream->phase = READING;
    if (marked && strcmp(marked, "UTF-8") == 0)
        return;
    const char *found = marked ? marked : wide;
    if (options->encoding && (marked || !wide || encoding_unit_size(options->encoding) > 1)) {
        /* iconv would take the machine's byte order for a name that gives none. */
        bool names_no_order =
            wide && !g_ascii_strncasecmp(options->encoding, wide, strlen(options->encoding));
        if (marked || names_no_order)
            options->encoding = found;
        push_stage(stream, &encoding_decoder, head);
    } else if (found && !options->keeps_utf16) {
        source_fail(&stream->source, "it is %s text" ENCODING_REMEDY "%s to read it", found, found);
        stream->phase = REFUSED;
    }
}

/* Decides what head is the beginning of, if it can. A stage that it adds takes a copy of head. */
static void sniff(struct stream *stream, struct bytes head, bool is_all)
{
    bool undecided = false, only_unpacks = stream->source.options.only_unpacks;
    const struct decoder *decoder = NULL;
    if (!stream->top || !stage_decoder(stream->top)->gives_text) {
        enum magic archive = only_unpacks ? MAGIC_NO : refuse_archive(stream, head);
        if (archive == MAGIC_YES)
            return;
        decoder = decoder_for(head, &undecided);
        undecided |= archive == MAGIC_MAYBE;
    }
    if (decoder && stream->stage_count == MAX_STAGES) {
        source_fail(&stream->source, "it is packed more than %d times over; unpack it first",
                    MAX_STAGES);
        stream->phase = REFUSED;
    } else if (decoder) {
        push_stage(stream, decoder, head);
    } else if (only_unpacks) {
        stream->phase = is_all || !undecided ? READING : SNIFFING;
    } else {
        const char *marked = marked_encoding(head, &undecided);
        const char *wide = marked ? NULL : wide_encoding_of(head, &undecided);
        if ((is_all || !undecided) && !refuse_packed_ending(stream, head))
            begin_text(stream, head, marked, wide);
    }
}

/* Reads and sniffs once. The usual input is plain, and its bytes then stay where they were read:
 * returns how many are in buffer, or STREAM_IDLE. */
static ssize_t read_head(struct stream *stream, char *buffer, size_t size)
{
    char spare[HEAD_SIZE];
    char *into = size < HEAD_SIZE ? spare : buffer;
    const struct stage *from = stream->top;
    ssize_t got = stage_read(&stream->source, stream->top, into, MAX(size, HEAD_SIZE));
    if (got == STREAM_IDLE)
        return got;

    struct bytes head = { into, MAX(got, 0) };
    if (stream->head) {
        bytes_append(stream->head, head);
        head = bytes_in(stream->head);
    }
    sniff(stream, head, got <= 0);

    if (stream->top != from || stream->phase == REFUSED) {
        if (stream->head)
            buffer_clear(stream->head);
    } else if (!stream->head && head.len) {
        if (stream->phase == READING && into == buffer)
            return got;
        stream->head = g_string_new_len(head.data, (gssize)head.len);
    }
    return 0;
}

static ssize_t read_text(struct stream *stream, char *buffer, size_t size)
{
    while (stream->phase == SNIFFING) {
        ssize_t got = read_head(stream, buffer, size);
        if (got)
            return got;
    }
    if (stream->phase == REFUSED)
        return STREAM_FAILED;
    if (!stream->head || !stream->head->len)
        return stage_read(&stream->source, stream->top, buffer, size);

    size_t len = MIN(size, stream->head->len);
    memcpy(buffer, stream->head->str, len);
    g_string_erase(stream->head, 0, (gssize)len);
    return (ssize_t)len;
}

/* Ends the stream after the line that holds the last listed byte. Returns how much of text, which
 * was just read, is kept. */
static ssize_t stop_at_listed_size(struct stream *stream, struct bytes text)
{
    uint64_t end = stream_consumed(stream), size = stream->source.input->size;
    if (!size || end < size) /* files in /proc have text and no size */
        return (ssize_t)text.len;
    size_t from = text.len - MIN(end - size + 1, text.len);
    const char *line_end = memchr(text.data + from, '\n', text.len - from);
    if (!line_end)
        return (ssize_t)text.len;
    size_t len = line_end + 1 - text.data;
    stream_seek(stream, end - text.len + len);
    stream->source.ended = true;
    return (ssize_t)len;
}

ssize_t stream_read(struct stream *stream, char *buffer, size_t size, bool may_wait, GError **error)
{
    ssize_t kept = stream->backlog ? backlog_read(stream->backlog, buffer, size, error) : 0;
    if (kept)
        return kept < 0 ? STREAM_FAILED : kept;
    g_clear_pointer(&stream->backlog, backlog_free);

    struct source *source = &stream->source;
    source->may_wait = may_wait;
    ssize_t got = read_text(stream, buffer, size);
    if (got > 0 && source->input->ends_at_size && stream_is_plain(stream))
        got = stop_at_listed_size(stream, (struct bytes){ buffer, got });
    if (got > 0 && stream_is_plain(stream))
        stream->check.offset = stream_consumed(stream) - got;
    if (source->options.needs_utf8 && got != STREAM_IDLE && stream->phase == READING &&
        !encoding_check_piece(&stream->check, source, (struct bytes){ buffer, MAX(got, 0) })) {
        stream->phase = REFUSED;
        got = STREAM_FAILED;
    }
    if (got == STREAM_FAILED)
        g_propagate_error(error, g_error_copy(source->failure));
    return got;
}

void stream_put_back(struct stream *stream, struct backlog *backlog, int fd)
{
    stream->backlog = backlog;
    stream->source.fd = fd;
}

bool stream_refused_encoding(const GError *error)
{
    return error && strstr(error->message, ENCODING_REMEDY);
}

void stream_stop_growing(struct stream *stream)
{
    stream->source.options.growing = false;
}

bool stream_is_plain(const struct stream *stream)
{
    return stream->phase == READING && !stream->top && stream->source.input->is_regular;
}

void stream_seek(struct stream *stream, uint64_t offset)
{
    if (stream->head)
        buffer_clear(stream->head);
    stream->source.offset = offset;
    stream->source.ended = false;
}

uint64_t stream_consumed(const struct stream *stream)
{
    return stream->source.offset - (stream->head && !stream->top ? stream->head->len : 0);
}

size_t stream_decoder_memory(const struct stream *stream)
{
    return stage_memory(stream->top);
}

const char *stream_encoding(const struct stream *stream)
{
    return stream->source.options.encoding;
}

uint64_t stream_unconverted(const struct stream *stream)
{
    return stream->top ? stage_unconverted(stream->top) : 0;
}
