#include "core/scan/field_check.h"

#include "rules/field/field_watch.h"

struct field_check {
    bool names_fields;
    struct field_watch *watch;
    GPtrArray *arrays; /* the names of inputs */
};

struct field_check *field_check_new(const struct ruleset *rules, atomic_bool *seen)
{
    struct field_check *check = g_new(struct field_check, 1);
    *check = (struct field_check){ rules->names_fields, field_watch_new(rules->wanted_fields, seen),
                                   g_ptr_array_new_with_free_func(g_free) };
    return check;
}

void field_check_free(struct field_check *check)
{
    if (!check)
        return;
    field_watch_free(check->watch);
    g_ptr_array_unref(check->arrays);
    g_free(check);
}

static bool begins_input(const struct block *block, size_t index)
{
    return block->marks->len ? g_array_index(block->marks, struct mark, index).offset == 0
                             : block->offset <= block->padding;
}

void field_check_starts(struct field_check *check, const struct records *records,
                        struct record_run text)
{
    size_t count = records->block->marks->len ? records->count : MIN(records->count, 1);
    for (size_t i = 0; i < count && check->names_fields; i++)
        if (begins_input(records->block, i) && records_input(records, i) &&
            json_begins_array(run_records(text, i, records->count - i)))
            g_ptr_array_add(check->arrays, g_strdup(records_input(records, i)->name));
}

bool field_check_wants_more(struct field_check *check)
{
    return !field_watch_is_done(check->watch);
}

void field_check_record(struct field_check *check, struct fields *fields)
{
    field_watch_look(check->watch, fields);
}

void field_check_report(struct field_check *check, struct report *report)
{
    field_watch_take_names(check->watch, report->field_names);
    for (guint i = 0; i < check->arrays->len; i++)
        report_note(report, NOTE_WARNING,
                    "%s is one JSON array, and fields need an object on each line; convert it "
                    "with jq -c '.[]'",
                    (const char *)check->arrays->pdata[i]);
    g_ptr_array_set_size(check->arrays, 0);
}
