#include "rules/field/words.h"

#include "rules/base/error.h"
#include "rules/base/typing.h"

static struct bytes next_character(const char *at)
{
    return (struct bytes){ at, strnlen(at, 4) };
}

const char *skip_blanks(const char *at)
{
    for (size_t len; (len = blank_length(next_character(at)));)
        at += len;
    return at;
}

size_t bare_name_length(const char *at)
{
    size_t len = 0;
    while (at[len] && !strchr("(),=!<>~&|\"'", at[len]) && !blank_length(next_character(at + len)))
        len++;
    return len;
}

char *read_quoted(const char **at, GError **error)
{
    char quote = **at;
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *next = *at + 1; *next; next++) {
        if (*next == quote && *++next != quote) {
            *at = next;
            return g_string_free(g_steal_pointer(&text), FALSE);
        }
        g_string_append_c(text, *next);
    }
    fail(error, ERROR_USAGE,
         "this quote is not closed; add %c at the end of the text, and double any %c within it",
         quote, quote);
    return NULL;
}

bool check_plain_quote(const char *at, GError **error)
{
    return opening_quote_length(next_character(at)) <= 1 ||
           fail(error, ERROR_USAGE, "this is a typographic quote; type \" or ' in its place");
}

void append_quoted(GString *out, struct bytes text)
{
    char quote =
        memchr(text.data, '"', text.len) && !memchr(text.data, '\'', text.len) ? '\'' : '"';
    g_string_append_c(out, quote);
    for (size_t i = 0; i < text.len; i++) {
        if (text.data[i] == quote)
            g_string_append_c(out, quote);
        g_string_append_c(out, text.data[i]);
    }
    g_string_append_c(out, quote);
}
