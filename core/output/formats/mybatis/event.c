#include "core/output/formats/mybatis/event.h"

#include "core/writable.h"

enum {
    LONGEST_ID = 7, /* of a process or thread; a longer number is a time */
    LONGEST_TIME = 40,
};

/* The `==>  Preparing:` or `====> Parameters:` in a text. */
struct marker {
    enum event_kind kind;
    size_t start, arrow_end, end;
};

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static size_t skip_all(struct bytes text, size_t at, const char *set)
{
    while (at < text.len && is_one_of(text.data[at], set))
        at++;
    return at;
}

static struct marker marker_at(struct bytes text, size_t start)
{
    size_t tip = skip_all(text, start, "=");
    if (tip - start < 2 || tip == text.len || text.data[tip] != '>')
        return (struct marker){ .kind = EVENT_OTHER };
    size_t word = skip_all(text, tip + 1, " ");
    struct bytes rest = bytes_slice(text, word, text.len);
    if (bytes_start_with(rest, "Preparing:"))
        return (struct marker){ EVENT_PREPARING, start, tip + 1, word + strlen("Preparing:") };
    if (bytes_start_with(rest, "Parameters:"))
        return (struct marker){ EVENT_PARAMETERS, start, tip + 1, word + strlen("Parameters:") };
    return (struct marker){ .kind = EVENT_OTHER };
}

static struct marker first_marker(struct bytes text)
{
    const char *arrow;
    for (size_t at = 0; (arrow = memmem(text.data + at, text.len - at, "==", 2));) {
        at = arrow - text.data;
        if (at && arrow[-1] == '<') { /* a line of results, which may hold any text */
            at += bytes_first_line(bytes_slice(text, at, text.len)).len;
            continue;
        }
        struct marker marker = marker_at(text, at);
        if (marker.kind != EVENT_OTHER)
            return marker;
        at = skip_all(text, at, "=");
    }
    return (struct marker){ .kind = EVENT_OTHER };
}

/* The prefix, word by word. */

enum word_kind { WORD_NAME, WORD_NUMBER, WORD_CLOCK };

struct word {
    enum word_kind kind;
    struct bytes text;
};

struct words {
    struct bytes prefix;
    size_t at;
    bool in_brackets;
};

static bool separates_words(char c)
{
    static const bool punctuation[UCHAR_MAX + 1] = {
        ['['] = true, [']'] = true, ['('] = true, [')'] = true, ['{'] = true, ['}'] = true,
        ['|'] = true, [','] = true, [':'] = true, ['='] = true, ['"'] = true,
    };
    return (unsigned char)c <= ' ' || punctuation[(unsigned char)c];
}

static bool is_word(struct bytes word, const char *wanted)
{
    return word.len == strlen(wanted) && g_ascii_strncasecmp(word.data, wanted, word.len) == 0;
}

static bool holds(struct bytes word, const char *part)
{
    return memmem(word.data, word.len, part, strlen(part));
}

static bool looks_like_thread(struct bytes word, bool in_brackets)
{
    static const char *const levels[] = { "debug", "trace", "info", "fine", "d" };
    if (!g_ascii_isalpha(word.data[0]))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++)
        if (is_word(word, levels[i]))
            return false;
    if (holds(word, ".") || holds(word, "Mapper"))
        return false;
    return in_brackets || is_word(word, "main") || holds(word, "exec-") || holds(word, "hread-");
}

/* A time, a date or a count, if that is what stands at words->at. */
static bool take_figures(struct words *words, struct word *word)
{
    struct bytes prefix = words->prefix;
    size_t start = words->at, end = start;
    if (!g_ascii_isdigit(prefix.data[start]))
        return false;
    bool all_digits = true;
    for (; end < MIN(prefix.len, start + LONGEST_TIME); end++) {
        if (g_ascii_isdigit(prefix.data[end]))
            continue;
        if (!is_one_of(prefix.data[end], "-/:.,+TZ"))
            break;
        all_digits = false;
    }
    bool alone_in_brackets =
        start && prefix.data[start - 1] == '[' && end < prefix.len && prefix.data[end] == ']';
    if (bytes_start_with(bytes_slice(prefix, end, prefix.len), "ms"))
        end += 2;
    if (end < prefix.len && !separates_words(prefix.data[end]))
        return false;

    *word = (struct word){ WORD_NUMBER, bytes_slice(prefix, start, end) };
    if (holds(word->text, ":"))
        word->kind = WORD_CLOCK;
    else if (alone_in_brackets && all_digits && end - start <= LONGEST_ID)
        word->kind = WORD_NAME;
    words->at = end;
    return true;
}

