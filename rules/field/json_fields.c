/* The tokens are the only tree: a value is known by its first token, a member's key stands two
 * tokens before its value, and token 0 is the record's own object. */
#include "rules/field/json_fields.h"

#include "rules/field/json_escapes.h"
#include "rules/field/json_shapes.h"
#include "rules/field/json_syntax.h"
#include "rules/field/name_index.h"

enum { NO_VALUE = 0 };

struct listed {
    uint32_t value, path_from, path_until;
};

struct json_fields {
    struct bytes text;
    bool is_checked, is_object, has_shape, has_tokens, is_listed;
    struct json_shapes *shapes; /* NULL until a record looks like an object */
    struct json_shaped shaped;
    struct json_tokenizer *tokenizer;
    struct json_tokens tokens;
    struct json_keys key_slots;
    /* These two have room for the whole text, and are touched only where needed. A string is
     * decoded to its own offset, so that none moves or overwrites another. */
    uint32_t *partners;
    char *decoded;
    size_t room;

    struct listed *list;
    size_t list_count;
    GString *paths;    /* what the list points into */
    uint32_t *members; /* a stack of the values in the objects that are being listed */
    size_t member_count, member_room;
    struct name_index *keys;
};

struct json_fields *json_fields_new(void)
{
    struct json_fields *fields = g_new0(struct json_fields, 1);
    fields->tokenizer = json_tokenizer_new();
    fields->paths = g_string_new(NULL);
    return fields;
}

void json_fields_free(struct json_fields *fields)
{
    if (!fields)
        return;
    json_shapes_free(fields->shapes);
    json_tokenizer_free(fields->tokenizer);
    g_free(fields->partners);
    g_free(fields->decoded);
    g_free(fields->list);
    g_string_free(fields->paths, TRUE);
    g_free(fields->members);
    name_index_free(fields->keys);
    g_free(fields);
}

void json_fields_aim(struct json_fields *fields, struct bytes text)
{
    fields->text = text;
    fields->is_checked = fields->is_listed = false;
}

static inline struct bytes trimmed(struct bytes text)
{
    while (text.len && g_ascii_isspace(text.data[text.len - 1]))
        text.len--;
    while (text.len && g_ascii_isspace(text.data[0]))
        text = bytes_slice(text, 1, text.len);
    return text;
}

static bool tokenize(struct json_fields *fields)
{
    struct bytes text = fields->text;
    json_shapes_note_parse(fields->shapes);
    fields->has_tokens = true;
    return json_tokenize(fields->tokenizer, text.data, text.len, &fields->tokens) &&
           json_is_object(&fields->tokens, fields->partners, &fields->key_slots) &&
           (!fields->tokens.has_backslash || json_escapes_are_valid(text));
}

/* For an object, which may so far be known only by its shape. */
static inline void need_tokens(struct json_fields *fields)
{
    if (!fields->has_tokens)
        tokenize(fields);
}

static void make_room(struct json_fields *fields, size_t len)
{
    if (!fields->shapes)
        fields->shapes = json_shapes_new();
    fields->room = len + len / 4;
    g_free(fields->partners);
    g_free(fields->decoded);
    fields->partners = g_new(uint32_t, fields->room);
    fields->decoded = g_new(char, fields->room);
}

static inline bool check(struct json_fields *fields, struct bytes text)
{
    fields->text = text;
    fields->has_tokens = false;
    if (text.data[text.len - 1] != '}')
        return false;
    if (G_UNLIKELY(text.len > fields->room))
        make_room(fields, text.len);
    if ((fields->has_shape = json_shapes_match(fields->shapes, text, &fields->shaped)))
        return true;
    if (!tokenize(fields))
        return false;
    json_shapes_learn(fields->shapes, &fields->tokens);
    return true;
}

static __attribute__((noinline)) bool check_record(struct json_fields *fields)
{
    struct bytes whole = trimmed(fields->text);
    if (!whole.len || whole.data[0] != '{')
        return false;
    if (check(fields, whole))
        return true;
    struct bytes line = bytes_first_line(whole);
    return line.len < whole.len && check(fields, trimmed(line));
}

