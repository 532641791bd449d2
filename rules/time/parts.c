#include "rules/time/parts.h"

#include "rules/time/calendar.h"

enum { MAX_ZONE_HOURS = 14, A_LEAP_YEAR = 2000, FIRST_YEAR = 1900, LAST_YEAR = 2999 };

/* The position, from 1, of the name that word spells out or cuts to three letters; else 0. */
static int position_of(struct bytes word, const char names[][10], int count)
{
    if (word.len < 3 || word.len >= sizeof *names)
        return 0;
    const char lower[] = { word.data[0] | 0x20, word.data[1] | 0x20, word.data[2] | 0x20 };
    for (int i = 0; i < count; i++) {
        if (memcmp(names[i], lower, sizeof lower) != 0)
            continue;
        bool fits = word.len == 3 || (names[i][word.len] == '\0' &&
                                      g_ascii_strncasecmp(names[i], word.data, word.len) == 0);
        return fits ? i + 1 : 0;
    }
    return 0;
}

int month_named(struct bytes word)
{
    static const char months[][10] = { "january",   "february", "march",    "april",
                                       "may",       "june",     "july",     "august",
                                       "september", "october",  "november", "december" };
    return position_of(word, months, G_N_ELEMENTS(months));
}

bool is_weekday(struct bytes word)
{
    static const char days[][10] = { "monday", "tuesday",  "wednesday", "thursday",
                                     "friday", "saturday", "sunday" };
    return position_of(word, days, G_N_ELEMENTS(days)) > 0;
}

bool stamp_set_clock(struct stamp *stamp, int hour, int minute, int second)
{
    if (hour > 23 || minute > 59 || second > 60)
        return false;
    if (second == 60) { /* a leap second stays in its own minute and day */
        second = 59;
        stamp->nanoseconds = NANOSECONDS - 1;
    }
    stamp->seconds = hour * HOUR + minute * MINUTE + second;
    return true;
}

bool stamp_day_exists(const struct stamp *stamp)
{
    if (stamp->date == DATE_WITHOUT_YEAR)
        return day_exists(A_LEAP_YEAR, stamp->month, stamp->day);
    return stamp->date != DATE_WHOLE || (stamp->year >= FIRST_YEAR && stamp->year <= LAST_YEAR &&
                                         day_exists(stamp->year, stamp->month, stamp->day));
}

/* Hours alone, as in +08, could be any number; so the caller says where they will do. */
static bool take_offset(struct cursor *cursor, size_t fewest_digits, int32_t *offset)
{
    struct cursor ahead = *cursor;
    int sign = take(&ahead, '+') ? 1 : take(&ahead, '-') ? -1 : 0;
    if (!sign)
        return false;
    size_t digits = digits_ahead(&ahead);
    if (digits != 1 && digits != 2 && digits != 4)
        return false;
    int hours = (int)take_digits(&ahead, MIN(digits, 2)), minutes = 0;
    if (digits == 4 || (peek(&ahead, 0) == ':' && is_digit(peek(&ahead, 1)))) {
        take(&ahead, ':');
        if (!take_number(&ahead, 2, 2, &minutes))
            return false;
    } else if (digits < fewest_digits) {
        return false;
    }
    if (hours > MAX_ZONE_HOURS || minutes > 45 || minutes % 15 || !at_word_end(&ahead))
        return false;
    *offset = sign * (hours * HOUR + minutes * MINUTE);
    *cursor = ahead;
    return true;
}

