/* The built-in shapes of timestamp. Each has a number at or just after its start, so the search
 * goes from one run of digits to the next, and the run's length says which shapes are worth trying.
 */
#include "rules/base/chunk.h"
#include "rules/text/log_level.h"
#include "rules/time/access_start.h"
#include "rules/time/calendar.h"
#include "rules/time/lead_in.h"
#include "rules/time/parts.h"

enum { EPOCH_DIGITS = 10 };
/* September 2001, when the count reached ten digits, and 2040. */
#define EARLIEST_EPOCH INT64_C(1000000000)
#define LATEST_EPOCH INT64_C(2208988800)

/* In a file of this size the compiler stops inlining, even the reading of two digits. */
#define FLAT __attribute__((flatten))

/* Reads from the run of digits at the cursor. On failure, cursor and stamp hold rubbish. */
typedef bool shape_reader(struct cursor *cursor, struct stamp *stamp);

static struct bytes text_before(const struct cursor *cursor, const struct stamp *stamp)
{
    return bytes_slice(cursor->line, 0, stamp->start);
}

static int full_year(int short_year)
{
    return short_year + (short_year < 69 ? 2000 : 1900);
}

/* 2024-03-07, with no time: only where it begins a line, since messages are full of dates. */
static bool is_lone_date(const struct cursor *cursor, const struct stamp *stamp)
{
    struct cursor ahead = *cursor;
    if (take_date_time_separator(&ahead) && is_digit(peek(&ahead, 0))) {
        ahead.at += digits_ahead(&ahead);
        if (peek(&ahead, 0) == ':') /* a time that does not exist */
            return false;
    }
    return cursor->at - stamp->start == strlen("2024-03-07") && at_word_end(cursor) &&
           lead_in_is_bare(text_before(cursor, stamp));
}

/* 2024-03-07, 2024/Mar/07, 2024:03:07, 2024 Mar  7, 2024. 3. 7. */
static bool take_year_first_date(struct cursor *cursor, struct stamp *stamp, char *separator)
{
    if (!take_number(cursor, 4, 4, &stamp->year) ||
        !is_among(*separator = peek(cursor, 0), "-/.: "))
        return false;
    cursor->at++;
    bool is_korean = *separator == '.' && take(cursor, ' ');
    if (is_digit(peek(cursor, 0)) ? *separator == ' ' || !take_number(cursor, 1, 2, &stamp->month)
                                  : !take_month_name(cursor, &stamp->month))
        return false;
    if (!take(cursor, *separator))
        return false;
    if (is_korean || *separator == ' ')
        take(cursor, ' ');
    if (!take_number(cursor, 1, 2, &stamp->day))
        return false;
    if (*separator == '.' && peek(cursor, 1) == ' ')
        take(cursor, '.');
    /* Before `Mar 7`, another number would be a process id or a counter. */
    return *separator != ' ' || (stamp->year >= 2000 && stamp->year < 2040);
}

/* 2024-03-07T09:15:00Z, 2024/03/07 09:15:00, 2024-03-07-09.15.00.123456, [2024-03-07] [09:15] */
static bool read_year_first(struct cursor *cursor, struct stamp *stamp)
{
    char separator;
    if (!take_year_first_date(cursor, stamp, &separator))
        return false;
    if (separator == ':' && peek(cursor, 0) == ':') /* an IPv6 address */
        return false;
    struct cursor clock = *cursor;
    struct stamp timed = *stamp;
    if (take_date_time_separator(&clock) &&
        (digits_ahead(&clock) == 6 && clock.at == cursor->at + 1 && is_among(peek(cursor, 0), "T_-")
             ? take_packed_clock(&clock, &timed) && at_word_end(&clock)
             : take_loose_clock(&clock, &timed))) {
        *cursor = clock;
        *stamp = timed;
        return true;
    }
    return is_among(separator, "-/") && is_lone_date(cursor, stamp);
}

