#include "rules/json_fields.h"

#include <stdlib.h>
#include <yajl/yajl_parse.h>

/* The values of a record in the order of their first bytes; node 0 is the record's own object. */
struct node {
    struct bytes key; /* absent in an array */
    struct bytes value;
    uint32_t parent;
    uint32_t end; /* the node after its last descendant */
    bool is_container;
};

struct json_fields {
    struct bytes text;
    bool parsed;
    yajl_handle parser; /* kept from record to record for as long as they are well formed */

    struct node *nodes;
    uint32_t count, room;
    uint32_t open; /* the innermost unfinished container */
    bool finished;
    struct bytes key;
    GString *decoded; /* strings that held escapes; never grows while nodes point into it */
    GStringChunk *paths;
};

static struct bytes keep(struct json_fields *fields, const void *data, size_t len)
{
    struct bytes value = { data, len };
    if (bytes_include(fields->text, data))
        return value;
    const char *copy = fields->decoded->str + fields->decoded->len;
    bytes_append(fields->decoded, value);
    return (struct bytes){ copy, len };
}

static int add(struct json_fields *fields, struct bytes value)
{
    if (fields->finished)
        return false;
    if (fields->count == fields->room) {
        fields->room = 2 * fields->room + 32;
        fields->nodes = g_renew(struct node, fields->nodes, fields->room);
    }
    fields->nodes[fields->count] = (struct node){
        .key = fields->key, .value = value, .parent = fields->open, .end = fields->count + 1
    };
    fields->count++;
    fields->key = (struct bytes){ 0 };
    return true;
}

static const char *parsed_until(const struct json_fields *fields)
{
    return fields->text.data + yajl_get_bytes_consumed(fields->parser);
}

static int on_null(void *fields)
{
    return add(fields, bytes_of("null"));
}

static int on_boolean(void *fields, int value)
{
    return add(fields, bytes_of(value ? "true" : "false"));
}

static int on_number(void *fields, const char *text, size_t len)
{
    return add(fields, keep(fields, text, len));
}

static int on_string(void *fields, const unsigned char *text, size_t len)
{
    return add(fields, keep(fields, text, len));
}

static int on_key(void *context, const unsigned char *text, size_t len)
{
    struct json_fields *fields = context;
    fields->key = keep(fields, text, len);
    return true;
}

static int on_open(void *context)
{
    struct json_fields *fields = context;
    if (!add(fields, (struct bytes){ parsed_until(fields) - 1, 0 }))
        return false;
    fields->open = fields->count - 1;
    fields->nodes[fields->open].is_container = true;
    return true;
}

static int on_close(void *context)
{
    struct json_fields *fields = context;
    struct node *node = &fields->nodes[fields->open];
    node->value.len = parsed_until(fields) - node->value.data;
    node->end = fields->count;
    fields->finished = fields->open == 0;
    fields->open = node->parent;
    return true;
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_map_key = on_key,
    .yajl_start_map = on_open,
    .yajl_end_map = on_close,
    .yajl_start_array = on_open,
    .yajl_end_array = on_close,
};

static struct bytes trimmed(struct bytes text)
{
    while (text.len && g_ascii_isspace(text.data[text.len - 1]))
        text.len--;
    while (text.len && g_ascii_isspace(text.data[0]))
        text = bytes_slice(text, 1, text.len);
    return text;
}

static void parse(struct json_fields *fields)
{
    if (fields->parsed)
        return;
    fields->parsed = true;
    fields->count = fields->open = 0;
    fields->finished = false;
    fields->key = (struct bytes){ 0 };
    g_clear_pointer(&fields->paths, g_string_chunk_free);
    struct bytes text = fields->text = trimmed(fields->text);
    if (text.len < 2 || text.data[0] != '{' || text.data[text.len - 1] != '}')
        return;

    if (!fields->parser) {
        fields->parser = yajl_alloc(&callbacks, NULL, fields);
        yajl_config(fields->parser, yajl_allow_multiple_values, 1);
        yajl_config(fields->parser, yajl_dont_validate_strings, 1);
    }
    if (fields->decoded->allocated_len <= text.len)
        g_string_set_size(fields->decoded, text.len);
    buffer_clear(fields->decoded);
    if (yajl_parse(fields->parser, (const unsigned char *)text.data, text.len) != yajl_status_ok ||
        !fields->finished || fields->nodes[0].value.len != text.len) {
        fields->count = 0;
        g_clear_pointer(&fields->parser, yajl_free);
    }
}

