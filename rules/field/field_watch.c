#include "rules/field/field_watch.h"

#include "rules/base/nearest.h"
#include "rules/field/name_index.h"
#include "rules/field/outline.h"

#include <stdlib.h>

/* Shifted by JSON_PATH, they are about {json:NAME}, which a field of that name need not be. */
enum { HAD = 1, LACKED = 2, JSON_PATH = 2 };

enum { MAX_OUTLINES = 2048, MAX_OUTLINE_BYTES = 1 << 20 };

/* Where most records are unlike all before, listing them all would take many times as long as the
 * run. So after the first few thousand, it takes this many records to earn a list. */
enum { RECORDS_PER_LIST = 64, MAX_CREDIT = 4096 * RECORDS_PER_LIST };

/* Whether a record lists these depends on its values, so its outline does not tell. */
static const char *const common_names[] = { "time", "level", "message", "@layout", "@cause" };

struct field_watch {
    const GPtrArray *wanted;
    atomic_bool *seen;
    size_t first_missing;
    GHashTable *names;
    bool has_news; /* since the names were last taken */
    GString *name, *outline;
    struct field *unseen_common[G_N_ELEMENTS(common_names)]; /* NULL once a record has had it */
    struct name_index *outlines; /* of the records whose names were kept */
    GStringChunk *outline_texts;
    size_t outline_bytes, credit;
    bool has_looked;
};

GHashTable *seen_names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static unsigned bits_of(GHashTable *names, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(names, name));
}

/* Returns whether any of the bits is new. */
static bool add_bits(GHashTable *names, const char *name, unsigned bits)
{
    unsigned old = bits_of(names, name);
    if (bits & ~old)
        g_hash_table_insert(names, g_strdup(name), GUINT_TO_POINTER(old | bits));
    return bits & ~old;
}

void seen_names_add(GHashTable *names, const char *name, unsigned bits)
{
    add_bits(names, name, bits);
}

struct field_watch *field_watch_new(const GPtrArray *wanted, atomic_bool *seen)
{
    struct field_watch *watch = g_new(struct field_watch, 1);
    *watch = (struct field_watch){ .wanted = wanted,
                                   .seen = seen,
                                   .names = seen_names_new(),
                                   .name = g_string_new(NULL),
                                   .outline = g_string_new(NULL),
                                   .outlines = name_index_new(MAX_OUTLINES),
                                   .outline_texts = g_string_chunk_new(4096),
                                   .credit = MAX_CREDIT };
    for (size_t i = 0; i < G_N_ELEMENTS(common_names); i++)
        watch->unseen_common[i] = field_resolve(NULL, common_names[i]);
    return watch;
}

void field_watch_free(struct field_watch *watch)
{
    if (!watch)
        return;
    g_hash_table_unref(watch->names);
    g_string_free(watch->name, TRUE);
    g_string_free(watch->outline, TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(common_names); i++)
        field_free(watch->unseen_common[i]);
    name_index_free(watch->outlines);
    g_string_chunk_free(watch->outline_texts);
    g_free(watch);
}

bool field_watch_is_done(struct field_watch *watch)
{
    while (watch->first_missing < watch->wanted->len && watch->seen[watch->first_missing])
        watch->first_missing++;
    return watch->first_missing == watch->wanted->len;
}

static unsigned shift_for(const struct field *field)
{
    return field_is_json_path(field) ? JSON_PATH : 0;
}

static void keep_names(struct field_watch *watch, struct fields *fields)
{
    size_t count;
    const struct listed_field *list = fields_list(fields, &count);
    for (size_t i = 0; i < count; i++) {
        buffer_clear(watch->name);
        bytes_append(watch->name, list[i].name);
        if (strlen(watch->name->str) == watch->name->len)
            watch->has_news |= add_bits(watch->names, watch->name->str, HAD);
    }
}

static bool has_new_common_name(struct field_watch *watch, struct fields *fields)
{
    bool found = false;
    for (size_t i = 0; i < G_N_ELEMENTS(common_names); i++) {
        if (watch->unseen_common[i] && field_text(watch->unseen_common[i], fields).data) {
            g_clear_pointer(&watch->unseen_common[i], field_free);
            found = true;
        }
    }
    return found;
}

/* Remembers the outline, while there is room. */
static bool has_new_outline(struct field_watch *watch, struct fields *fields)
{
    GString *outline = watch->outline;
    if (!fields_outline(fields, outline))
        return true;
    if (name_index_find(watch->outlines, bytes_in(outline)) != NAME_UNKNOWN)
        return false;
    if (watch->outline_bytes < MAX_OUTLINE_BYTES) {
        const char *copy =
            g_string_chunk_insert_len(watch->outline_texts, outline->str, (gssize)outline->len);
        name_index_add(watch->outlines, (struct bytes){ copy, outline->len });
        watch->outline_bytes += outline->len + 1;
    }
    return true;
}

void field_watch_look(struct field_watch *watch, struct fields *fields)
{
    for (size_t i = watch->first_missing; i < watch->wanted->len; i++) {
        const struct field *field = watch->wanted->pdata[i];
        if (watch->seen[i])
            continue;
        bool is_there = field_text(field, fields).data;
        if (is_there || !watch->has_looked)
            watch->has_news |= add_bits(watch->names, field_name(field),
                                        (is_there ? HAD : LACKED) << shift_for(field));
        if (is_there)
            watch->seen[i] = true;
    }
    watch->has_looked = true;
    watch->credit += watch->credit < MAX_CREDIT;
    if (watch->credit >= RECORDS_PER_LIST && !field_watch_is_done(watch) &&
        g_hash_table_size(watch->names) < MAX_WATCHED_NAMES &&
        (has_new_outline(watch, fields) || has_new_common_name(watch, fields))) {
        keep_names(watch, fields);
        watch->credit -= RECORDS_PER_LIST;
    }
}

void field_watch_take_names(struct field_watch *watch, GHashTable *names)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, watch->names);
    for (void *name, *bits; watch->has_news && g_hash_table_iter_next(&iterator, &name, &bits);)
        add_bits(names, name, GPOINTER_TO_UINT(bits));
    watch->has_news = false;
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
    guint total, count = 0;
    g_autofree const char **all = (const char **)g_hash_table_get_keys_as_array(names, &total);
    for (guint i = 0; i < total; i++)
        if (bits_of(names, all[i]) & (HAD | HAD << JSON_PATH))
            all[count++] = all[i];
    qsort(all, count, sizeof *all, by_bytes);
    for (guint i = 0; i < count; i++)
        if (g_ascii_strcasecmp(all[i], wanted) == 0)
            return all[i];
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
    if ((bits_of(names, field_name(field)) >> shift_for(field) & (HAD | LACKED)) != LACKED)
        return NULL;
    const char *name = field_name(field), *nearest = nearest_name(names, name);
    *has_nearest = nearest;
    if (nearest && strcmp(nearest, name) == 0)
        return g_strdup_printf("no JSON record has the field `%s`; {.%s} and `where` find it in "
                               "any kind of record",
                               name, name);
    if (strcmp(name, "time") == 0)
        return g_strdup(
            "no record has the field `time`; a date such as 03/04/2024 needs time-format");
    if (nearest)
        return g_strdup_printf("no record has the field `%s`; did you mean `%s`?", name, nearest);
    return g_strdup_printf("no record has the field `%s`; --fields lists those that the log has",
                           name);
}
