#include "rules/time/parts.h"

#include "rules/time/calendar.h"

enum {
    MAX_ZONE_HOURS = 14,
    MAX_OFFSET_HOURS = 18,
    A_LEAP_YEAR = 2000,
    FIRST_YEAR = 1900,
    LAST_YEAR = 2999
};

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

/* As Java and the C library shorten them in French, German, Spanish, Portuguese, Italian and Dutch,
 * and as Java writes them in Chinese. */
static int foreign_month_named(struct bytes word)
{
    static const char *const months[] = {
        " janv ene gen jän 一月 ",
        " févr fév fevr fev 二月 ",
        " mars mär märz mrz mrt 三月 ",
        " avr avril abr 四月 ",
        " mai mag mei 五月 ",
        " juin juni giu 六月 ",
        " juil juli lug 七月 ",
        " août aout ago 八月 ",
        " sept set 九月 ",
        " okt ott out 十月 ",
        " 十一月 ",
        " déc dez dic 十二月 ",
    };
    char spaced[MAX_MONTH_NAME_LENGTH + 3] = " ";
    if (word.len < 3 || word.len > MAX_MONTH_NAME_LENGTH)
        return 0;
    for (size_t i = 0; i < word.len; i++)
        spaced[i + 1] = g_ascii_tolower(word.data[i]);
    spaced[word.len + 1] = ' ';
    for (size_t i = 0; i < G_N_ELEMENTS(months); i++)
        if (strstr(months[i], spaced))
            return (int)i + 1;
    return 0;
}

int month_named(struct bytes word)
{
    static const char months[][10] = { "january",   "february", "march",    "april",
                                       "may",       "june",     "july",     "august",
                                       "september", "october",  "november", "december" };
    int month = position_of(word, months, G_N_ELEMENTS(months));
    return month ? month : foreign_month_named(word);
}

