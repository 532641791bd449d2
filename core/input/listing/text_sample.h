/* What a listing learns from the text of a regular file, before there are any rules. Nothing here
 * fails: what cannot be read is unknown. */
#pragma once

#include "core/job/input.h"

enum { TEXT_SHAPE_SIZE = 12 };

struct text_sample {
    bool is_empty;
    struct timestamp first, last; /* of its lines, by the built-in layouts */
    bool lacks_year;              /* so the year of first and last is a guess */
    /* How the first dated line begins, with one sign for each run of digits or of letters. */
    char shape[TEXT_SHAPE_SIZE + 1];
};

/* Without with_last, only the start of the file is read. The last time of a compressed file is
 * sought only if it is small. */
struct text_sample text_sample_of(const struct input *input, bool with_last);

enum text_relation {
    TEXT_DIFFERENT,
    TEXT_EQUAL,
    TEXT_PREFIX,     /* the other begins with all of it, and goes on */
    TEXT_UNFINISHED, /* the same, and it ends within its compressed data */
};
/* How the text of input stands to that of other. Reads both as far as they agree. */
enum text_relation text_compare(const struct input *input, const struct input *other);
/* Are the two files the same, byte for byte, as they lie? It decodes neither. */
bool inputs_are_identical(const struct input *input, const struct input *other);
