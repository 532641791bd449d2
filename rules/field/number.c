#include "rules/field/number.h"

enum { MAX_EXPONENT_DIGITS = 15 };

static inline const char *skip_digits(const char *at, const char *end)
{
    while (at < end && g_ascii_isdigit(*at))
        at++;
    return at;
}

/* Returns where it ends, which is `at` if there is none. */
static const char *read_exponent(const char *at, const char *end, int64_t *exponent)
{
    if (end - at < 2 || (*at != 'e' && *at != 'E'))
        return at;
    const char *first = at + 1 + (at[1] == '+' || at[1] == '-'), *last = skip_digits(first, end);
    if (first == last || last - first > MAX_EXPONENT_DIGITS)
        return at;
    int64_t size = 0;
    for (; first < last; first++)
        size = size * 10 + (*first - '0');
    *exponent += at[1] == '-' ? -size : size;
    return last;
}

size_t number_read(struct bytes text, struct number *number)
{
    if (!text.len)
        return 0;
    const char *end = text.data + text.len;
    const char *first = text.data + (*text.data == '-' || *text.data == '+');
    const char *point = skip_digits(first, end), *after = point;
    if (point < end && *point == '.')
        after = skip_digits(point + 1, end);
    if (after - first == (after > point))
        return 0;

    const char *last = after;
    while (first < last && (*first == '0' || *first == '.'))
        first++;
    while (first < last && (last[-1] == '0' || last[-1] == '.'))
        last--;
    *number = (struct number){ .digits = { first, last - first },
                               .exponent = point - first + (first > point),
                               .sign = first == last       ? 0
                                       : *text.data == '-' ? -1
                                                           : 1 };
    return read_exponent(after, end, &number->exponent) - text.data;
}

static int compare_digits(struct bytes a, struct bytes b)
{
    size_t i = 0, k = 0;
    for (; i < a.len && k < b.len; i++, k++) {
        i += a.data[i] == '.';
        k += b.data[k] == '.';
        if (a.data[i] != b.data[k])
            return a.data[i] < b.data[k] ? -1 : 1;
    }
    return (i < a.len) - (k < b.len);
}

int number_compare(const struct number *a, const struct number *b)
{
    if (a->sign != b->sign)
        return a->sign < b->sign ? -1 : 1;
    if (a->exponent != b->exponent)
        return a->exponent < b->exponent ? -a->sign : a->sign;
    return a->sign * compare_digits(a->digits, b->digits);
}

bool number_to_decimal(const struct number *number, struct decimal *decimal)
{
    return decimal_of_digits(number->sign < 0, number->digits, number->sign ? number->exponent : 0,
                             decimal);
}
