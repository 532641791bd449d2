#include "tui/terminal/ribbon.h"

#include "tui/base/text.h"

#include <wctype.h>

enum { TAB_STOP = 4 };

struct ribbon *ribbon_new(void)
{
    struct ribbon *ribbon = g_new0(struct ribbon, 1);
    ribbon->glyphs = g_array_new(FALSE, FALSE, sizeof(struct glyph));
    return ribbon;
}

void ribbon_free(struct ribbon *ribbon)
{
    if (!ribbon)
        return;
    g_array_unref(ribbon->glyphs);
    g_free(ribbon);
}

static struct glyph *glyph_at(const struct ribbon *ribbon, size_t index)
{
    return &g_array_index(ribbon->glyphs, struct glyph, index);
}

static void add_glyph(struct ribbon *ribbon, struct glyph glyph)
{
    g_array_append_val(ribbon->glyphs, glyph);
    ribbon->width += glyph.cells;
}

static void add_ascii(struct ribbon *ribbon, struct style style, char c)
{
    add_glyph(ribbon, (struct glyph){ .base = (gunichar)c, .cells = 1, .style = style });
}

static void add_spelled(struct ribbon *ribbon, struct style style, const char *format,
                        unsigned code)
{
    char spelling[16];
    g_snprintf(spelling, sizeof spelling, format, code);
    if (style.ink == INK_PLAIN)
        style.ink = INK_WARNING;
    for (const char *c = spelling; *c; c++)
        add_ascii(ribbon, style, *c);
}

/* Returns the ASCII replacement for one of the workbench's symbols, or 0 for any other
 * character. */
static char ascii_stand_in(gunichar c)
{
    static const gunichar symbols[] = U"─│●○·…→←↑↓▼▸✓✗▁▂▃▄▅▆▇█▏▎▍▌▋▊▉";
    static const char stand_ins[] = "-|*o.~><^vv>+x_.:-=+*#|||####";
    G_STATIC_ASSERT(G_N_ELEMENTS(symbols) == sizeof stand_ins);
    size_t i = 0;
    while (symbols[i] && symbols[i] != c)
        i++;
    return stand_ins[i];
}

static bool add_accent(struct ribbon *ribbon, gunichar accent)
{
    if (ribbon->glyphs->len == 0)
        return false;
    struct glyph *last = glyph_at(ribbon, ribbon->glyphs->len - 1);
    for (size_t i = 0; i < MOST_ACCENTS; i++) {
        if (!last->accents[i]) {
            last->accents[i] = accent;
            return true;
        }
    }
    return false;
}

static void add_character(struct ribbon *ribbon, struct style style, gunichar c)
{
    if (c == '\t') {
        do
            add_ascii(ribbon, style, ' ');
        while (ribbon->width % TAB_STOP);
        return;
    }
    if (c < ' ' || c == 0x7f) {
        add_spelled(ribbon, style, "^%c", c ^ 0x40);
        return;
    }
    int cells = iswprint(c) ? text_cells(c) : -1;
    /* Only accents and joiners attach to the last glyph. Other zero-width characters are spelled,
     * because they would be invisible or reorder the text. */
    bool joins = cells == 0 && (g_unichar_ismark(c) || c == 0x200c || c == 0x200d);
    if (cells > 0)
        add_glyph(ribbon, (struct glyph){ .base = c, .cells = (uint8_t)cells, .style = style });
    else if (ascii_stand_in(c))
        add_ascii(ribbon, style, ascii_stand_in(c));
    else if (!joins || !add_accent(ribbon, c))
        add_spelled(ribbon, style, "<U+%04X>", c);
}

/* Adds the character that text begins with, and returns its length. */
static size_t add_first(struct ribbon *ribbon, struct style style, struct bytes text)
{
    unsigned char first = (unsigned char)text.data[0];
    gunichar c = first < 0x80 ? first : g_utf8_get_char_validated(text.data, (gssize)text.len);
    if (!g_unichar_validate(c)) {
        add_spelled(ribbon, style, "\\x%02x", first);
        return 1;
    }
    add_character(ribbon, style, c);
    return (size_t)g_unichar_to_utf8(c, NULL);
}

void ribbon_add_bytes(struct ribbon *ribbon, struct style style, struct bytes text)
{
    for (size_t at = 0; at < text.len;)
        at += add_first(ribbon, style, bytes_slice(text, at, text.len));
}

