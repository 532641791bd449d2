#include "rules/pattern.h"

#include "rules/error.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    USUAL_STACK = 1 << 20,
    LARGEST_STACK = 1 << 30, /* reserved, and touched only as far as the match goes */
    USUAL_MATCH_LIMIT = 10 * 1000 * 1000,
    STEPS_PER_BYTE = 16, /* so that a sound pattern never gives up just because a record is long */
    INVALID_BYTE_STAND_IN = 0x1a,
};

struct pattern {
    pcre2_code *code;
    pcre2_code *anchored; /* for single lines, if it can only match at the start of one; or NULL */
    char *source;
    unsigned flags;
    unsigned group_count;
    bool utf, jit;
};

struct matcher {
    struct bytes text;
    bool is_one_line;
    const char *valid_text; /* text as valid UTF-8 of the same length; NULL until needed */
    GString *repaired;
    pcre2_match_data *data;
    const PCRE2_SIZE *offsets;
    unsigned group_room, groups_set;
    size_t searched_from;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
};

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

/* Under PCRE2_MULTILINE a failed ^ goes on to search the whole text for a line end. */
static pcre2_code *anchored_twin(const char *source, unsigned flags)
{
    if (flags & PATTERN_LITERAL || source[0] != '^')
        return NULL;
    int cause;
    PCRE2_SIZE offset;
    size_t jit_size = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED,
                      compile_options(source, flags) & ~PCRE2_MULTILINE, &cause, &offset, NULL);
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

    /* (*UTF) and (*NO_JIT) let a pattern overrule us, so ask what it became. */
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
            /* The byte itself in an ASCII pattern, its stand-in in any other. */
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

static void make_room_for_groups(struct matcher *matcher, unsigned count)
{
    pcre2_match_data_free(matcher->data);
    matcher->data = pcre2_match_data_create(count + 1, NULL);
    matcher->offsets = pcre2_get_ovector_pointer(matcher->data);
    matcher->group_room = count;
}

struct matcher *matcher_new(void)
{
    struct matcher *matcher = g_new0(struct matcher, 1);
    matcher->repaired = g_string_new(NULL);
    matcher->context = pcre2_match_context_create(NULL);
    matcher->stack = pcre2_jit_stack_create(32 << 10, USUAL_STACK, NULL);
    pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
    pcre2_set_match_limit(matcher->context, USUAL_MATCH_LIMIT);
    pcre2_set_heap_limit(matcher->context, LARGEST_STACK >> 10);
    make_room_for_groups(matcher, 15);
    return matcher;
}

void matcher_free(struct matcher *matcher)
{
    if (!matcher)
        return;
    pcre2_match_data_free(matcher->data);
    pcre2_match_context_free(matcher->context);
    pcre2_jit_stack_free(matcher->stack);
    g_string_free(matcher->repaired, TRUE);
    g_free(matcher);
}

void matcher_aim(struct matcher *matcher, struct bytes text)
{
    matcher->text = text;
    matcher->is_one_line = false;
    matcher->valid_text = NULL;
}

void matcher_aim_at_line(struct matcher *matcher, struct bytes text)
{
    matcher_aim(matcher, text);
    matcher->is_one_line = true;
}

/* PCRE2_MATCH_INVALID_UTF would spare the copy, but `.` stops at a bad byte there, and its JIT
 * gives wrong answers for \S and \W before 10.43. */
static const char *valid_text(struct matcher *matcher)
{
    if (matcher->valid_text)
        return matcher->valid_text;
    struct bytes text = matcher->text;
    const char *stop;
    if (g_utf8_validate_len(text.data, text.len, &stop))
        return matcher->valid_text = text.data;

    buffer_clear(matcher->repaired);
    bytes_append(matcher->repaired, text);
    char *copy = matcher->repaired->str;
    size_t at = stop - text.data;
    while (!g_utf8_validate_len(copy + at, text.len - at, &stop)) {
        at = stop - copy;
        if (copy[at]) /* GLib stops at NUL too */
            copy[at] = INVALID_BYTE_STAND_IN;
        at++;
    }
    return matcher->valid_text = copy;
}

