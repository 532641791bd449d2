#include "rules/route/mask.h"

#include "rules/base/bitset.h"
#include "rules/field/journal_bytes.h"
#include "rules/field/json_escapes.h"
#include "rules/route/prefilter/prefilter_scan.h"
#include "rules/text/visible.h"

/* Trying every mask on this much text costs about as much as building a prefilter. */
enum { BYTES_BEFORE_PREFILTER = 64 << 10 };

struct masker {
    const struct ruleset *rules;
    struct matcher *matcher;
    bool is_for_sql;
    GArray *secrets; /* struct span, in the visible text */
    GString *visible, *masked, *unescaped;
    GArray *origins; /* of unescaped */

    /* For the texts that come without candidates. */
    size_t unfiltered_bytes;
    struct prefilter *prefilter;
    struct prefilter_scan *prefilter_scan;
};

struct masker *masker_new(const struct ruleset *rules)
{
    struct masker *masker = g_new(struct masker, 1);
    *masker = (struct masker){ .rules = rules,
                               .matcher = matcher_new(),
                               .secrets = g_array_new(FALSE, FALSE, sizeof(struct span)),
                               .visible = g_string_new(NULL),
                               .masked = g_string_new(NULL),
                               .unescaped = g_string_new(NULL),
                               .origins = g_array_new(FALSE, FALSE, sizeof(uint32_t)) };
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
    prefilter_scan_free(masker->prefilter_scan);
    prefilter_free(masker->prefilter);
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

/* As in `password = ?` or `password = md5(?)`. */
static bool is_placeholder(struct bytes secret)
{
    enum { MAX_CALLS_LENGTH = 64 };
    size_t at = 0, end = MIN(secret.len, MAX_CALLS_LENGTH);
    while (at < end &&
           (g_ascii_isalnum(secret.data[at]) || secret.data[at] == '_' || secret.data[at] == '('))
        at++;
    if (at == end || secret.data[at] != '?' || (at && secret.data[at - 1] != '('))
        return false;
    for (size_t i = at; i < secret.len; i++)
        if (secret.data[i] == '\'' || secret.data[i] == '"' ||
            (i == at + 1 && !strchr(",;): ", secret.data[i])))
            return false;
    return true;
}

/* Where the first statement that MyBatis prepared begins in text, or else its length. */
static size_t start_of_sql(struct bytes text)
{
    static const char marker[] = "=>  Preparing: ";
    const char *found = memmem(text.data, text.len, marker, strlen(marker));
    return found ? (size_t)(found - text.data) : text.len;
}

static bool hides_unpaired_parameters(const struct pattern *mask)
{
    return pattern_group_count(mask) && g_strcmp0(pattern_group_name(mask, 1), "parameters") == 0;
}

bool masker_hides_parameters(const struct masker *masker)
{
    for (size_t i = 0; i < masker->rules->mask_count; i++)
        if (hides_unpaired_parameters(masker->rules->masks[i]))
            return true;
    return false;
}

static bool find_secrets(struct masker *masker, const struct pattern *mask, struct bytes text)
{
    if (masker->is_for_sql && hides_unpaired_parameters(mask))
        return true;
    size_t sql_start = SIZE_MAX; /* until it is needed */
    enum match_result result = matcher_find(masker->matcher, mask);
    for (; result == MATCH_YES; result = matcher_find_next(masker->matcher, mask)) {
        struct bytes secret = secret_found(masker->matcher, mask);
        struct span span = { secret.data - text.data, secret.data - text.data + secret.len };
        bool may_be_placeholder = is_placeholder(secret);
        if (may_be_placeholder && sql_start == SIZE_MAX)
            sql_start = start_of_sql(text);
        if (secret.len && !(may_be_placeholder && span.from > sql_start))
            g_array_append_val(masker->secrets, span);
    }
    return result == MATCH_NO;
}

static bool try_masks(struct masker *masker, struct bytes text, const uint64_t *candidates)
{
    if (memchr(text.data, '\n', text.len))
        matcher_aim(masker->matcher, text);
    else
        matcher_aim_at_line(masker->matcher, text);
    size_t count = masker->rules->mask_count;
    for (size_t word = 0; word < bitset_words(count); word++)
        for (uint64_t bits = candidates ? candidates[word] : UINT64_MAX; bits; bits &= bits - 1) {
            size_t i = word * 64 + (size_t)__builtin_ctzll(bits);
            if (i >= count)
                break;
            if (!find_secrets(masker, masker->rules->masks[i], text))
                return false;
        }
    return true;
}

/* The masks that may match a visible text; NULL stands for all. */
static const uint64_t *nominate(struct masker *masker, struct bytes text)
{
    if (!masker->prefilter_scan) {
        masker->unfiltered_bytes += text.len;
        if (masker->unfiltered_bytes < BYTES_BEFORE_PREFILTER)
            return NULL;
        masker->prefilter = prefilter_for_masks(masker->rules, text);
        masker->prefilter_scan = prefilter_scan_new();
    }
    const uint32_t starts[] = { 0, (uint32_t)text.len };
    prefilter_scan_run(masker->prefilter_scan, masker->prefilter, text, starts, 1);
    return prefilter_scan_candidates(masker->prefilter_scan, 0);
}

static bool looks_like_json(struct bytes text)
{
    size_t indent = 0;
    while (indent < text.len && g_ascii_isspace(text.data[indent]))
        indent++;
    return indent < text.len && text.data[indent] == '{';
}

/* With escapes undone a mask cannot see where a string ends, and would hide JSON's own signs. */
static size_t end_within_string(struct span span, struct bytes text)
{
    size_t at = span.from;
    while (at < span.until && text.data[at] != '"')
        at += 1 + (text.data[at] == '\\');
    bool ends_value = at > span.from && at + 1 < text.len && at < span.until && text.data[at + 1] &&
                      strchr(",]}", text.data[at + 1]);
    return ends_value ? at : span.until;
}

/* In JSON, which may end a message, or in a quoted key=value. */
static bool may_have_escapes(struct bytes text)
{
    return memchr(text.data, '\\', text.len) &&
           (memchr(text.data, '{', text.len) || memmem(text.data, text.len, "=\"", 2));
}

/* Fields are read with their escapes undone, so the masks must see them so as well. */
static bool try_masks_unescaped(struct masker *masker, struct bytes text,
                                const uint64_t *candidates)
{
    if (!may_have_escapes(text))
        return true;

    json_unescape(text, masker->unescaped, masker->origins);
    guint first = masker->secrets->len;
    bool decided = try_masks(masker, bytes_in(masker->unescaped), candidates);
    const uint32_t *origins = (const uint32_t *)masker->origins->data;
    for (guint i = first; i < masker->secrets->len; i++) {
        struct span *span = &g_array_index(masker->secrets, struct span, i);
        *span = (struct span){ origins[span->from], origins[span->until] };
        span->until = end_within_string(*span, text);
    }
    return decided;
}

/* Rules read a record without its hidden text, so the masks must as well. */
static bool try_masks_shown(struct masker *masker, struct bytes text)
{
    if (!has_hidden_text(text))
        return true;
    buffer_clear(masker->unescaped);
    append_shown(masker->unescaped, text, g_array_set_size(masker->origins, 0));
    guint first = masker->secrets->len;
    bool decided = try_masks(masker, bytes_in(masker->unescaped), NULL);
    const uint32_t *origins = (const uint32_t *)masker->origins->data;
    for (guint i = first; i < masker->secrets->len; i++) {
        struct span *span = &g_array_index(masker->secrets, struct span, i);
        *span = (struct span){ origins[span->from], origins[span->until - 1] + 1 };
    }
    return decided;
}

/* `message` decodes journald's array of bytes. A secret in it is hidden as a run of numbers. */
static bool try_masks_on_bytes(struct masker *masker, struct bytes text, const uint64_t *candidates)
{
    if (candidates && !bitset_has(candidates, masker->rules->mask_count))
        return true;
    struct bytes array = journal_find_bytes(text);
    if (!array.data || !journal_read_bytes(array, masker->unescaped, masker->origins))
        return true;
    guint first = masker->secrets->len;
    bool decided = try_masks(masker, bytes_in(masker->unescaped), NULL);
    const uint32_t *origins = (const uint32_t *)masker->origins->data;
    size_t start = array.data - text.data;
    for (guint i = first; i < masker->secrets->len; i++) {
        struct span *span = &g_array_index(masker->secrets, struct span, i);
        *span = (struct span){ start + origins[span->from], start + origins[span->until - 1] };
        span->until += strcspn(text.data + span->until, ",] \t\r\n");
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

static void merge_overlaps(GArray *secrets)
{
    g_array_sort(secrets, by_start);
    struct span *spans = (struct span *)secrets->data;
    guint last = 0;
    for (guint i = 1; i < secrets->len; i++) {
        if (spans[i].from < spans[last].until)
            spans[last].until = MAX(spans[last].until, spans[i].until);
        else
            spans[++last] = spans[i];
    }
    secrets->len = last + 1;
}

static bool find_all(struct masker *masker, struct bytes text, const uint64_t *candidates)
{
    masker->secrets->len = 0;
    if (!candidates)
        candidates = nominate(masker, text);
    if (!try_masks(masker, text, candidates) || !try_masks_unescaped(masker, text, candidates) ||
        !try_masks_shown(masker, text) || !try_masks_on_bytes(masker, text, candidates))
        return false;
    if (masker->secrets->len > 1)
        merge_overlaps(masker->secrets);
    return true;
}

const GArray *masker_find(struct masker *masker, struct bytes text)
{
    return find_all(masker, text, NULL) ? masker->secrets : NULL;
}

/* How far a text has been read as JSON. */
struct json_place {
    size_t at;
    bool in_string;
    char last; /* outside strings, and not a space */
};

static void json_advance(struct json_place *place, struct bytes text, size_t until)
{
    for (; place->at < until; place->at++) {
        char c = text.data[place->at];
        if (c == '\\' && place->in_string)
            place->at++;
        else if (c == '"')
            place->in_string = !place->in_string;
        if (!place->in_string && !g_ascii_isspace(c))
            place->last = c;
    }
}

/* The quote that keeps JSON valid if the span is whole numbers in it, and else "". */
static const char *quote_for(struct span span, struct bytes text, struct json_place *place)
{
    for (size_t i = span.from; i < span.until; i++)
        if (!g_ascii_isdigit(text.data[i]) &&
            (i == span.until - 1 || !strchr("+-.eE, ", text.data[i])))
            return "";
    size_t next = span.until;
    while (next < text.len && g_ascii_isspace(text.data[next]))
        next++;
    if (next == text.len || !text.data[next] || !strchr(",]}", text.data[next]))
        return "";
    struct bytes before = bytes_slice(text, 0, span.from);
    before.len -= before.len && before.data[before.len - 1] == ' ';
    struct bytes key_end = bytes_slice(before, before.len - MIN(before.len, 3), before.len);
    if (bytes_equal(key_end, bytes_of("\\\":")))
        return "\\\""; /* JSON within a JSON string */
    if (key_end.len == 3 && bytes_start_with(bytes_slice(key_end, 1, 3), "\":"))
        return "\"";
    if (!looks_like_json(text))
        return "";
    json_advance(place, text, span.from);
    return !place->in_string && place->last && strchr(":,[", place->last) ? "\"" : "";
}

struct bytes masker_apply(struct masker *masker, struct bytes raw, const uint64_t *candidates)
{
    struct bytes text = colourless_text(raw, masker->visible);
    if (!find_all(masker, text, candidates))
        return (struct bytes){ 0 };
    if (!masker->secrets->len)
        return raw;

    buffer_clear(masker->masked);
    struct json_place place = { 0 };
    size_t done = 0;
    for (guint i = 0; i < masker->secrets->len; i++) {
        struct span span = g_array_index(masker->secrets, struct span, i);
        struct bytes quote = bytes_of(quote_for(span, text, &place));
        pass(&raw, span.from - done, true, masker->masked);
        bytes_append(masker->masked, quote);
        bytes_append(masker->masked, bytes_of(MASK_TEXT));
        bytes_append(masker->masked, quote);
        pass(&raw, span.until - span.from, false, masker->masked);
        done = span.until;
    }
    bytes_append(masker->masked, raw);
    return bytes_in(masker->masked);
}

/* The length of the `(String), ` or last `(String)` at this place, or 0. */
static size_t value_end_length(struct bytes text, size_t start)
{
    size_t at = start + 1;
    if (text.data[start] != '(' || at == text.len || !g_ascii_isupper(text.data[at]))
        return 0;
    while (at < text.len && g_ascii_isalpha(text.data[at]))
        at++;
    struct bytes rest = bytes_slice(text, at, text.len);
    if (bytes_start_with(rest, "), "))
        return at + strlen("), ") - start;
    bool is_last = bytes_start_with(rest, ")") && (rest.len == 1 || g_ascii_isspace(rest.data[1]));
    return is_last ? at + 1 - start : 0;
}

struct bytes masker_apply_for_sql(struct masker *masker, struct bytes raw)
{
    struct bytes text = colourless_text(raw, masker->visible);
    masker->is_for_sql = true;
    bool decided = find_all(masker, text, NULL);
    masker->is_for_sql = false;
    if (!decided)
        return bytes_of(MASK_TEXT);

    buffer_clear(masker->masked);
    size_t done = 0;
    for (guint i = 0; i < masker->secrets->len; i++) {
        struct span span = g_array_index(masker->secrets, struct span, i);
        if (span.from > done)
            bytes_append(masker->masked, bytes_slice(text, done, span.from));
        done = MAX(done, span.from);
        for (bool is_hidden = false; done < span.until;) {
            size_t kept = value_end_length(text, done);
            if (kept || !is_hidden)
                bytes_append(masker->masked,
                             kept ? bytes_slice(text, done, done + kept) : bytes_of(MASK_TEXT));
            is_hidden = !kept;
            done += MAX(kept, 1);
        }
    }
    bytes_append(masker->masked, bytes_slice(text, done, text.len));
    return bytes_in(masker->masked);
}
