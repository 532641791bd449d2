#include "rules/field/layout_start.h"

#include "rules/field/layout_matcher.h"
#include "rules/text/stack_trace.h"
#include "rules/time/access_start.h"
#include "rules/time/cursor.h"
#include "rules/time/lead_in.h"

enum { MAX_CONTAINER_NAME_LENGTH = 128, MAX_SYSLOG_SENDER_LENGTH = 128 };

struct start_finder {
    struct layout_matcher *layouts;
    struct time_reader *reader;
    bool has_own, has_time_match, fields_start;
    struct access_memo access_memo;
};

struct start_finder *start_finder_new(const struct layout_list *own,
                                      const struct time_settings *time, bool fields_start)
{
    struct start_finder *finder = g_new(struct start_finder, 1);
    *finder = (struct start_finder){ .layouts = layout_matcher_new(own),
                                     .reader = time_reader_new(time),
                                     .has_own = own && own->count,
                                     .has_time_match = time->match,
                                     .fields_start = fields_start };
    return finder;
}

void start_finder_free(struct start_finder *finder)
{
    if (!finder)
        return;
    layout_matcher_free(finder->layouts);
    time_reader_free(finder->reader);
    g_free(finder);
}

size_t compose_prefix_length(struct bytes line, struct bytes *name)
{
    struct cursor cursor = { { line.data, MIN(line.len, MAX_CONTAINER_NAME_LENGTH) }, 0 };
    if (!g_ascii_isalnum(peek(&cursor, 0)) || !memchr(line.data, '|', cursor.line.len))
        return 0;
    while (g_ascii_isalnum(peek(&cursor, 0)) || is_among(peek(&cursor, 0), "_.-"))
        cursor.at++;
    *name = bytes_slice(line, 0, cursor.at);
    while (take(&cursor, ' '))
        continue;
    if (cursor.at == name->len || !take(&cursor, '|'))
        return 0;
    return take(&cursor, ' ') || cursor.at == line.len || peek(&cursor, 0) == '\033' ? cursor.at
                                                                                     : 0;
}

bool compose_name_is_numbered(struct bytes name)
{
    size_t end = name.len;
    while (end > 0 && is_digit(name.data[end - 1]))
        end--;
    return end > 1 && end < name.len && is_among(name.data[end - 1], "-_") &&
           !is_digit(name.data[0]);
}

static bool is_lone(struct bytes line, char brace)
{
    while (line.len && line.data[line.len - 1] == ' ')
        line.len--;
    return line.len == 1 && line.data[0] == brace;
}

/* The message of a syslog line, and in *sender its `host program[pid]: `. Else absent. */
static struct bytes syslog_message(struct bytes line, const struct stamp *stamp,
                                   struct bytes *sender)
{
    struct bytes rest = bytes_slice(line, stamp->end, line.len);
    const char *colon = memchr(rest.data, ':', MIN(rest.len, MAX_SYSLOG_SENDER_LENGTH));
    if (!colon)
        return (struct bytes){ 0 };
    *sender = bytes_slice(rest, 0, colon + 1 - rest.data);
    return bytes_slice(rest, MIN(sender->len + 1, rest.len), rest.len);
}

static bool goes_on_with_trace(struct start_finder *finder, struct bytes line,
                               const struct stamp *stamp, struct bytes previous)
{
    struct bytes sender, earlier_sender;
    struct bytes message = syslog_message(line, stamp, &sender);
    struct stamp earlier_stamp;
    if (!message.data || !may_continue_trace(message) || !previous.len ||
        !time_reader_locate(finder->reader, previous, &earlier_stamp))
        return false;
    struct bytes earlier = syslog_message(previous, &earlier_stamp, &earlier_sender);
    return earlier.data && bytes_equal(sender, earlier_sender) &&
           continues_trace(message, earlier) &&
           layout_part(layout_find(finder->layouts, line), "program").data;
}

static bool starts_with_time(struct start_finder *finder, struct bytes line,
                             const struct stamp *stamp, struct bytes previous)
{
    if (stamp_suits_syslog(line, stamp))
        return !goes_on_with_trace(finder, line, stamp, previous);
    /* `INFO: 2024-03-07 09:15:00 …` may be the second line of a header. */
    bool may_be_second =
        finder->has_own ||
        (stamp->start > 2 && line.data[stamp->start - 2] == ':' && line.data[0] != '{');
    return !may_be_second || !layout_spans(finder->layouts, previous, line);
}

/* A line never joins the record of another container. */
static bool starts_behind_container(struct start_finder *finder, struct bytes line,
                                    struct bytes previous)
{
    struct bytes name, earlier_name = { 0 };
    size_t prefix = compose_prefix_length(line, &name);
    if (!prefix)
        return false;
    size_t earlier_prefix = previous.len ? compose_prefix_length(previous, &earlier_name) : 0;
    if (!earlier_prefix)
        return compose_name_is_numbered(name);
    if (!bytes_equal(name, earlier_name))
        return compose_name_is_numbered(name) || compose_name_is_numbered(earlier_name);
    struct bytes rest = bytes_slice(line, prefix, line.len);
    return compose_name_is_numbered(name) && !compose_prefix_length(rest, &name) &&
           start_finder_test(finder, rest, bytes_slice(previous, earlier_prefix, previous.len)) ==
               MATCH_YES;
}

static __attribute__((noinline)) enum match_result
test_any_line(struct start_finder *finder, struct bytes line, struct bytes previous)
{
    if (G_UNLIKELY(finder->has_own)) {
        enum match_result result = layout_own_begins(finder->layouts, line, previous);
        if (result == MATCH_YES && layout_spans(finder->layouts, previous, line))
            return MATCH_NO;
        if (result != MATCH_NO)
            return result;
    }
    if (line.len == 0 || line.data[0] == '\t')
        return MATCH_NO;
    if (G_UNLIKELY(finder->has_time_match) && time_reader_starts_record(finder->reader, line))
        return MATCH_YES;
    if (finder->fields_start && !is_digit(line.data[0]) && line_is_structured(line))
        return MATCH_YES;

    struct stamp stamp;
    bool has_stamp = time_reader_locate(finder->reader, line, &stamp), starts;
    if (has_stamp && stamp.starts_record)
        starts = starts_with_time(finder, line, &stamp, previous);
    else if (is_lone(line, '{'))
        starts = !previous.data || is_lone(previous, '}');
    else if (line.data[0] == ' ' || line_is_structured(line))
        starts = false;
    else
        starts =
            starts_behind_container(finder, line, previous) ||
            (layout_built_in_begins(finder->layouts, line, has_stamp ? &stamp : NULL, previous) &&
             !layout_spans(finder->layouts, previous, line));
    return starts ? MATCH_YES : MATCH_NO;
}

/* The commonest lines are told at a glance. */
enum match_result start_finder_test(struct start_finder *finder, struct bytes line,
                                    struct bytes previous)
{
    struct access_start access;
    if (!finder->has_own && (bytes_start_with(line, "{\"")
                                 ? finder->fields_start
                                 : access_start_is_timed(line, &access, &finder->access_memo)))
        return MATCH_YES;
    return test_any_line(finder, line, previous);
}
