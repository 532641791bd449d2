#include "core/live/fingerprint.h"

#include "core/base/os.h"
#include "core/input/decoders/decoder.h"
#include "core/input/decoders/stream.h"

#include <isa-l/crc64.h>

/* Part of the state format: a fingerprint covers this much at each end. */
enum { WINDOW = 4096 };
enum { CHUNK = 256 << 10 };

uint64_t checksum_add(uint64_t checksum, struct bytes data)
{
    return data.len ? crc64_ecma_refl(checksum, (const unsigned char *)data.data, data.len)
                    : checksum;
}

static enum finding read_exactly(int fd, char *buffer, size_t size, uint64_t offset)
{
    if (offset > INT64_MAX - size)
        return FINDING_DIFFERENT;
    ssize_t got = os_pread(fd, buffer, size, offset);
    return got < 0 ? FINDING_FAILED : (size_t)got == size ? FINDING_SAME : FINDING_DIFFERENT;
}

static enum finding checksum_part(int fd, uint64_t offset, uint64_t length, uint64_t *checksum)
{
    char buffer[16 * WINDOW];
    *checksum = 0;
    for (uint64_t done = 0; done < length; done += sizeof buffer) {
        size_t size = MIN(length - done, sizeof buffer);
        enum finding finding = read_exactly(fd, buffer, size, offset + done);
        if (finding != FINDING_SAME)
            return finding;
        *checksum = checksum_add(*checksum, (struct bytes){ buffer, size });
    }
    return FINDING_SAME;
}

enum finding checksum_matches(int fd, uint64_t offset, uint64_t length, uint64_t checksum)
{
    uint64_t found;
    enum finding finding = checksum_part(fd, offset, length, &found);
    return finding == FINDING_SAME && found != checksum ? FINDING_DIFFERENT : finding;
}

static uint64_t window_of(uint64_t length)
{
    return MIN(length, WINDOW);
}

static struct fingerprint describe_head(struct bytes head, uint64_t length)
{
    struct bytes line = bytes_first_line(head);
    bool has_ended = line.len < head.len || head.len == WINDOW;
    uint64_t checksum = checksum_add(0, head);
    return (struct fingerprint){ length, has_ended ? checksum_add(1, line) : 0, checksum,
                                 checksum };
}

static enum finding take(int fd, uint64_t length, char head[WINDOW], struct fingerprint *out)
{
    enum finding finding = read_exactly(fd, head, window_of(length), 0);
    if (finding != FINDING_SAME)
        return finding;
    *out = describe_head((struct bytes){ head, window_of(length) }, length);
    return length > WINDOW ? checksum_part(fd, length - WINDOW, WINDOW, &out->tail) : finding;
}

enum finding fingerprint_take(int fd, uint64_t length, struct fingerprint *out)
{
    char head[WINDOW];
    return take(fd, length, head, out);
}

enum finding fingerprint_holds(int fd, const struct fingerprint *print)
{
    enum finding finding = checksum_matches(fd, 0, window_of(print->length), print->head);
    if (finding != FINDING_SAME || print->length <= WINDOW)
        return finding;
    return checksum_matches(fd, print->length - WINDOW, WINDOW, print->tail);
}

/* Compares the first window alone, which needs no read and rules out nearly every fingerprint. */
static bool head_agrees(const struct fingerprint *wanted, const struct fingerprint *whole,
                        const char *head)
{
    if (wanted->length > whole->length ||
        (wanted->first_line && wanted->first_line != whole->first_line))
        return false;
    return wanted->head == (wanted->length >= WINDOW
                                ? whole->head
                                : checksum_add(0, (struct bytes){ head, wanted->length }));
}

/* What one pass over a packed file's contents keeps of them. */
struct pass {
    uint64_t length;
    GString *head, *end; /* the first window, and the last followed by what was just read */
    bool *tail_agrees;   /* for each that is wanted */
    bool failed;
};

static uint64_t checksum_before(const struct pass *pass, uint64_t offset)
{
    size_t until = pass->end->len - (pass->length - offset);
    return checksum_add(0, bytes_slice(bytes_in(pass->end), until - window_of(offset), until));
}

