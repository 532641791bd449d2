#include "rules/mask.h"

#include "rules/bitset.h"
#include "rules/json_escapes.h"
#include "rules/visible.h"

struct span {
    size_t from, until; /* in the visible text */
};

struct masker {
    const struct ruleset *rules;
    struct matcher *matcher;
    GArray *secrets; /* struct span */
    GString *visible, *masked, *unescaped;
    GArray *origins; /* of unescaped */
};

struct masker *masker_new(const struct ruleset *rules)
{
    struct masker *masker = g_new(struct masker, 1);
    *masker = (struct masker){ rules,
                               matcher_new(),
                               g_array_new(FALSE, FALSE, sizeof(struct span)),
                               g_string_new(NULL),
                               g_string_new(NULL),
                               g_string_new(NULL),
                               g_array_new(FALSE, FALSE, sizeof(uint32_t)) };
    return masker;
}

void masker_free(struct masker *masker)
{
    if (!masker)
        return;
    matcher_free(masker->matcher);
    g_array_unref(masker->secrets);
    g_string_free(masker->visible, TRUE);
    g_string_free(masker->masked, TRUE);
    g_string_free(masker->unescaped, TRUE);
    g_array_unref(masker->origins);
    g_free(masker);
}

/* Group 1. Where that took no part, as in `a=(\S+)|b=(\S+)`, hiding too much beats a leak. */
static struct bytes secret_found(const struct matcher *matcher, const struct pattern *mask)
{
    for (unsigned number = 1; number <= pattern_group_count(mask); number++) {
        struct bytes group = matcher_group(matcher, number);
        if (group.data)
            return group;
    }
    return matcher_group(matcher, 0);
}

static bool find_secrets(struct masker *masker, const struct pattern *mask, struct bytes text)
{
    enum match_result result = matcher_find(masker->matcher, mask);
    for (; result == MATCH_YES; result = matcher_find_next(masker->matcher, mask)) {
        struct bytes secret = secret_found(masker->matcher, mask);
        struct span span = { secret.data - text.data, secret.data - text.data + secret.len };
        if (secret.len)
            g_array_append_val(masker->secrets, span);
    }
    return result == MATCH_NO;
}

static bool try_masks(struct masker *masker, struct bytes text, const uint64_t *nominees)
{
    matcher_aim(masker->matcher, text);
    for (size_t i = 0; i < masker->rules->mask_count; i++)
        if ((!nominees || bitset_has(nominees, i)) &&
            !find_secrets(masker, masker->rules->masks[i], text))
            return false;
    return true;
}

/* `json` and {json:PATH} read a record with its escapes undone, so the masks must as well. */
static bool try_masks_unescaped(struct masker *masker, struct bytes text, const uint64_t *nominees)
{
    size_t indent = 0;
    while (indent < text.len && g_ascii_isspace(text.data[indent]))
        indent++;
    if (indent == text.len || text.data[indent] != '{' || !memchr(text.data, '\\', text.len))
        return true;

    json_unescape(text, masker->unescaped, masker->origins);
    guint first = masker->secrets->len;
    bool decided = try_masks(masker, bytes_in(masker->unescaped), nominees);
    const uint32_t *origins = (const uint32_t *)masker->origins->data;
    for (guint i = first; i < masker->secrets->len; i++) {
        struct span *span = &g_array_index(masker->secrets, struct span, i);
        *span = (struct span){ origins[span->from], origins[span->until] };
    }
    return decided;
}

static int by_start(const void *a, const void *b)
{
    const struct span *left = a, *right = b;
    return (left->from > right->from) - (left->from < right->from);
}

static bool is_cr_of_crlf(struct bytes rest)
{
    if (rest.data[0] != '\r')
        return false;
    size_t at = 1, code;
    while ((code = colour_code_length(bytes_slice(rest, at, rest.len))))
        at += code;
    return at < rest.len && rest.data[at] == '\n';
}

/* Consumes `count` visible bytes of *rest, copying them if `keep`, and colour codes always. */
static void pass(struct bytes *rest, size_t count, bool keep, GString *out)
{
    count = MIN(count, rest->len);
    bool plain = !memchr(rest->data, '\033', count) && !memchr(rest->data, '\r', count);
    while (count && rest->len) {
        size_t code = plain ? 0 : colour_code_length(*rest);
        size_t step = plain ? count : MAX(code, 1);
        if (keep || code)
            bytes_append(out, bytes_slice(*rest, 0, step));
        if (!code && !is_cr_of_crlf(*rest))
            count -= step;
        *rest = bytes_slice(*rest, step, rest->len);
    }
}

struct bytes masker_apply(struct masker *masker, struct bytes raw, const uint64_t *nominees)
{
    struct bytes text = visible_text(raw, masker->visible);
    GArray *secrets = masker->secrets;
    secrets->len = 0;
    if (!try_masks(masker, text, nominees) || !try_masks_unescaped(masker, text, nominees))
        return (struct bytes){ 0 };
    if (!secrets->len)
        return raw;

    g_array_sort(secrets, by_start);
    buffer_clear(masker->masked);
    size_t done = 0;
    for (guint i = 0; i < secrets->len; i++) {
        struct span span = g_array_index(secrets, struct span, i);
        if (span.from >= done && span.until > done) {
            pass(&raw, span.from - done, true, masker->masked);
            g_string_append(masker->masked, "***");
            done = span.from;
        }
        if (span.until > done) {
            pass(&raw, span.until - done, false, masker->masked);
            done = span.until;
        }
    }
    bytes_append(masker->masked, raw);
    return bytes_in(masker->masked);
}
