#include "rules/field/layout_matcher.h"

#include "rules/field/access_line.h"
#include "rules/field/header_memo.h"
#include "rules/field/layout_index.h"
#include "rules/field/layout_table.h"
#include "rules/text/stack_trace.h"
#include "rules/time/lead_in.h"
#include "rules/time/time_format.h"

/* A record's first two lines, and the same with a mark in place of the time. */
struct subject {
    struct bytes plain, marked;
    bool is_inner; /* it is the message of another layout */
    enum time_mark mark;
    size_t mark_at, hidden; /* the bytes after the mark are `hidden` further on in plain */
};

struct layout_matcher {
    struct layout_list own;
    struct time_settings settings;
    struct access_reader access;
    /* These are made when first needed. */
    struct matcher *matcher;
    struct time_reader *reader;
    struct header_memo *headers;
    GString *marked, *joined;
    GArray *parts;
    GHashTable *formats;    /* struct time_format, by layout */
    GPtrArray *with_format; /* the built-in layouts that have a time-format */

    /* Of the last match. */
    struct subject subject;
    const struct layout *layout;
    const size_t *offsets; /* as matcher_offsets gives them */
    unsigned offset_count;
    bool on_marked;
    struct layout_match match;
    struct bytes time;
    bool continues, may_continue;
    size_t end;
};

struct layout_matcher *layout_matcher_new(const struct layout_list *own)
{
    struct layout_matcher *matcher = g_new0(struct layout_matcher, 1);
    if (own)
        matcher->own = *own;
    access_reader_init(&matcher->access);
    matcher->settings.format = (char *)matcher->own.time_format;
    return matcher;
}

void layout_matcher_free(struct layout_matcher *matcher)
{
    if (matcher && matcher->matcher) {
        matcher_free(matcher->matcher);
        time_reader_free(matcher->reader);
        header_memo_free(matcher->headers);
        g_string_free(matcher->marked, TRUE);
        g_string_free(matcher->joined, TRUE);
        g_array_unref(matcher->parts);
        g_hash_table_unref(matcher->formats);
        g_ptr_array_unref(matcher->with_format);
    }
    g_free(matcher);
}

static void prepare(struct layout_matcher *matcher)
{
    if (G_LIKELY(matcher->matcher))
        return;
    matcher->matcher = matcher_new();
    matcher->reader = time_reader_new(&matcher->settings);
    matcher->headers = header_memo_new();
    matcher->marked = g_string_new(NULL);
    matcher->joined = g_string_new(NULL);
    matcher->parts = g_array_new(FALSE, FALSE, sizeof(struct layout_part));
    matcher->formats = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)time_format_free);
    matcher->with_format = g_ptr_array_new();
    for (size_t i = 0; i < built_in_layout_count(); i++)
        if (built_in_layout_has_format(i))
            g_ptr_array_add(matcher->with_format, (void *)built_in_layout(i));
}

bool stamp_suits_syslog(struct bytes line, const struct stamp *stamp)
{
    const char *text = line.data + stamp->start;
    if (stamp->date == DATE_WITHOUT_YEAR)
        return !g_ascii_isdigit(text[0]) ? !g_ascii_isdigit(text[1])
                                         : text[1] & 0x80 || text[2] & 0x80;
    return stamp->date == DATE_WHOLE && stamp->has_offset && stamp->end - stamp->start > 20 &&
           text[10] == 'T' && g_ascii_isdigit(line.data[stamp->end - 1]);
}

static void set_subject(struct layout_matcher *matcher, struct bytes record, struct bytes line)
{
    prepare(matcher);
    if (line.len < record.len)
        record.len =
            line.len + 1 + bytes_first_line(bytes_slice(record, line.len + 1, record.len)).len;
    matcher->subject = (struct subject){ .plain = record, .mark_at = SIZE_MAX };
    matcher->match = (struct layout_match){ 0 };
    matcher->layout = NULL;
}

