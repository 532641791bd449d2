#include "core/aggregate/row_key.h"

#include "rules/expr/columns.h"

/* Each follows a NUL. */
enum { MARK_ABSENT, MARK_END, MARK_NUL };
enum { NUMBER_SIZE = sizeof(struct decimal), NEGATIVE = 0 };
enum { RANK_LOW = 0, RANK_HIGH = 0xfe, RANK_ABSENT = 0xff };

G_STATIC_ASSERT(MAX_COLUMNS <= 256); /* a measure is a byte */

static inline void append_pair(GString *key, size_t first, size_t second)
{
    memcpy(buffer_extend(key, 2), (const char[]){ (char)first, (char)second }, 2);
}

void row_key_append_cell(GString *key, struct bytes text)
{
    for (const char *nul; text.len && (nul = memchr(text.data, '\0', text.len));) {
        bytes_append(key, bytes_slice(text, 0, nul - text.data));
        append_pair(key, '\0', MARK_NUL);
        text = bytes_slice(text, nul + 1 - text.data, text.len);
    }
    memcpy(bytes_copy(buffer_extend(key, text.len + 2), text),
           (const char[]){ '\0', text.data ? MARK_END : MARK_ABSENT }, 2);
}

struct bytes row_key_take_cell(struct bytes *key, GString *scratch)
{
    buffer_clear(scratch);
    for (;;) {
        struct bytes piece = { key->data, strlen(key->data) };
        char mark = key->data[piece.len + 1];
        *key = bytes_slice(*key, piece.len + 2, key->len);
        if (mark != MARK_NUL && !scratch->len)
            return mark == MARK_END ? piece : (struct bytes){ 0 };
        bytes_append(scratch, piece);
        if (mark != MARK_NUL)
            return bytes_in(scratch);
        g_string_append_c(scratch, '\0');
    }
}

void row_key_append_text(GString *key, size_t measure, struct bytes text)
{
    append_pair(key, measure, QUANTITY_NONE);
    bytes_append(key, text);
}

/* The limbs, big-endian and without the zero bytes at either end, after a byte that grows with the
 * number's length. Negative numbers have all one length, since their first bit is set. */
void row_key_append_number(GString *key, size_t measure, enum quantity_kind kind,
                           const struct decimal *number)
{
    uint64_t words[1 + DECIMAL_LIMBS];
    size_t first = NUMBER_SIZE, end = NUMBER_SIZE;
#pragma GCC unroll 6
    for (size_t i = 0; i < DECIMAL_LIMBS; i++) {
        uint64_t limb = (uint64_t)number->limbs[i];
        words[1 + i] = GUINT64_TO_BE(limb);
        if (limb) {
            first = MIN(first, i * sizeof limb + __builtin_clzll(limb) / 8);
            end = (i + 1) * sizeof limb - __builtin_ctzll(limb) / 8;
        }
    }
    char *code = (char *)(words + 1) + first - 3;
    code[0] = (char)measure;
    code[1] = (char)kind;
    code[2] = (char)(number->limbs[0] < 0 ? NEGATIVE : 1 + NUMBER_SIZE - first);
    bytes_append(key, (struct bytes){ code, 3 + end - first });
}

struct decimal kept_value_number(struct kept_value value)
{
    struct decimal number = { 0 };
    size_t first = value.code.data[0] == NEGATIVE ? 0 : 1 + NUMBER_SIZE - value.code.data[0];
    memcpy((char *)&number + first, value.code.data + 1, value.code.len - 1);
    for (size_t i = 0; i < DECIMAL_LIMBS; i++)
        number.limbs[i] = GINT64_FROM_BE(number.limbs[i]);
    return number;
}

/* The sign, the count of whole digits, the digits and an end mark, each turned so that larger
 * numbers sort first. */
void row_key_append_rank(GString *key, struct bytes number)
{
    if (!number.data) {
        g_string_append_c(key, RANK_ABSENT);
        return;
    }
    bool negative = number.data[0] == '-';
    const char *point = memchr(number.data, '.', number.len);
    size_t whole = point ? (size_t)(point - number.data) : number.len;

    append_pair(key, negative ? RANK_HIGH : RANK_LOW,
                negative ? RANK_LOW + whole : RANK_HIGH - whole);
    for (size_t i = 0; i < number.len; i++) {
        int weight = g_ascii_digit_value(number.data[i]) + 1;
        if (weight)
            g_string_append_c(key, negative ? RANK_LOW + weight : RANK_HIGH - weight);
    }
    g_string_append_c(key, negative ? RANK_LOW : RANK_HIGH);
}
