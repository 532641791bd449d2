/* Where the tokens of a JSON text begin, by simdjson's first stage. Its parsers are not used: one
 * refuses long integers and respells numbers, the other does not check what it skips. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct json_tokens {
    /* A copy of the text and then NULs, with `?` for each byte that is not ASCII, since a log may
     * hold invalid UTF-8, and a tab for each form feed and vertical tab. */
    const char *ascii;
    /* Of each bracket, colon, comma, string and other word, and then the text's length. */
    const uint32_t *offsets;
    uint32_t count;
    bool has_backslash;
};

/* One per thread. Like GLib, it aborts when memory runs out. */
struct json_tokenizer;
struct json_tokenizer *json_tokenizer_new(void);
void json_tokenizer_free(struct json_tokenizer *tokenizer); /* accepts NULL */

/* False if there is no token, or a string is left open or holds a control byte. Nothing else is
 * checked. The result is valid until the next call. */
bool json_tokenize(struct json_tokenizer *tokenizer, const char *text, size_t len,
                   struct json_tokens *tokens);

/* For --version: "3.0.1". */
const char *json_library_version(void);

#ifdef __cplusplus
}
#endif