/* stamp may be NULL. */
static void mark_time(struct layout_matcher *matcher, const struct stamp *stamp)
{
    struct subject *subject = &matcher->subject;
    struct bytes plain = subject->plain;
    subject->marked = plain;
    if (!stamp)
        return;
    /* The letter that begins glog's stamp is its level. */
    size_t start = stamp->start + (g_ascii_isupper(plain.data[stamp->start]) &&
                                   stamp->end - stamp->start > 1 &&
                                   g_ascii_isdigit(plain.data[stamp->start + 1]));
    subject->mark = !stamp->starts_record              ? MARK_LATER_TIME
                    : stamp_suits_syslog(plain, stamp) ? MARK_SYSLOG_TIME
                                                       : MARK_OPENING_TIME;
    buffer_clear(matcher->marked);
    bytes_append(matcher->marked, bytes_slice(plain, 0, start));
    bytes_append(matcher->marked, bytes_slice(plain, stamp->end - 1, plain.len));
    matcher->marked->str[start] = (char)subject->mark;
    subject->marked = bytes_in(matcher->marked);
    subject->mark_at = start;
    subject->hidden = stamp->end - 1 - start;
}

static void find_and_mark_time(struct layout_matcher *matcher)
{
    struct stamp stamp;
    if (!matcher->subject.marked.data)
        mark_time(matcher, time_reader_locate(matcher->reader,
                                              bytes_first_line(matcher->subject.plain), &stamp)
                               ? &stamp
                               : NULL);
}

/* A group of the last match, as a part of the record. */
static inline struct bytes in_record(const struct layout_matcher *matcher, const size_t offsets[2])
{
    const struct subject *subject = &matcher->subject;
    size_t from = offsets[0], until = MAX(from, offsets[1]);
    if (!matcher->on_marked)
        return bytes_slice(subject->plain, from, until);
    return bytes_slice(subject->plain, from + (from > subject->mark_at ? subject->hidden : 0),
                       until + (until > subject->mark_at ? subject->hidden : 0));
}

static enum match_result try_own(struct layout_matcher *matcher, const struct layout *layout,
                                 const struct pattern *pattern)
{
    if ((matcher->on_marked = layout->sees_marks))
        find_and_mark_time(matcher);
    struct bytes text = matcher->on_marked ? matcher->subject.marked : matcher->subject.plain;
    (memchr(text.data, '\n', text.len) ? matcher_aim : matcher_aim_at_line)(matcher->matcher, text);
    enum match_result result = matcher_find(matcher->matcher, pattern);
    if (result == MATCH_YES && matcher_group(matcher->matcher, 0).data != text.data)
        return MATCH_NO;
    matcher->offsets = matcher_offsets(matcher->matcher, &matcher->offset_count);
    return result;
}

static bool find_own(struct layout_matcher *matcher)
{
    for (size_t i = 0; i < matcher->own.count && !matcher->layout; i++) {
        const struct layout *layout = matcher->own.items[i];
        enum match_result result = try_own(matcher, layout, layout->match);
        matcher->match.gave_up |= result == MATCH_GAVE_UP;
        matcher->layout = result == MATCH_YES ? layout : NULL;
    }
    return matcher->layout;
}

static bool try_built_in(struct layout_matcher *matcher, const struct layout *layout)
{
    if (matcher_find(matcher->matcher, layout->match) != MATCH_YES)
        return false;
    matcher->layout = layout;
    matcher->offsets = matcher_offsets(matcher->matcher, &matcher->offset_count);
    return true;
}

static bool find_with_format(struct layout_matcher *matcher)
{
    matcher->on_marked = false;
    matcher_aim(matcher->matcher, matcher->subject.plain);
    for (guint i = 0; i < matcher->with_format->len; i++)
        if (try_built_in(matcher, matcher->with_format->pdata[i]))
            return true;
    return false;
}

/* stamp may be NULL. */
static bool find_built_in(struct layout_matcher *matcher, const struct stamp *stamp)
{
    if ((!stamp || stamp->date == DATE_AMBIGUOUS) && find_with_format(matcher))
        return true;
    mark_time(matcher, stamp);
    struct bytes text = matcher->subject.marked;
    enum time_mark mark = matcher->subject.mark;
    matcher->on_marked = true;
    const struct known_header *known = header_memo_find(matcher->headers, text, mark);
    if (known) {
        matcher->layout = known->layout;
        matcher->offsets = known->offsets;
        matcher->offset_count = known->count;
        return true;
    }
    const uint8_t *position = layout_index_find(matcher->matcher, text, mark);
    matcher_aim(matcher->matcher, text);
    while (*position != NO_MORE_LAYOUTS && !try_built_in(matcher, built_in_layout(*position)))
        position++;
    if (*position == NO_MORE_LAYOUTS)
        return false;
    header_memo_learn(matcher->headers, text, mark, *position, matcher->offsets[1]);
    return true;
}