bool json_fields_is_object(struct json_fields *fields)
{
    if (!fields->is_checked)
        fields->is_object = check_record(fields);
    fields->is_checked = true;
    return fields->is_object;
}

static inline char first_byte(const struct json_fields *fields, uint32_t token)
{
    return fields->tokens.ascii[fields->tokens.offsets[token]];
}

static inline bool is_container(const struct json_fields *fields, uint32_t value)
{
    return first_byte(fields, value) == '{' || first_byte(fields, value) == '[';
}

/* The comma or bracket that follows a value. */
static inline uint32_t token_after(const struct json_fields *fields, uint32_t value)
{
    return (is_container(fields, value) ? fields->partners[value] : value) + 1;
}

/* The value that a comma or a closing bracket follows. */
static inline uint32_t value_before(const struct json_fields *fields, uint32_t token)
{
    char last = first_byte(fields, token - 1);
    return last == '}' || last == ']' ? fields->partners[token - 1] : token - 1;
}

/* From the first byte of one token to the last before another. */
static inline struct bytes spelling(const struct json_fields *fields, uint32_t from, uint32_t until)
{
    uint32_t end = fields->tokens.offsets[until];
    while (fields->tokens.ascii[end - 1] <= ' ')
        end--;
    return bytes_slice(fields->text, fields->tokens.offsets[from], end);
}

/* inside is the part of the text between a string's quotes. */
static inline struct bytes decoded(struct json_fields *fields, struct bytes inside,
                                   bool may_have_escapes)
{
    if (G_LIKELY(!may_have_escapes) || !memchr(inside.data, '\\', inside.len))
        return inside;
    char *plain = fields->decoded + (inside.data - fields->text.data);
    return (struct bytes){ plain, json_decode(inside, plain) };
}

static inline struct bytes string_at(struct json_fields *fields, uint32_t token)
{
    struct bytes quoted = spelling(fields, token, token + 1);
    return decoded(fields, bytes_slice(quoted, 1, quoted.len - 1), fields->tokens.has_backslash);
}

static inline enum json_type type_of_word(char first)
{
    return first <= '9' ? JSON_NUMBER : first == 'n' ? JSON_NULL : JSON_BOOLEAN;
}

static struct json_value value_at(struct json_fields *fields, uint32_t value)
{
    char first = first_byte(fields, value);
    if (first == '"')
        return (struct json_value){ string_at(fields, value), JSON_STRING };
    return (struct json_value){ spelling(fields, value, token_after(fields, value)),
                                is_container(fields, value) ? JSON_CONTAINER
                                                            : type_of_word(first) };
}

static inline struct json_value shaped_value(struct json_fields *fields, size_t index)
{
    const struct json_shaped *shaped = &fields->shaped;
    struct bytes text =
        bytes_slice(fields->text, shaped->values[index].start, shaped->values[index].end);
    if (text.data[-1] == '"')
        return (struct json_value){ decoded(fields, text, shaped->has_backslash), JSON_STRING };
    return (struct json_value){ text, type_of_word(text.data[0]) };
}

static inline bool begins_with_ascii(struct bytes key)
{
    return key.len && (unsigned char)key.data[0] < 0x80;
}

static __attribute__((noinline)) uint32_t
search_members(struct json_fields *fields, uint32_t object, struct bytes key, uint32_t floor)
{
    bool is_plain = begins_with_ascii(key);
    for (uint32_t end = fields->partners[object]; end > floor + 1;) {
        uint32_t value = value_before(fields, end);
        if (value <= floor)
            break;
        char first = fields->tokens.ascii[fields->tokens.offsets[value - 2] + 1];
        bool may_be = !is_plain || first == key.data[0] || first == '\\';
        if (may_be && bytes_equal(string_at(fields, value - 2), key))
            return value;
        end = value - 3;
    }
    return NO_VALUE;
}

