#include "rules/field/duration.h"

/* One of it is factor times ten to the power of shift milliseconds. */
struct time_unit {
    const char *word;
    int shift;
    unsigned factor;
    bool ends_names; /* latency_min and requests_per_hour are no durations */
};

// clang-format off
static const struct time_unit units[] = {
    { "ms", 0, 1, true }, { "s", 3, 1, true }, { "µs", -3, 1, true }, { "us", -3, 1, true },
    { "ns", -6, 1, true }, { "m", 3, 60, false }, { "h", 3, 3600, false }, { "d", 3, 86400, false },
    { "w", 3, 604800, false }, { "μs", -3, 1, true },
    { "nsec", -6, 1, true }, { "nanos", -6, 1, true }, { "nanoseconds", -6, 1, true },
    { "usec", -3, 1, true }, { "micros", -3, 1, true }, { "microseconds", -3, 1, true },
    { "msec", 0, 1, true }, { "msecs", 0, 1, true }, { "millis", 0, 1, true },
    { "milliseconds", 0, 1, true }, { "millisecond", 0, 1, false },
    { "sec", 3, 1, true }, { "secs", 3, 1, true }, { "seconds", 3, 1, true },
    { "second", 3, 1, false },
    { "min", 3, 60, false }, { "mins", 3, 60, true }, { "minutes", 3, 60, true },
    { "minute", 3, 60, false },
    { "hr", 3, 3600, false }, { "hours", 3, 3600, true }, { "hour", 3, 3600, false },
    { "days", 3, 86400, true }, { "day", 3, 86400, false },
};
// clang-format on

static bool is_word(struct bytes text, const char *word, bool caseless)
{
    if (caseless)
        return text.len == strlen(word) && g_ascii_strncasecmp(text.data, word, text.len) == 0;
    return text.len && text.data[0] == word[0] && bytes_equal(text, bytes_of(word));
}

static const struct time_unit *unit_called(struct bytes word, bool caseless)
{
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (is_word(word, units[i].word, caseless))
            return &units[i];
    return NULL;
}

static bool is_letter(char byte)
{
    return g_ascii_isalpha(byte) || byte & 0x80;
}

/* Takes it off the name. A capital after a small letter begins a word, as does the last of several
 * capitals before a small letter. */
static struct bytes take_last_word(struct bytes *name)
{
    size_t end = name->len;
    while (end && !is_letter(name->data[end - 1]) && !g_ascii_isdigit(name->data[end - 1]))
        end--;
    size_t start = end;
    while (start && is_letter(name->data[start - 1]) && !g_ascii_isupper(name->data[start - 1]))
        start--;
    bool is_capitals = start == end;
    while (start && g_ascii_isupper(name->data[start - 1])) {
        start--;
        if (!is_capitals)
            break;
    }
    name->len = start;
    return bytes_slice(*name, start, end);
}

const struct time_unit *time_unit_of_name(struct bytes name)
{
    const struct time_unit *unit = unit_called(take_last_word(&name), true);
    return unit && unit->ends_names && !is_word(take_last_word(&name), "per", true) ? unit : NULL;
}

bool time_unit_is_millisecond(const struct time_unit *unit)
{
    return unit->shift == 0 && unit->factor == 1;
}

static bool add_part(struct number count, const struct time_unit *unit, struct decimal *sum)
{
    struct decimal part;
    count.exponent += unit->shift;
    if (!number_to_decimal(&count, &part))
        return false;
    for (unsigned factor = unit->factor; factor; factor /= 2) {
        if (factor % 2)
            decimal_add(sum, &part);
        if (factor > 1)
            decimal_add(&part, &part);
    }
    return true;
}

static size_t after_space(struct bytes text, size_t at)
{
    return at + (at + 1 < text.len && text.data[at] == ' ');
}

bool duration_parse(struct bytes text, const struct time_unit *bare_unit,
                    struct decimal *milliseconds)
{
    *milliseconds = (struct decimal){ 0 };
    bool is_iso = bytes_start_with(text, "PT"); /* as Java prints a Duration */
    size_t first = is_iso ? 2 : 0, at = first;
    do {
        struct number count;
        size_t len = number_read(bytes_slice(text, at, text.len), &count);
        if (!len || (at > first && !g_ascii_isdigit(text.data[at])))
            return false;
        if (len == text.len)
            return bare_unit && add_part(count, bare_unit, milliseconds);
        if (text.data[first] == '-')
            count.sign = -ABS(count.sign);
        size_t start = at = after_space(text, at + len);
        while (at < text.len && is_letter(text.data[at]))
            at++;
        const struct time_unit *unit = unit_called(bytes_slice(text, start, at), is_iso);
        if (!unit || !add_part(count, unit, milliseconds))
            return false;
        at = after_space(text, at);
    } while (at < text.len);
    return true;
}
