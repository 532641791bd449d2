#include "core/format/table.h"

#include "rules/base/json_writer.h"

static struct bytes bytes_or_absent(const char *text)
{
    return text ? bytes_of(text) : (struct bytes){ 0 };
}

/* Groups may share a name. It then stands for the first that took part, or else the last. */
static bool speaks_for_its_name(const struct output_record *record, size_t slot)
{
    const struct rule *rule = record->rule;
    for (size_t other = 0; other < rule->group_count; other++) {
        if (other == slot || g_strcmp0(rule->group_names[other], rule->group_names[slot]) != 0)
            continue;
        if (other < slot ? record->groups[other].data != NULL : !record->groups[slot].data)
            return false;
    }
    return true;
}

static void put_groups(struct json_writer *writer, const struct output_record *record)
{
    const struct rule *rule = record->rule;
    json_open_object(writer, "fields");
    for (size_t slot = 0; rule && record->groups && slot < rule->group_count; slot++)
        if (rule->group_names[slot] && speaks_for_its_name(record, slot))
            json_put_text(writer, rule->group_names[slot], record->groups[slot]);
    json_close_object(writer);
}

static void jsonl_encode(const struct output_record *record, GString *out)
{
    struct json_writer *writer = json_writer_of_thread();
    size_t start = out->len;
    json_begin(writer, out);
    if (record->key.data && !record->began_earlier)
        json_put_text(writer, "key", record->key);
    json_put_text(writer, "text", record->value);
    size_t closing_quote = out->len - 1;
    json_put_text(writer, "file", bytes_or_absent(record->file));
    json_put_text(writer, "rule", bytes_or_absent(record->rule ? record->rule->name : NULL));
    put_groups(writer, record);
    json_end(writer);
    /* The writer makes only whole strings, so a piece is cut out of a whole object. */
    if (record->goes_on)
        g_string_truncate(out, closing_quote);
    if (record->began_earlier)
        g_string_erase(out, (gssize)start, (gssize)strlen("{\"text\":\""));
}

const struct output_format jsonl_format = {
    .name = "jsonl",
    .help = "one JSON object per record, with its file, rule and named groups",
    .traits = CHOICE_WRITES_TABLES,
    .takes_pieces = true,
    .encode = jsonl_encode,
    .table = &jsonl_table_format,
};

static void jsonl_append_row(const struct columns *columns, struct bytes row, GString *out)
{
    struct json_writer *writer = json_writer_of_thread();
    json_begin(writer, out);
    for (size_t i = 0; i < columns->count; i++) {
        struct cell cell = cells_take(&row);
        (cell.is_number ? json_put_number : json_put_text)(writer, columns->all[i].name, cell.text);
    }
    json_end(writer);
}

const struct output_format jsonl_table_format = {
    .name = "jsonl",
    .encode = table_encode,
    .append_row = jsonl_append_row,
};
