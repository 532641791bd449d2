/* Running patterns: the matcher half of pattern.h. */
#include "rules/pattern/pattern_code.h"

enum {
    USUAL_STACK = 1 << 20,
    MAX_STACK_SIZE = 1 << 30, /* reserved, and touched only as far as the match goes */
    USUAL_MATCH_LIMIT = 10 * 1000 * 1000,
    STEPS_PER_BYTE = 16, /* so that a sound pattern never gives up just because a record is long */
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
    pcre2_jit_stack *stack; /* NULL until PCRE2's default of 32 KiB has been too small */
};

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
    pcre2_set_match_limit(matcher->context, USUAL_MATCH_LIMIT);
    pcre2_set_heap_limit(matcher->context, MAX_STACK_SIZE >> 10);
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
        if (copy[at]) /* GLib calls NUL invalid too */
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
    if (first_result == PCRE2_ERROR_JIT_STACKLIMIT && !matcher->stack) {
        matcher->stack = pcre2_jit_stack_create(32 << 10, USUAL_STACK, NULL);
        pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
        if ((first_result = run(matcher, pattern, from, options)) >= PCRE2_ERROR_NOMATCH)
            return first_result;
    }
    size_t steps = MIN(matcher->text.len * STEPS_PER_BYTE, UINT32_MAX);
    if (first_result != PCRE2_ERROR_JIT_STACKLIMIT && steps <= USUAL_MATCH_LIMIT)
        return first_result;
    pcre2_jit_stack *large = pcre2_jit_stack_create(USUAL_STACK, MAX_STACK_SIZE, NULL);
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

static int match_partly(struct matcher *matcher, const struct pattern *pattern)
{
    PCRE2_SPTR text = (PCRE2_SPTR)(pattern->utf ? valid_text(matcher) : matcher->text.data);
    return pcre2_match(pattern->code, text, matcher->text.len, 0,
                       PCRE2_ANCHORED | PCRE2_PARTIAL_HARD | PCRE2_NO_JIT, matcher->data,
                       matcher->context);
}

bool matcher_may_begin(struct matcher *matcher, const struct pattern *pattern)
{
    return match_partly(matcher, pattern) != PCRE2_ERROR_NOMATCH;
}

/* PCRE2 reports no partial match where (?s).{100} fails for want of text before any has been read.
 */
static bool may_set_dotall(const char *source)
{
    for (const char *at = source; (at = strstr(at, "(?"));) {
        at += 2;
        if (memchr(at, 's', strspn(at, "^imnsxJU")))
            return true;
    }
    return false;
}

/* In a hard partial match, a complete one is one that never had to look at the text's end. */
bool matcher_must_begin(struct matcher *matcher, const struct pattern *pattern)
{
    /* Under UTF the text may end inside a character. */
    if (!matcher->text.len || pattern->utf || may_set_dotall(pattern->source))
        return false;
    if (pattern->group_count > matcher->group_room)
        make_room_for_groups(matcher, pattern->group_count);
    int result = match_partly(matcher, pattern);
    matcher->groups_set = (unsigned)MAX(result, 0);
    return result > 0;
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

const size_t *matcher_offsets(const struct matcher *matcher, unsigned *count)
{
    *count = matcher->groups_set;
    return matcher->offsets;
}

void matcher_groups(const struct matcher *matcher, const struct pattern *pattern,
                    struct bytes *groups)
{
    for (unsigned number = 0; number <= pattern->group_count; number++)
        groups[number] = matcher_group(matcher, number);
}
