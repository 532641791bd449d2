#include "rules/field/key_value.h"

#include "rules/base/chunk.h"

/* A longer value keeps its closing brackets, so that nested pairs are not read again and again. */
enum { MAX_BRACKETED_VALUE = 1024 };

/* Any byte outside ASCII counts as a letter. */
static const bool is_key_byte[256] = {
    ['0' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true, [0x80 ... 0xff] = true,
    ['_'] = true,         ['.'] = true,         ['-'] = true,         ['@'] = true,
};

static inline bool may_precede_key(char byte)
{
    return byte == ' ' || byte == ',' || byte == '[' || byte == '(' || byte == '\t';
}

/* A quote that is not closed runs to the end, as in a line that was cut off. */
static void read_quoted(struct pair_reader *reader, struct pair *pair)
{
    struct bytes line = reader->line;
    size_t start = reader->at + 1, end = start;
    while ((end = find_any(line, end, "\"\\")) < line.len && line.data[end] == '\\') {
        pair->has_escapes = true;
        end = MIN(end + 2, line.len);
    }
    pair->value = bytes_slice(line, start, end);
    reader->at = end;
}

static int bracket_step(char byte)
{
    return (byte == '(' || byte == '[' || byte == '{') -
           (byte == ')' || byte == ']' || byte == '}');
}

/* In (user=al, id=7) the last bracket closes what was opened before the pair. */
static struct bytes without_outer_brackets(struct pair_reader *reader, struct bytes value)
{
    struct bytes line = reader->line;
    if (reader->bracket == SIZE_MAX)
        for (reader->bracket = 0;
             reader->bracket < line.len && bracket_step(line.data[reader->bracket]) <= 0;)
            reader->bracket++;
    if (reader->bracket >= reader->at || value.len > MAX_BRACKETED_VALUE)
        return value;
    int open = 0;
    for (size_t i = 0; i < value.len; i++)
        open += bracket_step(value.data[i]);
    for (; open < 0 && bracket_step(value.data[value.len - 1]) < 0; open++)
        value.len--;
    return value;
}

static inline void read_bare(struct pair_reader *reader, struct pair *pair)
{
    if (reader->word_end < reader->at)
        reader->word_end = find_any(reader->line, reader->at, " \t");
    struct bytes value = bytes_slice(reader->line, reader->at, reader->word_end);
    if (value.len && !is_key_byte[(uint8_t)value.data[value.len - 1]]) {
        value.len -= value.data[value.len - 1] == ',' || value.data[value.len - 1] == ';';
        if (value.len && bracket_step(value.data[value.len - 1]) < 0)
            value = without_outer_brackets(reader, value);
    }
    pair->value = value;
}

static inline bool may_begin_key(struct bytes line, size_t start)
{
    return !start || may_precede_key(line.data[start - 1]);
}

/* Empty if the equals sign follows no key. */
static inline struct bytes key_before(struct bytes line, size_t sign)
{
    size_t start = sign;
    while (start && is_key_byte[(uint8_t)line.data[start - 1]])
        start--;
    return bytes_slice(line, may_begin_key(line, start) ? start : sign, sign);
}

static inline bool quote_follows(struct bytes line, size_t sign)
{
    return sign + 1 < line.len && line.data[sign + 1] == '"';
}

/* False if the equals sign follows no key. */
static inline bool read_pair(struct pair_reader *reader, size_t sign, struct pair *pair)
{
    struct bytes key = key_before(reader->line, sign);
    reader->at = sign + 1;
    if (!key.len)
        return false;
    pair->key = key;
    pair->has_escapes = false;
    if (quote_follows(reader->line, sign))
        read_quoted(reader, pair);
    else
        read_bare(reader, pair);
    return true;
}

bool pair_reader_next(struct pair_reader *reader, struct pair *pair)
{
    struct bytes line = reader->line;
    for (size_t sign; (sign = find_any(line, reader->at, "=")) < line.len;)
        if (read_pair(reader, sign, pair))
            return true;
    reader->at = line.len;
    return false;
}

enum { WINDOW = 64 };

/* A bit for each equals sign among the WINDOW bytes from an offset on. */
static inline uint64_t signs_at(struct bytes line, size_t at)
{
    uint64_t bits = 0;
    if (line.len >= WINDOW) {
        size_t from = MIN(at, line.len - WINDOW);
#pragma GCC unroll 4
        for (size_t i = 0; i < WINDOW; i += CHUNK_SIZE)
            bits |= (uint64_t)chunk_bits(chunk_at(line.data + from + i) == '=') << i;
        return bits >> (at - from);
    }
    struct bytes window = bytes_slice(line, at, MIN(at + WINDOW, line.len));
    for (size_t i = 0; (i = find_any(window, i, "=")) < window.len; i++)
        bits |= (uint64_t)1 << i;
    return bits;
}

bool pair_index_fill(struct pair_index *index, struct bytes line, size_t until)
{
    size_t count = 0;
    for (size_t at = 0, next; at < until; at = next) {
        if (count + WINDOW > MAX_INDEXED_SIGNS)
            return false;
        next = at + WINDOW;
        for (uint64_t bits = signs_at(line, at); bits; bits &= bits - 1) {
            size_t sign = index->signs[count++] = at + __builtin_ctzll(bits);
            if (!quote_follows(line, sign) || !key_before(line, sign).len)
                continue;
            struct pair_reader reader = { .line = line, .at = sign + 1 };
            read_quoted(&reader, &(struct pair){ 0 });
            next = reader.at;
            break;
        }
    }
    while (count && index->signs[count - 1] >= until)
        count--;
    index->line = line;
    index->count = count;
    return true;
}

bool pair_index_find(const struct pair_index *index, struct bytes key, struct pair *pair)
{
    struct bytes line = index->line;
    for (size_t i = key.len ? index->count : 0; i-- && index->signs[i] >= key.len;) {
        size_t sign = index->signs[i], start = sign - key.len;
        if (line.data[start] != key.data[0] || !may_begin_key(line, start) ||
            memcmp(line.data + start, key.data, key.len) != 0)
            continue;
        /* If this is no key, such as `a b`, it is none at any other sign either. */
        struct pair_reader reader = pair_reader_for(line);
        return read_pair(&reader, sign, pair) && pair->key.len == key.len;
    }
    return false;
}

size_t pair_unescape(struct bytes value, char *plain)
{
    size_t len = 0;
    for (size_t i = 0; i < value.len; i++) {
        i += value.data[i] == '\\' && i + 1 < value.len &&
             (value.data[i + 1] == '"' || value.data[i + 1] == '\\');
        plain[len++] = value.data[i];
    }
    return len;
}
