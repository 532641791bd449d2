#include "core/explain/profile.h"

#include "core/scan/bytes_key.h"
#include "core/scan/origin.h"
#include "rules/base/bitset.h"
#include "rules/text/visible.h"

#include <math.h>

enum { MAX_NAMES_OF_A_SIDE = 2000, MAX_VALUE_LENGTH = 200 };

/* Finds a field by its name, or a value by its text. */
struct entry {
    struct bytes key;
    uint32_t index;
    GHashTable *values; /* for a field; NULL if it is left out */
};

struct builder {
    struct profile *profile;
    GHashTable *fields;
    struct field *places[2];   /* about the input, which a record's list leaves out */
    const struct input *input; /* of the row being read */
    struct origin_cache origin;
    /* By is_inside, so that neither side can use up the other's room. */
    size_t names_added[2];
};

bool selection_names(const struct selection *selection, const char *name)
{
    for (guint i = 0; i < selection->names->len; i++) {
        const char *own = selection->names->pdata[i];
        size_t len = strlen(own);
        if (strncmp(name, own, len) == 0 && (!name[len] || name[len] == '.'))
            return true;
    }
    return false;
}

static void field_destroy(void *data)
{
    struct profile_field *field = data;
    g_free(field->name);
    g_array_unref(field->values);
    g_array_unref(field->occurrences);
    g_clear_pointer(&field->cuts, g_array_unref);
    g_free(field);
}

static struct profile_field *add_field(struct profile *profile, const char *name)
{
    struct profile_field *field = g_new(struct profile_field, 1);
    *field = (struct profile_field){
        .name = g_strdup(name),
        .values = g_array_new(FALSE, FALSE, sizeof(struct profile_value)),
        .occurrences = g_array_new(FALSE, FALSE, sizeof(struct occurrence)),
    };
    g_ptr_array_add(profile->fields, field);
    return field;
}

static void add_value(struct profile_field *field, struct bytes text)
{
    struct profile_value value = { .text = text, .first_row = UINT32_MAX, .number = NAN };
    g_array_append_val(field->values, value);
}

static void add_occurrence(struct profile *profile, struct profile_field *field, uint32_t row,
                           uint32_t index)
{
    struct profile_value *value = value_at(field, index);
    sides_count(&value->rows, profile_row(profile, row)->is_inside);
    value->first_row = MIN(value->first_row, row);
    value->last_row = row;
    g_array_append_val(field->occurrences, ((struct occurrence){ row, index }));
}

static void entry_free(void *data)
{
    struct entry *entry = data;
    g_clear_pointer(&entry->values, g_hash_table_unref);
    g_free(entry);
}

static GHashTable *entries_new(void)
{
    return g_hash_table_new_full(bytes_key_hash, bytes_key_equal, entry_free, NULL);
}

static struct entry *add_entry(struct profile *profile, GHashTable *entries, struct bytes key,
                               uint32_t index)
{
    struct entry *entry = g_new(struct entry, 1);
    key.data = g_string_chunk_insert_len(profile->texts, key.data, (gssize)key.len);
    *entry = (struct entry){ .key = key, .index = index };
    g_hash_table_add(entries, entry);
    return entry;
}

/* A condition is one line of text, and a name in it that looks like a function is one. */
static bool can_be_named(struct bytes name)
{
    for (size_t i = 0; i < name.len; i++)
        if (g_ascii_iscntrl(name.data[i]) || name.data[i] == '(')
            return false;
    return name.len && g_utf8_validate_len(name.data, name.len, NULL);
}

/* Python's levelno and the like, beside the key that gave `level`. */
static bool names_a_level(const char *name)
{
    return g_regex_match_simple("^(log[._]?)?(level|severity)[._]?(no|num|number|value)?$", name,
                                G_REGEX_CASELESS, 0);
}

static bool is_left_out(const struct selection *selection, struct bytes name)
{
    return !can_be_named(name) || selection_names(selection, name.data) ||
           strcmp(name.data, "time") == 0 || strcmp(name.data, "@layout") == 0 ||
           (selection_names(selection, "level") && names_a_level(name.data));
}