struct json_fields *json_fields_new(void)
{
    struct json_fields *fields = g_new0(struct json_fields, 1);
    fields->decoded = g_string_new(NULL);
    return fields;
}

void json_fields_free(struct json_fields *fields)
{
    if (!fields)
        return;
    g_clear_pointer(&fields->parser, yajl_free);
    g_clear_pointer(&fields->paths, g_string_chunk_free);
    g_string_free(fields->decoded, TRUE);
    g_free(fields->nodes);
    g_free(fields);
}

void json_fields_aim(struct json_fields *fields, struct bytes text)
{
    fields->text = text;
    fields->parsed = false;
}

/* How much of path names this member of its container; SIZE_MAX if it does not. */
static size_t name_length(const struct node *node, size_t position, struct bytes path)
{
    size_t len = node->key.len;
    if (!node->key.data) {
        char *end;
        if (!g_ascii_isdigit(path.data[0]) || strtoull(path.data, &end, 10) != position)
            return SIZE_MAX;
        len = end - path.data;
    } else if (len > path.len || memcmp(node->key.data, path.data, len) != 0) {
        return SIZE_MAX;
    }
    return len == path.len || path.data[len] == '.' ? len : SIZE_MAX;
}

/* Of several fields with one path the last counts, as in JavaScript and jq. */
static struct bytes find(const struct node *nodes, uint32_t container, struct bytes path)
{
    struct bytes found = { 0 };
    size_t position = 0;
    for (uint32_t i = container + 1; i < nodes[container].end; i = nodes[i].end) {
        size_t len = name_length(&nodes[i], position++, path);
        if (len == path.len) {
            found = nodes[i].value;
        } else if (len != SIZE_MAX) {
            struct bytes inner = find(nodes, i, bytes_slice(path, len + 1, path.len));
            found = inner.data ? inner : found;
        }
    }
    return found;
}

struct bytes json_fields_get(struct json_fields *fields, const char *path)
{
    parse(fields);
    return fields->count ? find(fields->nodes, 0, bytes_of(path)) : (struct bytes){ 0 };
}

size_t json_fields_count(struct json_fields *fields)
{
    parse(fields);
    return fields->count ? fields->count - 1 : 0;
}

static void prepend_name(const struct node *nodes, uint32_t index, GString *path)
{
    if (nodes[index].key.data) {
        g_string_prepend_len(path, nodes[index].key.data, (gssize)nodes[index].key.len);
        return;
    }
    unsigned position = 0;
    for (uint32_t i = nodes[index].parent + 1; i != index; i = nodes[i].end)
        position++;
    char digits[16];
    g_snprintf(digits, sizeof digits, "%u", position);
    g_string_prepend(path, digits);
}

struct json_field json_fields_at(struct json_fields *fields, size_t index)
{
    const struct node *nodes = fields->nodes, *node = &nodes[index + 1];
    g_autoptr(GString) path = g_string_new(NULL);
    for (uint32_t i = index + 1; i; i = nodes[i].parent) {
        prepend_name(nodes, i, path);
        if (nodes[i].parent)
            g_string_prepend_c(path, '.');
    }
    if (!fields->paths)
        fields->paths = g_string_chunk_new(1024);
    const char *kept = g_string_chunk_insert_len(fields->paths, path->str, (gssize)path->len);
    return (struct json_field){ { kept, path->len }, node->value, node->is_container };
}
