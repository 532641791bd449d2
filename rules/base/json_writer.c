#include "rules/base/json_writer.h"

#include <yajl/yajl_gen.h>

struct json_writer {
    yajl_gen json;
    bool indents;
    GString *repaired;
    GString *out;
};

static void print(void *writer, const char *text, size_t len)
{
    bytes_append(((struct json_writer *)writer)->out, (struct bytes){ text, len });
}

struct json_writer *json_writer_new(bool indents)
{
    struct json_writer *writer = g_new(struct json_writer, 1);
    *writer = (struct json_writer){ yajl_gen_alloc(NULL), indents, g_string_new(NULL), NULL };
    yajl_gen_config(writer->json, yajl_gen_beautify, indents);
    yajl_gen_config(writer->json, yajl_gen_indent_string, "  ");
    /* Only once: each time, yajl frees the context that it had. */
    yajl_gen_config(writer->json, yajl_gen_print_callback, print, writer);
    return writer;
}

void json_writer_free(struct json_writer *writer)
{
    if (!writer)
        return;
    yajl_gen_free(writer->json);
    g_string_free(writer->repaired, TRUE);
    g_free(writer);
}

struct json_writer *json_writer_of_thread(void)
{
    static GPrivate slot = G_PRIVATE_INIT((GDestroyNotify)json_writer_free);
    if (!g_private_get(&slot))
        g_private_set(&slot, json_writer_new(false));
    return g_private_get(&slot);
}

void json_begin(struct json_writer *writer, GString *out)
{
    writer->out = out;
    yajl_gen_map_open(writer->json);
}

/* When it indents, yajl ends the line itself. */
void json_end(struct json_writer *writer)
{
    yajl_gen_map_close(writer->json);
    yajl_gen_reset(writer->json, writer->indents ? NULL : "\n");
}

/* Each invalid byte becomes U+FFFD. g_utf8_make_valid would replace NUL too. */
static struct bytes valid_utf8(struct bytes text, GString *repaired)
{
    const char *bad;
    if (g_utf8_validate_len(text.data, text.len, &bad))
        return text;
    buffer_clear(repaired);
    do {
        size_t good = bad - text.data;
        bytes_append(repaired, bytes_slice(text, 0, good));
        g_string_append_unichar(repaired, *bad ? 0xfffd : 0);
        text = bytes_slice(text, good + 1, text.len);
    } while (!g_utf8_validate_len(text.data, text.len, &bad));
    bytes_append(repaired, text);
    return bytes_in(repaired);
}

static void put_string(struct json_writer *writer, struct bytes text)
{
    text = valid_utf8(text, writer->repaired);
    yajl_gen_string(writer->json, (const unsigned char *)text.data, text.len);
}

static yajl_gen after_key(struct json_writer *writer, const char *key)
{
    if (key)
        put_string(writer, bytes_of(key));
    return writer->json;
}

void json_open_object(struct json_writer *writer, const char *key)
{
    yajl_gen_map_open(after_key(writer, key));
}

void json_close_object(struct json_writer *writer)
{
    yajl_gen_map_close(writer->json);
}

void json_open_array(struct json_writer *writer, const char *key)
{
    yajl_gen_array_open(after_key(writer, key));
}

void json_close_array(struct json_writer *writer)
{
    yajl_gen_array_close(writer->json);
}

void json_put_text(struct json_writer *writer, const char *key, struct bytes text)
{
    after_key(writer, key);
    if (text.data)
        put_string(writer, text);
    else
        yajl_gen_null(writer->json);
}

void json_put_number(struct json_writer *writer, const char *key, struct bytes number)
{
    yajl_gen_number(after_key(writer, key), number.data, number.len);
}

void json_put_count(struct json_writer *writer, const char *key, uint64_t count)
{
    yajl_gen_integer(after_key(writer, key), (long long)count);
}

void json_put_bool(struct json_writer *writer, const char *key, bool value)
{
    yajl_gen_bool(after_key(writer, key), value);
}
