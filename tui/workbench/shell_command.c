#include "tui/workbench/shell_command.h"

#include "tui/terminal/styled_line.h"

#include <wctype.h>

#define UNQUOTED G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-./:+,@%"

/* The length of text's first character if copying it from the screen gives the same bytes, or 0. */
static size_t copyable_length(struct bytes text)
{
    gunichar c = g_utf8_get_char_validated(text.data, (gssize)text.len);
    bool is_visible =
        g_unichar_validate(c) && g_unichar_isgraph(c) && !g_unichar_iszerowidth(c) && iswprint(c);
    return c == ' ' || is_visible ? (size_t)g_unichar_to_utf8(c, NULL) : 0;
}

static char *quote(struct bytes word)
{
    g_autofree char *text = g_strndup(word.data, word.len);
    if (word.len && strspn(text, UNQUOTED) == word.len)
        return g_steal_pointer(&text);

    g_autoptr(GString) escaped = g_string_new(NULL);
    bool needs_escapes = false;
    for (size_t at = 0, len; at < word.len; at += MAX(len, 1)) {
        len = copyable_length(bytes_slice(word, at, word.len));
        needs_escapes |= !len;
        if (len && !strchr("'\\!", text[at]))
            bytes_append(escaped, bytes_slice(word, at, at + len));
        else
            g_string_append_printf(escaped, "\\%03o", (unsigned char)text[at]);
    }
    return needs_escapes ? g_strdup_printf("$'%s'", escaped->str) : g_shell_quote(text);
}

static int quoted_cells(struct bytes word)
{
    g_autofree char *quoted = quote(word);
    return styled_line_cells_for(bytes_of(quoted));
}

/* How many bytes of word fit into that many cells once quoted; at least one character. */
static size_t fitting_length(struct bytes word, int cells)
{
    if (quoted_cells(word) <= cells)
        return word.len;
    size_t len = 0;
    while (len < word.len) {
        size_t next = len + MAX(copyable_length(bytes_slice(word, len, word.len)), 1);
        if (len && quoted_cells(bytes_slice(word, 0, next)) > cells)
            break;
        len = next;
    }
    return len;
}

/* A word that is wider than a line is cut into pieces, which the shell joins again. Returns the
 * cells that the last piece takes. */
static int add_word(GString *command, struct bytes word, int room)
{
    for (;; g_string_append(command, "\\\n")) {
        size_t len = fitting_length(word, room);
        g_autofree char *piece = quote(bytes_slice(word, 0, len));
        g_string_append(command, piece);
        if (len == word.len)
            return styled_line_cells_for(bytes_of(piece));
        word = bytes_slice(word, len, word.len);
    }
}

char *shell_command(const GPtrArray *words, int width)
{
    GString *command = g_string_new(NULL);
    int room = width - (int)strlen(" \\"), used = 0;
    for (guint i = 0; i < words->len; i++) {
        struct bytes word = bytes_of(words->pdata[i]);
        if (i > 0) {
            bool fits = used + 1 + quoted_cells(word) <= room;
            g_string_append(command, fits ? " " : " \\\n");
            used = fits ? used + 1 : 0;
        }
        used += add_word(command, word, room);
    }
    return g_string_free(command, FALSE);
}