static inline void add_part(struct layout_matcher *matcher, const struct layout_group *group,
                            struct bytes text)
{
    struct layout_match *match = &matcher->match;
    if ((group->repeats_name || matcher->subject.is_inner) &&
        layout_part_interned(match, group->name).data)
        return;
    if (match->part_count == matcher->parts->len)
        g_array_set_size(matcher->parts, match->part_count + 1);
    g_array_index(matcher->parts, struct layout_part, match->part_count++) =
        (struct layout_part){ group->name, text };
    match->parts = (const struct layout_part *)matcher->parts->data;
}

static struct bytes severity_of_priority(struct bytes priority)
{
    unsigned value = 0;
    for (size_t i = 0; i < priority.len; i++)
        value = value * 10 + (unsigned)(priority.data[i] - '0');
    return (struct bytes){ &"01234567"[value % 8], 1 };
}

static bool is_priority(struct bytes text)
{
    return text.len && text.len <= 3 && g_ascii_isdigit(text.data[0]) &&
           g_ascii_isdigit(text.data[text.len - 1]);
}

/* Of several groups with one name, the first that took part counts. */
static void read_groups(struct layout_matcher *matcher)
{
    const struct layout *layout = matcher->layout;
    struct layout_match *match = &matcher->match;
    const size_t *offsets = matcher->offsets;
    struct bytes plain = matcher->subject.plain, whole = in_record(matcher, offsets),
                 priority = { 0 };
    match->layout = layout->name;
    match->header_len = matcher->end = whole.data + whole.len - plain.data;
    matcher->time = (struct bytes){ 0 };
    matcher->continues = matcher->may_continue = false;
    for (size_t i = 1; i < matcher->offset_count; i++) {
        if (offsets[2 * i] == SIZE_MAX)
            continue;
        const struct layout_group *group = &layout->groups[i - 1];
        struct bytes text = in_record(matcher, offsets + 2 * i);
        if (G_LIKELY(group->role == ROLE_PART)) {
            add_part(matcher, group, text);
            continue;
        }
        if (group->role == ROLE_PRIORITY && layout->is_built_in && is_priority(text))
            priority = text;
        else if (group->role == ROLE_PRIORITY)
            add_part(matcher, group, text);
        else if (group->role == ROLE_LEVEL && !match->level_text.data)
            match->level_text = text;
        else if (group->role == ROLE_FIXED_LEVEL)
            match->level_text = bytes_of(strchr(group->name, '_') + 1);
        else if (group->role == ROLE_MESSAGE && !match->message.data)
            match->message = text;
        else if (group->role == ROLE_TIME && !matcher->time.data)
            matcher->time = text;
        matcher->continues |= group->role == ROLE_CONTINUES;
        matcher->may_continue |= group->role == ROLE_MAY_CONTINUE;
    }
    if (match->message.data)
        match->header_len = MIN(match->header_len, (size_t)(match->message.data - plain.data));
    else if (!layout->lacks_message && plain.data)
        match->message = bytes_first_line(bytes_slice(plain, match->header_len, plain.len));
    if (!match->level_text.data && priority.data)
        match->level_text = severity_of_priority(priority);
    if (!match->level_text.data)
        return;
    match->level = log_level_parse(match->level_text);
    match->level_text = log_level_spelling(match->level_text);
}

/* Most messages begin with a word, which spares them the search. */
static bool may_have_header(struct bytes text)
{
    return text.len > 2 && (g_ascii_isdigit(text.data[0]) || text.data[0] == '[' ||
                            (g_ascii_isupper(text.data[0]) && !g_ascii_islower(text.data[1])));
}

/* Adds the level and the parts that the outer header lacks. */
static void read_inner_header(struct layout_matcher *matcher)
{
    struct layout_match outer = matcher->match;
    size_t end = matcher->end;
    struct stamp stamp;
    set_subject(matcher, outer.message, bytes_first_line(outer.message));
    matcher->subject.is_inner = true;
    bool has_stamp = time_reader_locate(matcher->reader, bytes_first_line(outer.message), &stamp);
    if (find_built_in(matcher, has_stamp ? &stamp : NULL) && !matcher->layout->has_inner_header) {
        struct layout_match *inner = &matcher->match;
        *inner = (struct layout_match){ .parts = outer.parts, .part_count = outer.part_count };
        read_groups(matcher);
        outer.parts = inner->parts;
        outer.part_count = inner->part_count;
        outer.level = inner->level_text.data ? inner->level : outer.level;
        outer.level_text = inner->level_text.data ? inner->level_text : outer.level_text;
    }
    matcher->match = outer;
    matcher->end = end;
}

