#include "rules/field/peek.h"

#include "rules/base/chunk.h"
#include "rules/field/record.h"

/* More looks at one record would cost as much as parsing it. Looking pauses while most records are
 * parsed after all. */
enum { MAX_PEEKS_AT_RECORD = 4, MAX_WASTED_PEEKS = 32, PAUSE = 2048 };

static bool peeking_pays(struct fields *fields)
{
    struct peek_account *account = &fields->peeks;
    if (fields->known & KNOWS_JSON)
        return false;
    if (account->pause) {
        account->pause--;
        return false;
    }
    if (record_learns(fields, KNOWS_PEEK)) {
        account->at_record = 0;
        account->wasted = account->was_parsed ? account->wasted + 1 : MAX(account->wasted, 1) - 1;
        account->was_parsed = false;
        if (account->wasted == MAX_WASTED_PEEKS)
            *account = (struct peek_account){ .pause = PAUSE };
    }
    return account->at_record++ < MAX_PEEKS_AT_RECORD;
}

static bool has_unicode_escape(struct bytes text)
{
    const char *end = text.data + text.len;
    for (const char *at = text.data; (at = memchr(at, '\\', end - at)) && ++at < end;)
        if (*at == 'u')
            return true;
    return false;
}

/* The next offset with the key's first and last bytes in place, or the text's length. Records are
 * too short to repay the table that memmem makes. */
static inline size_t find_likely(struct bytes text, size_t at, struct bytes key)
{
    size_t reach = key.len - 1;
    for (; at + reach + CHUNK_SIZE <= text.len; at += CHUNK_SIZE) {
        unsigned hits =
            chunk_bits((chunk_at(text.data + at) == (signed char)key.data[0]) &
                       (chunk_at(text.data + at + reach) == (signed char)key.data[reach]));
        if (hits)
            return at + __builtin_ctz(hits);
    }
    for (; at + reach < text.len; at++)
        if (text.data[at] == key.data[0] && text.data[at + reach] == key.data[reach])
            return at;
    return text.len;
}

static inline bool is_number_byte(char byte)
{
    return g_ascii_isdigit(byte) || byte == '.' || byte == '-' || byte == '+' || byte == 'e' ||
           byte == 'E';
}

/* rest follows a key, and begins with a quote or an equals sign. Absent unless it goes on as
 * `": 12` or `=12 ` do. */
static struct bytes number_behind_key(struct bytes rest)
{
    bool is_pair = rest.data[0] == '=';
    if (!is_pair && !bytes_start_with(rest, "\":"))
        return (struct bytes){ 0 };
    size_t start = is_pair ? 1 : bytes_start_with(rest, "\": ") ? 3 : 2, end = start;
    while (end < rest.len && is_number_byte(rest.data[end]))
        end++;
    bool is_whole = !is_pair || end == rest.len || rest.data[end] == ' ';
    return end > start && is_whole ? bytes_slice(rest, start, end) : (struct bytes){ 0 };
}

bool field_peek_numbers(const struct field *field, struct fields *fields,
                        struct peeked_numbers *numbers)
{
    struct bytes text = fields->text, key = field_last_key(field);
    if (!key.data || !peeking_pays(fields) ||
        layout_part_interned(record_layout(fields), field_name(field)).data)
        return false;
    numbers->count = 0;
    for (size_t at = 0; (at = find_likely(text, at, key)) + key.len < text.len; at++) {
        struct bytes rest = bytes_slice(text, at + key.len, text.len);
        if ((rest.data[0] != '"' && rest.data[0] != '=') ||
            memcmp(text.data + at, key.data, key.len) != 0)
            continue;
        struct bytes number = number_behind_key(rest);
        if (!number.data || numbers->count == MAX_PEEKED_NUMBERS)
            return false;
        numbers->texts[numbers->count++] = number;
    }
    return !has_unicode_escape(text);
}
