/* Which source gives a name its value. */
#include "rules/base/intern.h"
#include "rules/field/common_names.h"
#include "rules/field/peek.h"

enum { MAX_NESTED_VALUE = 4096 };

static struct bytes whole_record(struct fields *fields)
{
    return fields->text;
}

static struct bytes layout_name(struct fields *fields)
{
    const char *name = record_layout(fields)->layout;
    return name ? bytes_of(name) : (struct bytes){ 0 };
}

static struct record_origin origin_of(struct fields *fields)
{
    const struct record_context *context = &fields->context;
    return context->origin ? context->origin(context->owner) : (struct record_origin){ 0 };
}

static struct bytes input_file(struct fields *fields)
{
    return origin_of(fields).file;
}

static struct bytes input_path(struct fields *fields)
{
    return origin_of(fields).path;
}

static struct bytes input_dir(struct fields *fields)
{
    return origin_of(fields).dir;
}

static const struct known_name {
    const char *name;
    struct bytes (*read)(struct fields *fields);
    unsigned needs;
    bool is_listed, is_quoted_from_record;
} known_names[] = {
    { "time", common_time, NEEDS_TIME, true, false },
    { "level", common_level, 0, true, false },
    { "message", common_message, 0, true, true },
    { "@layout", layout_name, 0, true, false },
    { "@cause", common_cause, 0, true, false },
    { "@record", whole_record, 0, false, true },
    { "@level", common_level_as_spelled, 0, false, false },
    { "@file", input_file, NEEDS_INPUT, false, false },
    { "@path", input_path, NEEDS_INPUT, false, false },
    { "@dir", input_dir, NEEDS_INPUT, false, false },
};

struct field {
    struct bytes name;              /* interned */
    const struct known_name *known; /* may be NULL */
    struct bytes last_key;          /* may be absent */
    bool is_json_path;
    size_t slot_count;
    size_t slots[]; /* of the groups that have the name; the first that took part counts */
};

static const struct known_name *find_known(struct bytes name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known_names) && name.len; i++)
        if (name.data[0] == known_names[i].name[0] &&
            bytes_equal(name, bytes_of(known_names[i].name)))
            return &known_names[i];
    return NULL;
}

