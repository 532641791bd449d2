#include "core/preview/readable.h"

#include "core/preview/task/arena.h"
#include "rules/field/cause.h"
#include "rules/field/key_value.h"
#include "rules/text/visible.h"

enum {
    LONG_HEADER = 60, /* bytes before the message, which leave little of it on 80 columns */
    LEVEL_WIDTH = 5,
    MAX_PARSED_LENGTH = 1 << 20,
};

/* A part of the record that the readable text repeats byte for byte. */
struct copy {
    struct span source;
    size_t at;
};

struct builder {
    const struct row *row;
    struct bytes record;
    const struct listed_field *fields;
    size_t field_count;
    struct bytes stamp; /* as the record spells it; may be absent */
    GString *text;
    GArray *tints, *copies;
};

static struct span place_in(struct bytes record, struct bytes part)
{
    size_t from = (uintptr_t)part.data - (uintptr_t)record.data;
    return part.data && from <= record.len ? (struct span){ from, from + part.len }
                                           : (struct span){ 0 };
}

static bool is_named(const struct listed_field *field, const char *name)
{
    return bytes_equal(field->name, bytes_of(name));
}

static struct bytes value_named(const struct builder *builder, const char *name)
{
    for (size_t i = 0; i < builder->field_count; i++)
        if (is_named(&builder->fields[i], name))
            return builder->fields[i].value.text;
    return (struct bytes){ 0 };
}

/* These are alike in most records of a log. */
static bool names_process(const struct listed_field *field)
{
    static const char *const names[] = { "host",        "hostname",  "pid", "host.name",
                                         "process.pid", "_HOSTNAME", "_PID" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (is_named(field, names[i]))
            return true;
    return false;
}

static void add_tint(GArray *tints, struct span span, enum tint_kind kind)
{
    if (span.from < span.until)
        g_array_append_val(tints, ((struct tint){ span, kind }));
}

static void keep_tints(struct row *row, GArray *tints)
{
    row->tint_count = tints->len;
    row->tints = arena_array(row->memory, tints->len, sizeof *row->tints);
    for (size_t i = 0; i < tints->len; i++)
        row->tints[i] = g_array_index(tints, struct tint, i);
    g_array_set_size(tints, 0);
}

static void tint_original(struct builder *builder, struct bytes level)
{
    add_tint(builder->tints, place_in(builder->record, builder->stamp), TINT_DIM);
    add_tint(builder->tints, place_in(builder->record, level), TINT_LEVEL);
    for (size_t i = 0; i < builder->field_count; i++)
        if (names_process(&builder->fields[i]))
            add_tint(builder->tints, place_in(builder->record, builder->fields[i].value.text),
                     TINT_DIM);
}

static void tint_since(struct builder *builder, size_t from, enum tint_kind kind)
{
    add_tint(builder->tints, (struct span){ from, builder->text->len }, kind);
}

/* A row keeps no more of a long record than it would of its own text. */
static void add_text(struct builder *builder, struct bytes text)
{
    text.len = MIN(text.len, builder->row->text.len);
    struct copy copy = { place_in(builder->record, text), builder->text->len };
    if (copy.source.until)
        g_array_append_val(builder->copies, copy);
    bytes_append(builder->text, text);
}

static void add_time_and_level(struct builder *builder)
{
    const struct row *row = builder->row;
    struct bytes level = value_named(builder, "level"), stamp = builder->stamp;
    if (row->time.known) {
        const char *colon = stamp.len ? memchr(stamp.data, ':', stamp.len) : NULL;
        size_t after_seconds = colon ? (size_t)(colon - stamp.data) + strlen(":00:00") : 0;
        bool has_fraction = !colon || row->time.nanoseconds ||
                            (after_seconds < stamp.len && strchr(".,", stamp.data[after_seconds]));
        timestamp_format(row->time, "%H:%M:%S", builder->text);
        if (has_fraction)
            g_string_append_printf(builder->text, ".%03d", row->time.nanoseconds / 1000000);
        tint_since(builder, 0, TINT_DIM);
        g_string_append_c(builder->text, ' ');
    }
    if (!level.len)
        return;
    size_t from = builder->text->len;
    level = bytes_first_line(level);
    for (size_t i = 0; i < MIN(level.len, row->text.len); i++)
        g_string_append_c(builder->text, g_ascii_toupper(level.data[i]));
    tint_since(builder, from, TINT_LEVEL);
    do
        g_string_append_c(builder->text, ' ');
    while (builder->text->len <= from + LEVEL_WIDTH);
}

/* What stands for the message in an access log. */
static const char *const request_names[] = { "status", "method", "path" };

static bool is_request(const struct builder *builder)
{
    return !value_named(builder, "message").data && value_named(builder, "status").data &&
           value_named(builder, "path").data;
}

static void add_request(struct builder *builder)
{
    for (size_t i = 0; i < G_N_ELEMENTS(request_names); i++) {
        size_t from = builder->text->len;
        struct bytes value = value_named(builder, request_names[i]);
        if (!value.data)
            continue;
        add_text(builder, bytes_first_line(value));
        if (i == 0)
            tint_since(builder, from, TINT_LEVEL);
        g_string_append_c(builder->text, ' ');
    }
}

/* Is it in the line already: as its time, level or message, or within the message? */
static bool is_shown(const struct builder *builder, const struct listed_field *field,
                     bool has_header)
{
    struct field_value value = field->value;
    if (field->is_alias || value.source == FIELD_COMMON || value.source == FIELD_BUILTIN ||
        (has_header && value.source != FIELD_LAYOUT))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(request_names); i++)
        if (is_named(field, request_names[i]) && is_request(builder))
            return true;
    if (value.json_type == JSON_CONTAINER)
        return value.text.len > strlen("{}"); /* its members follow */
    return builder->row->time.known && builder->stamp.len &&
           bytes_equal(value.text, builder->stamp);
}

