#include "rules/base/typing.h"

size_t blank_length(struct bytes text)
{
    if (!text.len || (unsigned char)text.data[0] < 0x80)
        return text.len && g_ascii_isspace(text.data[0]);
    gunichar character = g_utf8_get_char_validated(text.data, (gssize)text.len);
    bool is_blank = character == 0x200b || character == 0xfeff ||
                    (g_unichar_validate(character) && g_unichar_isspace(character));
    return is_blank ? (size_t)g_unichar_to_utf8(character, NULL) : 0;
}

const struct quotes *quotes_of(struct bytes text)
{
    static const struct quotes quotes[] = {
        { "\"", "\"" }, { "'", "'" }, { "“", "”" }, { "‘", "’" }, { "„", "“" }
    };
    for (size_t i = 0; i < G_N_ELEMENTS(quotes); i++)
        if (bytes_start_with(text, quotes[i].opening))
            return &quotes[i];
    return NULL;
}

size_t opening_quote_length(struct bytes text)
{
    const struct quotes *pair = quotes_of(text);
    return pair ? strlen(pair->opening) : 0;
}