/* Digits alone may be an index of an array, and other signs have escapes of their own. */
static struct bytes last_key_of(const char *name)
{
    const char *dot = strrchr(name, '.'), *key = dot ? dot + 1 : name;
    bool is_plain = !key[strspn(key, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-@")];
    return is_plain && key[strspn(key, G_CSET_DIGITS)] ? bytes_of(key) : (struct bytes){ 0 };
}

struct field *field_resolve(const struct field_scope *scope, const char *name)
{
    size_t group_count = scope ? scope->group_count : 0;
    struct field *field = g_malloc0(sizeof *field + group_count * sizeof *field->slots);
    field->name = bytes_of(intern(name));
    field->known = find_known(field->name);
    for (size_t slot = 0; slot < group_count; slot++)
        if (g_strcmp0(scope->group_names[slot], name) == 0)
            field->slots[field->slot_count++] = slot;
    if (!field->known && !field->slot_count)
        field->last_key = last_key_of(field->name.data);
    return field;
}

struct field *field_resolve_json(const char *path)
{
    struct field *field = field_resolve(NULL, path);
    field->known = NULL;
    field->is_json_path = true;
    return field;
}

void field_free(struct field *field)
{
    g_free(field);
}

const char *field_name(const struct field *field)
{
    return field->name.data;
}

struct bytes field_last_key(const struct field *field)
{
    return field->last_key;
}

bool field_is_group(const struct field *field)
{
    return field->slot_count;
}

bool field_is_json_path(const struct field *field)
{
    return field->is_json_path;
}

bool field_is_builtin(const struct field *field)
{
    return field->known && field->known->name[0] == '@';
}

bool field_is_time(const struct field *field)
{
    return field->known && field->known->read == common_time;
}

bool field_is_level(const struct field *field)
{
    return field->known && field->known->read == common_level;
}

bool field_is_message(const struct field *field)
{
    return field->known && field->known->read == common_message;
}

unsigned field_needs(const struct field *field)
{
    return field->known ? field->known->needs : 0;
}

bool field_is_quoted_from_record(const struct field *field)
{
    return !field->known || field->known->is_quoted_from_record;
}

static struct field_value known_value(const struct known_name *known, struct fields *fields)
{
    struct bytes text = known->read(fields);
    enum field_source source = known->name[0] == '@' ? FIELD_BUILTIN : FIELD_COMMON;
    return (struct field_value){ text, text.data ? source : FIELD_ABSENT, JSON_NONE };
}

/* Where there is no such common field, `time` and `message` are keys like any other. */
static bool hides_keys(const struct known_name *known)
{
    return known && known->read != common_time && known->read != common_message;
}

static inline struct field_value part_or_key(const struct field *field, struct fields *fields)
{
    struct bytes part = layout_part_interned(record_layout(fields), field->name.data);
    return part.data ? (struct field_value){ part, FIELD_LAYOUT, JSON_NONE }
                     : record_find_key(fields, field->name);
}

static __attribute__((noinline)) struct field_value special_value(const struct field *field,
                                                                  struct fields *fields)
{
    for (size_t i = 0; i < field->slot_count && fields->groups; i++)
        if (fields->groups[field->slots[i]].data)
            return (struct field_value){ fields->groups[field->slots[i]], FIELD_GROUP, JSON_NONE };
    if (field->is_json_path) {
        struct json_value value = json_fields_find(record_json(fields), field->name);
        return (struct field_value){ value.text, value.type ? FIELD_JSON : FIELD_ABSENT,
                                     value.type };
    }
    if (field->known) {
        struct field_value value = known_value(field->known, fields);
        if (value.text.data || hides_keys(field->known))
            return value;
    }
    return part_or_key(field, fields);
}

struct field_value field_value(const struct field *field, struct fields *fields)
{
    return field->slot_count || field->is_json_path || field->known ? special_value(field, fields)
                                                                    : part_or_key(field, fields);
}

/* Of two values from one source the later counts. */
static void add_to_list(struct fields *fields, struct bytes name, struct field_value value)
{
    bool is_key = value.source > FIELD_BUILTIN;
    bool is_hidden = is_key && (bytes_start_with(name, "@") ? hides_keys(find_known(name))
                                                            : bytes_equal(name, bytes_of("level")));
    if (!value.text.data || name.len > MAX_LISTED_NAME || is_hidden)
        return;
    int number = name_index_add(fields->names, name);
    if (number == (int)fields->list_count)
        fields->list_count++;
    else if (number == NAME_UNKNOWN || fields->list[number].value.source != value.source)
        return;
    bool is_alias =
        is_key && name.len &&
        (bytes_equal(name, fields->message.key) || bytes_equal(name, fields->level_text.key));
    fields->list[number] = (struct listed_field){ name, value, is_alias };
}

static void list_object(struct fields *fields, struct json_fields *object)
{
    for (size_t i = 0, count = json_fields_count(object); i < count; i++) {
        struct json_field member = json_fields_at(object, i);
        if (member.type != JSON_NULL)
            add_to_list(fields, member.path,
                        (struct field_value){ member.value, FIELD_JSON, member.type });
    }
}

/* In a=1,b=2,c=3 each value runs to the end of the word. Listing those of a long word would give
 * whoever reads the list the same text thousands of times. */
static void list_pairs(struct fields *fields)
{
    record_read_pairs(fields);
    for (size_t i = 0; i < fields->pair_count; i++) {
        const struct pair *pair = &fields->pairs[i];
        if (pair->value.len > MAX_NESTED_VALUE && i &&
            bytes_include(pair[-1].value, pair->key.data))
            continue;
        add_to_list(
            fields, pair->key,
            (struct field_value){ record_pair_value(fields, pair), FIELD_KEY_VALUE, JSON_NONE });
    }
}

static void make_list(struct fields *fields)
{
    if (!fields->list) {
        fields->list = g_new(struct listed_field, MAX_LISTED_FIELDS);
        fields->names = name_index_new(MAX_LISTED_FIELDS);
    }
    fields->list_count = 0;
    name_index_clear(fields->names);
    for (const struct known_name *known = known_names; known->is_listed; known++)
        add_to_list(fields, bytes_of(known->name), known_value(known, fields));
    const struct layout_match *layout = record_layout(fields);
    for (size_t i = 0; i < layout->part_count; i++)
        add_to_list(fields, bytes_of(layout->parts[i].name),
                    (struct field_value){ layout->parts[i].value, FIELD_LAYOUT, JSON_NONE });
    if (record_object(fields))
        list_object(fields, record_object(fields));
    list_pairs(fields);
}

const struct listed_field *fields_list(struct fields *fields, size_t *count)
{
    if (record_learns(fields, KNOWS_LIST))
        make_list(fields);
    *count = fields->list_count;
    return fields->list;
}
