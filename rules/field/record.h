/* The inside of struct fields: the parts of a record, each parsed when first asked for. */
#pragma once

#include "rules/field/field.h"
#include "rules/field/key_value.h"
#include "rules/field/name_index.h"
#include "rules/time/calendar.h"

/* What has been worked out for the present record, as bits. */
enum {
    KNOWS_LAYOUT = 1 << 0,
    KNOWS_JSON = 1 << 1,
    KNOWS_OBJECT = 1 << 2,
    KNOWS_PAIRS = 1 << 3,
    KNOWS_LEVEL = 1 << 4,
    KNOWS_MESSAGE = 1 << 5,
    KNOWS_TIME = 1 << 6,
    KNOWS_TIME_TEXT = 1 << 7,
    KNOWS_CAUSE = 1 << 8,
    KNOWS_LIST = 1 << 9,
    KNOWS_PAIR_INDEX = 1 << 10,
    KNOWS_PEEK = 1 << 11,
};

/* A common name's value, and the key that gave it, if any. */
struct keyed_text {
    struct bytes text, key;
};

/* Whether peek.c has lately spared records their parsing. */
struct peek_account {
    unsigned at_record, wasted, pause;
    bool was_parsed; /* some record, since the last one that was peeked at began */
};

struct fields {
    struct bytes text;
    unsigned known;
    const struct bytes *groups;
    struct record_context context;

    struct peek_account peeks;
    struct layout_matcher *layouts;
    const struct layout_match *layout;

    struct json_fields *json, *trailing_json;
    struct json_fields *object; /* one of those two, or NULL */
    const char *object_start;

    struct bytes pair_line; /* set with the pairs or their index */
    struct pair_index *pair_index;
    bool has_pair_index;
    struct pair last_pair; /* that the index gave: a run of rules often asks for one key */
    struct pair *pairs;    /* the first MAX_LISTED_FIELDS */
    size_t pair_count;
    struct pair_reader more_pairs;
    GString *unescaped; /* as long as the line: a value is unescaped to its own offset */

    struct keyed_text level_text, message;
    enum log_level level;
    GString *message_bytes;
    struct bytes cause;
    struct timestamp time;
    GString *time_text;
    struct zone_clock clock;
    int64_t printed_day;
    GString *printed_date;

    struct listed_field *list;
    size_t list_count;
    struct name_index *names;
};

/* Returns whether the part has yet to be worked out, which the caller then does. */
static inline bool record_learns(struct fields *fields, unsigned part)
{
    bool is_new = !(fields->known & part);
    fields->known |= part;
    return is_new;
}

static inline const struct layout_match *record_layout(struct fields *fields)
{
    if (record_learns(fields, KNOWS_LAYOUT))
        fields->layout = layout_find(fields->layouts, fields->text);
    return fields->layout;
}

/* For a record that is, or begins with, a JSON object. */
struct json_fields *record_json(struct fields *fields);
struct json_fields *record_find_object(struct fields *fields);

/* That object, or else the one that ends the message; NULL if there is neither. */
static inline struct json_fields *record_object(struct fields *fields)
{
    if (record_learns(fields, KNOWS_OBJECT))
        fields->object = record_find_object(fields);
    return fields->object;
}

/* Fills fields->pairs. */
void record_read_pairs(struct fields *fields);
struct bytes record_pair_value(struct fields *fields, const struct pair *pair);
struct bytes record_find_pair(struct fields *fields, struct bytes key);

/* In the JSON object, and then among the pairs. The key is a literal, or interned. */
static inline struct field_value record_find_key(struct fields *fields, struct bytes key)
{
    struct json_fields *object = record_object(fields);
    if (object) {
        struct json_value value = json_fields_find(object, key);
        if (value.type != JSON_NONE && value.type != JSON_NULL)
            return (struct field_value){ value.text, FIELD_JSON, value.type };
    }
    struct bytes text =
        object == fields->json ? (struct bytes){ 0 } : record_find_pair(fields, key);
    return (struct field_value){ text, text.data ? FIELD_KEY_VALUE : FIELD_ABSENT, JSON_NONE };
}
