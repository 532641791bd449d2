#include "core/preview/ids.h"

enum { MAX_IDS = 9, MAX_ID_LENGTH = 200, SEARCHED_BYTES = 8192 };

#define VALUE "[\"']?\\s?[=:]\\s?[\"']?([\\w.@+-]*\\w)"

/* Group 1 is the id. */
static const char *const shapes[] = {
    /* request_id=..., "traceId": "..." */
    "(?i)\\b(?:x-)?(?:req(?:uest)?|trace|correlation|transaction|txn?)(?:[_.-]?id)?" VALUE,
    "(?i)\\b([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\\b",
    "(?:\\b(?i:[rtsc]?id|session)|[_.-](?i:id)|[a-z](?:Id|ID))" VALUE,
    /* A hexadecimal hash; a prefixed number such as blk_-1608999687919862906 or order-20417 */
    "\\b((?=[a-f]*\\d)(?=\\d*[a-f])[0-9a-f]{8,})\\b",
    "\\b([A-Za-z]+[_-]-?\\w*\\d{4}\\w*)",
    /* sshd[24200], [exec-4] */
    "(\\b[\\w.-]+\\[\\d+\\])",
    "\\[\\s*([A-Za-z][^\\[\\]\\s]*\\d)\\s*\\]",
    "\\b(\\d{1,3}(?:\\.\\d{1,3}){3})\\b",
    /* [main], but not [INFO] */
    "\\[\\s*([A-Za-z][^\\[\\]\\n:]*[a-z][^\\[\\]\\n:]*?)\\s*\\]",
};

static void add_captures(GPtrArray *ids, struct matcher *matcher, const struct pattern *pattern)
{
    for (enum match_result found = matcher_find(matcher, pattern);
         found == MATCH_YES && ids->len < MAX_IDS; found = matcher_find_next(matcher, pattern)) {
        struct bytes value = matcher_group(matcher, 1);
        if (value.len == 0 || value.len > MAX_ID_LENGTH || memchr(value.data, '\0', value.len))
            continue;
        char *id = g_strndup(value.data, value.len);
        if (g_ptr_array_find_with_equal_func(ids, id, g_str_equal, NULL))
            g_free(id);
        else
            g_ptr_array_add(ids, id);
    }
}

char **ids_in(struct bytes text, const struct ruleset *rules)
{
    GPtrArray *ids = g_ptr_array_new();
    struct matcher *matcher = matcher_new();
    matcher_aim(matcher, text);
    for (size_t i = 0; i < rules->rule_count; i++)
        if (rules->rules[i].enabled && rules->rules[i].related)
            add_captures(ids, matcher, rules->rules[i].related);

    matcher_aim(matcher, bytes_slice(text, 0, MIN(text.len, SEARCHED_BYTES)));
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        struct pattern *shape = pattern_compile(shapes[i], 0, NULL, NULL);
        add_captures(ids, matcher, shape);
        pattern_free(shape);
    }
    matcher_free(matcher);
    g_ptr_array_add(ids, NULL);
    return (char **)g_ptr_array_free(ids, false);
}

struct pattern *id_pattern(const char *id)
{
    char *literal = pattern_escape(bytes_of(id));
    char *source = g_strdup_printf("(?<![A-Za-z0-9])%s(?![A-Za-z0-9])", literal);
    struct pattern *pattern = pattern_compile(source, 0, NULL, NULL);
    g_free(source);
    g_free(literal);
    return pattern;
}
