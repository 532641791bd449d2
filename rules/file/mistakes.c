#include "rules/file/mistakes.h"

#include "rules/file/line.h"

/* Is the whole pattern in quotes? "level":"error" is not, as it has more quotes inside. */
static bool looks_quoted(struct bytes source)
{
    size_t len = source.data[0] == '`' ? 1 : opening_quote_length(source);
    if (!len || source.len <= 2 * len)
        return false;
    const char *closing = strchr(source.data + 1, source.data[0]);
    return len > 1 || (closing && (!closing[1] || closing[1] == ' '));
}

static bool has_comment(const char *source)
{
    for (const char *at = source; (at = strpbrk(at, " \t")); at++)
        if (at[1] == '#' || at[1] == ';')
            return true;
    return false;
}

static bool has_unusual_blank(struct bytes source)
{
    for (size_t i = 0; i < source.len; i++)
        if (blank_length(bytes_slice(source, i, source.len)) > 1)
            return true;
    return false;
}

const char *pattern_likely_mistake(const struct pattern *pattern)
{
    const char *source = pattern_source(pattern);
    struct bytes text = bytes_of(source);
    if (looks_quoted(text))
        return "its pattern looks quoted, but quotes are part of a pattern: take them off";
    if (has_comment(source))
        return "its pattern seems to end in a comment, but a pattern runs to the end of the line: "
               "move the comment to a line of its own";
    if (text.len > 2 && source[0] == '/' &&
        (g_str_has_suffix(source, "/") || g_str_has_suffix(source, "/i")))
        return "its pattern stands between slashes, which are part of it: take them off";
    if (has_unusual_blank(text))
        return "its pattern holds a non-breaking, full-width or zero-width space: type it again";
    if (strstr(source, "’") || strstr(source, "“") || strstr(source, "–"))
        return "its pattern holds typographic quotes or dashes: type them again";
    if (pattern_flags(pattern) & PATTERN_LITERAL && (strstr(source, ".*") || *source == '^'))
        return "`contains` takes plain text: write `match` for a pattern";
    return NULL;
}

const char *rule_likely_mistake(const struct rule *rule)
{
    for (size_t i = 0; i < rule->test_count; i++) {
        const struct pattern_test *test = &rule->tests[i];
        if (!test->pattern)
            continue;
        const char *path = test->field ? field_name(test->field) : NULL;
        if (path && (*path == '.' || g_str_has_prefix(path, "$.")))
            return "a JSON path begins with its first key, as in http.status";
        const char *mistake = pattern_likely_mistake(test->pattern);
        if (mistake && test->kind != TEST_UNLESS)
            return mistake;
    }
    return NULL;
}
