/* A rule's `columns`, and the format that they are written in. */
#include "rules/expr/columns.h"
#include "rules/file/reading.h"

/* Does the name end in .NAME, or in that and the ending of a compressed file? */
static bool has_ending(const char *path, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    char *last = strrchr(lower, '.');
    if (last && (g_str_equal(last, ".gz") || g_str_equal(last, ".zst"))) {
        *last = '\0';
        last = strrchr(lower, '.');
    }
    return last && g_str_equal(last + 1, name);
}

static void choose_format_by_ending(const struct choice *formats, struct rule *rule)
{
    for (unsigned i = 0; formats[i].name; i++) {
        if (formats[i].traits & CHOICE_WRITES_TABLES &&
            has_ending(template_ending(rule->to), formats[i].name)) {
            rule->format = i;
            rule->format_traits = formats[i].traits;
        }
    }
}

bool build_table(struct reading *reading, struct rule *rule)
{
    const struct entry *entry = entry_of(reading, RULEKEY_COLUMNS);
    const struct entry *format = entry_of(reading, RULEKEY_FORMAT);
    if (!entry)
        return !(rule->format_traits & CHOICE_NEEDS_COLUMNS) ||
               refuse_key(reading, format,
                          "%s is a format for tables; name the fields with `columns` or -c, as in "
                          "time, level, message",
                          format->line->value);

    size_t offset;
    g_autoptr(GError) error = NULL;
    struct field_scope scope = { rule->group_names, rule->group_count };
    rule->columns = columns_compile(entry->line->value, &scope, &offset, &error);
    if (!rule->columns)
        return refuse_value(reading, entry, offset, "%s", error->message);
    rule->only_looks = columns_have_aggregate(rule->columns);
    if (!format && rule->to)
        choose_format_by_ending(reading->vocabulary->formats, rule);
    if (!format || rule->format_traits & CHOICE_WRITES_TABLES)
        return true;
    g_autofree char *names = list_choices(reading, RULEKEY_FORMAT, CHOICE_WRITES_TABLES);
    return refuse_key(reading, format, "a table cannot be written as %s; choose %s",
                      format->line->value, names);
}