static void add_field(struct builder *builder, const struct listed_field *field)
{
    size_t from = builder->text->len;
    struct bytes value = field->value.text;
    bool is_quoted = memchr(value.data, ' ', value.len);
    g_string_append_c(builder->text, ' ');
    bytes_append(builder->text, bytes_first_line(field->name));
    g_string_append(builder->text, is_quoted ? "=\"" : "=");
    tint_since(builder, from, TINT_DIM);
    add_text(builder, value);
    from = names_process(field) ? from : builder->text->len;
    g_string_append(builder->text, is_quoted ? "\"" : "");
    tint_since(builder, from, TINT_DIM);
}

/* In the order in which they are added. */
enum field_place { PLACE_OTHER, PLACE_PROCESS, PLACE_BELOW };

static void add_fields(struct builder *builder, enum field_place place, bool has_header)
{
    for (size_t i = 0;
         i < builder->field_count && builder->text->len < 2 * builder->row->text.len + LONG_HEADER;
         i++) {
        const struct listed_field *field = &builder->fields[i];
        struct bytes value = field->value.text;
        if (!value.data || is_shown(builder, field, has_header))
            continue;
        bool has_lines = memchr(value.data, '\n', value.len);
        if (place != (has_lines ? PLACE_BELOW : names_process(field) ? PLACE_PROCESS : PLACE_OTHER))
            continue;
        if (has_lines) {
            g_string_append_c(builder->text, '\n');
            add_text(builder, without_line_end(value));
        } else {
            add_field(builder, field);
        }
    }
}

/* The lines of the record below those that gave its fields, with the LF before them. */
static struct bytes lines_below(struct bytes record, struct bytes message)
{
    struct bytes first = bytes_first_line(record);
    struct span place = place_in(record, message);
    bool is_spread_json = bytes_start_with(record, "{") && !memchr(first.data, '}', first.len);
    size_t from = is_spread_json ? record.len : MAX(place.until, first.len);
    struct bytes rest = bytes_slice(record, from, record.len);
    return bytes_slice(rest, bytes_first_line(rest).len, rest.len);
}

static void add_lines(struct builder *builder, struct bytes message, bool has_header)
{
    message = message.data ? without_line_end(message) : bytes_of("");
    struct bytes first = bytes_first_line(message);
    add_time_and_level(builder);
    if (is_request(builder))
        add_request(builder);
    add_text(builder, first);
    if (first.len)
        g_string_append_c(builder->text, ' ');
    add_fields(builder, PLACE_OTHER, has_header);
    add_fields(builder, PLACE_PROCESS, has_header);
    add_text(builder, bytes_slice(message, first.len, message.len));
    add_fields(builder, PLACE_BELOW, has_header);
    add_text(builder, lines_below(builder->record, message));
}

