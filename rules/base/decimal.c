#include "rules/base/decimal.h"

#include <float.h>

#define BASE INT64_C(1000000000000000000)

enum {
    LIMB_DIGITS = 18,
    DIGITS = DECIMAL_LIMBS * LIMB_DIGITS,
    POINT = DIGITS - DECIMAL_FRACTION_DIGITS, /* how many digits stand before it */
    POINT_LIMB = POINT / LIMB_DIGITS,
    DOUBLE_DIGITS = 17, /* enough to tell any two doubles apart */
    ROUNDED_DECIMALS = 6,
};

static void negate(struct decimal *number)
{
    int64_t borrow = 0;
    for (int i = DECIMAL_LIMBS - 1; i > 0; i--) {
        int64_t limb = -number->limbs[i] - borrow;
        borrow = limb < 0;
        number->limbs[i] = borrow ? limb + BASE : limb;
    }
    number->limbs[0] = -number->limbs[0] - borrow;
}

/* Returns whether it was negative. */
static bool drop_sign(struct decimal *number)
{
    bool negative = number->limbs[0] < 0;
    if (negative)
        negate(number);
    return negative;
}

/* What 1 is worth at each place of a limb, from the left. */
static const int64_t place_values[LIMB_DIGITS] = {
    100000000000000000,
    10000000000000000,
    1000000000000000,
    100000000000000,
    10000000000000,
    1000000000000,
    100000000000,
    10000000000,
    1000000000,
    100000000,
    10000000,
    1000000,
    100000,
    10000,
    1000,
    100,
    10,
    1,
};

bool decimal_of_digits(bool negative, struct bytes digits, int64_t exponent, struct decimal *number)
{
    *number = (struct decimal){ 0 };
    if (digits.len && (exponent > DECIMAL_WHOLE_DIGITS || exponent < -DECIMAL_FRACTION_DIGITS))
        return false;
    size_t place = POINT - exponent;
    for (const char *at = digits.data; at < digits.data + digits.len; at++) {
        if (*at == '.')
            continue;
        if (place == DIGITS)
            return false;
        number->limbs[place / LIMB_DIGITS] += (*at - '0') * place_values[place % LIMB_DIGITS];
        place++;
    }
    if (negative)
        negate(number);
    return true;
}

static const char *skip_digits(const char *at, const char *end)
{
    while (at < end && g_ascii_isdigit(*at))
        at++;
    return at;
}

/* Returns where the digits end. Past 19 of them, *value is rubbish. */
static inline const char *read_digits(const char *at, const char *end, uint64_t *value)
{
    for (*value = 0; at < end && (unsigned char)(*at - '0') < 10; at++)
        *value = *value * 10 + (*at - '0');
    return at;
}

bool decimal_parse_short(struct bytes text, struct decimal *number)
{
    if (!text.len || text.len > LIMB_DIGITS)
        return false;
    uint64_t whole, fraction = 0;
    const char *end = text.data + text.len, *point = read_digits(text.data, end, &whole);
    if (point < end) {
        if (*point != '.' || end - point < 2 || read_digits(point + 1, end, &fraction) < end)
            return false;
        fraction *= place_values[end - point - 2];
    }
    *number = (struct decimal){ 0 };
    number->limbs[POINT_LIMB - 1] = (int64_t)whole;
    number->limbs[POINT_LIMB] = (int64_t)fraction;
    return true;
}

bool decimal_parse(struct bytes text, void *decimal)
{
    if (!text.len)
        return false;
    if (decimal_parse_short(text, decimal))
        return true;
    const char *whole = text.data, *end = text.data + text.len;
    while (whole < end && g_ascii_isspace(*whole))
        whole++;
    while (whole < end && g_ascii_isspace(end[-1]))
        end--;
    bool negative = whole < end && *whole == '-';
    if (negative || (whole < end && *whole == '+'))
        whole++;

    const char *point = skip_digits(whole, end);
    const char *fraction = point < end && *point == '.' ? point + 1 : point;
    const char *rest = skip_digits(fraction, end);
    if (rest < end || (whole == point && fraction == rest))
        return false;

    while (whole < rest && (*whole == '0' || *whole == '.'))
        whole++;
    while (whole < rest && (rest[-1] == '0' || rest[-1] == '.'))
        rest--;
    return decimal_of_digits(negative, (struct bytes){ whole, rest - whole },
                             (point - whole) + (whole > point), decimal);
}

void decimal_add(void *sum, const void *more)
{
    int64_t *limbs = ((struct decimal *)sum)->limbs;
    const int64_t *added = ((const struct decimal *)more)->limbs;
    int64_t carry = 0;
#pragma GCC unroll 5
    for (int i = DECIMAL_LIMBS - 1; i > 0; i--) {
        int64_t limb = limbs[i] + added[i] + carry;
        carry = limb >= BASE;
        limbs[i] = carry ? limb - BASE : limb;
    }
    limbs[0] += added[0] + carry;
}