bool take_month_name(struct cursor *cursor, int *month)
{
    size_t len = 0;
    while (len <= MAX_MONTH_NAME_LENGTH && is_name_byte(peek(cursor, len)))
        len++;
    *month = month_named(bytes_slice(cursor->line, cursor->at, cursor->at + len));
    cursor->at += len;
    if (peek(cursor, 0) == '.' && !is_digit(peek(cursor, 1)))
        cursor->at++;
    return *month;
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

/* ` +09` and ` -03` are zones, as PostgreSQL and `date` write them; ` -12 degrees` is not. */
static bool spaced_hours_are_zone(struct cursor after, int hours)
{
    if (hours < 10 || !take(&after, ' '))
        return true;
    after.at += letters_ahead(&after);
    return !g_ascii_islower(after.line.data[after.at - 1]) || peek(&after, 0) == '@';
}

static bool address_follows(struct cursor at_colon)
{
    at_colon.at++;
    size_t digits = digits_ahead(&at_colon);
    return peek(&at_colon, digits) == '.' && is_digit(peek(&at_colon, digits + 1));
}

enum offset_place { AFTER_CLOCK, AFTER_SPACE, AFTER_UTC };

static bool take_offset(struct cursor *cursor, enum offset_place place, int32_t *offset)
{
    struct cursor ahead = *cursor;
    int sign = take(&ahead, '+') ? 1 : take(&ahead, '-') ? -1 : 0;
    size_t digits = digits_ahead(&ahead);
    if (!sign || (digits != 1 && digits != 2 && digits != 4))
        return false;
    int hours = (int)take_digits(&ahead, MIN(digits, 2)), minutes = 0;
    /* PostgreSQL's prefix %t:%r gives +09:10.0.0.1, whose 10 are no minutes. */
    bool has_colon = digits < 4 && peek(&ahead, 0) == ':' && is_digit(peek(&ahead, 1)) &&
                     !address_follows(ahead);
    if (digits == 4 || has_colon) {
        take(&ahead, ':');
        if (!take_number(&ahead, 2, 2, &minutes))
            return false;
    } else if (place != AFTER_UTC &&
               (digits == 1 || (place == AFTER_SPACE && !spaced_hours_are_zone(ahead, hours)))) {
        return false;
    }
    /* A minus may be a dash before a process id or the end of a period, so after it only the
     * offsets of today's zones count. */
    bool is_usual = hours <= MAX_ZONE_HOURS && minutes % 15 == 0;
    bool is_plainly_offset = (sign > 0 && (digits == 4 || has_colon)) || (has_colon && hours == 0);
    if (hours > MAX_OFFSET_HOURS || minutes > 59 || !(is_usual || is_plainly_offset) ||
        !at_word_end(&ahead))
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

bool take_bare_zone(struct cursor *cursor, struct stamp *stamp, bool after_space)
{
    struct cursor ahead = *cursor;
    if (take_text(&ahead, "UTC") || take_text(&ahead, "GMT")) {
        if (!take_offset(&ahead, AFTER_UTC, &stamp->utc_offset) && !at_word_end(&ahead))
            return false;
    } else if (!after_space && (take(&ahead, 'Z') || take(&ahead, 'z'))) {
        if (g_ascii_isalpha(peek(&ahead, 0)))
            return false;
    } else if (!take_offset(&ahead, after_space ? AFTER_SPACE : AFTER_CLOCK, &stamp->utc_offset) &&
               !take_zone_name(&ahead, stamp)) {
        return false;
    }
    stamp->has_offset = true;
    *cursor = ahead;
    return true;
}

void take_zone(struct cursor *cursor, struct stamp *stamp)
{
    struct cursor ahead = *cursor;
    bool after_space = take(&ahead, ' ');
    if (take_bare_zone(&ahead, stamp, after_space))
        *cursor = ahead;
}

void take_unknown_zone(struct cursor *cursor)
{
    size_t capitals = 0;
    while (capitals <= 5 && g_ascii_isupper(peek(cursor, 1 + capitals)))
        capitals++;
    if (peek(cursor, 0) == ' ' && capitals >= 3 && capitals <= 5 &&
        peek(cursor, 1 + capitals) == ' ')
        cursor->at += 1 + capitals;
}

static void take_fraction(struct cursor *cursor, struct stamp *stamp)
{
    const char *text = cursor->line.data + cursor->at;
    char point = peek(cursor, 0);
    if (!is_digit(peek(cursor, 1)))
        return;
    if (is_among(point, ".,") && cursor->at + 4 < cursor->line.len && is_digit(text[2]) &&
        is_digit(text[3]) && !is_digit(text[4])) { /* most logs have milliseconds */
        stamp->nanoseconds = (two_digits(text + 1) * 10 + text[3] - '0') * (NANOSECONDS / 1000);
        cursor->at += 4;
        return;
    }
    struct cursor ahead = { cursor->line, cursor->at + 1 };
    int milliseconds;
    if (point == '.' || point == ',' || (point == ':' && digits_ahead(&ahead) == 6))
        stamp->nanoseconds = take_decimals(&ahead);
    else if (point == ':' && take_number(&ahead, 1, 3, &milliseconds))
        stamp->nanoseconds = milliseconds * (NANOSECONDS / 1000);
    else
        return;
    cursor->at = ahead.at;
}

enum half_of_day { HALF_UNKNOWN, HALF_MORNING, HALF_AFTERNOON };

/* The Chinese, Japanese and Korean marks, which may stand before the clock or after it. */
static enum half_of_day take_asian_half(struct cursor *cursor)
{
    static const char *const marks[] = { "上午", "下午", "午前", "午後",
                                         "오전", "오후", "凌晨", "晚上" };
    for (size_t i = 0; peek(cursor, 0) & 0x80 && i < G_N_ELEMENTS(marks); i++)
        if (take_text(cursor, marks[i]))
            return i % 2 ? HALF_AFTERNOON : HALF_MORNING;
    return HALF_UNKNOWN;
}

/* Java 20 and later put a no-break space where others put a plain one. */
static bool take_any_space(struct cursor *cursor)
{
    return take(cursor, ' ') || take_text(cursor, "\u202f") || take_text(cursor, "\u00a0");
}

/* PM, p.m., p. m., 下午 */
static enum half_of_day take_half_of_day(struct cursor *cursor)
{
    struct cursor ahead = *cursor;
    take_any_space(&ahead);
    enum half_of_day half = take_asian_half(&ahead);
    int letter = peek(&ahead, 0) | 0x20;
    if (!half && (letter == 'a' || letter == 'p')) {
        ahead.at++;
        bool has_dots = take(&ahead, '.');
        if (has_dots)
            take_any_space(&ahead);
        if ((take(&ahead, 'm') || take(&ahead, 'M')) &&
            (has_dots ? take(&ahead, '.') : at_word_end(&ahead)))
            half = letter == 'p' ? HALF_AFTERNOON : HALF_MORNING;
    } else if (peek(&ahead, 0) & 0x80) { /* a message that begins with that word */
        half = HALF_UNKNOWN;
    }
    if (half)
        *cursor = ahead;
    return half;
}

static int hour_of_24(int hour, enum half_of_day half)
{
    return half && hour <= 12 ? hour % 12 + (half == HALF_AFTERNOON ? 12 : 0) : hour;
}

/* GMT, CEST, MSK, UTC, WIB and WITA, but no level. */
static bool may_name_zone(const struct cursor *cursor, size_t at)
{
    return is_among(peek(cursor, at + 2), "TKC") || peek(cursor, at + 3) == 'T' ||
           peek(cursor, at + 1) == 'I';
}

bool finish_clock(struct cursor *cursor, struct stamp *stamp, int hour, int minute, int second)
{
    take_fraction(cursor, stamp);
    /* Most lines go on with a level or a bracket, which this rules out at a glance. */
    size_t gap = peek(cursor, 0) == ' ';
    char next = peek(cursor, gap);
    bool may_be_half = is_among(next, "aApP") || next & 0x80;
    if (may_be_half && hour >= 1 && hour <= 12)
        hour = hour_of_24(hour, take_half_of_day(cursor));
    if (may_be_half || is_among(next, "+-Zz") ||
        (g_ascii_isupper(next) && may_name_zone(cursor, gap)))
        take_zone(cursor, stamp);
    return stamp_set_clock(stamp, hour, minute, second);
}

/* The rest of 9时15分00秒, 9時15分 or 9시 15분 00초. */
static bool take_asian_clock(struct cursor *cursor, struct stamp *stamp, int hour)
{
    int minute, second = 0;
    if (!take_text(cursor, "时") && !take_text(cursor, "時") && !take_text(cursor, "시"))
        return false;
    take(cursor, ' ');
    if (!take_number(cursor, 1, 2, &minute) ||
        !(take_text(cursor, "分") || take_text(cursor, "분")))
        return false;
    struct cursor ahead = *cursor;
    take(&ahead, ' ');
    if (take_number(&ahead, 1, 2, &second) && (take_text(&ahead, "秒") || take_text(&ahead, "초")))
        *cursor = ahead;
    else
        second = 0;
    return finish_clock(cursor, stamp, hour, minute, second);
}

static bool take_parted_clock(struct cursor *cursor, struct stamp *stamp, bool loose)
{
    int hour, minute, second = 0;
    const char *text = cursor->line.data + cursor->at;
    if (peek(cursor, 7) && text[2] == ':' && text[5] == ':' && !is_digit(peek(cursor, 8))) {
        bool all_digits = true;
        hour = pair_at(text, &all_digits);
        minute = pair_at(text + 3, &all_digits);
        second = pair_at(text + 6, &all_digits);
        if (all_digits) {
            cursor->at += strlen("09:15:00");
            return finish_clock(cursor, stamp, hour, minute, second);
        }
        second = 0;
    }
    enum half_of_day half = take_asian_half(cursor);
    if (half)
        take(cursor, ' ');
    if (!take_number(cursor, 1, 2, &hour))
        return false;
    hour = hour_of_24(hour, half);
    char separator = peek(cursor, 0);
    if (separator != ':' && !(loose && (separator == '.' || separator == '-')))
        return take_asian_clock(cursor, stamp, hour);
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

bool take_date_time_separator(struct cursor *cursor)
{
    enum { MAX_SEPARATOR_LENGTH = 16 };
    size_t start = cursor->at;
    if (is_among(peek(cursor, 0), "Tt :") && is_digit(peek(cursor, 1))) {
        cursor->at++;
        return true;
    }
    while (cursor->at - start < MAX_SEPARATOR_LENGTH) {
        struct bytes word =
            bytes_slice(cursor->line, cursor->at, cursor->at + letters_ahead(cursor));
        if (is_among(peek(cursor, 0), " _-:,|\t[]()\"=@;"))
            cursor->at++;
        else if (bytes_equal(word, bytes_of("at")) || bytes_equal(word, bytes_of("time")) ||
                 is_weekday(word))
            cursor->at += word.len;
        else
            break;
    }
    return cursor->at > start;
}

bool take_packed_clock(struct cursor *cursor, struct stamp *stamp)
{
    int packed = (int)take_digits(cursor, 6);
    stamp->nanoseconds = take_decimals(cursor);
    return finish_clock(cursor, stamp, packed / 10000, packed / 100 % 100, packed % 100);
}
