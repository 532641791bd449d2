/* The fields of a record that is a JSON object, or whose first line is one. One per thread. The
 * record is parsed at most once, when a field is first asked for. Of members with one key the last
 * counts, as in JavaScript and jq: the others, and all within them, are no fields. */
#pragma once

#include "rules/base/bytes.h"

/* What a list of a record's fields keeps to. A field is found by its path whatever its place. */
enum { MAX_LISTED_FIELDS = 2000, MAX_LISTED_NAME = 1024 };

enum json_type { JSON_NONE, JSON_STRING, JSON_NUMBER, JSON_BOOLEAN, JSON_NULL, JSON_CONTAINER };

struct json_value {
    struct bytes text; /* a string decoded; anything else as the record spells it */
    enum json_type type;
};

struct json_field {
    struct bytes path;  /* keys and array indexes joined by dots: http.status, tags.0 */
    struct bytes value; /* a string decoded; anything else as the record spells it */
    bool is_container;  /* an object or an array, whose members follow it */
    enum json_type type;
};

struct json_fields;
struct json_fields *json_fields_new(void);
void json_fields_free(struct json_fields *fields); /* accepts NULL */

/* Borrows text. What the other calls return is valid until the next call of this one. */
void json_fields_aim(struct json_fields *fields, struct bytes text);
bool json_fields_is_object(struct json_fields *fields);
/* Absent if the text is no JSON object or has no such field. A key may itself hold dots. Paths
 * are remembered by their address, so each must be a literal or from intern(). */
struct bytes json_fields_get(struct json_fields *fields, const char *path);
struct json_value json_fields_find(struct json_fields *fields, struct bytes path);
/* For an object: a number that it shares only with those that differ from it in no more than their
 * strings, numbers and literals; or 0. */
uint64_t json_fields_shape(const struct json_fields *fields);
/* The list of fields, in the record's order; 0 if it is no JSON object. */
size_t json_fields_count(struct json_fields *fields);
struct json_field json_fields_at(struct json_fields *fields, size_t index);

/* The end of text that would be an object, going by its brackets and quotes alone; or absent. */
struct bytes json_trailing_object(struct bytes text);
/* Does text begin as an array of objects does? It may end anywhere after the first line. */
bool json_begins_array(struct bytes text);
