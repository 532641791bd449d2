#include "rules/field/json_tokens.h"

#include <glib.h>
#include <pthread.h>
#include <simdjson.h>

struct json_tokenizer {
    simdjson::dom::parser parser;
    char *ascii = nullptr;
    size_t room = 0;
};

json_tokenizer *json_tokenizer_new(void)
{
    return new json_tokenizer;
}

void json_tokenizer_free(json_tokenizer *tokenizer)
{
    if (tokenizer)
        g_free(tokenizer->ascii);
    delete tokenizer;
}

static pthread_mutex_t allocating = PTHREAD_MUTEX_INITIALIZER;

/* A cancelled background thread may outlive main, whose end destroys the static objects that
 * allocate() calls. A handler registered after them runs first, and keeps the lock for good. */
static bool stop_allocations_at_exit(void)
{
    (void)simdjson::get_active_implementation()->name(); /* constructs them */
    return atexit([] { pthread_mutex_lock(&allocating); }) == 0;
}

static void allocate(simdjson::dom::parser &parser, size_t room)
{
    pthread_mutex_lock(&allocating);
    static const bool is_guarded = stop_allocations_at_exit();
    if (!is_guarded || parser.allocate(room))
        g_abort();
    pthread_mutex_unlock(&allocating);
}

static void make_room(json_tokenizer *tokenizer, size_t len)
{
    tokenizer->room = MIN(len + len / 4 + 4096, simdjson::SIMDJSON_MAXSIZE_BYTES);
    g_free(tokenizer->ascii);
    tokenizer->ascii = g_new(char, tokenizer->room + simdjson::SIMDJSON_PADDING);
    allocate(tokenizer->parser, tokenizer->room);
}

typedef signed char chunk __attribute__((vector_size(16)));

static inline bool has_any(chunk lanes)
{
    uint64_t halves[2];
    memcpy(halves, &lanes, sizeof halves);
    return halves[0] | halves[1];
}

/* Notes the lanes that hold a backslash, and those with a control byte or one outside ASCII. */
static inline void copy_chunk(char *to, const char *from, chunk *backslashes, chunk *unusual)
{
    chunk bytes;
    memcpy(&bytes, from, sizeof bytes);
    memcpy(to, &bytes, sizeof bytes);
    *backslashes |= bytes == '\\';
    *unusual |= bytes < ' ';
}

/* It reads and writes up to a chunk past the end. */
static void make_ascii(char *text, size_t len)
{
    for (size_t at = 0; at < len; at += sizeof(chunk)) {
        chunk bytes;
        memcpy(&bytes, text + at, sizeof bytes);
        bytes = bytes < 0 ? '?' : bytes;
        bytes = ((bytes == '\v') | (bytes == '\f')) ? '\t' : bytes;
        memcpy(text + at, &bytes, sizeof bytes);
    }
}

/* Returns whether the text has a backslash. */
static bool copy_as_ascii(char *to, const char *from, size_t len)
{
    memset(to + len, 0, simdjson::SIMDJSON_PADDING);
    if (len < sizeof(chunk)) {
        from = static_cast<char *>(memcpy(to, from, len));
        len = sizeof(chunk);
    }
    size_t last = len - sizeof(chunk);
    chunk backslashes = {}, unusual = {};
    for (size_t at = 0; at < last; at += sizeof(chunk))
        copy_chunk(to + at, from + at, &backslashes, &unusual);
    copy_chunk(to + last, from + last, &backslashes, &unusual);
    if (has_any(unusual))
        make_ascii(to, len);
    return has_any(backslashes);
}

bool json_tokenize(json_tokenizer *tokenizer, const char *text, size_t len, json_tokens *tokens)
{
    if (!len || len > simdjson::SIMDJSON_MAXSIZE_BYTES)
        return false;
    if (len > tokenizer->room)
        make_room(tokenizer, len);
    bool has_backslash = copy_as_ascii(tokenizer->ascii, text, len);
    auto &stages = *tokenizer->parser.implementation;
    if (stages.stage1(reinterpret_cast<uint8_t *>(tokenizer->ascii), len,
                      simdjson::stage1_mode::regular))
        return false;
    *tokens = { tokenizer->ascii, stages.structural_indexes.get(), stages.n_structural_indexes,
                has_backslash };
    return true;
}

const char *json_library_version(void)
{
    static const std::string version = std::to_string(simdjson::SIMDJSON_VERSION_MAJOR) + "." +
                                       std::to_string(simdjson::SIMDJSON_VERSION_MINOR) + "." +
                                       std::to_string(simdjson::SIMDJSON_VERSION_REVISION);
    return version.c_str();
}
