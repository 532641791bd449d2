#include "rules/time/lead_in.h"

#include "rules/text/log_level.h"
#include "rules/time/parts.h"

enum { MAX_PID_LENGTH = 7, MAX_CLIENT_WORDS = 6, MAX_KEY_LENGTH = 32, MAX_ASSIGNMENT_LENGTH = 6 };

static bool may_lead(struct bytes before)
{
    return before.len <= MAX_LEAD_IN_LENGTH &&
           (before.len == 0 || !g_ascii_isspace(before.data[0]));
}

bool lead_in_is_bare(struct bytes before)
{
    if (!may_lead(before))
        return false;
    for (size_t i = 0; i < before.len; i++)
        if (!is_among(before.data[i], "[(<\"-@#+: "))
            return false;
    return true;
}

/* [main], <34>: a tag that closes before the timestamp. */
static bool take_tag(struct cursor *cursor)
{
    char open = peek(cursor, 0);
    if (open != '[' && open != '<')
        return false;
    const char *from = cursor->line.data + cursor->at;
    const char *close = memchr(from, open == '[' ? ']' : '>', cursor->line.len - cursor->at);
    if (close)
        cursor->at += (size_t)(close - from) + 1;
    return close;
}

static bool take_header_word(struct cursor *cursor)
{
    size_t digits = digits_ahead(cursor), letters = letters_ahead(cursor);
    struct bytes word = bytes_slice(cursor->line, cursor->at, cursor->at + letters);
    /* Numbers and single letters are process ids, versions and levels: `71:M`, `<34>1`, `E,`. */
    bool is_zone = letters >= 3 && word.data[letters - 1] == 'T' && cursor->at == 1 &&
                   cursor->line.data[0] == '[';
    if (!digits && !is_zone && !(letters == 1 && g_ascii_isupper(word.data[0])) &&
        !is_log_level(word) && !is_weekday(word))
        return false;
    cursor->at += digits + letters;
    return true;
}

/* `app.log:`, `nova-api.log.1 `, `web-1 | `; not `at `, nor the `java.io.IOException: ` or
 * `ValueError: ` before a message that quotes a time. */
static void take_source_name(struct cursor *cursor)
{
    struct cursor ahead = *cursor;
    bool is_plain_word = true;
    if (!g_ascii_isalpha(peek(&ahead, 0)) && !is_among(peek(&ahead, 0), "/."))
        return;
    for (char c; (c = peek(&ahead, 0)) && !g_ascii_isspace(c); ahead.at++) {
        if (is_among(c, "=(\"'[{,"))
            return;
        is_plain_word &= g_ascii_isalpha(c) || c == ':';
    }
    if (ahead.at < ahead.line.len && ahead.line.data[ahead.at - 1] == ':')
        return;
    while (take(&ahead, ' '))
        continue;
    if (take(&ahead, '|') || !is_plain_word)
        *cursor = ahead;
}

bool lead_in_is_header(struct bytes before)
{
    if (before.len == 0)
        return true;
    if (!may_lead(before))
        return false;
    struct cursor cursor = { before, 0 };
    take_source_name(&cursor);
    while (cursor.at < before.len) {
        if (take_tag(&cursor) || take_header_word(&cursor))
            continue;
        if (!is_among(peek(&cursor, 0), "[](<>\"-@ \t,:|*#=/+"))
            return false;
        cursor.at++;
    }
    return true;
}

bool lead_in_is_client(struct bytes before)
{
    if (!may_lead(before) || before.len < 2 || before.data[before.len - 1] != '[')
        return false;
    unsigned words = 0;
    for (size_t i = 1; i < before.len; i++) {
        /* `Caused by: `, but not the address `fe80:: ` */
        if (G_UNLIKELY(before.data[i - 1] == ':') && before.data[i] == ' ' &&
            (i < 2 || before.data[i - 2] != ':'))
            return false;
        words += before.data[i] == ' ';
    }
    return words <= MAX_CLIENT_WORDS;
}

