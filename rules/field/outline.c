#include "rules/field/outline.h"

#include "rules/field/record.h"

/* A field takes two bytes of a record at least, and some room is left for a layout's parts. */
enum { MAX_OUTLINED_LENGTH = MAX_LISTED_FIELDS * 3 / 2 };

static void append_name(GString *out, struct bytes name)
{
    bytes_append(out, name);
    g_string_append_c(out, '=');
}

bool fields_outline(struct fields *fields, GString *out)
{
    if (fields->text.len > MAX_OUTLINED_LENGTH)
        return false;
    buffer_clear(out);
    const struct layout_match *layout = record_layout(fields);
    for (size_t i = 0; i < layout->part_count; i++)
        append_name(out, bytes_of(layout->parts[i].name));
    record_read_pairs(fields);
    for (size_t i = 0; i < fields->pair_count; i++)
        append_name(out, fields->pairs[i].key);
    struct json_fields *object = record_object(fields);
    if (!object)
        return true;
    uint64_t shape[] = { object == fields->json, json_fields_shape(object) };
    bytes_append(out, (struct bytes){ (const char *)shape, sizeof shape });
    return shape[1];
}
