/* Templates: the values of `to`, `unmatched`, `key` and `value`. A template is immutable and shared
 * between threads; each thread renders through a renderer of its own. */
#pragma once

#include "rules/field/term.h"

/* What a template reads, as bits. */
enum template_use {
    USES_GROUP = 1 << 0,
    USES_RECORD = 1 << 1,
    USES_TERM = 1 << 2,  /* {.TERM}, {json:PATH} */
    USES_INPUT = 1 << 3, /* {file}, {stem}, {path}, {dir} */
    USES_RULE = 1 << 4,
    USES_KEY = 1 << 5,
    USES_PART = 1 << 6,
    USES_INDEX = 1 << 7,
    USES_NOW = 1 << 8,
    USES_TIME = 1 << 9,
};

/* Those that need no rule. */
enum { RECORD_USES = USES_RECORD | USES_TERM | USES_INPUT | USES_NOW | USES_TIME };
/* Those that are the same for every record that one rule takes in one run. */
enum { STEADY_FIELDS = USES_RULE | USES_NOW | USES_INDEX };

/* A rendered path holds this byte where {index} stood, because only the sink knows the number. */
#define TEMPLATE_INDEX_MARK '\001'

/* The fields that a template may name. */
struct template_scope {
    bool is_path;
    unsigned fields;                /* enum template_use */
    const char *const *group_names; /* by slot; NULL for a group without a name */
    size_t group_count;             /* slots, {0} included */
    size_t numbered_count;          /* how many of the first slots have a number */
};

struct input_names {
    char *file, *stem, *path;
};

struct template_values {
    struct bytes record;        /* visible text */
    const struct bytes *groups; /* by slot */
    struct fields *fields;      /* loaded with the record and its groups */
    const struct input_names *input;
    const char *rule;
    struct bytes key;
    unsigned part;
    struct timestamp now, time;
};

/* Lists the built-in fields: "record", "stem" and so on. NULL past the last. */
const char *template_builtin_name(size_t index);

struct template;

/* On failure returns NULL, with the bare reason in error (ERROR_USAGE) and the byte of source that
 * it concerns in *error_offset. */
struct template *template_compile(const char *source, const struct template_scope *scope,
                                  size_t *error_offset, GError **error);
void template_free(struct template *template); /* accepts NULL */
const char *template_source(const struct template *template);
unsigned template_uses(const struct template *template);
/* The slot of the one group on which all that varies from record to record depends, else SIZE_MAX.
 */
size_t template_sole_group(const struct template *template);
/* The same for a field whose own text decides it, else NULL. */
const struct field *template_sole_field(const struct template *template);
/* Its {.TERM} and {json:PATH}, one by one, from *at = 0; NULL past the last. */
const struct term *template_next_term(const struct template *template, size_t *at);
/* Is it the sole group and nothing else? */
bool template_is_group(const struct template *template);
/* Is it one field or one literal, and nothing else? */
bool template_has_one_piece(const struct template *template);
/* The literal text after the last field; all of it if there is no field. */
const char *template_ending(const struct template *template);

/* A renderer remembers formatted times, so it must not outlive the templates it has rendered. */
struct renderer;
struct renderer *renderer_new(void);
void renderer_free(struct renderer *renderer); /* accepts NULL */
/* Appends to out; only the values of the template's fields are read. A path comes out relative,
 * without `.`, `..` or empty names, and log text in it is one harmless name. */
void template_render(const struct template *template, const struct template_values *values,
                     struct renderer *renderer, GString *out);
/* The same for a cell of a row of text. A tab or line end that is not the record's own, such as one
 * decoded from JSON, comes out as its Unicode picture. */
void template_render_cell(const struct template *template, const struct template_values *values,
                          struct renderer *renderer, GString *out);
