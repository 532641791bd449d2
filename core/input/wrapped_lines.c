#include "core/input/wrapped_lines.h"

#include "core/base/thread_group.h"

#include <stdatomic.h>

enum { LINES_PER_BATCH = 128, MIN_LINES_PER_THREAD = 512, DECODED_CHUNK = 32 << 10 };

struct parser {
    struct json_fields *json;
    GStringChunk *decoded; /* what json would forget at its next line */
};

struct wrapped_lines {
    GArray *results; /* struct wrapped_line; empty if lines are read as they are asked for */
    struct parser parsers[MAX_THREAD_GROUP_SIZE];

    enum unwrap_kind kind;
    const struct records *lines;
    atomic_size_t next;
};

struct wrapped_lines *wrapped_lines_new(void)
{
    struct wrapped_lines *wrapped = g_new0(struct wrapped_lines, 1);
    wrapped->results = g_array_new(FALSE, FALSE, sizeof(struct wrapped_line));
    return wrapped;
}

void wrapped_lines_free(struct wrapped_lines *wrapped)
{
    for (size_t i = 0; i < MAX_THREAD_GROUP_SIZE; i++) {
        json_fields_free(wrapped->parsers[i].json);
        g_clear_pointer(&wrapped->parsers[i].decoded, g_string_chunk_free);
    }
    g_array_unref(wrapped->results);
    g_free(wrapped);
}

static const struct parser *parser_of(struct wrapped_lines *wrapped, size_t member)
{
    struct parser *parser = &wrapped->parsers[member];
    if (!parser->json)
        *parser = (struct parser){ json_fields_new(), g_string_chunk_new(DECODED_CHUNK) };
    return parser;
}

static void copy_if_decoded(const struct parser *parser, struct bytes line, struct bytes *part)
{
    if (part->len && !bytes_include(line, part->data))
        part->data = g_string_chunk_insert_len(parser->decoded, part->data, (gssize)part->len);
}

static void parse_batches(void *context, size_t member)
{
    struct wrapped_lines *wrapped = context;
    const struct parser *parser = parser_of(wrapped, member);
    g_string_chunk_clear(parser->decoded);

    const struct records *lines = wrapped->lines;
    for (size_t first;
         (first = atomic_fetch_add(&wrapped->next, LINES_PER_BATCH)) < lines->count;) {
        for (size_t i = first; i < MIN(first + LINES_PER_BATCH, lines->count); i++) {
            struct bytes line = records_at(lines, i);
            struct wrapped_line *result = &g_array_index(wrapped->results, struct wrapped_line, i);
            *result = wrapping_remove(wrapped->kind, line, parser->json);
            copy_if_decoded(parser, line, &result->time);
            copy_if_decoded(parser, line, &result->text);
        }
    }
}

void wrapped_lines_load(struct wrapped_lines *wrapped, const struct job *job,
                        const struct records *lines)
{
    wrapped->kind = job->rules->unwrap;
    wrapped->lines = lines;
    wrapped->next = 0;
    size_t threads = MIN(lines->count / MIN_LINES_PER_THREAD, job->limits.threads);
    bool uses_threads = wrapped->kind == UNWRAP_DOCKER && threads > 1;
    g_array_set_size(wrapped->results, uses_threads ? lines->count : 0);
    if (uses_threads)
        thread_group_run(threads, parse_batches, wrapped);
}

struct wrapped_line wrapped_lines_at(struct wrapped_lines *wrapped, size_t index)
{
    if (wrapped->results->len)
        return g_array_index(wrapped->results, struct wrapped_line, index);
    return wrapping_remove(wrapped->kind, records_at(wrapped->lines, index),
                           parser_of(wrapped, 0)->json);
}