/* The last member with this key, if its value comes after the token `floor`. */
static inline uint32_t find_member(struct json_fields *fields, uint32_t object, struct bytes key,
                                   uint32_t floor)
{
    if (fields->key_slots.is_complete && begins_with_ascii(key)) {
        uint32_t last = fields->key_slots.last[json_key_slot(key.data[0], key.len)];
        const uint32_t *offsets = fields->tokens.offsets + last;
        if (!last || last + 2 <= floor)
            return NO_VALUE;
        if (fields->partners[last] == object &&
            bytes_equal(bytes_slice(fields->text, offsets[0] + 1, offsets[1] - 1), key))
            return last + 2;
    }
    return search_members(fields, object, key, floor);
}

static uint32_t find_element(const struct json_fields *fields, uint32_t array, struct bytes index)
{
    uint64_t position = 0;
    for (size_t i = 0; i < index.len; i++) {
        if (!g_ascii_isdigit(index.data[i]) || position > UINT32_MAX)
            return NO_VALUE;
        position = position * 10 + (index.data[i] - '0');
    }
    uint32_t value = array + 1, end = fields->partners[array];
    for (; position && value < end; position--)
        value = token_after(fields, value) + 1;
    return index.len && value < end ? value : NO_VALUE;
}

/* Any dot of the path may end a key or be a part of one. The value that comes last counts. */
static uint32_t find(struct json_fields *fields, uint32_t container, struct bytes path)
{
    bool is_array = first_byte(fields, container) == '[';
    uint32_t found = NO_VALUE;
    for (size_t len = 0; len <= path.len; len++) {
        while (len < path.len && path.data[len] != '.')
            len++;
        struct bytes name = bytes_slice(path, 0, len);
        uint32_t value = is_array ? find_element(fields, container, name)
                                  : find_member(fields, container, name, MAX(found, container));
        if (value && len < path.len)
            value = is_container(fields, value)
                        ? find(fields, value, bytes_slice(path, len + 1, path.len))
                        : NO_VALUE;
        found = MAX(found, value);
    }
    return found;
}

static uint8_t place_in_shape(const struct json_fields *fields, uint32_t value)
{
    if (!value || is_container(fields, value))
        return value ? PLACE_CONTAINER : PLACE_ABSENT;
    size_t index = 0;
    while (fields->shaped.values[index].start < fields->tokens.offsets[value])
        index++;
    return PLACE_FIRST_VALUE + index;
}

/* place may be NULL. */
static __attribute__((noinline)) struct json_value find_by_tokens(struct json_fields *fields,
                                                                  struct bytes path, uint8_t *place)
{
    need_tokens(fields);
    uint32_t value = find(fields, 0, path);
    if (place && *place == PLACE_UNKNOWN)
        *place = place_in_shape(fields, value);
    return value ? value_at(fields, value) : (struct json_value){ 0 };
}

struct json_value json_fields_find(struct json_fields *fields, struct bytes path)
{
    if (!json_fields_is_object(fields))
        return (struct json_value){ 0 };
    uint8_t *place = fields->has_shape
                         ? json_shapes_place(fields->shapes, fields->shaped.shape, path.data)
                         : NULL;
    if (place && *place >= PLACE_FIRST_VALUE)
        return shaped_value(fields, *place - PLACE_FIRST_VALUE);
    return place && *place == PLACE_ABSENT ? (struct json_value){ 0 }
                                           : find_by_tokens(fields, path, place);
}

uint64_t json_fields_shape(const struct json_fields *fields)
{
    return fields->has_shape ? json_shapes_serial(fields->shapes, fields->shaped.shape) : 0;
}

struct bytes json_fields_get(struct json_fields *fields, const char *path)
{
    return json_fields_find(fields, bytes_of(path)).text;
}

static void list_members(struct json_fields *fields, struct listed container);