bool lead_in_may_hold_date(struct bytes before)
{
    struct cursor cursor = { before, 0 };
    if (before.len >= 2 && bytes_start_with(bytes_slice(before, before.len - 2, before.len), "| "))
        return false; /* a container's name */
    if (take_text(&cursor, "[pid "))
        return false;
    if (digits_ahead(&cursor) <= MAX_PID_LENGTH) /* strace's */
        cursor.at += digits_ahead(&cursor);
    while (cursor.at < before.len) {
        struct cursor tag = cursor;
        if (g_ascii_isalpha(peek(&tag, 1)) && take_tag(&tag) &&
            !memchr(before.data + cursor.at, ' ', tag.at - cursor.at))
            cursor = tag;
        else if (is_digit(before.data[cursor.at++]))
            return true;
    }
    return false;
}

static bool is_listed(const char *word, size_t len, const char *const *list)
{
    for (; *list; list++)
        if ((*list)[0] == word[0] && strncmp(*list, word, len) == 0 && !(*list)[len])
            return true;
    return false;
}

enum time_key time_key_rank(struct bytes key)
{
    static const char *const own[] = {
        "ts",           "time",
        "timestamp",    "t",
        "asctime",      "datetime",
        "eventtime",    "logtime",
        "logtimestamp", "realtimetimestamp",
        "instant",      "unixtime",
        "epoch",        "epochsecond",
        NULL,
    };
    static const char *const likely[] = {
        "date",      "msec",     "audit",
        "starttime", "startutc", "edgestarttimestamp",
        "createdat", "created",  "observedtimestamp",
        "logdate",   NULL,
    };
    static const char *const units[] = {
        "ms",       "ns",     "us",    "s",   "millis", "micros", "nanos",   "nano", "unix",
        "unixnano", "unixms", "epoch", "utc", "local",  "iso",    "iso8601", NULL,
    };
    if (bytes_equal(key, bytes_of("time")) || bytes_equal(key, bytes_of("ts"))) /* at a glance */
        return TIME_KEY_OWN;
    char plain[MAX_KEY_LENGTH];
    size_t len = 0;
    for (size_t i = 0; i < key.len && key.len <= MAX_KEY_LENGTH; i++)
        if (g_ascii_isalnum(key.data[i]))
            plain[len++] = g_ascii_tolower(key.data[i]);
    if (len == 0)
        return TIME_KEY_NONE;
    if (is_listed(plain, len, own))
        return TIME_KEY_OWN;
    for (size_t i = 0; plain[0] == 't' && i < 3; i++) { /* ts, time and timestamp may name a unit */
        size_t stem = strlen(own[i]);
        if (len > stem && memcmp(plain, own[i], stem) == 0 &&
            is_listed(plain + stem, len - stem, units))
            return TIME_KEY_OWN;
    }
    return is_listed(plain, len, likely) ? TIME_KEY_LIKELY : TIME_KEY_NONE;
}

bool lead_in_is_time_key(struct bytes before)
{
    size_t end = before.len;
    bool assigns = false;
    for (; end > 0 && before.len - end < MAX_ASSIGNMENT_LENGTH; end--) {
        char c = before.data[end - 1];
        if (c == ':' || c == '=' || c == '(')
            assigns = true;
        else if (c != '"' && c != '\'' && c != ' ')
            break;
    }
    size_t start = end;
    while (start > 0 && end - start < MAX_KEY_LENGTH &&
           (g_ascii_isalnum(before.data[start - 1]) || before.data[start - 1] == '_'))
        start--;
    return assigns && time_key_rank(bytes_slice(before, start, end));
}

bool line_is_structured(struct bytes line)
{
    struct cursor cursor = { line, 0 };
    if (take(&cursor, '{')) {
        take(&cursor, ' ');
        return take(&cursor, '"');
    }
    if (is_digit(peek(&cursor, 0)) || is_among(peek(&cursor, 0), "-."))
        return false;
    while (cursor.at < MAX_KEY_LENGTH && is_key_byte(peek(&cursor, 0)))
        cursor.at++;
    return cursor.at > 0 && take(&cursor, '=');
}
