#include "core/preview/count/pieces.h"

#include "core/format/table.h"

enum { MAX_SERIES = 20000, MAX_LISTED_PIECES = 100000 };

struct noted_record {
    log_position position;
    uint64_t bytes, max_size;
};

/* The files that one path with {index} makes. */
struct series {
    GArray *noted;  /* struct noted_record */
    GArray *listed; /* struct piece_count, all but the last */
    struct piece_count last;
    uint64_t count;
    size_t header; /* the bytes that each piece of a table begins with */
};

struct pieces {
    GHashTable *series; /* by path */
    GString *encoded;
    size_t listed;
};

static void series_free(void *data)
{
    struct series *series = data;
    g_array_unref(series->noted);
    g_array_unref(series->listed);
    g_free(series);
}

struct pieces *pieces_new(void)
{
    struct pieces *pieces = g_new0(struct pieces, 1);
    pieces->series = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, series_free);
    pieces->encoded = g_string_new(NULL);
    return pieces;
}

void pieces_free(struct pieces *pieces)
{
    g_hash_table_unref(pieces->series);
    g_string_free(pieces->encoded, TRUE);
    g_free(pieces);
}

/* NULL if there are too many. */
static struct series *series_for(struct pieces *pieces, const char *path)
{
    struct series *series = g_hash_table_lookup(pieces->series, path);
    if (series || g_hash_table_size(pieces->series) >= MAX_SERIES)
        return series;
    series = g_new0(struct series, 1);
    series->noted = g_array_new(FALSE, FALSE, sizeof(struct noted_record));
    series->listed = g_array_new(FALSE, FALSE, sizeof(struct piece_count));
    g_hash_table_insert(pieces->series, g_strdup(path), series);
    return series;
}

void pieces_note(struct pieces *pieces, struct scanner *scanner, const struct routed *routed,
                 const struct delivery *delivery, log_position position)
{
    const struct rule *rule = delivery->destination->rule;
    const struct output_format *format = format_of(rule);
    if (!rule->max_size || rule_reduces(rule) || format->writer || format->header)
        return;
    struct series *series = series_for(pieces, delivery->destination->path);
    if (!series)
        return;
    if (rule->columns && !series->noted->len) {
        buffer_clear(pieces->encoded);
        table_encode_header(rule, pieces->encoded);
        series->header = pieces->encoded->len;
    }
    struct output_record record;
    scanner_output_record(scanner, routed, delivery, &record);
    buffer_clear(pieces->encoded);
    format->encode(&record, pieces->encoded);
    struct noted_record noted = { position, pieces->encoded->len, rule->max_size };
    g_array_append_val(series->noted, noted);
}

void pieces_absorb(struct pieces *whole, struct pieces *part)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, part->series);
    for (void *path, *value; g_hash_table_iter_next(&each, &path, &value);) {
        const struct series *more = value;
        struct series *series = series_for(whole, path);
        if (!series)
            continue;
        g_array_append_vals(series->noted, more->noted->data, more->noted->len);
        series->header = more->header;
    }
    g_hash_table_remove_all(part->series);
}

static int by_position(const void *a, const void *b)
{
    const struct noted_record *one = a, *other = b;
    return (one->position > other->position) - (one->position < other->position);
}

static void add_record(struct pieces *pieces, struct series *series, struct noted_record record)
{
    if (!series->count || series->last.bytes + record.bytes > record.max_size) {
        if (series->count && pieces->listed++ < MAX_LISTED_PIECES)
            g_array_append_val(series->listed, series->last);
        series->last = (struct piece_count){ .position = record.position,
                                             .index = series->count++,
                                             .bytes = series->header };
    }
    series->last.records++;
    series->last.bytes += record.bytes;
}

void pieces_cut(struct pieces *pieces)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, pieces->series);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        struct series *series = value;
        g_array_sort(series->noted, by_position);
        for (guint i = 0; i < series->noted->len; i++)
            add_record(pieces, series, g_array_index(series->noted, struct noted_record, i));
        g_array_unref(series->noted);
        series->noted = g_array_new(FALSE, FALSE, sizeof(struct noted_record));
    }
}

void pieces_report(const struct pieces *pieces, struct file_count *file, struct arena *memory)
{
    const struct series *series = g_hash_table_lookup(pieces->series, file->path);
    if (!series || !series->count)
        return;
    file->piece_count = series->listed->len + 1;
    file->pieces = arena_array(memory, file->piece_count, sizeof *file->pieces);
    for (guint i = 0; i < series->listed->len; i++)
        file->pieces[i] = g_array_index(series->listed, struct piece_count, i);
    file->pieces[series->listed->len] = series->last;
}