static void list_value(struct json_fields *fields, struct listed container, struct bytes name,
                       uint32_t value)
{
    GString *paths = fields->paths;
    size_t from = paths->len, inherited = container.path_until - container.path_from;
    if (fields->list_count == MAX_LISTED_FIELDS ||
        inherited + (container.value != 0) + name.len > MAX_LISTED_NAME)
        return;
    if (container.value) {
        bytes_append(paths, (struct bytes){ paths->str + container.path_from, inherited });
        g_string_append_c(paths, '.');
    }
    bytes_append(paths, name);
    struct listed listed = { value, from, paths->len };
    fields->list[fields->list_count++] = listed;
    if (is_container(fields, value))
        list_members(fields, listed);
}

static void list_elements(struct json_fields *fields, struct listed array)
{
    uint32_t value = array.value + 1, end = fields->partners[array.value];
    for (unsigned position = 0; value < end && position < MAX_LISTED_FIELDS; position++) {
        char digits[16];
        g_snprintf(digits, sizeof digits, "%u", position);
        list_value(fields, array, bytes_of(digits), value);
        value = token_after(fields, value) + 1;
    }
}

/* As in JavaScript, a repeated key has the place of its first member and the value of its last. */
static void list_members(struct json_fields *fields, struct listed container)
{
    if (first_byte(fields, container.value) == '[') {
        list_elements(fields, container);
        return;
    }
    size_t first = fields->member_count, end = first;
    if (fields->member_room < first + MAX_LISTED_FIELDS) {
        fields->member_room = 2 * (first + MAX_LISTED_FIELDS);
        fields->members = g_renew(uint32_t, fields->members, fields->member_room);
    }
    name_index_clear(fields->keys);
    for (uint32_t value = container.value + 3; value < fields->partners[container.value];
         value = token_after(fields, value) + 3) {
        int number = name_index_add(fields->keys, string_at(fields, value - 2));
        if (number != NAME_UNKNOWN) {
            fields->members[first + number] = value;
            end = MAX(end, first + number + 1);
        }
    }
    fields->member_count = end;
    for (size_t i = first; i < end; i++)
        list_value(fields, container, string_at(fields, fields->members[i] - 2),
                   fields->members[i]);
    fields->member_count = first;
}

size_t json_fields_count(struct json_fields *fields)
{
    if (fields->is_listed)
        return fields->list_count;
    fields->is_listed = true;
    fields->list_count = 0;
    buffer_clear(fields->paths);
    if (!fields->list) {
        fields->list = g_new(struct listed, MAX_LISTED_FIELDS);
        fields->keys = name_index_new(MAX_LISTED_FIELDS);
    }
    if (!json_fields_is_object(fields))
        return 0;
    need_tokens(fields);
    list_members(fields, (struct listed){ 0 });
    return fields->list_count;
}

struct json_field json_fields_at(struct json_fields *fields, size_t index)
{
    struct listed listed = fields->list[index];
    struct json_value value = value_at(fields, listed.value);
    return (struct json_field){
        bytes_slice(bytes_in(fields->paths), listed.path_from, listed.path_until),
        value.text,
        value.type == JSON_CONTAINER,
        value.type,
    };
}

static bool is_escaped(struct bytes text, size_t at)
{
    size_t first = at;
    while (first && text.data[first - 1] == '\\')
        first--;
    return (at - first) % 2;
}

struct bytes json_trailing_object(struct bytes text)
{
    text = trimmed(text);
    if (!text.len || text.data[text.len - 1] != '}')
        return (struct bytes){ 0 };
    bool in_string = false;
    for (size_t at = text.len, depth = 0; at--;) {
        if (text.data[at] == '"' && !is_escaped(text, at))
            in_string = !in_string;
        else if (!in_string && text.data[at] == '}')
            depth++;
        else if (!in_string && text.data[at] == '{' && --depth == 0)
            return bytes_slice(text, at, text.len);
    }
    return (struct bytes){ 0 };
}

bool json_begins_array(struct bytes text)
{
    for (const char *wanted = "[{\""; *wanted; wanted++) {
        text = trimmed(text);
        if (!text.len)
            return *wanted != '[';
        if (text.data[0] != *wanted)
            return false;
        text = bytes_slice(text, 1, text.len);
    }
    return true;
}