/* 2024-03-07 09:15:00 is most of all logs, so its digits are taken from where they must be. */
static FLAT bool read_plain_iso(struct cursor *cursor, struct stamp *stamp)
{
    enum { LENGTH = 19 };
    const char *text = cursor->line.data + cursor->at;
    if (cursor->line.len - cursor->at < LENGTH || text[4] != '-')
        return false;
    static const chunk lowest = { '0', '0', '0', '0', '-', '0', '0', '-',
                                  '0', '0', ' ', '0', '0', ':', '0', '0' };
    static const chunk highest = { '9', '9', '9', '9', '-', '9', '9', '-',
                                   '9', '9', 'T', '9', '9', ':', '9', '9' };
    chunk bytes = chunk_at(text);
    if (chunk_bits((bytes < lowest) | (bytes > highest)) || (text[10] != ' ' && text[10] != 'T') ||
        text[16] != ':' || !is_digit(text[17]) || !is_digit(text[18]))
        return false;
    stamp->year = two_digits(text) * 100 + two_digits(text + 2);
    stamp->month = two_digits(text + 5);
    stamp->day = two_digits(text + 8);
    cursor->at += LENGTH;
    return !is_digit(peek(cursor, 0)) && finish_clock(cursor, stamp, two_digits(text + 11),
                                                      two_digits(text + 14), two_digits(text + 17));
}

static bool take_counted(struct cursor *cursor, const char *chinese, const char *korean, int *value)
{
    if (!take_number(cursor, 1, 4, value) ||
        !(take_text(cursor, chinese) || take_text(cursor, korean)))
        return false;
    take_gap(cursor);
    return true;
}

/* 2024年3月7日 09:15:00, 2024년 3월 7일 목요일 오후 3:15:00 */
static bool read_cjk_date(struct cursor *cursor, struct stamp *stamp)
{
    enum { MAX_WEEKDAY_LENGTH = 12 };
    if (!take_counted(cursor, "年", "년", &stamp->year) ||
        !take_counted(cursor, "月", "월", &stamp->month) ||
        !take_counted(cursor, "日", "일", &stamp->day))
        return false;
    for (size_t end = cursor->at + MAX_WEEKDAY_LENGTH; cursor->at <= end; cursor->at++) {
        struct cursor clock = *cursor;
        if (take_loose_clock(&clock, stamp)) {
            *cursor = clock;
            return true;
        }
        if (!(peek(cursor, 0) & 0x80) && !is_among(peek(cursor, 0), " ()"))
            break;
    }
    return false;
}

static void take_packed_date(struct cursor *cursor, size_t year_digits, struct stamp *stamp)
{
    stamp->year = (int)take_digits(cursor, year_digits);
    stamp->month = (int)take_digits(cursor, 2);
    stamp->day = (int)take_digits(cursor, 2);
    if (year_digits == 2)
        stamp->year = full_year(stamp->year);
}

/* A number says little by itself, so it must begin the line or be called a time. */
static bool is_place_for_number(const struct cursor *cursor, const struct stamp *stamp)
{
    struct bytes before = text_before(cursor, stamp);
    return lead_in_is_bare(before) || lead_in_is_time_key(before);
}

/* 20240307T091500Z, 20240307-09:15:00:123, 20240307 091500 */
static bool read_packed_date(struct cursor *cursor, struct stamp *stamp)
{
    take_packed_date(cursor, 4, stamp);
    bool is_iso = peek(cursor, 0) == 'T';
    if (!take_date_time_separator(cursor))
        return false;
    if (digits_ahead(cursor) != 6)
        return take_clock(cursor, stamp);
    return take_packed_clock(cursor, stamp) && at_word_end(cursor) &&
           (is_iso || is_place_for_number(cursor, stamp));
}

/* 20240307091500, 20240307091500123 */
static bool read_packed_whole(struct cursor *cursor, struct stamp *stamp)
{
    take_packed_date(cursor, 4, stamp);
    return take_packed_clock(cursor, stamp) && at_word_end(cursor) &&
           is_place_for_number(cursor, stamp);
}

