#include "tui/terminal/styled_line.h"

#include "tui/base/text.h"

#include <wctype.h>

enum { TAB_STOP = 4 };

struct styled_line *styled_line_new(void)
{
    struct styled_line *styled_line = g_new0(struct styled_line, 1);
    styled_line->glyphs = g_array_new(FALSE, FALSE, sizeof(struct glyph));
    return styled_line;
}

void styled_line_free(struct styled_line *styled_line)
{
    if (!styled_line)
        return;
    g_array_unref(styled_line->glyphs);
    g_free(styled_line);
}

static struct glyph *glyph_at(const struct styled_line *styled_line, size_t index)
{
    return &g_array_index(styled_line->glyphs, struct glyph, index);
}

static void add_glyph(struct styled_line *styled_line, struct glyph glyph)
{
    g_array_append_val(styled_line->glyphs, glyph);
    styled_line->width += glyph.cells;
}

static void add_ascii(struct styled_line *styled_line, struct style style, char c)
{
    add_glyph(styled_line, (struct glyph){ .base = (gunichar)c, .cells = 1, .style = style });
}

static void add_spelled(struct styled_line *styled_line, struct style style, const char *format,
                        unsigned code)
{
    char spelling[16];
    g_snprintf(spelling, sizeof spelling, format, code);
    if (style.colour == COLOUR_PLAIN)
        style.colour = COLOUR_WARNING;
    for (const char *c = spelling; *c; c++)
        add_ascii(styled_line, style, *c);
}

/* Returns the ASCII replacement for one of the workbench's symbols, or 0 for any other
 * character. */
static char ascii_stand_in(gunichar c)
{
    static const gunichar symbols[] = U"─│●○·…→←↑↓▼◆▸✓✗▁▂▃▄▅▆▇█▏▎▍▌▋▊▉";
    static const char stand_ins[] = "-|*o.~><^vv*>+x_.:-=+*#|||####";
    G_STATIC_ASSERT(G_N_ELEMENTS(symbols) == sizeof stand_ins);
    size_t i = 0;
    while (symbols[i] && symbols[i] != c)
        i++;
    return stand_ins[i];
}

static bool add_accent(struct styled_line *styled_line, gunichar accent)
{
    if (styled_line->glyphs->len == 0)
        return false;
    struct glyph *last = glyph_at(styled_line, styled_line->glyphs->len - 1);
    for (size_t i = 0; i < MAX_ACCENTS; i++) {
        if (!last->accents[i]) {
            last->accents[i] = accent;
            return true;
        }
    }
    return false;
}

static void add_character(struct styled_line *styled_line, struct style style, gunichar c)
{
    if (c == '\t') {
        do
            add_ascii(styled_line, style, ' ');
        while (styled_line->width % TAB_STOP);
        return;
    }
    if (c < ' ' || c == 0x7f) {
        add_spelled(styled_line, style, "^%c", c ^ 0x40);
        return;
    }
    int cells = iswprint(c) ? text_cells(c) : -1;
    /* Only accents and joiners attach to the last glyph. Other zero-width characters are spelled,
     * because they would be invisible or reorder the text. */
    bool joins = cells == 0 && (g_unichar_ismark(c) || c == 0x200c || c == 0x200d);
    if (cells > 0)
        add_glyph(styled_line,
                  (struct glyph){ .base = c, .cells = (uint8_t)cells, .style = style });
    else if (ascii_stand_in(c))
        add_ascii(styled_line, style, ascii_stand_in(c));
    else if (!joins || !add_accent(styled_line, c))
        add_spelled(styled_line, style, "<U+%04X>", c);
}

/* Adds the character that text begins with, and returns its length. */
static size_t add_first(struct styled_line *styled_line, struct style style, struct bytes text)
{
    unsigned char first = (unsigned char)text.data[0];
    gunichar c = first < 0x80 ? first : g_utf8_get_char_validated(text.data, (gssize)text.len);
    if (!g_unichar_validate(c)) {
        add_spelled(styled_line, style, "\\x%02x", first);
        return 1;
    }
    add_character(styled_line, style, c);
    return (size_t)g_unichar_to_utf8(c, NULL);
}

void styled_line_add_bytes(struct styled_line *styled_line, struct style style, struct bytes text)
{
    for (size_t at = 0; at < text.len;)
        at += add_first(styled_line, style, bytes_slice(text, at, text.len));
}

void styled_line_add_painted(struct styled_line *styled_line, struct bytes text,
                             const struct style *paint)
{
    for (size_t at = 0; at < text.len;)
        at += add_first(styled_line, paint[at], bytes_slice(text, at, text.len));
}

