#include "core/output/print.h"

#include "core/base/temporary.h"
#include "rules/base/error.h"
#include "rules/text/visible.h"

#include <errno.h>
#include <unistd.h>

enum {
    PIECE_SIZE = 64 << 10,
    MAX_COLOUR_CODE = 256, /* a longer one is drawn */
};

static bool reorders_text(gunichar c)
{
    return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

/* The length of the character or code that text begins with, or 0 if it must be drawn. */
static size_t harmless_length(struct bytes text)
{
    unsigned char first = text.data[0];
    if (g_ascii_isprint(first) || first == '\t' || first == '\n')
        return 1;
    if (first == '\r')
        return bytes_start_with(text, "\r\n") ? 2 : 0;
    if (first == '\033') {
        size_t length = colour_code_length(bytes_slice(text, 0, MIN(text.len, MAX_COLOUR_CODE)));
        /* Erase in Line may clear only what lies after the cursor, not what has been printed. */
        bool erases = length && text.data[length - 1] == 'K' && !bytes_start_with(text, "\033[K") &&
                      !bytes_start_with(text, "\033[0K");
        return erases ? 0 : length;
    }
    gunichar c = g_utf8_get_char_validated(text.data, (gssize)text.len);
    bool is_text = g_unichar_validate(c) && !g_unichar_iscntrl(c) && !reorders_text(c);
    return is_text ? (size_t)g_utf8_skip[first] : 0;
}

static bool write_out(const struct job *job, const struct bytes *parts, size_t count,
                      GError **error)
{
    if (job->output.stdout_is_temporary)
        return temporary_write(job->output.stdout_fd, parts, count, error,
                               "standard output until you quit");
    return os_write_parts(job->output.stdout_fd, parts, count) ||
           fail_errno(error, errno == EPIPE ? ERROR_CLOSED_PIPE : ERROR_FAILED,
                      "cannot write to standard output");
}

/* Prints and removes the start of text. With more to come, it leaves an end that may be cut off. */
static bool draw(const struct job *job, GString *text, bool has_more, GError **error)
{
    size_t at = 0, end = text->len - (has_more ? MIN(text->len, MAX_COLOUR_CODE) : 0);
    g_autoptr(GString) drawn = g_string_new(NULL);
    while (at < end) {
        size_t length = harmless_length(bytes_slice(bytes_in(text), at, text->len));
        if (length)
            bytes_append(drawn, bytes_slice(bytes_in(text), at, at + length));
        else
            g_string_append_printf(drawn, "\\x%02x", (unsigned char)text->str[at]);
        at += MAX(length, 1);
    }
    g_string_erase(text, 0, (gssize)at);
    return write_out(job, (struct bytes[]){ bytes_in(drawn) }, 1, error);
}

bool print_records(const struct job *job, const struct bytes *parts, size_t count, GError **error)
{
    if (!isatty(job->output.stdout_fd))
        return write_out(job, parts, count, error);
    g_autoptr(GString) text = g_string_new(NULL);
    for (const struct bytes *part = parts; part < parts + count; part++) {
        for (size_t at = 0; at < part->len; at += PIECE_SIZE) {
            bytes_append(text, bytes_slice(*part, at, MIN(at + PIECE_SIZE, part->len)));
            if (text->len >= PIECE_SIZE && !draw(job, text, true, error))
                return false;
        }
    }
    return draw(job, text, false, error);
}

bool print_file(const struct job *job, int fd, const char *name, GError **error)
{
    bool is_terminal = isatty(job->output.stdout_fd);
    char buffer[PIECE_SIZE];
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint64_t offset = 0; job_goes_on(job, error); offset += PIECE_SIZE) {
        ssize_t got = os_pread(fd, buffer, PIECE_SIZE, offset);
        if (got < 0)
            return fail_errno(error, ERROR_FAILED, "cannot read %s", name);
        struct bytes piece = { buffer, (size_t)got };
        bool has_more = got == PIECE_SIZE;
        if (is_terminal)
            bytes_append(text, piece);
        if (is_terminal ? !draw(job, text, has_more, error) : !write_out(job, &piece, 1, error))
            return false;
        if (!has_more)
            return true;
    }
    return false;
}
