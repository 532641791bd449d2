/* A log's records repeat a few shapes: the same text around other strings, numbers and literals. A
 * record that has the shape of an object parsed before is an object too, with each field at the
 * same place, so only its values need be read. One per thread. */
#pragma once

#include "rules/base/bytes.h"
#include "rules/field/json_tokens.h"

enum { MAX_SHAPE_VALUES = 250 };

/* What a path leads to in a shape. The values are counted from PLACE_FIRST_VALUE. */
enum { PLACE_UNKNOWN, PLACE_ABSENT, PLACE_CONTAINER, PLACE_FIRST_VALUE };

/* A record that has a known shape. */
struct json_shaped {
    size_t shape;
    bool has_backslash;
    struct {
        uint32_t start, end; /* a string's are within its quotes */
    } values[MAX_SHAPE_VALUES];
};

struct json_shapes;
struct json_shapes *json_shapes_new(void);
void json_shapes_free(struct json_shapes *shapes); /* accepts NULL */

/* False if text has no known shape, or if shapes have lately not been worth trying. */
bool json_shapes_match(struct json_shapes *shapes, struct bytes text, struct json_shaped *record);
/* The text last given did not match, and has these tokens, which make an object. */
void json_shapes_learn(struct json_shapes *shapes, const struct json_tokens *tokens);
/* The text last given had to be parsed, whether it matched or not. */
void json_shapes_note_parse(struct json_shapes *shapes);

/* Shapes are forgotten and their numbers reused. This one is never 0, and never comes again. */
uint64_t json_shapes_serial(const struct json_shapes *shapes, size_t shape);
/* Where the caller keeps the place of a path in the shape last matched; PLACE_UNKNOWN at first.
 * Paths are told apart by their addresses. NULL if there are too many. */
uint8_t *json_shapes_place(struct json_shapes *shapes, size_t shape, const char *path);