/* Names that tzdata gives to two zones, as CST, IST and BST, and English words are left out. */
static bool take_zone_name(struct cursor *cursor, struct stamp *stamp)
{
    static const struct {
        char name[5];
        int minutes;
    } zones[] = {
        { "CET", 60 },   { "CEST", 120 },  { "EET", 120 },   { "EEST", 180 }, { "MSK", 180 },
        { "JST", 540 },  { "KST", 540 },   { "HKT", 480 },   { "SGT", 480 },  { "PKT", 300 },
        { "WIB", 420 },  { "WITA", 480 },  { "SAST", 120 },  { "IDT", 180 },  { "EST", -300 },
        { "EDT", -240 }, { "CDT", -300 },  { "MST", -420 },  { "MDT", -360 }, { "PST", -480 },
        { "PDT", -420 }, { "AKST", -540 }, { "AKDT", -480 }, { "HST", -600 }, { "ADT", -180 },
        { "NST", -210 }, { "NDT", -150 },  { "AWST", 480 },  { "ACST", 570 }, { "ACDT", 630 },
        { "AEST", 600 }, { "AEDT", 660 },  { "NZST", 720 },  { "NZDT", 780 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(zones); i++) {
        struct cursor ahead = *cursor;
        if (zones[i].name[0] != peek(cursor, 0) || !take_text(&ahead, zones[i].name) ||
            !at_word_end(&ahead))
            continue;
        stamp->zone_name = zones[i].name;
        stamp->utc_offset = zones[i].minutes * MINUTE;
        *cursor = ahead;
        return true;
    }
    return false;
}

void take_zone(struct cursor *cursor, struct stamp *stamp)
{
    struct cursor ahead = *cursor;
    bool spaced = take(&ahead, ' ');
    if (take_text(&ahead, "UTC") || take_text(&ahead, "GMT")) {
        if (!take_offset(&ahead, 1, &stamp->utc_offset) && !at_word_end(&ahead))
            return;
    } else if (!spaced && (take(&ahead, 'Z') || take(&ahead, 'z'))) {
        if (g_ascii_isalpha(peek(&ahead, 0)))
            return;
    } else if (!take_offset(&ahead, spaced ? 4 : 2, &stamp->utc_offset) &&
               !(spaced && take_zone_name(&ahead, stamp))) {
        return;
    }
    stamp->has_offset = true;
    *cursor = ahead;
}

static void take_fraction(struct cursor *cursor, struct stamp *stamp)
{
    char point = peek(cursor, 0);
    if (!is_digit(peek(cursor, 1)))
        return;
    struct cursor ahead = { cursor->line, cursor->at + 1 };
    int milliseconds;
    if (point == '.' || point == ',')
        stamp->nanoseconds = take_decimals(&ahead);
    else if (point == ':' && take_number(&ahead, 1, 3, &milliseconds))
        stamp->nanoseconds = milliseconds * (NANOSECONDS / 1000);
    else
        return;
    cursor->at = ahead.at;
}

/* Might AM, PM, a zone, or the space that Java puts before PM come next? */
static bool may_follow_clock(const struct cursor *cursor)
{
    size_t gap = peek(cursor, 0) == ' ';
    char c = peek(cursor, gap), third = peek(cursor, gap + 2);
    int lower = c | 0x20;
    return c == '+' || c == '-' || lower == 'z' || lower == 'a' || lower == 'p' || c == 'U' ||
           c == '\xe2' || third == 'T' || third == 'K' || c == 'W' || peek(cursor, gap + 3) == 'T';
}

/* The hour out of 24, given any AM or PM that follows. */
static int take_half_of_day(struct cursor *cursor, int hour)
{
    size_t gap = peek(cursor, 0) == ' ';
    if (peek(cursor, gap) == '\xe2') { /* Java 20 and later put a narrow no-break space here */
        struct cursor ahead = *cursor;
        gap = take_text(&ahead, "\u202f") ? ahead.at - cursor->at : gap;
    }
    int half = peek(cursor, gap) | 0x20;
    if ((half != 'a' && half != 'p') || (peek(cursor, gap + 1) | 0x20) != 'm' || hour < 1 ||
        hour > 12)
        return hour;
    struct cursor ahead = { cursor->line, cursor->at + gap + 2 };
    if (!at_word_end(&ahead))
        return hour;
    *cursor = ahead;
    return hour % 12 + (half == 'p' ? 12 : 0);
}

bool finish_clock(struct cursor *cursor, struct stamp *stamp, int hour, int minute, int second)
{
    take_fraction(cursor, stamp);
    /* Most lines go on with a level or a bracket, which this rules out at a glance. */
    if (may_follow_clock(cursor)) {
        hour = take_half_of_day(cursor, hour);
        take_zone(cursor, stamp);
    }
    return stamp_set_clock(stamp, hour, minute, second);
}

static bool take_parted_clock(struct cursor *cursor, struct stamp *stamp, bool loose)
{
    int hour, minute, second = 0;
    if (!take_number(cursor, 1, 2, &hour))
        return false;
    char separator = peek(cursor, 0);
    if (separator != ':' && !(loose && (separator == '.' || separator == '-')))
        return false;
    cursor->at++;
    size_t fewest = separator == ':' ? 1 : 2, minute_at = cursor->at;
    if (!take_number(cursor, fewest, 2, &minute))
        return false;
    if (peek(cursor, 0) == separator && is_digit(peek(cursor, 1))) {
        cursor->at++;
        if (!take_number(cursor, fewest, 2, &second))
            return false;
    } else if (!loose || separator != ':' || cursor->at - minute_at != 2) {
        return false;
    }
    return finish_clock(cursor, stamp, hour, minute, second);
}

bool take_clock(struct cursor *cursor, struct stamp *stamp)
{
    return take_parted_clock(cursor, stamp, false);
}

bool take_loose_clock(struct cursor *cursor, struct stamp *stamp)
{
    return take_parted_clock(cursor, stamp, true);
}

bool take_packed_clock(struct cursor *cursor, struct stamp *stamp)
{
    int packed = (int)take_digits(cursor, 6);
    stamp->nanoseconds = take_decimals(cursor);
    return finish_clock(cursor, stamp, packed / 10000, packed / 100 % 100, packed % 100);
}