static void add_text(struct builder *builder, uint32_t row, struct bytes name, struct bytes text)
{
    struct profile *profile = builder->profile;
    struct entry *named = g_hash_table_lookup(builder->fields, &name);
    bool side = profile_row(profile, row)->is_inside;
    if (!named && builder->names_added[side]++ < MAX_NAMES_OF_A_SIDE) {
        named = add_entry(profile, builder->fields, name, profile->fields->len);
        if (!is_left_out(profile->selection, named->key)) {
            named->values = entries_new();
            add_field(profile, named->key.data);
        }
    }
    if (!named || !named->values || text.len > MAX_VALUE_LENGTH)
        return;
    struct profile_field *field = profile->fields->pdata[named->index];
    struct entry *value = g_hash_table_lookup(named->values, &text);
    if (!value) {
        value = add_entry(profile, named->values, text, field->values->len);
        add_value(field, value->key);
    }
    add_occurrence(profile, field, row, value->index);
}

static void add_row(struct builder *builder, uint32_t row, struct fields *fields, bool has_inputs)
{
    size_t count;
    const struct listed_field *list = fields_list(fields, &count);
    for (size_t i = 0; i < count; i++)
        if (!list[i].is_alias && list[i].value.json_type != JSON_CONTAINER)
            add_text(builder, row, list[i].name, list[i].value.text);
    for (size_t i = 0; has_inputs && i < G_N_ELEMENTS(builder->places); i++) {
        struct bytes text = field_text(builder->places[i], fields);
        if (text.data)
            add_text(builder, row, bytes_of(field_name(builder->places[i])), text);
    }
}

static struct record_origin origin_of_row(void *owner)
{
    struct builder *builder = owner;
    return origin_of_input(&builder->origin, builder->input);
}

static struct profile_field *add_kinds(struct profile *profile)
{
    struct profile_field *field = add_field(profile, "message");
    field->is_kind = true;
    for (size_t i = 0; i < message_kinds_count(profile->kinds); i++)
        add_value(field, (struct bytes){ 0 });
    return field;
}

static void add_fields(struct profile *profile, const struct job *job)
{
    g_autoptr(GHashTable) by_name = entries_new();
    g_autoptr(GString) visible = g_string_new(NULL);
    struct builder builder = {
        .profile = profile,
        .fields = by_name,
        .places = { field_resolve(NULL, "@file"), field_resolve(NULL, "@dir") },
    };
    struct fields *fields = fields_new(&(struct record_context){
        .layouts = &job->rules->layouts, .origin = origin_of_row, .owner = &builder });
    struct profile_field *kinds = add_kinds(profile);
    for (uint32_t row = 0; row < profile->rows->len; row++) {
        builder.input = profile_row(profile, row)->input;
        struct bytes text = visible_text(profile_row(profile, row)->raw, visible);
        fields_load(fields, text);
        size_t kind;
        if (message_kinds_find(profile->kinds, shape_record(fields, text).shape, &kind))
            add_occurrence(profile, kinds, row, kind);
        add_row(&builder, row, fields, job->inputs && job->inputs->len > 1);
    }
    fields_free(fields);
    origin_cache_destroy(&builder.origin);
    for (size_t i = 0; i < G_N_ELEMENTS(builder.places); i++)
        field_free(builder.places[i]);
}

static int by_number(const void *a, const void *b)
{
    uint64_t left = (*(struct sampled_record *const *)a)->number;
    uint64_t right = (*(struct sampled_record *const *)b)->number;
    return (left > right) - (left < right);
}

static void add_rows(struct profile *profile, const struct record_sample *sample)
{
    for (guint i = 0; i < sample->records->len; i++)
        g_ptr_array_add(profile->rows, &g_array_index(sample->records, struct sampled_record, i));
}

struct profile *profile_new(const struct survey *survey, const struct selection *selection,
                            const struct job *job)
{
    struct profile *profile = g_new(struct profile, 1);
    *profile = (struct profile){
        .survey = survey,
        .selection = selection,
        .kinds = message_kinds_new(survey),
        .rows = g_ptr_array_new(),
        .row_count = { survey->inside.records->len, survey->outside.records->len },
        .fields = g_ptr_array_new_with_free_func(field_destroy),
        .texts = g_string_chunk_new(1 << 16),
    };
    add_rows(profile, &survey->inside);
    add_rows(profile, &survey->outside);
    g_ptr_array_sort(profile->rows, by_number);
    profile->inside_rows = g_new0(uint64_t, bitset_words(profile->rows->len));
    for (guint row = 0; row < profile->rows->len; row++)
        if (profile_row(profile, row)->is_inside)
            bitset_add(profile->inside_rows, row);
    add_fields(profile, job);
    return profile;
}

void profile_free(struct profile *profile)
{
    message_kinds_free(profile->kinds);
    g_ptr_array_unref(profile->rows);
    g_ptr_array_unref(profile->fields);
    g_string_chunk_free(profile->texts);
    g_free(profile->inside_rows);
    g_free(profile);
}
