#include "core/input/listing/binary.h"

#include "core/input/decoders/decoder.h"

enum {
    LINES_DIVISOR = 4,      /* a log has at least this share of its bytes in lines */
    MIN_CONTROL_KINDS = 8,  /* random bytes have over 20, and a log's separators one to three */
    MAX_CONTROL_GAP = 50,   /* random bytes have one in 11 */
    MAX_FIELD_LENGTH = 32,  /* between the NULs of a binary record, on average */
    MIN_FIELD_CONTROLS = 4, /* kinds, for records that are not mostly NULs */
    MAX_WIDE_CONTROL_KINDS = 2,
};

static bool has_known_magic(struct bytes head)
{
    const struct bytes magics[] = {
        LITERAL("JAVA PROFILE 1.0.1\0"),
        LITERAL("JAVA PROFILE 1.0.2\0"),
        LITERAL("JAVA PROFILE 1.0.3\0"),
        LITERAL("LPKSHHRH"),  /* systemd's journal */
        LITERAL("ElfFile\0"), /* Windows' event log */
        LITERAL("SQLite format 3\0"),
        LITERAL("\177ELF"),
        LITERAL("\xca\xfe\xba\xbe"), /* Java class */
        LITERAL("FLR\0"),            /* Java Flight Recorder */
        LITERAL("MDMP\x93\xa7"),     /* minidump */
        LITERAL("\x89PNG\r\n\x1a\n"),
        LITERAL("\xff\xd8\xff"), /* JPEG */
        LITERAL("GIF87a"),
        LITERAL("GIF89a"),
        LITERAL("%PDF-"),
        LITERAL("\xd4\xc3\xb2\xa1"), /* pcap */
        LITERAL("\xa1\xb2\xc3\xd4"),
        LITERAL("\376bin"), /* MySQL's binary log */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(magics); i++)
        if (magic_bytes(head, 0, magics[i]) == MAGIC_YES)
            return true;
    return false;
}

/* These have no magic number, and may be all NULs but for a few printable bytes. */
static bool is_login_record(const char *name, struct bytes head)
{
    static const char *const names[] = { "lastlog", "faillog", "tallylog", "wtmp", "btmp", "utmp" };
    const char *slash = strrchr(name, '/'), *file = slash ? slash + 1 : name;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *rest = g_str_has_prefix(file, names[i]) ? file + strlen(names[i]) : NULL;
        if (rest && (!*rest || (strchr(".-", *rest) && g_ascii_isdigit(rest[1]))))
            return memchr(head.data, '\0', head.len);
    }
    return false;
}

/* These are zip files, but their XML is no log. */
static bool is_office_document(const char *name, struct bytes head)
{
    static const char *const endings[] = { ".docx", ".xlsx", ".xlsm", ".pptx",
                                           ".odt",  ".ods",  ".odp" };
    const char *ending = strrchr(name, '.');
    for (size_t i = 0; ending && i < G_N_ELEMENTS(endings); i++)
        if (g_ascii_strcasecmp(ending, endings[i]) == 0)
            return bytes_start_with(head, "PK\3\4");
    return false;
}

bool is_binary_format(const char *name, struct bytes head)
{
    return has_known_magic(head) || is_login_record(name, head) || is_office_document(name, head);
}

struct byte_tally {
    size_t filled;   /* bytes other than NUL */
    size_t nuls;     /* after the first of those */
    size_t gaps;     /* runs of NULs between two of those */
    size_t in_lines; /* in runs without control bytes that end with a line end */
    size_t controls;
    int control_kinds;
};

/* Stops once in_lines has reached `enough`. */
static struct byte_tally tally_bytes(struct bytes sample, size_t enough)
{
    struct byte_tally tally = { 0 };
    uint32_t kinds = 0;
    for (size_t i = 0, line = 0; i < sample.len && tally.in_lines < enough; i++) {
        uint8_t byte = sample.data[i];
        if (!byte) {
            tally.nuls += tally.filled > 0;
            line = 0;
            continue;
        }
        tally.gaps += tally.filled++ && !sample.data[i - 1];
        line++;
        if (byte >= ' ') {
            size_t first = i;
            while (i + 1 < sample.len && (uint8_t)sample.data[i + 1] >= ' ')
                i++;
            tally.filled += i - first;
            line += i - first;
        } else if (byte == '\n') {
            tally.in_lines += line;
            line = 0;
        } else if (byte < '\a' || (byte > '\r' && byte != '\033')) {
            tally.controls++;
            kinds |= 1u << byte;
            line = 0;
        }
    }
    tally.control_kinds = __builtin_popcount(kinds);
    return tally;
}

enum sample_kind sample_kind_of(struct bytes sample)
{
    struct byte_tally tally = tally_bytes(sample, sample.len / LINES_DIVISOR + 1);
    if (tally.in_lines * LINES_DIVISOR >= tally.filled)
        return tally.filled ? SAMPLE_LINES : SAMPLE_NULS;
    bool is_random = tally.control_kinds >= MIN_CONTROL_KINDS &&
                     tally.filled <= tally.controls * MAX_CONTROL_GAP;
    bool is_records = tally.gaps > 1 && tally.filled < tally.gaps * MAX_FIELD_LENGTH &&
                      (tally.nuls >= 2 * tally.filled || tally.control_kinds >= MIN_FIELD_CONTROLS);
    return is_random || is_records ? SAMPLE_BINARY : SAMPLE_OTHER;
}

bool is_wide_text(struct bytes sample, const char *encoding)
{
    gsize taken = 0, len = 0;
    g_autofree char *text =
        g_convert(sample.data, (gssize)sample.len, "UTF-8", encoding, &taken, &len, NULL);
    bool is_valid = text != NULL;
    if (!is_valid &&
        !(text = g_convert(sample.data, (gssize)taken, "UTF-8", encoding, NULL, &len, NULL)))
        return false;
    struct byte_tally tally = tally_bytes((struct bytes){ text, len }, SIZE_MAX);
    if (tally.in_lines * 2 > tally.filled && tally.in_lines > tally.gaps * MAX_FIELD_LENGTH)
        return true;
    return is_valid && tally.control_kinds <= MAX_WIDE_CONTROL_KINDS &&
           (tally.gaps <= 1 || tally.filled >= tally.gaps * MAX_FIELD_LENGTH);
}