/* Old Hadoop and MySQL: 240307 091500, 240307  9:15:00 */
static bool read_short_packed_date(struct cursor *cursor, struct stamp *stamp)
{
    take_packed_date(cursor, 2, stamp);
    if (!take_gap(cursor) || !is_place_for_number(cursor, stamp))
        return false;
    if (digits_ahead(cursor) != 6)
        return take_clock(cursor, stamp);
    return take_packed_clock(cursor, stamp) && at_word_end(cursor);
}

/* I0307 09:15:00.123456, I20240307 09:15:00.123456 */
static bool read_glog(struct cursor *cursor, struct stamp *stamp)
{
    char level = cursor->line.data[--stamp->start];
    size_t digits = digits_ahead(cursor);
    if (!strchr("IWEFD", level) || continues_word(cursor->line, stamp->start) ||
        (digits != 4 && digits != 6 && digits != 8))
        return false;
    take_packed_date(cursor, digits - 4, stamp);
    stamp->date = digits == 4 ? DATE_WITHOUT_YEAR : DATE_WHOLE;
    return take(cursor, ' ') && take_clock(cursor, stamp);
}

/* Four digits; or two after a dash or a slash, as in Mar-27-24, but not the hour of a clock. */
static bool take_year(struct cursor *cursor, char separator, struct stamp *stamp)
{
    if (take_number(cursor, 4, 4, &stamp->year))
        return true;
    if (!is_among(separator, "-/") || digits_ahead(cursor) != 2 ||
        (peek(cursor, 2) == ':' && !(peek(cursor, 5) == ':' && peek(cursor, 8) == ':')))
        return false;
    stamp->year = full_year((int)take_digits(cursor, 2));
    return true;
}

/* The end of `Thu Mar  7 09:15:00 2024` or of `Thu Mar  7 09:15:00 CST 2024`. */
static void take_year_after_clock(struct cursor *cursor, struct stamp *stamp)
{
    struct cursor ahead = *cursor;
    if (peek(&ahead, 0) != ' ' || g_ascii_islower(peek(&ahead, 1))) /* syslog's host, at a glance */
        return;
    struct bytes name = bytes_slice(ahead.line, ahead.at + 1, ahead.at + 1);
    take_unknown_zone(&ahead);
    name.len = ahead.at > cursor->at ? ahead.at - cursor->at - 1 : 0;
    if (is_log_level(name) || !take(&ahead, ' ') || !take_number(&ahead, 4, 4, &stamp->year) ||
        !at_word_end(&ahead) || stamp->year < 1970 || stamp->year > 2099)
        return;
    stamp->date = DATE_WHOLE;
    *cursor = ahead;
    if (!stamp->has_offset)
        take_zone(cursor, stamp);
}

/* What follows the day and the month's name, in either order: a year or none, and the clock. */
static bool take_year_and_clock(struct cursor *cursor, char separator, struct stamp *stamp)
{
    struct cursor ahead = *cursor;
    take(&ahead, ',');
    if (separator != ' ')
        take(&ahead, separator);
    else
        take_gap(&ahead);
    if (take_year(&ahead, separator, stamp)) {
        *cursor = ahead;
        return take_date_time_separator(cursor) && take_loose_clock(cursor, stamp);
    }
    /* In `<34>1 Mar 7 09:15:00` no clock follows `1 Mar`, and the next shape has its turn. */
    take(cursor, ',');
    if (!take_gap(cursor) || !take_clock(cursor, stamp))
        return false;
    stamp->date = DATE_WITHOUT_YEAR;
    take_year_after_clock(cursor, stamp);
    return true;
}

