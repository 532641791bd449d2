#include "rules/time/access_start.h"

#include "rules/base/chunk.h"
#include "rules/time/calendar.h"
#include "rules/time/parts.h"

enum { WINDOW = 3 * CHUNK_SIZE };

/* A bit for each byte that ends a word or makes it an odd one. */
static inline uint64_t word_stops(const char *text)
{
    chunk bytes = chunk_at(text);
    return chunk_bits((bytes <= ',') | (bytes == '=') | (bytes == '['));
}

/* At most WINDOW, which from must not pass. */
static inline size_t word_end(uint64_t stops, size_t from)
{
    return from + __builtin_ctzll((stops | UINT64_C(1) << WINDOW) >> from);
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
    if (line.len < WINDOW + 8 || !may_name_host(text))
        return false;
    uint64_t stops = word_stops(text) | word_stops(text + CHUNK_SIZE) << CHUNK_SIZE |
                     word_stops(text + 2 * CHUNK_SIZE) << 2 * CHUNK_SIZE;
    size_t client = 0, end = word_end(stops, 0);
    if (memcmp(text + end, " - ", 3) != 0) {
        client = end + 1;
        if (end == WINDOW || text[end] != ' ' || text[end - 1] == ':' ||
            !may_name_host(text + client))
            return false;
        end = word_end(stops, client);
    }
    size_t user = end + strlen(" - ");
    if (user > WINDOW || memcmp(text + end, " - ", 3) != 0 || text[end - 1] == ':')
        return false;
    end = word_end(stops, user);
    *start = (struct access_start){ client, user, end + strlen(" [") };
    return end > user && memcmp(text + end, " [", 2) == 0 && text[end - 1] != ':' &&
           start->time + ACCESS_TIME_LENGTH < line.len &&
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
