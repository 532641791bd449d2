#include "rules/field/access_line.h"

#include "rules/base/chunk.h"
#include "rules/base/intern.h"
#include "rules/time/cursor.h"

enum part { HOST, CLIENT, USER, METHOD, PATH, QUERY, PROTOCOL, STATUS, BYTES, REFERER, AGENT };

struct reading {
    struct bytes record;
    const char *const *names;
    struct layout_part *next;
};

void access_reader_init(struct access_reader *reader)
{
    static const char *const names[ACCESS_PART_COUNT] = {
        "host",     "client", "user",  "method",  "path",  "query",
        "protocol", "status", "bytes", "referer", "agent",
    };
    *reader = (struct access_reader){ 0 };
    for (size_t i = 0; i < ACCESS_PART_COUNT; i++)
        reader->names[i] = intern(names[i]);
}

static inline void add(struct reading *reading, enum part part, size_t from, size_t until)
{
    *reading->next++ =
        (struct layout_part){ reading->names[part], bytes_slice(reading->record, from, until) };
}

/* Without a branch, which would often be mispredicted. */
static inline void add_unless_dash(struct reading *reading, enum part part, size_t from,
                                   size_t until)
{
    add(reading, part, from, until);
    reading->next -= (until - from == 1) & (reading->record.data[from] == '-');
}

static inline bool has_at(struct bytes record, size_t at, const char *text)
{
    return at + strlen(text) <= record.len && memcmp(record.data + at, text, strlen(text)) == 0;
}

/* These return the offset behind what they read, or 0. */

static inline size_t read_request(struct reading *reading, size_t method)
{
    struct bytes record = reading->record;
    if (record.len < method + CHUNK_SIZE)
        return 0;
    chunk bytes = chunk_at(record.data + method);
    size_t path = method + __builtin_ctz(~chunk_bits((bytes >= 'A') & (bytes <= 'Z'))) + 1;
    if (path == method + 1 || !has_at(record, path - 1, " /"))
        return 0;
    add(reading, METHOD, method, path - 1);
    size_t end = find_any(record, path, " ?\"\\\n");
    add(reading, PATH, path, end);
    if (has_at(record, end, "?")) {
        size_t query = end + 1;
        end = find_any(record, query, " \"\\\n");
        add(reading, QUERY, query, end);
    }
    const char *text = record.data + end;
    if (record.len < end + strlen(" HTTP/1.1\" ") || !has_at(record, end, " HTTP/") ||
        !is_digit(text[6]) || text[7] != '.' || !is_digit(text[8]) ||
        !has_at(record, end + 9, "\" "))
        return 0;
    add(reading, PROTOCOL, end + 1, end + 9);
    return end + strlen(" HTTP/1.1\" ");
}

static inline size_t read_status_and_size(struct reading *reading, size_t status)
{
    struct bytes record = reading->record;
    size_t size = status + strlen("200 "), from = MIN(status, record.len - CHUNK_SIZE);
    chunk bytes = chunk_at(record.data + from);
    unsigned digits = chunk_bits((bytes >= '0') & (bytes <= '9')) >> (status - from);
    size_t end = size + __builtin_ctz(~digits >> 4);
    if ((digits & 7) != 7 || !has_at(record, status + 3, " ") || end == status + CHUNK_SIZE)
        return 0;
    add(reading, STATUS, status, status + 3);
    if (end == size)
        return has_at(record, size, "-") ? size + 1 : 0;
    add(reading, BYTES, size, end);
    return end;
}

static inline size_t read_quoted(struct reading *reading, enum part part, size_t gap)
{
    if (!has_at(reading->record, gap, " \""))
        return 0;
    size_t end = find_any(reading->record, gap + 2, "\"\\\n");
    if (!has_at(reading->record, end, "\""))
        return 0;
    add_unless_dash(reading, part, gap + 2, end);
    return end + 1;
}

bool access_line_read(struct access_reader *reader, struct bytes record, struct layout_match *match)
{
    struct access_start start;
    if (!access_start_is_timed(record, &start, &reader->memo))
        return false;
    struct reading reading = { record, reader->names, reader->parts };
    if (start.client)
        add(&reading, HOST, 0, start.client - 1);
    add(&reading, CLIENT, start.client, start.user - strlen(" - "));
    add_unless_dash(&reading, USER, start.user, start.time - strlen(" ["));
    size_t at = start.time + ACCESS_TIME_LENGTH;
    if (!has_at(record, at, "] \"") || !(at = read_request(&reading, at + strlen("] \""))) ||
        !(at = read_status_and_size(&reading, at)))
        return false;
    if (has_at(record, at, " \"") &&
        !((at = read_quoted(&reading, REFERER, at)) && (at = read_quoted(&reading, AGENT, at))))
        return false;
    *match = (struct layout_match){ .layout = "access",
                                    .header_len = at,
                                    .parts = reader->parts,
                                    .part_count = reading.next - reader->parts };
    return true;
}