void ribbon_add_painted(struct ribbon *ribbon, struct bytes text, const struct style *paint)
{
    for (size_t at = 0; at < text.len;)
        at += add_first(ribbon, paint[at], bytes_slice(text, at, text.len));
}

void ribbon_add(struct ribbon *ribbon, struct style style, const char *text)
{
    ribbon_add_bytes(ribbon, style, bytes_of(text));
}

void ribbon_addf(struct ribbon *ribbon, struct style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    ribbon_add(ribbon, style, text);
}

void ribbon_add_part(struct ribbon *ribbon, const struct ribbon *source, int from, int cells)
{
    int until = from + cells, at = 0;
    for (size_t i = 0; i < source->glyphs->len && at < until; i++) {
        const struct glyph *glyph = glyph_at(source, i);
        int end = at + glyph->cells;
        if (at >= from && end <= until)
            add_glyph(ribbon, *glyph);
        else if (end > from && cells > 0)
            add_ascii(ribbon, glyph->style, ' ');
        at = end;
    }
}

void ribbon_take(struct ribbon *ribbon, struct ribbon *source)
{
    ribbon_add_part(ribbon, source, 0, source->width);
    ribbon_free(source);
}

void ribbon_take_right(struct ribbon *ribbon, struct ribbon *source, int width)
{
    ribbon_shorten(source, width);
    ribbon_fit(ribbon, width - source->width);
    ribbon_take(ribbon, source);
}

size_t ribbon_bytes_that_fit(struct bytes text, int cells)
{
    /* Printable ASCII takes one cell a byte, so measure only if something else comes within
     * reach. */
    size_t plain = 0, most = (size_t)MAX(cells, 1);
    while (plain < text.len && plain <= most && text.data[plain] >= ' ' && text.data[plain] <= '~')
        plain++;
    if (plain > most || plain == text.len)
        return MIN(plain, most);

    struct ribbon *trial = ribbon_new();
    size_t fitting = 0;
    while (fitting < text.len) {
        size_t len = add_first(trial, PLAIN, bytes_slice(text, fitting, text.len));
        if (trial->width > cells && fitting > 0)
            break;
        fitting += len;
    }
    ribbon_free(trial);
    return fitting;
}

int ribbon_cells_for(struct bytes text)
{
    struct ribbon *trial = ribbon_new();
    ribbon_add_bytes(trial, PLAIN, text);
    int cells = trial->width;
    ribbon_free(trial);
    return cells;
}

void ribbon_fill(struct ribbon *ribbon, struct style style, const char *symbol, int width)
{
    while (ribbon->width < width)
        ribbon_add(ribbon, style, symbol);
}

void ribbon_shorten(struct ribbon *ribbon, int width)
{
    if (ribbon->width <= width)
        return;
    guint kept = ribbon->glyphs->len;
    while (kept > 0 && ribbon->width >= width)
        ribbon->width -= glyph_at(ribbon, --kept)->cells;
    g_array_set_size(ribbon->glyphs, kept);
    if (width > 0)
        ribbon_add(ribbon, FAINT, "…");
}

void ribbon_fit(struct ribbon *ribbon, int width)
{
    ribbon_shorten(ribbon, width);
    ribbon_fill(ribbon, PLAIN, " ", width);
}

void ribbon_select(struct ribbon *ribbon, int width)
{
    ribbon_fit(ribbon, width);
    for (size_t i = 0; i < ribbon->glyphs->len; i++) {
        struct style *style = &glyph_at(ribbon, i)->style;
        if (style->paper == PAPER_NONE)
            style->paper = PAPER_CURSOR;
    }
}

/* Where the row that begins with the glyph `first` ends. It holds at least that glyph. */
static size_t row_end(const struct ribbon *source, size_t first, int room)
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

GPtrArray *ribbon_wrap(const struct ribbon *source, int width, int indent)
{
    GPtrArray *rows = ribbons_new();
    size_t at = 0;
    do {
        struct ribbon *row = ribbons_add(rows);
        if (at > 0)
            ribbon_fit(row, MIN(indent, width / 2));
        for (size_t end = row_end(source, at, width - row->width); at < end; at++)
            add_glyph(row, *glyph_at(source, at));
    } while (at < source->glyphs->len);
    return rows;
}

GPtrArray *ribbons_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)ribbon_free);
}

struct ribbon *ribbons_add(GPtrArray *rows)
{
    struct ribbon *row = ribbon_new();
    g_ptr_array_add(rows, row);
    return row;
}