static __attribute__((noinline)) const struct layout_match *
find_by_patterns(struct layout_matcher *matcher, struct bytes record)
{
    struct bytes line = bytes_first_line(record);
    set_subject(matcher, record, line);
    if (!find_own(matcher) && line.len && line.data[0] != '{' && !line_is_structured(line)) {
        struct stamp stamp;
        find_built_in(matcher, time_reader_locate(matcher->reader, line, &stamp) ? &stamp : NULL);
    }
    if (!matcher->layout)
        return &matcher->match;
    read_groups(matcher);
    if (matcher->layout->has_inner_header && may_have_header(matcher->match.message))
        read_inner_header(matcher);
    return &matcher->match;
}

const struct layout_match *layout_find(struct layout_matcher *matcher, struct bytes record)
{
    static const struct layout_match none;
    if (G_UNLIKELY(matcher->own.count))
        return find_by_patterns(matcher, record);
    if (bytes_start_with(record, "{"))
        return &none;
    return access_line_read(&matcher->access, record, &matcher->match)
               ? &matcher->match
               : find_by_patterns(matcher, record);
}

static bool read_time_group(struct layout_matcher *matcher, struct stamp *stamp)
{
    const struct layout *layout = matcher->layout;
    if (!layout->time_format)
        return stamp_find(matcher->time, matcher->time.len, stamp);
    struct time_format *format = g_hash_table_lookup(matcher->formats, layout);
    if (!format) {
        format = time_format_new(layout->time_format);
        g_hash_table_insert(matcher->formats, (void *)layout, format);
    }
    return time_format_find(format, matcher->time, matcher->time.len, stamp);
}

bool layout_find_stamp(struct layout_matcher *matcher, struct time_reader *reader,
                       struct bytes record, struct stamp *stamp)
{
    struct bytes line = bytes_first_line(record);
    if (G_UNLIKELY(matcher->own.count) && !time_reader_is_told(reader, line)) {
        set_subject(matcher, record, line);
        if (find_own(matcher) && (read_groups(matcher), matcher->time.data))
            return read_time_group(matcher, stamp);
    }
    bool found =
        time_reader_find_stamp(reader, line.len == 1 && line.data[0] == '{' ? record : line, stamp);
    if ((found && stamp->date != DATE_AMBIGUOUS) || !line.len || g_ascii_isspace(line.data[0]) ||
        time_reader_is_told(reader, line))
        return found;
    set_subject(matcher, record, line);
    if (!find_with_format(matcher))
        return found;
    read_groups(matcher);
    return matcher->time.data && read_time_group(matcher, stamp);
}

static bool match_starts_record(struct layout_matcher *matcher, struct bytes previous)
{
    read_groups(matcher);
    return !matcher->continues &&
           !(matcher->may_continue &&
             (time_reader_starts_record(matcher->reader, previous) || opens_exception(previous)));
}

enum match_result layout_own_begins(struct layout_matcher *matcher, struct bytes line,
                                    struct bytes previous)
{
    set_subject(matcher, line, line);
    for (size_t i = 0; i < matcher->own.count; i++) {
        const struct layout *layout = matcher->layout = matcher->own.items[i];
        enum match_result result = try_own(matcher, layout, layout->match);
        if (result == MATCH_YES)
            return match_starts_record(matcher, previous) ? MATCH_YES : MATCH_NO;
        if (result == MATCH_NO && layout->first_line)
            result = try_own(matcher, layout, layout->first_line);
        if (result != MATCH_NO)
            return result;
    }
    return MATCH_NO;
}

bool layout_built_in_begins(struct layout_matcher *matcher, struct bytes line,
                            const struct stamp *stamp, struct bytes previous)
{
    set_subject(matcher, line, line);
    return find_built_in(matcher, stamp) && match_starts_record(matcher, previous);
}

bool layout_spans(struct layout_matcher *matcher, struct bytes previous, struct bytes line)
{
    if (!previous.len)
        return false;
    prepare(matcher);
    buffer_clear(matcher->joined);
    bytes_append(matcher->joined, previous);
    bytes_append(matcher->joined, bytes_of("\n"));
    bytes_append(matcher->joined, line);
    return find_by_patterns(matcher, bytes_in(matcher->joined))->layout &&
           matcher->end > previous.len + 1;
}