/* 07/Mar/2024:09:15:00 +0000, 07 Mar 2024 09:15:00,123, 07-Mar-24 09:15:00, 07Mar2024 09:15:00 */
static bool read_day_and_month_name(struct cursor *cursor, struct stamp *stamp)
{
    take_number(cursor, 1, 2, &stamp->day);
    take(cursor, '.');
    char separator = is_among(peek(cursor, 0), "/ -") ? cursor->line.data[cursor->at++] : '.';
    if (!take_month_name(cursor, &stamp->month) || !take_year_and_clock(cursor, separator, stamp))
        return false;
    stamp->starts_record = separator == '/' && lead_in_is_client(text_before(cursor, stamp));
    return true;
}

/* Moves the stamp's start back over the month before the day: Mar, Sept., 3月. */
static bool take_month_behind(struct bytes line, struct stamp *stamp, char *separator)
{
    size_t end = stamp->start;
    if (end == 0 || !is_among(*separator = line.data[--end], " -/"))
        return false;
    end -= end > 0 && line.data[end - 1] == ' ';
    end -= end > 0 && line.data[end - 1] == '.';
    size_t start = end;
    while (start > 0 && end - start <= MAX_MONTH_NAME_LENGTH && is_name_byte(line.data[start - 1]))
        start--;
    stamp->start = start;
    if ((stamp->month = month_named(bytes_slice(line, start, end))))
        return *separator == ' ' || !continues_word(line, start);
    while (stamp->start > 0 && is_digit(line.data[stamp->start - 1]))
        stamp->start--;
    return stamp->start < start &&
           take_counted(&(struct cursor){ line, stamp->start }, "月", "월", &stamp->month);
}

/* Mar  7 09:15:00, Mar 07 09:15:00.123456 2024, March 7th, 2024 9:15:00 AM, Mar-27-24 09:15:00 */
static bool read_month_name_and_day(struct cursor *cursor, struct stamp *stamp)
{
    char separator;
    if (!take_number(cursor, 1, 2, &stamp->day))
        return false;
    if (letters_ahead(cursor) == 2 && is_among(peek(cursor, 1), "tdh"))
        cursor->at += 2;
    /* A clock or a year must be near, which spares most numbers the search for a month. */
    if (!is_digit(peek(cursor, 1)) && !is_digit(peek(cursor, 2)))
        return false;
    return take_month_behind(cursor->line, stamp, &separator) &&
           take_year_and_clock(cursor, separator, stamp);
}

static bool level_follows(struct cursor cursor)
{
    return take_gap(&cursor) &&
           is_log_level(bytes_slice(cursor.line, cursor.at, cursor.at + letters_ahead(&cursor)));
}

/* Android's 03-07 09:15:00.123 and Proxifier's [03.07 09:15:00]. Without the milliseconds or the
 * brackets it is some other program's, which may put the day first. */
static bool read_month_and_day(struct cursor *cursor, struct stamp *stamp, char separator)
{
    size_t clock_at = cursor->at;
    if (!take_clock(cursor, stamp))
        return false;
    bool is_known = separator == '-' ? cursor->at - clock_at >= strlen("09:15:00.123")
                                     : separator == '.' && peek(cursor, 0) == ']';
    stamp->date = is_known ? DATE_WITHOUT_YEAR : DATE_AMBIGUOUS;
    return lead_in_is_header(text_before(cursor, stamp));
}

/* 03/07/2024 09:15:00 is left undated even when the day is past the 12th, since a log dated on
 * some days and not on others would be split wrongly without a word. 24/03/07 09:15:00 INFO is the
 * default of Spark and Hadoop, known by its level. */
static bool read_numeric_date(struct cursor *cursor, struct stamp *stamp)
{
    int first, second, third;
    if (!take_number(cursor, 1, 2, &first))
        return false;
    char separator = peek(cursor, 0);
    if (!(take(cursor, '/') || take(cursor, '-') || take(cursor, '.')) ||
        !take_number(cursor, 1, 2, &second) || second < 1 || second > 31)
        return false;
    if (take(cursor, ' ')) {
        stamp->month = first;
        stamp->day = second;
        return read_month_and_day(cursor, stamp, separator);
    }
    if (!take(cursor, separator) || !take_number(cursor, 2, 4, &third))
        return false;
    size_t date_len = cursor->at - stamp->start;
    if (!take_date_time_separator(cursor) || !take_clock(cursor, stamp))
        return false;
    stamp->year = full_year(first);
    stamp->month = second;
    stamp->day = third;
    if (separator != '/' || date_len != strlen("24/03/07") || !level_follows(*cursor) ||
        !stamp_day_exists(stamp))
        stamp->date = DATE_AMBIGUOUS;
    return true;
}

