/* The OutputFormat table. A format turns records into bytes; it never sees a file. */
#pragma once

#include "core/job/report.h"

struct output_record {
    struct bytes key;        /* absent if the rule has none */
    struct bytes value;      /* the record, the `value` or a reducer's result; no last line end */
    struct bytes line_end;   /* what a text file puts after it */
    struct bytes text;       /* the value as rules would see it: no colours, no CR of a CRLF */
    const char *file;        /* the input's base name; NULL for a reducer's result */
    const struct rule *rule; /* NULL for an unmatched or undecided record */
    const struct bytes *groups; /* by the rule's slots; NULL for a copy or a reducer's result */
    struct fields *fields;      /* of the record; NULL for a reducer's result */
    /* For a format that takes pieces: the value began in the last call, or goes on in the next. */
    bool began_earlier, goes_on;
};

/* Where a writer puts its bytes. A unit is never divided between two files by `max-size`. */
struct unit_output {
    void (*put)(void *context, struct bytes unit, uint64_t records);
    void *context;
    struct report *report; /* for tallies; may be NULL */
};

/* Hadoop's RecordWriter: the part of a format that must see a destination's records in order. One
 * thread at a time. It lives on when `max-size` starts the next file. */
struct record_writer {
    void *(*new)(const struct rule *rule);
    void (*free)(void *writer);
    /* encoded is what the format's encode made of one record. */
    void (*write)(void *writer, struct bytes encoded, const struct unit_output *out);
    /* Puts what is complete and, if final, whatever else it holds. */
    void (*flush)(void *writer, bool final, const struct unit_output *out);
    /* Bytes held that a flush would release. */
    size_t (*buffered)(const void *writer);
    /* After a flush: what a later run must know, as a floating reference, and taking it back.
     * restore ignores a value that is not its own. Both may be NULL. */
    GVariant *(*save)(const void *writer);
    void (*restore)(void *writer, GVariant *saved);
};

struct output_format {
    const char *name, *help;
    unsigned traits;   /* enum choice_trait of rules/file/keys.h */
    bool takes_pieces; /* so a joined value need not fit in memory */
    /* Appends one record. Called from any thread, in any order. */
    void (*encode)(const struct output_record *record, GString *out);
    /* Appends what each file begins with, the same every time; may be NULL. */
    void (*header)(GString *out);
    const struct record_writer *writer; /* NULL: the encoded bytes are the file's bytes */
    /* What a rule with `columns` gets in its place, if it has CHOICE_WRITES_TABLES. */
    const struct output_format *table;
    /* Of such a format for tables: appends a row of cells and an LF. */
    void (*append_row)(const struct columns *columns, struct bytes row, GString *out);
};

/* Indexed by rule->format and ended by NULL. The first is text. */
extern const struct output_format *const output_formats[];

static inline const struct output_format *format_of(const struct rule *rule)
{
    const struct output_format *format = output_formats[rule ? rule->format : 0];
    return rule && rule->columns ? format->table : format;
}
