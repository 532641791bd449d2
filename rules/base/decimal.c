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

static int64_t power_of_ten(size_t exponent)
{
    int64_t power = 1;
    while (exponent--)
        power *= 10;
    return power;
}

static const char *skip_digits(const char *at, const char *end)
{
    while (at < end && g_ascii_isdigit(*at))
        at++;
    return at;
}

static void read_whole(const char *at, const char *end, struct decimal *number)
{
    for (; at < end; at++) {
        int64_t *limb = &number->limbs[POINT_LIMB - 1 - (end - at - 1) / LIMB_DIGITS];
        *limb = *limb * 10 + (*at - '0');
    }
}

static void read_fraction(const char *digits, size_t count, struct decimal *number)
{
    for (size_t i = 0; i < count; i++) {
        int64_t *limb = &number->limbs[POINT_LIMB + i / LIMB_DIGITS];
        *limb = *limb * 10 + (digits[i] - '0');
    }
    size_t in_last_limb = count % LIMB_DIGITS;
    if (in_last_limb)
        number->limbs[POINT_LIMB + count / LIMB_DIGITS] *= power_of_ten(LIMB_DIGITS - in_last_limb);
}

/* Reads digits times ten to the power of what follows `e`, by writing them out in full. */
static bool parse_scientific(bool negative, struct bytes whole, struct bytes fraction,
                             struct bytes exponent, void *decimal)
{
    g_autofree char *spelled = g_strndup(exponent.data, exponent.len);
    gint64 shift;
    if (strlen(spelled) != exponent.len ||
        !g_ascii_string_to_signed(spelled, 10, -DIGITS, DIGITS, &shift, NULL))
        return false;
    g_autofree char *zeros = g_strnfill(ABS(shift), '0');
    g_autoptr(GString) plain = g_string_new(shift < 0 ? zeros : "");
    bytes_append(plain, whole);
    gssize point = (gssize)plain->len + shift;
    bytes_append(plain, fraction);
    g_string_insert_c(g_string_append(plain, shift > 0 ? zeros : ""), point, '.');
    return decimal_parse(bytes_in(g_string_prepend(plain, negative ? "-" : "")), decimal);
}

bool decimal_parse(struct bytes text, void *decimal)
{
    if (!text.len)
        return false;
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
    if (whole == point && fraction == rest)
        return false;
    if (rest < end)
        return (*rest == 'e' || *rest == 'E') &&
               parse_scientific(negative, (struct bytes){ whole, point - whole },
                                (struct bytes){ fraction, rest - fraction },
                                (struct bytes){ rest + 1, end - rest - 1 }, decimal);

    while (whole < point && *whole == '0')
        whole++;
    while (fraction < end && end[-1] == '0')
        end--;
    if (point - whole > DECIMAL_WHOLE_DIGITS || end - fraction > DECIMAL_FRACTION_DIGITS)
        return false;

    struct decimal *number = decimal;
    *number = (struct decimal){ 0 };
    read_whole(whole, point, number);
    read_fraction(fraction, end - fraction, number);
    if (negative)
        negate(number);
    return true;
}

void decimal_add(void *sum, const void *more)
{
    int64_t *limbs = ((struct decimal *)sum)->limbs;
    const int64_t *added = ((const struct decimal *)more)->limbs;
    int64_t carry = 0;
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
    unit.limbs[last_limb] = power_of_ten(LIMB_DIGITS - 1 - (kept - 1) % LIMB_DIGITS);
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
