#include "core/input/wrapping.h"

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
    struct bytes rest = bytes_first_line(line);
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
    *out = (struct wrapped_line){ stream_named(json_fields_get(json, "stream")),
                                  json_fields_get(json, "time"), json_fields_get(json, "log") };
    return out->text.data != NULL;
}

struct wrapped_line wrapping_remove(enum unwrap_kind kind, struct bytes line,
                                    struct json_fields *json)
{
    struct wrapped_line out;
    bool wrapped = kind == UNWRAP_CRI ? remove_cri(line, &out)
                                      : kind == UNWRAP_DOCKER && remove_docker(line, json, &out);
    if (wrapped && out.stream != FROM_NO_CONTAINER)
        return out;
    return (struct wrapped_line){ .stream = FROM_NO_CONTAINER, .text = line };
}

enum unwrap_kind wrapping_detect(struct bytes text)
{
    struct bytes line = bytes_first_line(text);
    if (wrapping_remove(UNWRAP_CRI, line, NULL).stream != FROM_NO_CONTAINER)
        return UNWRAP_CRI;
    if (!bytes_start_with(line, "{") || !memmem(line.data, line.len, "\"stream\"", 8))
        return UNWRAP_NONE;
    struct json_fields *json = json_fields_new();
    bool is_docker = wrapping_remove(UNWRAP_DOCKER, line, json).stream != FROM_NO_CONTAINER;
    json_fields_free(json);
    return is_docker ? UNWRAP_DOCKER : UNWRAP_NONE;
}
