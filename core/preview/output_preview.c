#include "core/preview/output_preview.h"

#include "rules/text/visible.h"

enum { LOOK_BACK = 256 << 10, MAX_WRITERS = 1000 };

struct open_writer {
    const struct record_writer *type;
    void *state;
};

struct output_preview {
    GHashTable *writers; /* by path */
    GString *encoded, *written;
};

static void close_writer(void *element)
{
    struct open_writer *writer = element;
    writer->type->free(writer->state);
    g_free(writer);
}

struct output_preview *output_preview_new(void)
{
    struct output_preview *output_preview = g_new(struct output_preview, 1);
    *output_preview = (struct output_preview){ g_hash_table_new_full(g_str_hash, g_str_equal,
                                                                     g_free, close_writer),
                                               g_string_new(NULL), g_string_new(NULL) };
    return output_preview;
}

void output_preview_free(struct output_preview *output_preview)
{
    g_hash_table_unref(output_preview->writers);
    g_string_free(output_preview->encoded, true);
    g_string_free(output_preview->written, true);
    g_free(output_preview);
}

/* A format with a header is binary. Its pairs are shown as text, like those that a reducer gets. */
static const struct output_format *shown_format(const struct rule *rule)
{
    bool as_text = rule && (format_of(rule)->header || rule->reducer != NO_REDUCER);
    return format_of(as_text ? NULL : rule);
}

uint64_t output_preview_look_back(const struct ruleset *rules)
{
    for (size_t i = 0; i < rules->rule_count; i++)
        if (rules->rules[i].enabled && shown_format(&rules->rules[i])->writer)
            return LOOK_BACK;
    return 0;
}

static struct open_writer *writer_for(struct output_preview *output_preview,
                                      const struct destination *destination)
{
    const struct record_writer *type = format_of(destination->rule)->writer;
    struct open_writer *writer = g_hash_table_lookup(output_preview->writers, destination->path);
    if (writer && writer->type == type)
        return writer;
    if (g_hash_table_size(output_preview->writers) >= MAX_WRITERS)
        g_hash_table_remove_all(output_preview->writers);
    writer = g_new(struct open_writer, 1);
    *writer = (struct open_writer){ type, type->new (destination->rule) };
    g_hash_table_insert(output_preview->writers, g_strdup(destination->path), writer);
    return writer;
}

static void take_unit(void *written, struct bytes unit, uint64_t records G_GNUC_UNUSED)
{
    bytes_append(written, unit);
}

struct bytes output_preview_write(struct output_preview *output_preview, const struct visit *visit,
                                  const struct delivery *delivery)
{
    const struct rule *rule = delivery->destination->rule;
    const struct output_format *format = shown_format(rule);
    /* A rule that only looks writes nothing for any one record. */
    if ((rule && rule->only_looks) ||
        (format == format_of(NULL) && !delivery->key.data && !delivery->value.data))
        return (struct bytes){ 0 };

    struct output_record record;
    scanner_output_record(visit->scanner, &visit->routed, delivery, &record);
    buffer_clear(output_preview->encoded);
    format->encode(&record, output_preview->encoded);
    if (!format->writer)
        return without_line_end(bytes_in(output_preview->encoded));

    struct open_writer *writer = writer_for(output_preview, delivery->destination);
    struct unit_output out = { take_unit, output_preview->written, NULL };
    buffer_clear(output_preview->written);
    writer->type->write(writer->state, bytes_in(output_preview->encoded), &out);
    writer->type->flush(writer->state, false, &out);
    return without_line_end(bytes_in(output_preview->written));
}

void output_preview_feed(struct output_preview *output_preview, const struct visit *visit)
{
    for (size_t i = 0; i < visit->routed.delivery_count; i++) {
        const struct delivery *delivery = &visit->routed.deliveries[i];
        if (shown_format(delivery->destination->rule)->writer)
            output_preview_write(output_preview, visit, delivery);
    }
}
