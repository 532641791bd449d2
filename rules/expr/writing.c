/* Conditions that logsplit writes for people to read and run. */
#include "rules/expr/condition.h"

#include "rules/field/words.h"

static bool is_key_word(struct bytes text)
{
    static const char *const words[] = { "and", "or", "not", "has", "in" };
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (text.len == strlen(words[i]) && g_ascii_strncasecmp(text.data, words[i], text.len) == 0)
            return true;
    return false;
}

static bool needs_quotes(struct bytes text)
{
    for (size_t i = 0; i < text.len; i++)
        if (!g_ascii_isalnum(text.data[i]) && !(text.data[i] && strchr("_.-/:@", text.data[i])))
            return true;
    return !text.len || is_key_word(text);
}

static void append_word(GString *out, struct bytes text, bool in_quotes)
{
    (in_quotes || needs_quotes(text) ? append_quoted : bytes_append)(out, text);
}

static bool fits_in_a_line(struct bytes text)
{
    for (size_t i = 0; i < text.len; i++)
        if (g_ascii_iscntrl(text.data[i]))
            return false;
    return g_utf8_validate_len(text.data, text.len, NULL);
}

void condition_append_name(GString *out, struct bytes name)
{
    append_word(out, name, false);
}

void condition_append_equals(GString *out, struct bytes name, struct bytes value)
{
    condition_append_name(out, name);
    if (fits_in_a_line(value)) {
        struct number number;
        g_string_append(out, " = ");
        append_word(out, value, number_read(value, &number) || bytes_start_with(value, "PT"));
        return;
    }
    g_autofree char *escaped = pattern_escape(value);
    g_autofree char *whole = g_strconcat("\\A", escaped, "\\z", NULL);
    append_quoted(g_string_append(out, " ~ "), bytes_of(whole));
}
