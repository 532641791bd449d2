#include "core/input/decoders/source.h"

#include "core/base/os.h"
#include "rules/base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

enum { CANCEL_CHECK_MS = 50 };

ssize_t source_fail(struct source *source, const char *format, ...)
{
    if (source->failure)
        return STREAM_FAILED;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail(&source->failure, ERROR_DAMAGED, "%s: %s", source->input->name, cause);
    return STREAM_FAILED;
}

static ssize_t fail_to_read(struct source *source)
{
    return source_fail(source, "cannot read past byte %" PRIu64 ": %s", source->offset,
                       g_strerror(errno));
}

/* Called after each read and before its bytes are used, so a rewritten file gives no new text. */
static bool is_unchanged(struct source *source)
{
    static const char *const causes[] = {
        [FILE_SHRANK] = "it shrank",
        [FILE_REWRITTEN] = "it was rewritten",
        [FILE_REPLACED] = "another file took its name",
    };
    enum file_change change = snapshot_compare(&source->input->snapshot, source->fd);
    if (change == FILE_UNREADABLE)
        fail_to_read(source);
    else if (change != FILE_INTACT)
        source_fail(source,
                    "%s during the run, and reading stopped at byte %" PRIu64 " of %" PRIu64
                    "; --follow or --state reads a log through its rotation",
                    causes[change], source->offset, source->input->size);
    return change == FILE_INTACT;
}

static ssize_t read_file(struct source *source, char *buffer, size_t size)
{
    const struct input *input = source->input;
    size_t wanted = size;
    if (input->member_file)
        wanted = MIN(size, input->size - MIN(source->offset, input->size));
    /* Not os_pread, which spends a second call on every small file to see its end. */
    ssize_t got = TEMP_FAILURE_RETRY(
        os.pread(source->fd, buffer, wanted, (off_t)(input->member_start + source->offset)));
    if (got < 0)
        return fail_to_read(source);
    if (!is_unchanged(source))
        return STREAM_FAILED;
    if (source->options.growing)
        return got ? got : STREAM_IDLE;
    if (!got && source->offset < source->input->size)
        return source_fail(source,
                           "it shrank while it was read, and ended at byte %" PRIu64 " of %" PRIu64,
                           source->offset, source->input->size);
    source->ended = (size_t)got < size && source->offset + got == source->input->size;
    return got;
}

/* poll comes first because read takes a FIFO that has had no writer yet for one that has ended. */
static ssize_t read_pipe(struct source *source, char *buffer, size_t size)
{
    gsize head_len = 0;
    const char *head = source->input->head ? g_bytes_get_data(source->input->head, &head_len) : "";
    if (source->offset < head_len) {
        size = MIN(size, head_len - source->offset);
        memcpy(buffer, head + source->offset, size);
        return (ssize_t)size;
    }
    GString *tap = source->options.tap;
    if (tap && tap->len > MAX_TAPPED)
        return STREAM_IDLE;

    const atomic_bool *cancel = source->options.cancel;
    bool waits = source->may_wait && !source->options.growing;
    int patience = !waits ? 0 : cancel ? CANCEL_CHECK_MS : -1;
    for (;;) {
        int ready = poll(&(struct pollfd){ .fd = source->fd, .events = POLLIN }, 1, patience);
        if (ready > 0) {
            ssize_t got = os_read(source->fd, buffer, size);
            source->ended = got == 0;
            if (tap && got > 0)
                g_string_append_len(tap, buffer, got);
            if (got >= 0)
                return got;
        }
        if (ready && errno != EAGAIN && errno != EINTR)
            return fail_to_read(source);
        if (!waits)
            return STREAM_IDLE;
        if (cancel && *cancel) {
            fail(&source->failure, ERROR_CANCELLED, "cancelled");
            return STREAM_FAILED;
        }
    }
}

ssize_t source_read(struct source *source, char *buffer, size_t size)
{
    if (source->failure)
        return STREAM_FAILED;
    ssize_t got = source->ended               ? STREAM_END
                  : source->input->is_regular ? read_file(source, buffer, size)
                                              : read_pipe(source, buffer, size);
    if (got == STREAM_END && source->input->damage)
        return source_fail(source, "%s", source->input->damage);
    if (got > 0)
        source->offset += got;
    return got;
}