static bool next_word(struct words *words, struct word *word)
{
    struct bytes prefix = words->prefix;
    for (; words->at < prefix.len && separates_words(prefix.data[words->at]); words->at++)
        if (prefix.data[words->at] == '[' || prefix.data[words->at] == ']')
            words->in_brackets = prefix.data[words->at] == '[';
    if (words->at == prefix.len)
        return false;
    if (take_figures(words, word))
        return true;
    size_t start = words->at;
    while (words->at < prefix.len && !separates_words(prefix.data[words->at]))
        words->at++;
    *word = (struct word){ WORD_NAME, bytes_slice(prefix, start, words->at) };
    return true;
}

/* Appends the words of one kind. Returns whether one of them names a thread. */
static bool put_words(struct bytes prefix, enum word_kind kind, GString *out)
{
    struct words words = { .prefix = prefix };
    bool names_thread = false;
    for (struct word word; next_word(&words, &word);) {
        if (word.kind == kind) {
            names_thread = names_thread || looks_like_thread(word.text, words.in_brackets);
            bytes_append(out, word.text);
            g_string_append_c(out, ' ');
        }
    }
    return names_thread;
}

static void encode_event(struct bytes text, struct marker marker, GString *out)
{
    struct bytes prefix = bytes_slice(text, 0, marker.start);
    writable_put_vint(out, marker.kind);
    writable_put_text(out, text);
    writable_put_vint(out, marker.start);
    writable_put_vint(out, marker.end + (marker.end < text.len && text.data[marker.end] == ' '));
    bool names_thread = put_words(prefix, WORD_NAME, out);
    bytes_append(out, bytes_slice(text, marker.start, marker.arrow_end));
    g_string_append_c(out, '\0');
    put_words(prefix, WORD_NUMBER, out);
    g_string_append_c(out, '\0');
    writable_put_vint(out, names_thread);
}

/* Where the next line that MyBatis printed without a prefix begins, or else the end plus one. */
static size_t next_bare_line(struct bytes record, size_t at)
{
    for (;;) {
        at += bytes_first_line(bytes_slice(record, at, record.len)).len + 1;
        if (at > record.len)
            return at;
        struct bytes rest = bytes_slice(record, at, record.len);
        if (bytes_start_with(rest, "<==") || marker_at(rest, 0).kind != EVENT_OTHER)
            return at;
    }
}

void events_encode(struct bytes record, GString *out)
{
    struct marker first = first_marker(record);
    /* Under a prefix, a later line that looks like MyBatis's own is part of a value. */
    if (first.kind == EVENT_OTHER || (first.start && record.data[first.start - 1] != '\n')) {
        encode_event(record, first, out);
        return;
    }
    for (size_t at = 0, next; at <= record.len; at = next) {
        next = next_bare_line(record, at);
        struct bytes text = bytes_slice(record, at, next - 1);
        encode_event(text, marker_at(text, 0), out);
    }
}

static bool take_string(struct bytes *in, const char **string)
{
    struct bytes taken;
    *string = in->data;
    return writable_take_bytes(in, strnlen(in->data, in->len) + 1, &taken);
}

bool event_take(struct bytes *encoded, struct event *event)
{
    int64_t kind, prefix_end, body_start, names_thread;
    if (!writable_take_vint(encoded, &kind) || !writable_take_text(encoded, &event->text) ||
        !writable_take_vint(encoded, &prefix_end) || !writable_take_vint(encoded, &body_start) ||
        !take_string(encoded, &event->caller) || !take_string(encoded, &event->numbers) ||
        !writable_take_vint(encoded, &names_thread))
        return false;
    struct bytes text = event->text;
    event->kind = (enum event_kind)kind;
    event->prefix = bytes_slice(text, 0, MIN((size_t)prefix_end, text.len));
    event->body = bytes_slice(text, MIN((size_t)body_start, text.len), text.len);
    event->names_thread = names_thread;
    return true;
}