static bool take_date_gap(struct cursor *cursor)
{
    return take(cursor, '/') || take(cursor, '.') || take_date_time_separator(cursor);
}

/* The date of `09:15:00 2024-03-07`, of `09:15:00 07/03/2024`, or of Cisco's
 * `09:15:00.123 UTC Thu Mar 7 2024`. */
static bool take_date_after_clock(struct cursor *cursor, struct stamp *stamp)
{
    struct cursor ahead = *cursor;
    struct stamp dated = *stamp;
    char separator;
    if (!take_date_time_separator(&ahead))
        return false;
    size_t digits = digits_ahead(&ahead);
    dated.date = DATE_WHOLE;
    if (digits == 4) {
        if (!take_year_first_date(&ahead, &dated, &separator))
            return false;
    } else if (digits && is_digit(peek(&ahead, digits + 1))) {
        separator = peek(&ahead, digits);
        dated.date = DATE_AMBIGUOUS;
        if (!is_among(separator, "/-.") || !take_number(&ahead, 1, 2, &dated.day) ||
            !take(&ahead, separator) || !take_number(&ahead, 1, 2, &dated.month) ||
            !take(&ahead, separator) ||
            !take_number(&ahead, separator == '.' ? 4 : 2, 4, &dated.year))
            return false;
    } else {
        if (take_number(&ahead, 1, 2, &dated.day))
            take_date_gap(&ahead);
        if (!take_month_name(&ahead, &dated.month) || !take_date_gap(&ahead) ||
            (!digits && !(take_number(&ahead, 1, 2, &dated.day) && take_date_gap(&ahead))) ||
            !take_number(&ahead, 4, 4, &dated.year))
            return false;
    }
    /* A date with a clock of its own is the message's. */
    struct cursor clock = ahead;
    if (!at_word_end(&ahead) || !stamp_day_exists(&dated) ||
        (take_date_time_separator(&clock) && take_loose_clock(&clock, &(struct stamp){ 0 })))
        return false;
    *cursor = ahead;
    *stamp = dated;
    return true;
}

/* Logback's default, 09:15:00.123. Further into a line it would be a duration or an address. */
static bool read_time_of_day(struct cursor *cursor, struct stamp *stamp)
{
    bool has_two_digits = peek(cursor, 2) == ':';
    stamp->date = DATE_NONE;
    if (stamp->start > MAX_LEAD_IN_LENGTH || peek(cursor, 4 + has_two_digits) != ':' ||
        !is_digit(peek(cursor, 6 + has_two_digits)) ||
        (stamp->start && cursor->line.data[stamp->start - 1] == ':'))
        return false;
    struct bytes before = text_before(cursor, stamp);
    if (!take_clock(cursor, stamp) || !at_word_end(cursor) ||
        (peek(cursor, 0) == ':' && g_ascii_isxdigit(peek(cursor, 1))) || !lead_in_is_header(before))
        return false;
    /* A level or a [thread] comes next in most such logs, and needs no search for a date. */
    struct cursor ahead = *cursor;
    if (!level_follows(ahead) && !(peek(&ahead, 1) == '[' && !is_digit(peek(&ahead, 2)))) {
        if (take_date_after_clock(cursor, stamp))
            return true;
        take_unknown_zone(&ahead);
        if (ahead.at > cursor->at && take_date_after_clock(&ahead, stamp)) {
            *cursor = ahead;
            return true;
        }
    }
    return (has_two_digits || (cursor->line.data[cursor->at - 1] | 0x20) == 'm') &&
           !lead_in_may_hold_date(before);
}