/* Returns where the first copied part of a span went; empty if none was copied. */
static struct span moved(const struct builder *builder, struct span span)
{
    for (guint i = 0; i < builder->copies->len; i++) {
        const struct copy *copy = &g_array_index(builder->copies, struct copy, i);
        size_t from = MAX(span.from, copy->source.from),
               until = MIN(span.until, copy->source.until);
        if (from < until)
            return (struct span){ copy->at + from - copy->source.from,
                                  copy->at + until - copy->source.from };
    }
    return (struct span){ 0 };
}

static void move_hits(struct row *twin, const struct builder *builder)
{
    twin->hits = arena_array(twin->memory, twin->hit_count, sizeof *twin->hits);
    for (size_t i = 0; i < twin->hit_count; i++) {
        const struct row_hit *hit = &builder->row->hits[i];
        twin->hits[i] = *hit;
        twin->hits[i].groups =
            arena_array(twin->memory, hit->rule->group_count, sizeof *hit->groups);
        for (size_t slot = 0; slot < hit->rule->group_count; slot++) {
            twin->hits[i].groups[slot] = hit->groups[slot];
            twin->hits[i].groups[slot].span = moved(builder, hit->groups[slot].span);
        }
    }
}

static void add_twin(struct row *row, struct builder *builder, bool has_header)
{
    add_lines(builder, value_named(builder, "message"), has_header);
    struct row *twin = arena_array(row->memory, 1, sizeof *twin);
    *twin = *row;
    twin->text = arena_bytes(row->memory, bytes_in(builder->text), SIZE_MAX);
    twin->cause_at = place_in(twin->text, root_cause(twin->text, (struct bytes){ 0 })).from;
    twin->found_count = 0;
    keep_tints(twin, builder->tints);
    move_hits(twin, builder);
    row->readable = twin;
}

static bool begins_with_field(const struct builder *builder)
{
    struct bytes record = builder->record;
    for (size_t i = 0; i < builder->field_count; i++) {
        const struct listed_field *field = &builder->fields[i];
        if (field->value.source == FIELD_JSON && bytes_start_with(record, "{"))
            return true;
    }
    struct pair_reader reader = pair_reader_for(bytes_first_line(record));
    struct pair pair;
    return pair_reader_next(&reader, &pair) && pair.key.data == record.data;
}

void row_add_readable(struct row *row, struct bytes record, struct fields *fields,
                      struct time_reader *stamps)
{
    if (!record.len || record.len > MAX_PARSED_LENGTH)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) tints = g_array_new(FALSE, FALSE, sizeof(struct tint));
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(struct copy));
    struct builder builder = { row, record, .text = text, .tints = tints, .copies = copies };
    builder.fields = fields_list(fields, &builder.field_count);
    struct stamp stamp;
    if (time_reader_find_stamp(stamps, bytes_first_line(record), &stamp))
        builder.stamp = bytes_slice(record, stamp.start, stamp.end);

    struct field *spelled_level = field_resolve(NULL, "@level");
    tint_original(&builder, field_text(spelled_level, fields));
    field_free(spelled_level);
    keep_tints(row, tints);
    struct bytes status = value_named(&builder, "status");
    bool has_failed =
        !value_named(&builder, "level").data && status.len == 3 && status.data[0] == '5';
    row->level = has_failed ? LEVEL_ERROR : fields_level(fields);
    row->status_end = is_request(&builder) ? place_in(record, status).until : 0;
    row->cause_at = place_in(record, value_named(&builder, "@cause")).from;

    bool has_header = value_named(&builder, "@layout").data && !begins_with_field(&builder);
    struct span message = place_in(record, value_named(&builder, "message"));
    if (has_header || begins_with_field(&builder))
        add_twin(row, &builder, has_header);
    /* Without a time or a message, a readable line would only respell the record. */
    bool has_gist = row->time.known || value_named(&builder, "message").data;
    row->is_hard_to_read = row->readable && (has_header ? message.from > LONG_HEADER : has_gist);
}
