#include "core/input/listing/binary.h"

#include "core/input/decoders/decoder.h"

enum {
    MIN_CONTROL_KINDS = 8,  /* random bytes have over 20, and a log's separators one to three */
    MAX_CONTROL_GAP = 50,   /* random bytes have one in 11 */
    MAX_FIELD_LENGTH = 32,  /* between the NULs of a binary record, on average */
    MIN_FIELD_CONTROLS = 4, /* kinds, for records that are not mostly NULs */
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

enum sample_kind sample_kind_of(struct bytes sample)
{
    size_t nuls = 0, filled = 0, fields = 0, controls = 0, in_lines = 0, line = 0;
    uint32_t control_kinds = 0;
    for (size_t i = 0; i < sample.len; i++) {
        uint8_t byte = sample.data[i];
        if (!byte) {
            nuls += filled > 0;
            line = 0;
            continue;
        }
        fields += filled++ && !sample.data[i - 1];
        line++;
        if (byte == '\n') {
            in_lines += line;
            line = 0;
            if (in_lines * 4 >= sample.len) /* the usual log needs no more than this */
                return SAMPLE_LINES;
        } else if (byte < '\a' || (byte > '\r' && byte < ' ' && byte != '\033')) {
            controls++;
            control_kinds |= 1u << byte;
            line = 0;
        }
    }
    if (!filled || in_lines * 4 >= filled)
        return filled ? SAMPLE_LINES : SAMPLE_NULS;
    int kinds = __builtin_popcount(control_kinds);
    bool is_random = kinds >= MIN_CONTROL_KINDS && filled <= controls * MAX_CONTROL_GAP;
    bool is_records = fields > 1 && filled < fields * MAX_FIELD_LENGTH &&
                      (nuls >= 2 * filled || kinds >= MIN_FIELD_CONTROLS);
    return is_random || is_records ? SAMPLE_BINARY : SAMPLE_OTHER;
}
