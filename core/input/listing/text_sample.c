#include "core/input/listing/text_sample.h"

#include "core/base/os.h"
#include "core/input/decoders/source.h"
#include "rules/time/timestamp.h"

enum {
    WINDOW = 16 << 10,
    MAX_LINES = 100,
    MAX_UNPACKED = 8 << 20,
    MAX_RECORD = 1 << 20,
    DAY = 24 * 60 * 60,
};

struct reading {
    int fd;
    struct stream *stream;
    bool has_failed, is_truncated;
};

static struct reading reading_open(const struct input *input)
{
    struct reading reading = { .fd = input_open(input, NULL) };
    struct stream_options options = { .keeps_utf16 = true, .max_record = MAX_RECORD };
    reading.has_failed = reading.fd < 0;
    reading.stream = reading.fd < 0 ? NULL : stream_new(input, reading.fd, &options);
    return reading;
}

static void reading_close(struct reading *reading)
{
    stream_free(reading->stream);
    if (reading->fd >= 0)
        os_close(reading->fd);
}

/* Short of WINDOW only at the end of the text, or on failure. */
static struct bytes read_window(struct reading *reading, char *buffer)
{
    size_t len = 0;
    for (ssize_t got = 1; got > 0 && len < WINDOW && !reading->has_failed; len += MAX(got, 0)) {
        g_autoptr(GError) error = NULL;
        got = stream_read(reading->stream, buffer + len, WINDOW - len, true, &error);
        reading->has_failed = error != NULL;
        reading->is_truncated = error && strstr(error->message, DATA_IS_TRUNCATED);
    }
    return (struct bytes){ buffer, len };
}

static void describe_shape(struct bytes line, char *shape)
{
    for (size_t i = 0, len = 0; i < line.len && len < TEXT_SHAPE_SIZE; i++) {
        char byte = line.data[i];
        char sign = g_ascii_isdigit(byte) ? '0' : g_ascii_isalpha(byte) ? 'a' : byte;
        if (!len || shape[len - 1] != sign)
            shape[len++] = sign;
    }
}

static struct timestamp time_of(struct time_reader *reader, struct bytes line, int64_t changed)
{
    return time_reader_find(reader, line, &(struct year_clues){ .file_changed = changed });
}

static void find_first(struct text_sample *sample, struct time_reader *reader, struct bytes text,
                       int64_t changed)
{
    for (size_t at = 0, count = 0; at < text.len && count < MAX_LINES; count++) {
        struct bytes line = bytes_first_line(bytes_slice(text, at, text.len));
        at += line.len + 1;
        struct timestamp time = time_of(reader, line, changed);
        if (!time.known)
            continue;
        /* What follows the file's own date is not in the line. A time of day orders no files. */
        int64_t shift = time.seconds - time_of(reader, line, changed - 400 * DAY).seconds;
        if (shift && (shift < 364 * DAY || shift > 367 * DAY) && shift < 729 * DAY)
            return;
        sample->first = time;
        sample->lacks_year = shift != 0;
        describe_shape(line, sample->shape);
        return;
    }
}

static struct timestamp find_last(struct time_reader *reader, struct bytes text, int64_t changed)
{
    struct timestamp time = { 0 };
    for (size_t end = text.len; end > 0 && !time.known;) {
        const char *before = memrchr(text.data, '\n', end - 1);
        size_t start = before ? (size_t)(before + 1 - text.data) : 0;
        time = time_of(reader, bytes_first_line(bytes_slice(text, start, end)), changed);
        end = start;
    }
    return time;
}

/* buffer holds head, and has room for two windows. Empty if the end is out of reach. */
static struct bytes read_tail(struct reading *reading, const struct input *input, char *buffer,
                              struct bytes head)
{
    if (head.len < WINDOW)
        return head;
    if (stream_is_plain(reading->stream)) {
        stream_seek(reading->stream, input->size - MIN(input->size, WINDOW));
        return read_window(reading, buffer);
    }
    for (size_t passed = 0; passed < MAX_UNPACKED; passed += WINDOW) {
        size_t len = read_window(reading, buffer + WINDOW).len;
        if (len < WINDOW)
            return (struct bytes){ buffer, WINDOW + len };
        memcpy(buffer, buffer + WINDOW, WINDOW);
    }
    return bytes_of("");
}

struct text_sample text_sample_of(const struct input *input, bool with_last)
{
    struct text_sample sample = { .is_empty = !input->size };
    if (sample.is_empty)
        return sample;
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc(); /* it only has to be the same for all */
    struct time_settings settings = { .zone = zone };
    struct time_reader *reader = time_reader_new(&settings);
    struct reading reading = reading_open(input);
    char buffer[2 * WINDOW];
    struct bytes head = read_window(&reading, buffer);
    sample.is_empty = !head.len && !reading.has_failed;
    find_first(&sample, reader, head, input->changed);
    if (with_last && sample.first.known)
        sample.last = find_last(reader, read_tail(&reading, input, buffer, head), input->changed);
    reading_close(&reading);
    time_reader_free(reader);
    return sample;
}

enum text_relation text_compare(const struct input *input, const struct input *other)
{
    struct reading one = reading_open(input), two = reading_open(other);
    char one_buffer[WINDOW], two_buffer[WINDOW];
    struct bytes a, b;
    do {
        a = read_window(&one, one_buffer);
        b = read_window(&two, two_buffer);
    } while (a.len == WINDOW && bytes_equal(a, b));
    reading_close(&one);
    reading_close(&two);

    if (a.len > b.len || !bytes_equal(a, bytes_slice(b, 0, a.len)))
        return TEXT_DIFFERENT;
    if (one.has_failed)
        return one.is_truncated && !two.has_failed ? TEXT_UNFINISHED : TEXT_DIFFERENT;
    return a.len == b.len ? TEXT_EQUAL : TEXT_PREFIX;
}

bool inputs_are_identical(const struct input *input, const struct input *other)
{
    if (input->size != other->size)
        return false;
    struct reading one = reading_open(input), two = reading_open(other);
    char a[4 * WINDOW], b[sizeof a];
    bool is_same = !one.has_failed && !two.has_failed;
    for (uint64_t at = 0; is_same && at < input->size; at += sizeof a) {
        ssize_t len = (ssize_t)MIN(sizeof a, input->size - at);
        is_same = input_pread(input, one.fd, a, len, at) == len &&
                  input_pread(other, two.fd, b, len, at) == len && memcmp(a, b, len) == 0;
    }
    reading_close(&one);
    reading_close(&two);
    return is_same;
}
