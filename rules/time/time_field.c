#include "rules/time/time_field.h"

#include "rules/time/cursor.h"
#include "rules/time/lead_in.h"

enum { BEST_RANK = 2 * TIME_KEY_OWN, MAX_TIME_LENGTH = 64 };

/* The cursor is at the opening quote. */
static struct bytes take_quoted(struct cursor *cursor)
{
    size_t start = ++cursor->at;
    while (cursor->at < cursor->line.len && cursor->line.data[cursor->at] != '"')
        cursor->at += cursor->line.data[cursor->at] == '\\' ? 2 : 1;
    size_t end = MIN(cursor->at, cursor->line.len);
    cursor->at = MIN(end + 1, cursor->line.len);
    return bytes_slice(cursor->line, start, end);
}

static struct bytes take_bare_key(struct cursor *cursor)
{
    size_t start = cursor->at;
    while (is_key_byte(peek(cursor, 0)))
        cursor->at++;
    return bytes_slice(cursor->line, start, cursor->at);
}

/* The value may be an object that wraps the time, as MongoDB's and Log4j's are. */
static bool read_value(struct cursor cursor, struct stamp *stamp)
{
    while (take(&cursor, ' '))
        continue;
    if (take(&cursor, '{')) {
        while (is_among(peek(&cursor, 0), " \n"))
            cursor.at++;
        if (peek(&cursor, 0) != '"')
            return false;
        take_quoted(&cursor);
        while (is_among(peek(&cursor, 0), " :"))
            cursor.at++;
    }
    bool is_quoted = take(&cursor, '"');
    struct bytes rest =
        bytes_slice(cursor.line, cursor.at, MIN(cursor.at + MAX_TIME_LENGTH, cursor.line.len));
    const char *quote = is_quoted ? memchr(rest.data, '"', rest.len) : NULL;
    /* The stamp itself may go on into the next field, as in date=2024-03-07 time=09:15:00. */
    if (!stamp_find(rest, quote ? (size_t)(quote - rest.data) : 1, stamp))
        return false;
    stamp->start += cursor.at;
    stamp->end += cursor.at;
    return true;
}

bool time_field_find(struct bytes text, struct stamp *stamp)
{
    struct cursor cursor = { text, 0 };
    bool is_json = peek(&cursor, 0) == '{';
    int depth = !is_json, best = 0;
    while (cursor.at < text.len && best < BEST_RANK) {
        char c = text.data[cursor.at];
        if (c != '"' && (is_json || !is_key_byte(c))) {
            depth += is_json ? (c == '{') - (c == '}') : 0;
            cursor.at++;
            continue;
        }
        struct bytes key = c == '"' ? take_quoted(&cursor) : take_bare_key(&cursor);
        while (is_json && take(&cursor, ' '))
            continue;
        if (!take(&cursor, is_json ? ':' : '='))
            continue;
        int rank = (int)time_key_rank(key);
        rank += rank && depth == 1 ? TIME_KEY_OWN : 0;
        struct stamp found;
        /* A clock alone tells less than any date. */
        if (rank > best && read_value(cursor, &found) && (found.date != DATE_NONE || !best)) {
            best = found.date == DATE_NONE ? 1 : rank;
            *stamp = found;
        }
    }
    return best > 0;
}
