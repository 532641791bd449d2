#include "core/format/format.h"

#include <yajl/yajl_gen.h>

struct generator {
    yajl_gen json;
    GString *repaired;
    GString *out; /* for the present record */
};

static void generator_free(void *data)
{
    struct generator *generator = data;
    yajl_gen_free(generator->json);
    g_string_free(generator->repaired, true);
    g_free(generator);
}

static void print(void *generator, const char *text, size_t len)
{
    bytes_append(((struct generator *)generator)->out, (struct bytes){ text, len });
}

static struct generator *this_threads_generator(void)
{
    static GPrivate slot = G_PRIVATE_INIT(generator_free);
    struct generator *generator = g_private_get(&slot);
    if (!generator) {
        generator = g_new(struct generator, 1);
        *generator = (struct generator){ yajl_gen_alloc(NULL), g_string_new(NULL), NULL };
        /* Set the callback only once, because yajl frees the previous context each time. */
        yajl_gen_config(generator->json, yajl_gen_print_callback, print, generator);
        g_private_set(&slot, generator);
    }
    return generator;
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

static void put_name(struct generator *generator, const char *name)
{
    yajl_gen_string(generator->json, (const unsigned char *)name, strlen(name));
}

static void put_member(struct generator *generator, const char *name, struct bytes value)
{
    put_name(generator, name);
    if (!value.data) {
        yajl_gen_null(generator->json);
        return;
    }
    value = valid_utf8(value, generator->repaired);
    yajl_gen_string(generator->json, (const unsigned char *)value.data, value.len);
}

static struct bytes bytes_or_absent(const char *text)
{
    return text ? bytes_of(text) : (struct bytes){ 0 };
}

/* Groups may share a name. It then stands for the first that took part, or else the last. */
static bool speaks_for_its_name(const struct output_record *record, size_t slot)
{
    const struct rule *rule = record->rule;
    for (size_t other = 0; other < rule->group_count; other++) {
        if (other == slot || g_strcmp0(rule->group_names[other], rule->group_names[slot]) != 0)
            continue;
        if (other < slot ? record->groups[other].data != NULL : !record->groups[slot].data)
            return false;
    }
    return true;
}

static void put_fields(struct generator *generator, const struct output_record *record)
{
    const struct rule *rule = record->rule;
    put_name(generator, "fields");
    yajl_gen_map_open(generator->json);
    for (size_t slot = 0; rule && record->groups && slot < rule->group_count; slot++)
        if (rule->group_names[slot] && speaks_for_its_name(record, slot))
            put_member(generator, rule->group_names[slot], record->groups[slot]);
    yajl_gen_map_close(generator->json);
}

static void jsonl_encode(const struct output_record *record, GString *out)
{
    struct generator *generator = this_threads_generator();
    generator->out = out;
    size_t start = out->len;
    yajl_gen_map_open(generator->json);
    if (record->key.data && !record->began_earlier)
        put_member(generator, "key", record->key);
    put_member(generator, "text", record->value);
    size_t closing_quote = out->len - 1;
    put_member(generator, "file", bytes_or_absent(record->file));
    put_member(generator, "rule", bytes_or_absent(record->rule ? record->rule->name : NULL));
    put_fields(generator, record);
    yajl_gen_map_close(generator->json);
    yajl_gen_reset(generator->json, "\n");
    /* yajl writes only whole strings, so a piece is cut out of a whole object. */
    if (record->goes_on)
        g_string_truncate(out, closing_quote);
    if (record->began_earlier)
        g_string_erase(out, (gssize)start, (gssize)strlen("{\"text\":\""));
}

const struct output_format jsonl_format = {
    .name = "jsonl",
    .help = "one JSON object per record, with its file, rule and named groups",
    .takes_pieces = true,
    .encode = jsonl_encode,
};