void styled_line_add(struct styled_line *styled_line, struct style style, const char *text)
{
    styled_line_add_bytes(styled_line, style, bytes_of(text));
}

void styled_line_addf(struct styled_line *styled_line, struct style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    styled_line_add(styled_line, style, text);
}

void styled_line_add_part(struct styled_line *styled_line, const struct styled_line *source,
                          int from, int cells)
{
    int until = from + cells, at = 0;
    for (size_t i = 0; i < source->glyphs->len && at < until; i++) {
        const struct glyph *glyph = glyph_at(source, i);
        int end = at + glyph->cells;
        if (at >= from && end <= until)
            add_glyph(styled_line, *glyph);
        else if (end > from && cells > 0)
            add_ascii(styled_line, glyph->style, ' ');
        at = end;
    }
}

void styled_line_take(struct styled_line *styled_line, struct styled_line *source)
{
    styled_line_add_part(styled_line, source, 0, source->width);
    styled_line_free(source);
}

void styled_line_take_right(struct styled_line *styled_line, struct styled_line *source, int width)
{
    styled_line_shorten(source, width);
    styled_line_fit(styled_line, width - source->width);
    styled_line_take(styled_line, source);
}

size_t styled_line_bytes_that_fit(struct bytes text, int cells)
{
    /* Printable ASCII takes one cell a byte, so measure only if something else comes within
     * reach. */
    size_t plain = 0, most = (size_t)MAX(cells, 1);
    while (plain < text.len && plain <= most && text.data[plain] >= ' ' && text.data[plain] <= '~')
        plain++;
    if (plain > most || plain == text.len)
        return MIN(plain, most);

    struct styled_line *trial = styled_line_new();
    size_t fitting = 0;
    while (fitting < text.len) {
        size_t len = add_first(trial, PLAIN, bytes_slice(text, fitting, text.len));
        if (trial->width > cells && fitting > 0)
            break;
        fitting += len;
    }
    styled_line_free(trial);
    return fitting;
}

int styled_line_cells_for(struct bytes text)
{
    struct styled_line *trial = styled_line_new();
    styled_line_add_bytes(trial, PLAIN, text);
    int cells = trial->width;
    styled_line_free(trial);
    return cells;
}

void styled_line_fill(struct styled_line *styled_line, struct style style, const char *symbol,
                      int width)
{
    while (styled_line->width < width)
        styled_line_add(styled_line, style, symbol);
}

void styled_line_shorten(struct styled_line *styled_line, int width)
{
    if (styled_line->width <= width)
        return;
    guint kept = styled_line->glyphs->len;
    while (kept > 0 && styled_line->width >= width)
        styled_line->width -= glyph_at(styled_line, --kept)->cells;
    g_array_set_size(styled_line->glyphs, kept);
    if (width > 0)
        styled_line_add(styled_line, FAINT, "…");
}

void styled_line_fit(struct styled_line *styled_line, int width)
{
    styled_line_shorten(styled_line, width);
    styled_line_fill(styled_line, PLAIN, " ", width);
}

void styled_line_select(struct styled_line *styled_line, int width)
{
    styled_line_fit(styled_line, width);
    for (size_t i = 0; i < styled_line->glyphs->len; i++) {
        struct style *style = &glyph_at(styled_line, i)->style;
        if (style->background == BACKGROUND_NONE)
            style->background = BACKGROUND_CURSOR;
    }
}

/* Where the row that begins with the glyph `first` ends. It holds at least that glyph. */
static size_t row_end(const struct styled_line *source, size_t first, int room)
{
    size_t end = first, after_space = 0;
    for (int used = 0; end < source->glyphs->len; end++) {
        used += glyph_at(source, end)->cells;
        if (used > room && end > first)
            return after_space ? after_space : end;
        if (glyph_at(source, end)->base == ' ' && used > room / 2)
            after_space = end + 1;
    }
    return end;
}

GPtrArray *styled_line_wrap(const struct styled_line *source, int width, int indent)
{
    GPtrArray *rows = styled_lines_new();
    size_t at = 0;
    do {
        struct styled_line *row = styled_lines_add(rows);
        if (at > 0)
            styled_line_fit(row, MIN(indent, width / 2));
        for (size_t end = row_end(source, at, width - row->width); at < end; at++)
            add_glyph(row, *glyph_at(source, at));
    } while (at < source->glyphs->len);
    return rows;
}

GPtrArray *styled_lines_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)styled_line_free);
}

struct styled_line *styled_lines_add(GPtrArray *rows)
{
    struct styled_line *row = styled_line_new();
    g_ptr_array_add(rows, row);
    return row;
}