int decimal_compare(const void *a, const void *b)
{
    const struct decimal *left = a, *right = b;
    for (int i = 0; i < DECIMAL_LIMBS; i++)
        if (left->limbs[i] != right->limbs[i])
            return left->limbs[i] < right->limbs[i] ? -1 : 1;
    return 0;
}

/* Writes every digit of a number that is not negative. Returns how many leading zeros it has. */
static size_t spell(const struct decimal *number, char digits[DIGITS + 1])
{
    memset(digits, '0', DIGITS);
    digits[DIGITS] = '\0';
    for (int i = 0; i < DECIMAL_LIMBS; i++) {
        char *digit = digits + (i + 1) * LIMB_DIGITS;
        for (int64_t rest = number->limbs[i]; rest; rest /= 10)
            *--digit = (char)('0' + rest % 10);
    }
    return strspn(digits, "0");
}

void decimal_print(const void *decimal, GString *out)
{
    struct decimal number = *(const struct decimal *)decimal;
    if (drop_sign(&number))
        g_string_append_c(out, '-');

    char digits[DIGITS + 1];
    size_t zeros = spell(&number, digits);
    size_t first = MIN(zeros, POINT - 1), end = DIGITS;
    while (end > POINT && digits[end - 1] == '0')
        end--;
    g_string_append_len(out, digits + first, POINT - first);
    if (end > POINT) {
        g_string_append_c(out, '.');
        g_string_append_len(out, digits + POINT, end - POINT);
    }
}

/* past_half tells of what was cut off behind the last digit. */
static void round_to(struct decimal *number, size_t kept, const char *digits, bool past_half)
{
    size_t last_limb = (kept - 1) / LIMB_DIGITS;
    struct decimal unit = { 0 };
    unit.limbs[last_limb] = place_values[(kept - 1) % LIMB_DIGITS];
    number->limbs[last_limb] -= number->limbs[last_limb] % unit.limbs[last_limb];
    for (size_t i = last_limb + 1; i < DECIMAL_LIMBS; i++)
        number->limbs[i] = 0;
    if (kept < DIGITS ? digits[kept] >= '5' : past_half)
        decimal_add(number, &unit);
}

/* As Java, Python and JavaScript print the nearest double. zeros is as from spell. */
static void round_like_a_double(struct decimal *number, const char *digits, size_t zeros)
{
    char text[DIGITS + sizeof "e-99"], format[sizeof "%.99f"];
    g_snprintf(text, sizeof text, "%se-%d", digits, DECIMAL_FRACTION_DIGITS);
    double nearest = g_ascii_strtod(text, NULL);
    for (size_t kept = zeros + DBL_DIG; kept <= zeros + DOUBLE_DIGITS; kept++) {
        g_snprintf(format, sizeof format, "%%.%zuf", kept - POINT);
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, format, nearest), NULL) == nearest)
            break;
    }
    decimal_parse(bytes_of(text), number);
}

/* Rounds a positive quotient that was cut off. */
static void round_quotient(struct decimal *number, bool past_half)
{
    char digits[DIGITS + 1];
    size_t zeros = spell(number, digits);
    if (zeros + DBL_DIG < POINT + ROUNDED_DECIMALS)
        round_to(number, POINT + ROUNDED_DECIMALS, digits, past_half);
    else if (zeros + DOUBLE_DIGITS > DIGITS)
        round_to(number, DIGITS, digits, past_half);
    else
        round_like_a_double(number, digits, zeros);
}

/* Divides a number that is not negative. Returns the rest, in units of the last digit. */
static uint64_t divide(struct decimal *number, uint64_t divisor)
{
    unsigned __int128 rest = 0;
    for (int i = 0; i < DECIMAL_LIMBS; i++) {
        rest = rest * BASE + (uint64_t)number->limbs[i];
        number->limbs[i] = (int64_t)(rest / divisor);
        rest %= divisor;
    }
    return (uint64_t)rest;
}

struct decimal decimal_divide(struct decimal dividend, uint64_t divisor)
{
    bool negative = drop_sign(&dividend);
    uint64_t rest = divide(&dividend, divisor);
    if (rest)
        round_quotient(&dividend, rest >= divisor - rest);
    if (negative)
        negate(&dividend);
    return dividend;
}

struct decimal decimal_divide_rounded(struct decimal dividend, uint64_t divisor)
{
    bool negative = drop_sign(&dividend);
    char digits[DIGITS + 1];
    divide(&dividend, divisor);
    spell(&dividend, digits);
    round_to(&dividend, POINT + ROUNDED_DECIMALS, digits, false);
    if (negative)
        negate(&dividend);
    return dividend;
}
