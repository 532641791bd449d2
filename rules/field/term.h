/* A term is a field, time(INTERVAL) or route(FIELD): what templates, conditions and tables name. It
 * is immutable, and shared between threads. */
#pragma once

#include "rules/field/duration.h"
#include "rules/field/field.h"

enum term_kind { TERM_FIELD, TERM_INTERVAL, TERM_ROUTE };

struct term {
    enum term_kind kind;
    char *source;                 /* as typed, less the quotes around it */
    struct field *field;          /* `time` for an interval */
    int64_t interval;             /* in seconds */
    const struct time_unit *unit; /* of a bare number, going by the field's name; may be NULL */
};

/* All of source is the term, and a field's name may be in quotes. On failure returns NULL, with the
 * bare reason in error (ERROR_USAGE) and the byte that it concerns in *error_offset. */
struct term *term_compile(const char *source, const struct field_scope *scope, size_t *error_offset,
                          GError **error);
/* Reads the term that begins at *at, for the parsers of conditions and lists. A bare name ends at a
 * blank or one of ( ) , = ! < > ~ & | and quotes. Moves *at past it, or to the mistake. */
struct term *term_read(const char **at, const struct field_scope *scope, GError **error);
/* Takes field. */
struct term *term_of_field(struct field *field);
void term_free(struct term *term); /* accepts NULL */

/* The text is valid until the next load, or lies in scratch, whose contents it then replaces. */
struct field_value term_function_value(const struct term *term, struct fields *fields,
                                       GString *scratch);
static inline struct field_value term_value(const struct term *term, struct fields *fields,
                                            GString *scratch)
{
    return term->kind == TERM_FIELD ? field_value(term->field, fields)
                                    : term_function_value(term, fields, scratch);
}
/* The start of the record's interval, as fields_wall_clock counts. False if it has no time. */
bool term_interval_start(const struct term *term, struct fields *fields, int64_t *wall);

enum quantity_kind { QUANTITY_NONE, QUANTITY_NUMBER, QUANTITY_DURATION };
/* Reads one of the term's values for calculating. A duration comes in milliseconds. */
enum quantity_kind term_quantity(const struct term *term, struct bytes text, struct decimal *out);