static void unpack(struct stream *stream, const GArray *wanted, struct pass *pass)
{
    GString *end = pass->end;
    pass->length = 0;
    buffer_clear(pass->head);
    buffer_clear(end);
    for (ssize_t got = 1; got > 0;) {
        size_t kept = window_of(end->len);
        g_string_erase(end, 0, (gssize)(end->len - kept));
        g_string_set_size(end, kept + CHUNK);
        g_autoptr(GError) damage = NULL;
        got = stream_read(stream, end->str + kept, CHUNK, true, &damage);
        pass->failed = got == STREAM_FAILED;
        g_string_truncate(end, kept + MAX(got, 0));

        size_t added = end->len - kept;
        g_string_append_len(pass->head, end->str + kept,
                            (gssize)MIN(added, WINDOW - pass->head->len));
        pass->length += added;
        for (guint i = 0; i < wanted->len; i++) {
            const struct fingerprint *print = &g_array_index(wanted, struct fingerprint, i);
            if (print->length > pass->length - added && print->length <= pass->length)
                pass->tail_agrees[i] = checksum_before(pass, print->length) == print->tail;
        }
    }
}

static enum finding examine_packed(const struct input *input, int fd, size_t max_record,
                                   const GArray *wanted, GArray *found, struct contents *out)
{
    g_autoptr(GString) head = g_string_new(NULL);
    g_autoptr(GString) end = g_string_new(NULL);
    g_autoptr(GArray) agreements = g_array_new(false, true, sizeof(bool));
    bool *tail_agrees = (bool *)g_array_set_size(agreements, wanted->len)->data;
    struct pass pass = { .head = head, .end = end, .tail_agrees = tail_agrees };
    /* The stream reports damage and a failed read alike. Damage is what fails again when the file
     * can be read from end to end. */
    for (int tries = 0; tries == 0 || (tries == 1 && pass.failed); tries++) {
        if (tries && checksum_part(fd, 0, out->raw.length, &(uint64_t){ 0 }) == FINDING_FAILED)
            return FINDING_FAILED;
        struct stream_options options = { .max_record = max_record, .keeps_utf16 = true };
        struct stream *stream = stream_new(input, fd, &options);
        unpack(stream, wanted, &pass);
        stream_free(stream);
    }
    out->is_damaged = pass.failed;
    out->whole = describe_head(bytes_in(head), pass.length);
    out->whole.tail = checksum_before(&pass, pass.length);
    for (guint i = 0; i < wanted->len; i++) {
        const struct fingerprint *print = &g_array_index(wanted, struct fingerprint, i);
        if ((tail_agrees[i] && head_agrees(print, &out->whole, head->str)) ||
            memcmp(print, &out->raw, sizeof *print) == 0)
            g_array_append_val(found, i);
    }
    return FINDING_SAME;
}

/* Of random bytes, one in ten is a control that logs do not hold. A short file has too few to
 * count, so it is noise if it is neither UTF-8 nor whole lines. */
static bool is_noise(struct bytes head)
{
    if (head.len < MIN_NOISE_SAMPLE)
        return head.len && head.data[head.len - 1] != '\n' &&
               !g_utf8_validate_len(head.data, head.len, NULL);
    size_t controls = 0;
    for (size_t i = 0; i < head.len; i++)
        controls += (guchar)head.data[i] < ' ' && !strchr("\t\n\r\x01\x1b", head.data[i]);
    return controls > head.len / 16;
}

enum finding contents_examine(const struct input *input, int fd, uint64_t size, size_t max_record,
                              const GArray *wanted, GArray *found, struct contents *out)
{
    char head[WINDOW];
    *out = (struct contents){ 0 };
    enum finding finding = take(fd, size, head, &out->raw);
    if (finding != FINDING_SAME)
        return finding;
    out->is_packed = decoder_for((struct bytes){ head, window_of(size) }, &(bool){ false }) != NULL;
    if (out->is_packed && wanted)
        return examine_packed(input, fd, max_record, wanted, found, out);

    out->whole = out->raw;
    out->is_noise = !out->is_packed && is_noise((struct bytes){ head, window_of(size) });
    for (guint i = 0; wanted && i < wanted->len; i++) {
        const struct fingerprint *print = &g_array_index(wanted, struct fingerprint, i);
        finding = head_agrees(print, &out->whole, head) ? fingerprint_holds(fd, print)
                                                        : FINDING_DIFFERENT;
        if (finding == FINDING_FAILED)
            return finding;
        if (finding == FINDING_SAME)
            g_array_append_val(found, i);
    }
    return FINDING_SAME;
}