static inline int run(struct matcher *matcher, const struct pattern *pattern, size_t from,
                      uint32_t options)
{
    PCRE2_SPTR text = (PCRE2_SPTR)(pattern->utf ? valid_text(matcher) : matcher->text.data);
    const pcre2_code *code =
        matcher->is_one_line && pattern->anchored ? pattern->anchored : pattern->code;
    if (G_LIKELY(pattern->jit))
        return pcre2_jit_match(code, text, matcher->text.len, from, options, matcher->data,
                               matcher->context);
    return pcre2_match(code, text, matcher->text.len, from, options | PCRE2_NO_UTF_CHECK,
                       matcher->data, matcher->context);
}

static int run_with_more_room(struct matcher *matcher, const struct pattern *pattern, size_t from,
                              uint32_t options, int first_result)
{
    size_t steps = MIN(matcher->text.len * STEPS_PER_BYTE, UINT32_MAX);
    if (first_result != PCRE2_ERROR_JIT_STACKLIMIT && steps <= USUAL_MATCH_LIMIT)
        return first_result;
    pcre2_jit_stack *large = pcre2_jit_stack_create(USUAL_STACK, LARGEST_STACK, NULL);
    pcre2_jit_stack_assign(matcher->context, NULL, large);
    pcre2_set_match_limit(matcher->context, MAX(steps, USUAL_MATCH_LIMIT));
    int result = run(matcher, pattern, from, options);
    pcre2_set_match_limit(matcher->context, USUAL_MATCH_LIMIT);
    pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
    pcre2_jit_stack_free(large);
    return result;
}

static _Thread_local const atomic_bool *heeded;

const atomic_bool *matchers_heed(const atomic_bool *cancel)
{
    const atomic_bool *before = heeded;
    heeded = cancel;
    return before;
}

static inline enum match_result find(struct matcher *matcher, const struct pattern *pattern,
                                     size_t from, uint32_t options)
{
    if (G_UNLIKELY(heeded && *heeded))
        return MATCH_GAVE_UP;
    if (G_UNLIKELY(pattern->group_count > matcher->group_room))
        make_room_for_groups(matcher, pattern->group_count);
    int result = run(matcher, pattern, from, options);
    if (G_UNLIKELY(result < PCRE2_ERROR_NOMATCH))
        result = run_with_more_room(matcher, pattern, from, options, result);
    if (result < 0)
        return result == PCRE2_ERROR_NOMATCH ? MATCH_NO : MATCH_GAVE_UP;
    matcher->groups_set = (unsigned)result;
    return MATCH_YES;
}

enum match_result matcher_find(struct matcher *matcher, const struct pattern *pattern)
{
    matcher->searched_from = 0;
    return find(matcher, pattern, 0, 0);
}

enum match_result matcher_find_next(struct matcher *matcher, const struct pattern *pattern)
{
    size_t from = MAX(matcher->offsets[0], matcher->offsets[1]);
    /* \K in a subroutine can report the same match for ever. */
    if (matcher->offsets[1] > matcher->offsets[0] && from <= matcher->searched_from)
        return MATCH_NO;
    matcher->searched_from = from;
    return find(matcher, pattern, from, PCRE2_NOTEMPTY_ATSTART);
}

struct bytes matcher_group(const struct matcher *matcher, unsigned number)
{
    if (number >= matcher->groups_set)
        return (struct bytes){ 0 };
    size_t from = matcher->offsets[2 * number], until = matcher->offsets[2 * number + 1];
    if (from == PCRE2_UNSET)
        return (struct bytes){ 0 };
    return bytes_slice(matcher->text, from, MAX(from, until)); /* \K can put the start last */
}

void matcher_groups(const struct matcher *matcher, const struct pattern *pattern,
                    struct bytes *groups)
{
    for (unsigned number = 0; number <= pattern->group_count; number++)
        groups[number] = matcher_group(matcher, number);
}
