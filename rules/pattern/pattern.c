#include "rules/pattern/pattern_code.h"

#include "rules/base/error.h"

static bool needs_characters(const char *source, unsigned flags)
{
    if (!g_utf8_validate(source, -1, NULL))
        return false;
    if (!g_str_is_ascii(source))
        return true;
    if (flags & PATTERN_LITERAL)
        return false;
    for (const char *at = source; (at = strchr(at, '\\')) && at[1]; at += 2) {
        /* In byte mode \h, \v and \R would match the bytes 0x85 and 0xA0 inside a character. */
        if (strchr("pPXhHvVR", at[1]) || (strchr("xo", at[1]) && at[2] == '{') ||
            g_str_has_prefix(at + 1, "N{U+"))
            return true;
    }
    return false;
}

/* For a pattern that works on characters. \h and \R do so only to pass over them. */
static bool names_non_ascii(const char *source)
{
    for (const char *at = source; (at = strchr(at, '\\')) && at[1]; at += 2) {
        bool is_code = strchr("xo", at[1]) && at[2] == '{';
        if (strchr("pPX", at[1]) || g_str_has_prefix(at + 1, "N{U+") ||
            (is_code && g_ascii_strtoull(at + 3, NULL, at[1] == 'x' ? 16 : 8) > 0x7f))
            return true;
    }
    return !g_str_is_ascii(source);
}

static uint32_t compile_options(const char *source, unsigned flags)
{
    uint32_t options = flags & PATTERN_LITERAL
                           ? PCRE2_LITERAL
                           : PCRE2_MULTILINE | PCRE2_ALT_CIRCUMFLEX | PCRE2_NEVER_BACKSLASH_C;
    if (flags & PATTERN_CASELESS)
        options |= PCRE2_CASELESS;
    if (needs_characters(source, flags))
        options |= PCRE2_UTF;
    return options;
}

/* Under PCRE2_MULTILINE a failed ^ goes on to search the whole text for a line end. Where
 * there is none, PCRE2_DOTALL changes no match, and lets `.*` jump to the end. */
static pcre2_code *anchored_twin(const char *source, unsigned flags)
{
    if (flags & PATTERN_LITERAL || source[0] != '^')
        return NULL;
    int cause;
    PCRE2_SIZE offset;
    size_t jit_size = 0;
    uint32_t options = (compile_options(source, flags) & ~PCRE2_MULTILINE) | PCRE2_DOTALL;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED, options, &cause, &offset, NULL);
    if (code && pcre2_jit_compile(code, PCRE2_JIT_COMPLETE) == 0)
        pcre2_pattern_info(code, PCRE2_INFO_JITSIZE, &jit_size);
    if (!jit_size)
        g_clear_pointer(&code, pcre2_code_free);
    return code;
}

struct pattern *pattern_compile(const char *source, unsigned flags, size_t *error_offset,
                                GError **error)
{
    int cause;
    PCRE2_SIZE offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED,
                                     compile_options(source, flags), &cause, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR reason[256];
        pcre2_get_error_message(cause, reason, sizeof reason);
        fail(error, ERROR_USAGE, "%s", (const char *)reason);
        if (error_offset)
            *error_offset = offset;
        return NULL;
    }

    /* Ask PCRE2 for the mode and the JIT size, since (*UTF) and (*NO_JIT) override our options. */
    uint32_t options, group_count;
    size_t jit_size = 0;
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    pcre2_pattern_info(code, PCRE2_INFO_JITSIZE, &jit_size);
    pcre2_pattern_info(code, PCRE2_INFO_ALLOPTIONS, &options);
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &group_count);

    struct pattern *pattern = g_new(struct pattern, 1);
    *pattern = (struct pattern){ .code = code,
                                 .anchored = anchored_twin(source, flags),
                                 .source = g_strdup(source),
                                 .flags = flags,
                                 .group_count = group_count,
                                 .utf = options & PCRE2_UTF,
                                 .needs_utf8 = options & PCRE2_UTF && names_non_ascii(source),
                                 .jit = jit_size > 0 };
    return pattern;
}

void pattern_free(struct pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_code_free(pattern->code);
    pcre2_code_free(pattern->anchored);
    g_free(pattern->source);
    g_free(pattern);
}

const char *pattern_source(const struct pattern *pattern)
{
    return pattern->source;
}

unsigned pattern_flags(const struct pattern *pattern)
{
    return pattern->flags;
}

bool pattern_works_on_characters(const struct pattern *pattern)
{
    return pattern->utf;
}

bool pattern_needs_utf8(const struct pattern *pattern)
{
    return pattern->needs_utf8;
}

unsigned pattern_group_count(const struct pattern *pattern)
{
    return pattern->group_count;
}

const char *pattern_group_name(const struct pattern *pattern, unsigned number)
{
    uint32_t count, entry_size;
    PCRE2_SPTR entry;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMECOUNT, &count);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMETABLE, &entry);
    for (uint32_t i = 0; i < count; i++, entry += entry_size)
        if ((unsigned)(entry[0] << 8 | entry[1]) == number)
            return (const char *)entry + 2;
    return NULL;
}

char *pattern_escape(struct bytes text)
{
    GString *escaped = g_string_new(NULL);
    for (size_t i = 0; i < text.len;) {
        unsigned char byte = text.data[i];
        size_t width = 1;
        if (byte >= 0x80 &&
            g_unichar_validate(g_utf8_get_char_validated(text.data + i, (gssize)(text.len - i)))) {
            width = g_utf8_next_char(text.data + i) - (text.data + i);
            bytes_append(escaped, bytes_slice(text, i, i + width));
        } else if (byte >= 0x80) {
            /* An invalid byte matches as itself in an ASCII pattern, and as its replacement in any
             * other. */
            g_string_append_printf(escaped, "[\\x%02x\\x%02x]", byte, INVALID_BYTE_STAND_IN);
        } else if (byte == '\t') {
            g_string_append(escaped, "\\t");
        } else if (g_ascii_iscntrl(byte) || (byte == ' ' && (i == 0 || i == text.len - 1))) {
            g_string_append_printf(escaped, "\\x%02x", byte);
        } else {
            if (strchr("\\^$.|?*+()[]{}", byte))
                g_string_append_c(escaped, '\\');
            g_string_append_c(escaped, (char)byte);
        }
        i += width;
    }
    return g_string_free(escaped, FALSE);
}

char *pattern_library_version(void)
{
    char version[64];
    pcre2_config(PCRE2_CONFIG_VERSION, version);
    /* A library built with JIT may still be denied executable memory. */
    struct pattern *probe = pattern_compile("a", 0, NULL, NULL);
    char *text = g_strdup_printf("%s, %s", version, probe && probe->jit ? "JIT" : "no JIT");
    pattern_free(probe);
    return text;
}
