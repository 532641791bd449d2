#include "rules/field/json_syntax.h"

/* Whatever follows a blank would be a token of its own. */
static inline bool is_word(const char *at, const char *next_token)
{
    at = json_skip_word(at);
    return at && (at == next_token || *at == ' ' || *at == '\t' || *at == '\n' || *at == '\r');
}

/* The NUL behind the last token ends the loop. While a bracket is open, its partner is the bracket
 * around it, so depth needs no stack. */
bool json_is_object(const struct json_tokens *tokens, uint32_t *partners, struct json_keys *keys)
{
    const char *text = tokens->ascii;
    const uint32_t *offsets = tokens->offsets;
    if (text[offsets[0]] != '{')
        return false;
    uint32_t open = 0;
    char closer = 0;
    memset(keys->last, 0, sizeof keys->last);
    keys->is_complete = !tokens->has_backslash;
    for (uint32_t at = 0;;) {
        char first = text[offsets[at]];
        if (__builtin_expect(first == '{' || first == '[', false)) {
            partners[at] = open;
            open = at++;
            closer = first == '{' ? '}' : ']';
        } else if (first == '"' || (first && is_word(text + offsets[at], text + offsets[at + 1]))) {
            at++;
        } else {
            return false;
        }

        for (; text[offsets[at]] == closer; at++) {
            uint32_t outer = partners[open];
            partners[open] = at;
            partners[at] = open;
            if (open == 0)
                return at + 1 == tokens->count;
            open = outer;
            closer = text[offsets[open]] == '{' ? '}' : ']';
        }
        if (at != open + 1 && text[offsets[at++]] != ',')
            return false;
        if (closer != '}')
            continue;
        const char *key = text + offsets[at];
        if (*key != '"')
            return false;
        const char *colon = text + offsets[at + 1];
        if (*colon != ':')
            return false;
        if (__builtin_expect(colon[-1] != '"', false))
            keys->is_complete = false;
        keys->last[json_key_slot(key[1], colon - key - 2)] = at;
        partners[at] = open;
        at += 2;
    }
}
