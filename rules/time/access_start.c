#include "rules/time/access_start.h"

#include "rules/base/chunk.h"
#include "rules/time/calendar.h"
#include "rules/time/parts.h"

enum { WINDOW = 4 * CHUNK_SIZE };

/* A bit for each byte that ends a word or makes it an odd one. */
static inline uint64_t word_stops(const char *text)
{
    chunk bytes = chunk_at(text);
    return chunk_bits((bytes <= '"') | (bytes == ',') | (bytes == '=') | (bytes == '['));
}

/* Takes the next stop, and returns the offset behind it; 0 unless it is a space after a word. */
static inline size_t after_word(const char *text, size_t word, uint64_t *stops)
{
    size_t end = __builtin_ctzll(*stops | UINT64_C(1) << (WINDOW - 1));
    *stops &= *stops - 1;
    return end > word && text[end] == ' ' && text[end - 1] != ':' ? end + 1 : 0;
}

/* A name or an address, but no time. */
static inline bool may_name_host(const char *text)
{
    return is_digit(text[0])
               ? (text[1] == '.') | (text[2] == '.') | (text[3] == '.') | (text[4] == ':')
               : g_ascii_isalpha(text[0]) || text[0] == ':';
}

bool access_start_find(struct bytes line, struct access_start *start)
{
    const char *text = line.data;
    if (line.len <= WINDOW + 4 || !may_name_host(text))
        return false;
    uint64_t stops = word_stops(text) | word_stops(text + CHUNK_SIZE) << CHUNK_SIZE;
    if (stops && text[__builtin_ctzll(stops)] != ' ')
        return false;
    if (!chunk_bits((chunk_at(text) == '[') | (chunk_at(text + CHUNK_SIZE) == '[')))
        stops |= word_stops(text + 2 * CHUNK_SIZE) << 2 * CHUNK_SIZE |
                 word_stops(text + 3 * CHUNK_SIZE) << 3 * CHUNK_SIZE;
    size_t dash = after_word(text, 0, &stops);
    start->client = 0;
    if (dash && text[dash] != '-') {
        start->client = dash;
        dash = may_name_host(text + dash) ? after_word(text, dash, &stops) : 0;
    }
    if (!dash || text[dash] != '-' || (start->user = after_word(text, dash, &stops)) != dash + 2)
        return false;
    size_t bracket = after_word(text, start->user, &stops);
    start->time = bracket + 1;
    return bracket && text[bracket] == '[' && start->time + ACCESS_TIME_LENGTH < line.len &&
           text[start->time + ACCESS_TIME_LENGTH] == ']';
}

bool access_stamp_read(struct bytes line, size_t time, struct stamp *stamp)
{
    enum { MAX_USUAL_HOURS = 14 };
    const char *text = line.data + time;
    if (text[2] != '/' || text[6] != '/' || text[11] != ':' || text[14] != ':' || text[17] != ':' ||
        text[20] != ' ' || !is_among(text[21], "+-") || !g_ascii_isalpha(text[3]) ||
        !g_ascii_isalpha(text[4]) || !g_ascii_isalpha(text[5]))
        return false;
    bool all_digits = true;
    int hour = pair_at(text + 12, &all_digits);
    int minute = pair_at(text + 15, &all_digits);
    int second = pair_at(text + 18, &all_digits);
    int zone_hours = pair_at(text + 22, &all_digits);
    int zone_minutes = pair_at(text + 24, &all_digits);
    *stamp = (struct stamp){
        .start = time,
        .end = time + ACCESS_TIME_LENGTH,
        .month = month_named((struct bytes){ text + 3, 3 }),
        .utc_offset = (text[21] == '-' ? -1 : 1) * (zone_hours * HOUR + zone_minutes * MINUTE),
        .has_offset = true,
        .starts_record = true,
    };
    stamp->day = pair_at(text, &all_digits);
    stamp->year = pair_at(text + 7, &all_digits) * 100;
    stamp->year += pair_at(text + 9, &all_digits);
    return all_digits && zone_hours <= MAX_USUAL_HOURS && zone_minutes <= 45 &&
           zone_minutes % 15 == 0 && stamp->month && stamp_set_clock(stamp, hour, minute, second) &&
           stamp_day_exists(stamp);
}
