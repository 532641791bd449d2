#include "tui/batch/fields_text.h"

#include "core/engine/field_list.h"
#include "rules/base/json_writer.h"
#include "tui/base/grid.h"
#include "tui/base/text.h"

enum { MAX_NAME_WIDTH = 40, MAX_VALUE_WIDTH = 40, USUAL_VALUES_WIDTH = 60 };

static void append_object(GString *out, const struct field_count *field)
{
    struct json_writer *writer = json_writer_of_thread();
    json_begin(writer, out);
    json_put_text(writer, "name", field->name);
    json_put_count(writer, "records", field->records);
    json_put_count(writer, "distinct", field->distinct);
    json_open_array(writer, "top");
    for (guint i = 0; i < field->top->len; i++) {
        struct value_count value = g_array_index(field->top, struct value_count, i);
        json_open_object(writer, NULL);
        json_put_text(writer, "value", value.value);
        json_put_count(writer, "records", value.records);
        if (value.is_cut)
            json_put_bool(writer, "cut", true);
        json_close_object(writer);
    }
    json_close_array(writer);
    if (!field->is_exact)
        json_put_bool(writer, "exact", false);
    json_end(writer);
}

/* Where no value repeats, one example says as much as several. */
static char *commonest_text(const struct field_count *field, size_t width)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < field->top->len; i++) {
        struct value_count value = g_array_index(field->top, struct value_count, i);
        g_autofree char *safe = text_safe(value.value.len ? value.value : bytes_of("\"\""));
        g_autofree char *shown = text_shorten(safe, MAX_VALUE_WIDTH);
        bool is_example = i == 0 && value.records == 1 && field->distinct > field->top->len;
        if (is_example) {
            g_string_printf(text, "such as %s", shown);
            break;
        }
        g_autofree char *part = g_strdup_printf("%s%s (%s)", i ? ", " : "", shown,
                                                text_share(value.records, field->records).text);
        if (i && text_width(text->str) + text_width(part) > width)
            break;
        g_string_append(text, part);
    }
    return g_string_free(text, FALSE);
}

static void append_table(GString *out, const GArray *fields, uint64_t records, size_t width)
{
    struct grid *grid = grid_new("<>><", MAX_NAME_WIDTH);
    grid_add(grid, "Field", "Records", "Values", "Commonest");
    for (guint i = 0; i < fields->len; i++) {
        const struct field_count *field = &g_array_index(fields, struct field_count, i);
        g_autofree char *name = text_safe(field->name);
        g_autofree char *values =
            g_strconcat(field->is_exact ? "" : "~", text_count(field->distinct).text, NULL);
        g_autofree char *commonest = commonest_text(field, width);
        grid_add(grid, name, text_share(field->records, records).text, values, commonest);
    }
    grid_finish(grid, out);
}

GString *fields_text(const struct job *job, size_t top, bool as_jsonl, struct report *report,
                     GError **error)
{
    struct field_counts *counts = field_list_count(job, report, error);
    if (!counts)
        return NULL;
    GString *out = g_string_new(NULL);
    GArray *fields = field_counts_list(counts, top);
    uint64_t records = report->outcomes[OUTCOME_UNMATCHED];
    if (!fields->len)
        report_note(report, NOTE_WARNING, "%s",
                    records ? "no record has a field; a [layout NAME] section names the parts of "
                              "lines in a format of your own"
                    : report_records_read(report) ? "no record passed the filters"
                                                  : "there are no records");
    else if (!as_jsonl)
        append_table(out, fields, records, top == USUAL_TOP_VALUES ? USUAL_VALUES_WIDTH : SIZE_MAX);
    for (guint i = 0; as_jsonl && i < fields->len; i++)
        append_object(out, &g_array_index(fields, struct field_count, i));
    g_array_unref(fields);
    field_counts_free(counts);
    return out;
}