/* Supercomputers' event logs have the epoch among other columns: Blue Gene's and Thunderbird's
 * `LABEL 1117838570 2005.06.03`, Los Alamos's `134681 node-246 unix.hw event 1077804742 1`. */
static bool is_epoch_column(struct bytes before, struct cursor after)
{
    if (before.len == 0 || before.len > MAX_LEAD_IN_LENGTH || before.data[before.len - 1] != ' ' ||
        !take(&after, ' '))
        return false;
    unsigned columns = 0;
    for (size_t i = 0; i < before.len; i++)
        columns += before.data[i] == ' ';
    if (columns == 1)
        return digits_ahead(&after) == 4 && peek(&after, 4) == '.' && peek(&after, 7) == '.';
    struct cursor id = { before, 0 };
    id.at = digits_ahead(&id);
    take(&after, '-');
    return columns == 4 && id.at > 0 && take(&id, ' ') &&
           g_ascii_isalpha(before.data[before.len - 2]) && digits_ahead(&after) == 1 &&
           peek(&after, 1) == ' ';
}

/* 1709802900, with three, six or nine more digits, or with a fraction */
static bool read_epoch(struct cursor *cursor, struct stamp *stamp)
{
    stamp->date = DATE_EPOCH;
    stamp->seconds = take_digits(cursor, EPOCH_DIGITS);
    bool has_point = peek(cursor, 0) == '.' && is_digit(peek(cursor, 1));
    cursor->at += has_point;
    stamp->nanoseconds = take_decimals(cursor);
    if (!has_point && peek(cursor, 0) == '.' && is_digit(peek(cursor, 1))) {
        cursor->at++; /* parts of a millisecond */
        take_decimals(cursor);
    }
    if (stamp->seconds < EARLIEST_EPOCH || stamp->seconds >= LATEST_EPOCH || !at_word_end(cursor))
        return false;
    struct bytes before = text_before(cursor, stamp);
    if (is_place_for_number(cursor, stamp) || (has_point && lead_in_is_header(before)))
        return true;
    stamp->starts_record = is_epoch_column(before, *cursor);
    return stamp->starts_record;
}

/* The TAI64N label of daemontools, runit and s6: @4000000065e9859e075bcd15. Like their own
 * readers, it takes TAI to be ten seconds ahead. */
static bool read_tai64n(struct cursor *cursor, struct stamp *stamp)
{
    enum { LEAD = 10, HEX_DIGITS = 8 };
    int64_t parts[2] = { 0 };
    stamp->start--;
    if (!take_text(cursor, "40000000"))
        return false;
    for (size_t i = 0; i < 2 * HEX_DIGITS; i++, cursor->at++) {
        if (!g_ascii_isxdigit(peek(cursor, 0)))
            return false;
        parts[i / HEX_DIGITS] = parts[i / HEX_DIGITS] * 16 + g_ascii_xdigit_value(peek(cursor, 0));
    }
    stamp->date = DATE_EPOCH;
    stamp->seconds = parts[0] - LEAD;
    stamp->nanoseconds = (int32_t)(parts[1] % NANOSECONDS);
    return parts[1] < NANOSECONDS && at_word_end(cursor);
}

static inline bool try_shape(shape_reader *read, struct cursor cursor, struct stamp *stamp)
{
    *stamp = (struct stamp){ .start = cursor.at };
    if (!read(&cursor, stamp) || !stamp_day_exists(stamp))
        return false;
    stamp->end = cursor.at;
    return true;
}

