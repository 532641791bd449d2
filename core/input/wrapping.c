#include "core/input/wrapping.h"

#include "rules/field/layout_start.h"
#include "rules/text/visible.h"

static enum container_stream stream_named(struct bytes name)
{
    if (bytes_equal(name, bytes_of("stdout")))
        return FROM_STDOUT;
    return bytes_equal(name, bytes_of("stderr")) ? FROM_STDERR : FROM_NO_CONTAINER;
}

static struct bytes take_word(struct bytes *rest)
{
    const char *space = memchr(rest->data, ' ', rest->len);
    struct bytes word = { rest->data, space ? (size_t)(space - rest->data) : rest->len };
    *rest = bytes_slice(*rest, word.len + (space != NULL), rest->len);
    return word;
}

/* TIME STREAM TAGS TEXT, where the first of the tags is P for a partial line or F for a full one.
 */
static bool remove_cri(struct bytes line, struct wrapped_line *out)
{
    /* The runtime ends its lines with LF alone, so a CR before that is the program's. */
    struct bytes rest =
        bytes_slice(line, 0, line.len - (line.len && line.data[line.len - 1] == '\n'));
    out->time = take_word(&rest);
    out->stream = stream_named(take_word(&rest));
    struct bytes tags = take_word(&rest);
    tags.len -= !rest.len && tags.len && tags.data[tags.len - 1] == '\r';
    if (out->time.len < strlen("2000-01-01T00:00:00Z") || !g_ascii_isdigit(out->time.data[0]) ||
        out->time.data[10] != 'T' || !tags.len || (tags.len > 1 && tags.data[1] != ':'))
        return false;
    out->text = tags.data[0] == 'F' ? bytes_slice(line, rest.data - line.data, line.len) : rest;
    return tags.data[0] == 'F' || tags.data[0] == 'P';
}

static bool remove_docker(struct bytes line, struct json_fields *json, struct wrapped_line *out)
{
    json_fields_aim(json, line);
    out->stream = stream_named(json_fields_get(json, "stream"));
    out->time = json_fields_get(json, "time");
    out->text = json_fields_get(json, "log");
    return out->text.data != NULL;
}

static struct bytes past_colours(struct bytes text)
{
    for (size_t code; (code = colour_code_length(text));)
        text = bytes_slice(text, code, text.len);
    return text;
}

/* `api-1  | TEXT`. On a terminal the prefix has a colour, which ends before or after its last
 * space. */
static bool remove_compose(struct bytes line, struct wrapped_line *out)
{
    struct bytes rest = past_colours(line);
    bool has_colour = rest.len < line.len;
    size_t prefix = compose_prefix_length(without_line_end(rest), &out->container);
    if (!prefix)
        return false;
    bool has_space = rest.data[prefix - 1] == ' ';
    rest = bytes_slice(rest, prefix, rest.len);
    rest = bytes_slice(rest, has_colour ? colour_code_length(rest) : 0, rest.len);
    out->text = bytes_slice(rest, !has_space && bytes_start_with(rest, " "), rest.len);
    out->stream = FROM_STDOUT;
    return true;
}

bool wrapping_remove(enum unwrap_kind kind, struct bytes line, struct json_fields *json,
                     struct wrapped_line *out)
{
    *out = (struct wrapped_line){ 0 };
    bool wrapped = kind == UNWRAP_CRI ? remove_cri(line, out)
                   : kind == UNWRAP_COMPOSE
                       ? remove_compose(line, out)
                       : kind == UNWRAP_DOCKER && remove_docker(line, json, out);
    if (wrapped && out->stream != FROM_NO_CONTAINER)
        return true;
    *out = (struct wrapped_line){ .stream = FROM_NO_CONTAINER, .text = line };
    return false;
}

enum unwrap_kind wrapping_detect(struct bytes text)
{
    struct bytes line = bytes_first_line(text);
    struct wrapped_line parts;
    if (wrapping_remove(UNWRAP_CRI, line, NULL, &parts))
        return UNWRAP_CRI;
    if (!bytes_start_with(line, "{") || !memmem(line.data, line.len, "\"stream\"", 8))
        return UNWRAP_NONE;
    struct json_fields *json = json_fields_new();
    bool is_docker = wrapping_remove(UNWRAP_DOCKER, line, json, &parts);
    json_fields_free(json);
    return is_docker ? UNWRAP_DOCKER : UNWRAP_NONE;
}

int wrapping_count_containers(struct bytes text)
{
    enum { MAX_BANNER_LINES = 32, MAX_LINES = 4096 };
    struct bytes first = { 0 };
    for (size_t i = 0; text.len && i < (first.data ? MAX_LINES : MAX_BANNER_LINES); i++) {
        size_t len = MIN(bytes_first_line(text).len + 1, text.len);
        struct wrapped_line parts;
        wrapping_remove(UNWRAP_COMPOSE, bytes_slice(text, 0, len), NULL, &parts);
        struct bytes name = parts.container;
        text = bytes_slice(text, len, text.len);
        if (first.data && name.data && !bytes_equal(name, first))
            return 2;
        if (!first.data && compose_name_is_numbered(name))
            first = name;
    }
    return first.data != NULL;
}
