#include "rules/time/time_format.h"

#include "rules/time/calendar.h"
#include "rules/time/parts.h"

#include <pthread.h>
#include <time.h>

enum { MAX_STAMP_LENGTH = 127 };

/* strptime has no fractions, and cannot be called piece by piece, because %p must meet its %I. So
 * the fraction is found, and cut out of the text, before the whole is read. */
struct time_format {
    char *whole;           /* without %f and %Z */
    char *before_fraction; /* up to %f, or else up to the end of the seconds; may be NULL */
    char *before_zone;     /* up to %Z, which strptime only skips; may be NULL */
    bool names_fraction;
    enum stamp_date date;
    bool has_offset;
    bool starts_with_digit;
};

static locale_t c_locale;

static void load_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t time_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_c_locale);
    return c_locale;
}

static enum stamp_date date_told_by(const char *conversions)
{
    if (strchr(conversions, 's'))
        return DATE_EPOCH;
    if (strpbrk(conversions, "YyFDcx"))
        return DATE_WHOLE;
    return strpbrk(conversions, "mbBh") ? DATE_WITHOUT_YEAR : DATE_NONE;
}

struct time_format *time_format_new(const char *source)
{
    struct time_format *format = g_new0(struct time_format, 1);
    GString *whole = g_string_new(NULL);
    g_autoptr(GString) conversions = g_string_new(NULL);
    for (const char *at = source; *at;) {
        size_t len = *at == '%' ? 1 + strspn(at + 1, "-_0^#EO123456789") : 0;
        char conversion = len ? at[len] : '\0';
        len += at[len] != '\0';
        if (conversion == 'Z' && !format->before_zone)
            format->before_zone = g_strdup(whole->str);
        if (conversion != 'f' && conversion != 'Z')
            g_string_append_len(whole, at, (gssize)len);
        at += len;
        if (!conversion)
            continue;
        g_string_append_c(conversions, conversion);
        if (strchr("fSTsX", conversion) && !format->names_fraction) {
            g_free(format->before_fraction);
            format->before_fraction = g_strdup(whole->str);
            format->names_fraction = conversion == 'f';
        }
    }
    format->date = date_told_by(conversions->str);
    format->has_offset = strchr(conversions->str, 'z');
    format->starts_with_digit = source[0] == '%' && strchr("YyCmdejHIklMSsFDTR", source[1]);
    format->whole = g_string_free(whole, FALSE);
    return format;
}

void time_format_free(struct time_format *format)
{
    if (!format)
        return;
    g_free(format->whole);
    g_free(format->before_fraction);
    g_free(format->before_zone);
    g_free(format);
}

bool time_format_lacks_date(const struct time_format *format)
{
    return format->date == DATE_NONE;
}

/* Takes the fraction out of text, and adds its length to *cut. */
static bool cut_fraction(const struct time_format *format, char *text, size_t *cut,
                         struct stamp *stamp)
{
    struct tm unused = { .tm_mday = 1 };
    char *start = strptime_l(text, format->before_fraction, &unused, time_locale());
    if (!start)
        return false;
    struct cursor cursor = { bytes_of(start), 0 };
    if (!format->names_fraction) {
        /* A point that the format goes on to mention is not the start of a fraction. */
        char expected = format->whole[strlen(format->before_fraction)];
        if (*start == expected || !is_digit(peek(&cursor, 1)) ||
            !(take(&cursor, '.') || take(&cursor, ',')))
            return true;
    }
    stamp->nanoseconds = take_decimals(&cursor);
    *cut = cursor.at;
    memmove(start, start + cursor.at, cursor.line.len - cursor.at + 1);
    return *cut > 0;
}

/* Takes the zone out of text, and adds its length to *cut. A name that is not known is skipped. */
static bool cut_zone(const struct time_format *format, char *text, size_t *cut, struct stamp *stamp)
{
    struct tm unused = { .tm_mday = 1 };
    char *start = strptime_l(text, format->before_zone, &unused, time_locale());
    if (!start)
        return false;
    struct cursor cursor = { bytes_of(start), 0 };
    if (!take_bare_zone(&cursor, stamp, false))
        while (g_ascii_isalpha(peek(&cursor, 0)) || is_among(peek(&cursor, 0), "/_"))
            cursor.at++;
    *cut += cursor.at;
    memmove(start, start + cursor.at, cursor.line.len - cursor.at + 1);
    return true;
}

static bool read_at(const struct time_format *format, struct bytes line, size_t at,
                    struct stamp *stamp)
{
    char text[MAX_STAMP_LENGTH + 1];
    size_t len = MIN(line.len - at, MAX_STAMP_LENGTH), cut = 0;
    memcpy(text, line.data + at, len);
    text[len] = '\0';

    *stamp = (struct stamp){ .start = at, .date = format->date, .has_offset = format->has_offset };
    if (format->before_fraction && !cut_fraction(format, text, &cut, stamp))
        return false;
    if (format->before_zone && !cut_zone(format, text, &cut, stamp))
        return false;
    struct tm parts = { .tm_mday = 1 };
    const char *end = strptime_l(text, format->whole, &parts, time_locale());
    if (!end || end == text || (is_digit(end[-1]) && is_digit(end[0])) || parts.tm_year > 9999)
        return false;
    stamp->end = at + (size_t)(end - text) + cut;
    stamp->year = parts.tm_year + 1900;
    stamp->month = parts.tm_mon + 1;
    stamp->day = parts.tm_mday;
    if (format->has_offset) {
        stamp->utc_offset = (int32_t)parts.tm_gmtoff;
        stamp->zone_name = NULL;
    }
    if (!stamp_set_clock(stamp, parts.tm_hour, parts.tm_min, parts.tm_sec))
        return false;
    if (format->date == DATE_EPOCH) /* strptime has turned it into local time */
        stamp->seconds += midnight_of(stamp->year, stamp->month, stamp->day) - parts.tm_gmtoff;
    return stamp_day_exists(stamp);
}

static bool may_start_at(const struct time_format *format, struct bytes line, size_t at)
{
    char c = line.data[at];
    if (format->whole[0] != '%' && format->whole[0] != ' ')
        return c == format->whole[0];
    return (format->starts_with_digit ? is_digit(c) : g_ascii_isalnum(c)) &&
           !continues_word(line, at);
}

bool time_format_find(const struct time_format *format, struct bytes line, size_t reach,
                      struct stamp *stamp)
{
    for (size_t at = 0; at < MIN(reach, line.len); at++)
        if (may_start_at(format, line, at) && read_at(format, line, at, stamp))
            return true;
    return false;
}