static bool read_stamp(struct cursor cursor, size_t digits, struct stamp *stamp)
{
    if (continues_word(cursor.line, cursor.at))
        return g_ascii_isupper(cursor.line.data[cursor.at - 1])
                   ? try_shape(read_glog, cursor, stamp)
                   : digits <= 2 &&
                         g_ascii_isalpha(cursor.line.data[cursor.at - 2 + (cursor.at < 2)]) &&
                         try_shape(read_month_name_and_day, cursor, stamp);
    if (cursor.at == 1 && cursor.line.data[0] == '@' && try_shape(read_tai64n, cursor, stamp))
        return true;
    switch (digits) {
    case 1:
    case 2:
        if (peek(&cursor, digits) == ':')
            return try_shape(read_time_of_day, cursor, stamp);
        if (is_name_byte(peek(&cursor, digits + 1 + (peek(&cursor, digits) == '.'))))
            return try_shape(read_day_and_month_name, cursor, stamp) ||
                   (is_name_byte(peek(&cursor, digits)) &&
                    try_shape(read_month_name_and_day, cursor, stamp));
        return (cursor.at > 2 && try_shape(read_month_name_and_day, cursor, stamp)) ||
               try_shape(read_numeric_date, cursor, stamp);
    case 4:
        return try_shape(read_plain_iso, cursor, stamp) ||
               try_shape(read_year_first, cursor, stamp) || try_shape(read_cjk_date, cursor, stamp);
    case 6:
        return try_shape(read_short_packed_date, cursor, stamp);
    case 8:
        return try_shape(read_packed_date, cursor, stamp);
    case 14:
    case 17:
        return try_shape(read_packed_whole, cursor, stamp);
    case EPOCH_DIGITS:
    case EPOCH_DIGITS + 3:
    case EPOCH_DIGITS + 6:
    case EPOCH_DIGITS + 9:
        return try_shape(read_epoch, cursor, stamp);
    default:
        return false;
    }
}

static __attribute__((noinline)) bool search(struct bytes line, size_t reach, struct stamp *stamp)
{
    for (size_t at = 0; at < reach; at++) {
        if (!is_digit(line.data[at]))
            continue;
        struct cursor cursor = { line, at };
        size_t digits = digits_ahead(&cursor);
        if (read_stamp(cursor, digits, stamp))
            return true;
        /* The rest of an address or a version begins no stamp. */
        for (at += digits; at + 1 < reach && line.data[at] == '.' && is_digit(line.data[at + 1]);)
            while (++at < reach && is_digit(line.data[at]))
                continue;
    }
    return false;
}

/* `Mar  7 09:15:00 host` at a line's start is most of the rest, and is taken from where it must be.
 */
static FLAT bool read_plain_syslog(struct cursor *cursor, struct stamp *stamp)
{
    enum { LENGTH = 15 };
    const char *text = cursor->line.data;
    if (cursor->line.len < LENGTH + 2 || text[3] != ' ' || text[6] != ' ' || text[9] != ':' ||
        text[12] != ':' || text[LENGTH] != ' ' || !g_ascii_islower(text[LENGTH + 1]) ||
        is_among(text[LENGTH + 1], "ap"))
        return false;
    bool all_digits = true;
    stamp->date = DATE_WITHOUT_YEAR;
    stamp->day = pair_at((const char[]){ text[4] == ' ' ? '0' : text[4], text[5] }, &all_digits);
    int hour = pair_at(text + 7, &all_digits);
    int minute = pair_at(text + 10, &all_digits);
    int second = pair_at(text + 13, &all_digits);
    cursor->at = LENGTH;
    return all_digits && (stamp->month = month_named(bytes_slice(cursor->line, 0, 3))) &&
           stamp_set_clock(stamp, hour, minute, second);
}

bool stamp_find(struct bytes line, size_t reach, struct stamp *stamp)
{
    struct cursor start = { line, 0 };
    if (is_digit(peek(&start, 0)) ? reach && try_shape(read_plain_iso, start, stamp)
                                  : reach > 5 && try_shape(read_plain_syslog, start, stamp))
        return true;
    struct access_start access;
    if (access_start_find(line, &access) && access.time < reach &&
        access_stamp_read(line, access.time, stamp))
        return true;
    return search(line, MIN(reach, line.len), stamp);
}
