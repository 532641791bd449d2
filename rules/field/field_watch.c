#include "rules/field/field_watch.h"

#include "rules/base/nearest.h"

#include <stdlib.h>

/* Marks a JSON path among the names, since a field of that name may have come from elsewhere. */
#define JSON_PATH_MARK "\n"

struct field_watch {
    const GPtrArray *wanted;
    atomic_bool *seen;
    size_t first_missing;
    GHashTable *names;
    GPtrArray *fresh; /* those of the names that have not been taken */
    GString *name;
};

GHashTable *seen_names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

struct field_watch *field_watch_new(const GPtrArray *wanted, atomic_bool *seen)
{
    struct field_watch *watch = g_new(struct field_watch, 1);
    *watch = (struct field_watch){ .wanted = wanted,
                                   .seen = seen,
                                   .names = seen_names_new(),
                                   .fresh = g_ptr_array_new(),
                                   .name = g_string_new(NULL) };
    return watch;
}

void field_watch_free(struct field_watch *watch)
{
    if (!watch)
        return;
    g_hash_table_unref(watch->names);
    g_ptr_array_unref(watch->fresh);
    g_string_free(watch->name, TRUE);
    g_free(watch);
}

bool field_watch_is_done(struct field_watch *watch)
{
    while (watch->first_missing < watch->wanted->len && watch->seen[watch->first_missing])
        watch->first_missing++;
    return watch->first_missing == watch->wanted->len;
}

static char *entry_for(const struct field *field)
{
    return g_strconcat(field_is_json_path(field) ? JSON_PATH_MARK : "", field_name(field), NULL);
}

static void keep(struct field_watch *watch, const char *name)
{
    if (g_hash_table_contains(watch->names, name))
        return;
    char *copy = g_strdup(name);
    g_hash_table_add(watch->names, copy);
    g_ptr_array_add(watch->fresh, copy);
}

static void keep_names(struct field_watch *watch, struct fields *fields)
{
    size_t count;
    const struct listed_field *list = fields_list(fields, &count);
    for (size_t i = 0; i < count; i++) {
        buffer_clear(watch->name);
        bytes_append(watch->name, list[i].name);
        if (strlen(watch->name->str) == watch->name->len && watch->name->str[0] != *JSON_PATH_MARK)
            keep(watch, watch->name->str);
    }
}

void field_watch_look(struct field_watch *watch, struct fields *fields)
{
    for (size_t i = watch->first_missing; i < watch->wanted->len; i++) {
        const struct field *field = watch->wanted->pdata[i];
        if (!watch->seen[i] && field_text(field, fields).data) {
            g_autofree char *entry = entry_for(field);
            keep(watch, entry);
            watch->seen[i] = true;
        }
    }
    if (!field_watch_is_done(watch) && g_hash_table_size(watch->names) < MAX_WATCHED_NAMES)
        keep_names(watch, fields);
}

void field_watch_take_names(struct field_watch *watch, GHashTable *names)
{
    for (guint i = 0; i < watch->fresh->len; i++)
        g_hash_table_add(names, g_strdup(watch->fresh->pdata[i]));
    g_ptr_array_set_size(watch->fresh, 0);
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Whoever asks for status may mean http.status, and the reverse. */
static bool is_last_part(const char *part, const char *path)
{
    size_t len = strlen(part), whole = strlen(path);
    return len < whole && path[whole - len - 1] == '.' &&
           g_ascii_strcasecmp(path + whole - len, part) == 0;
}

static const char *nearest_name(GHashTable *names, const char *wanted)
{
    guint count;
    g_autofree const char **all = (const char **)g_hash_table_get_keys_as_array(names, &count);
    qsort(all, count, sizeof *all, by_bytes);
    for (guint i = 0; i < count; i++) {
        if (all[i][0] == *JSON_PATH_MARK)
            all[i] += strlen(JSON_PATH_MARK);
        if (g_ascii_strcasecmp(all[i], wanted) == 0)
            return all[i];
    }
    for (guint i = 0; i < count; i++)
        if (is_last_part(wanted, all[i]))
            return all[i];
    const char *nearest = nearest_word(bytes_of(wanted), all, count);
    for (guint i = 0; i < count && !nearest; i++)
        nearest = is_last_part(all[i], wanted) ? all[i] : NULL;
    return nearest;
}

char *seen_names_warning(GHashTable *names, const struct field *field, bool *has_nearest)
{
    g_autofree char *entry = entry_for(field);
    if (g_hash_table_contains(names, entry))
        return NULL;
    const char *name = field_name(field), *nearest = nearest_name(names, name);
    *has_nearest = nearest;
    if (nearest && strcmp(nearest, name) == 0)
        return g_strdup_printf("no JSON record has the field `%s`; {.%s} and `where` find it in "
                               "any kind of record",
                               name, name);
    if (nearest)
        return g_strdup_printf("no record has the field `%s`; did you mean `%s`?", name, nearest);
    return g_strdup_printf("no record has the field `%s`; --fields lists those that the log has",
                           name);
}
