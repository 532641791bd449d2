#include "rules/field/record.h"

struct fields *fields_new(const struct record_context *context)
{
    struct fields *fields = g_new(struct fields, 1);
    *fields = (struct fields){ .text = bytes_of(""),
                               .context = context ? *context : (struct record_context){ 0 },
                               .json = json_fields_new(),
                               .trailing_json = json_fields_new(),
                               .unescaped = g_string_new(NULL),
                               .message_bytes = g_string_new(NULL),
                               .time_text = g_string_new(NULL),
                               .printed_date = g_string_new(NULL) };
    fields->layouts = layout_matcher_new(fields->context.layouts);
    return fields;
}

void fields_free(struct fields *fields)
{
    if (!fields)
        return;
    layout_matcher_free(fields->layouts);
    json_fields_free(fields->json);
    json_fields_free(fields->trailing_json);
    g_free(fields->pair_index);
    g_free(fields->pairs);
    g_string_free(fields->unescaped, TRUE);
    g_string_free(fields->message_bytes, TRUE);
    g_string_free(fields->time_text, TRUE);
    g_string_free(fields->printed_date, TRUE);
    g_free(fields->list);
    name_index_free(fields->names);
    g_free(fields);
}

struct record_context *fields_context(struct fields *fields)
{
    return &fields->context;
}

void fields_load(struct fields *fields, struct bytes text)
{
    fields->text = text;
    fields->known = 0;
    fields->groups = NULL;
}

void fields_set_groups(struct fields *fields, const struct bytes *groups)
{
    fields->groups = groups;
}

bool fields_layout_gives_up(struct fields *fields)
{
    return record_layout(fields)->gave_up;
}

struct json_fields *record_json(struct fields *fields)
{
    if (record_learns(fields, KNOWS_JSON)) {
        json_fields_aim(fields->json, fields->text);
        fields->peeks.was_parsed = true;
    }
    return fields->json;
}

static struct bytes past_header(struct fields *fields)
{
    return bytes_slice(fields->text, record_layout(fields)->header_len, fields->text.len);
}

/* It must begin in the line that ends at line_end. */
static bool ends_in_object(struct fields *fields, struct bytes text, const char *line_end)
{
    struct bytes object = json_trailing_object(text);
    if (!object.data || object.data >= line_end)
        return false;
    json_fields_aim(fields->trailing_json, object);
    fields->object_start = object.data;
    return json_fields_is_object(fields->trailing_json);
}

struct json_fields *record_find_object(struct fields *fields)
{
    if (json_fields_is_object(record_json(fields)))
        return fields->json;
    struct bytes rest = past_header(fields), line = bytes_first_line(rest);
    const char *line_end = line.data + line.len;
    bool found = ends_in_object(fields, line, line_end) ||
                 (line.len < rest.len && ends_in_object(fields, rest, line_end));
    return found ? fields->trailing_json : NULL;
}

/* What looks like a pair inside the object that ends the message is a part of one of its strings.
 */
static inline bool next_pair(struct fields *fields, struct pair_reader *reader, struct pair *pair)
{
    return pair_reader_next(reader, pair) &&
           !(fields->object && pair->key.data >= fields->object_start);
}

void record_read_pairs(struct fields *fields)
{
    if (!record_learns(fields, KNOWS_PAIRS))
        return;
    fields->pair_count = 0;
    if (record_object(fields) == fields->json)
        return;
    if (!fields->pairs)
        fields->pairs = g_new0(struct pair, MAX_LISTED_FIELDS);
    struct pair_reader *reader = &fields->more_pairs;
    fields->pair_line = bytes_first_line(past_header(fields));
    *reader = pair_reader_for(fields->pair_line);
    while (fields->pair_count < MAX_LISTED_FIELDS &&
           next_pair(fields, reader, &fields->pairs[fields->pair_count]))
        fields->pair_count++;
}

struct bytes record_pair_value(struct fields *fields, const struct pair *pair)
{
    if (!pair->has_escapes)
        return pair->value;
    struct bytes line = fields->pair_line;
    if (fields->unescaped->len < line.len)
        g_string_set_size(fields->unescaped, line.len);
    char *plain = fields->unescaped->str + (pair->value.data - line.data);
    return (struct bytes){ plain, pair_unescape(pair->value, plain) };
}

static bool index_pairs(struct fields *fields)
{
    if (!fields->pair_index)
        fields->pair_index = g_new(struct pair_index, 1);
    struct bytes line = fields->pair_line = bytes_first_line(past_header(fields));
    return pair_index_fill(fields->pair_index, line,
                           fields->object ? (size_t)(fields->object_start - line.data) : line.len);
}

static struct bytes find_among_all_pairs(struct fields *fields, struct bytes key)
{
    record_read_pairs(fields);
    if (G_UNLIKELY(fields->pair_count == MAX_LISTED_FIELDS)) {
        struct pair_reader reader = fields->more_pairs;
        struct pair found = { 0 };
        for (struct pair pair; next_pair(fields, &reader, &pair);)
            found = bytes_equal(pair.key, key) ? pair : found;
        if (found.key.data)
            return record_pair_value(fields, &found);
    }
    for (size_t i = fields->pair_count; i--;)
        if (bytes_equal(fields->pairs[i].key, key))
            return record_pair_value(fields, &fields->pairs[i]);
    return (struct bytes){ 0 };
}

struct bytes record_find_pair(struct fields *fields, struct bytes key)
{
    if (record_learns(fields, KNOWS_PAIR_INDEX)) {
        fields->has_pair_index = index_pairs(fields);
        fields->last_pair.key.len = 0;
    }
    if (G_UNLIKELY(!fields->has_pair_index))
        return find_among_all_pairs(fields, key);
    if (!key.len || !bytes_equal(key, fields->last_pair.key)) {
        struct pair pair;
        if (!pair_index_find(fields->pair_index, key, &pair))
            return (struct bytes){ 0 };
        fields->last_pair = pair;
    }
    return record_pair_value(fields, &fields->last_pair);
}
