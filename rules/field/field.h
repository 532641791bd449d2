/* A record's fields: a pure function of its visible text and of the rule set. A name is resolved
 * once, when rules compile. A record is parsed lazily, at most once, and without allocating. */
#pragma once

#include "rules/field/json_fields.h"
#include "rules/field/layout.h"
#include "rules/time/timestamp.h"

/* In the order in which a name is looked up. */
enum field_source {
    FIELD_ABSENT,
    FIELD_GROUP,
    FIELD_COMMON,  /* time, level, message */
    FIELD_BUILTIN, /* @record, @layout, @level, @file, @path, @dir, @cause */
    FIELD_LAYOUT,
    FIELD_JSON,
    FIELD_KEY_VALUE,
};

struct field_value {
    struct bytes text; /* absent if the record lacks the field */
    enum field_source source;
    enum json_type json_type; /* JSON_NONE unless the source is FIELD_JSON */
};

/* What a field needs from its surroundings, as bits. */
enum field_need { NEEDS_TIME = 1, NEEDS_INPUT = 2 };

/* The named groups of a rule. */
struct field_scope {
    const char *const *group_names; /* by slot; NULL for a group without a name */
    size_t group_count;
};

/* Immutable, and shared between threads. Any name is a field. */
struct field;
/* scope may be NULL. The result does not refer to it. */
struct field *field_resolve(const struct field_scope *scope, const char *name);
/* The PATH of `json` and {json:PATH}: only in a JSON record, where null is the text "null". */
struct field *field_resolve_json(const char *path);
void field_free(struct field *field); /* accepts NULL */

const char *field_name(const struct field *field);
bool field_is_group(const struct field *field);
bool field_is_json_path(const struct field *field);
/* These ignore groups. */
bool field_is_builtin(const struct field *field);
bool field_is_time(const struct field *field);
bool field_is_level(const struct field *field);
bool field_is_message(const struct field *field);
unsigned field_needs(const struct field *field); /* enum field_need */
/* Does its value always stand in the record, apart from escapes? A level's name may not. */
bool field_is_quoted_from_record(const struct field *field);

/* "level" or "message" if a record may give that field under this key; else NULL. */
const char *common_name_of_key(const char *key);

/* Where a record was read. Each is absent if unknown. */
struct record_origin {
    struct bytes file, path, dir;
};

/* What a record's text does not tell. The functions are asked about the record last loaded, and
 * only if a field needs them. Any member may be NULL or 0. */
struct record_context {
    const struct layout_list *layouts; /* the rule set's own */
    GTimeZone *zone;                   /* in which times are printed; NULL is the system's */
    struct timestamp now;              /* from which an age in a condition counts */
    struct timestamp (*time)(void *owner);
    struct record_origin (*origin)(void *owner);
    void *owner;
};

/* One record's values. One per thread. */
struct fields;
/* Copies context, which may be NULL, and borrows what that points to. */
struct fields *fields_new(const struct record_context *context);
void fields_free(struct fields *fields); /* accepts NULL */
/* The caller may change all of it but the layouts and the zone. */
struct record_context *fields_context(struct fields *fields);

/* Borrows masked, visible text. All values are valid until the next load. */
void fields_load(struct fields *fields, struct bytes text);
/* The groups, by slot, of the rule whose fields are asked for next; NULL for none. Borrowed. */
void fields_set_groups(struct fields *fields, const struct bytes *groups);

struct field_value field_value(const struct field *field, struct fields *fields);
static inline struct bytes field_text(const struct field *field, struct fields *fields)
{
    return field_value(field, fields).text;
}

/* LEVEL_UNKNOWN if the record has no level, or a word without an order. */
enum log_level fields_level(struct fields *fields);
struct timestamp fields_time(struct fields *fields);
/* Seconds since 1970 on the clock of the context's zone. */
int64_t fields_wall_clock(struct fields *fields, struct timestamp time);
/* Appends such a time as 2024-03-07T09:15:00. */
void fields_print_wall_clock(struct fields *fields, int64_t wall, GString *out);
/* Does the pattern of one of the rule set's layouts give up on the record? Then its fields are not
 * to be trusted. */
bool fields_layout_gives_up(struct fields *fields);

struct listed_field {
    struct bytes name;
    struct field_value value; /* what that name gives, groups aside */
    bool is_alias;            /* the key, such as msg, from which level or message came */
};

/* time, level, message, @layout and @cause, as far as the record has them; then its other fields in
 * its own order, each name once. A JSON container comes before its members. The list ends at
 * MAX_LISTED_FIELDS. */
const struct listed_field *fields_list(struct fields *fields, size_t *count);
