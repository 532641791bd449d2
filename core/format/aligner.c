#include "core/format/aligner.h"

#include "core/format/safe_text.h"
#include "core/format/table.h"
#include "rules/field/number.h"
#include "rules/text/visible.h"

#include <langinfo.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { GAP = 2, USUAL_TERMINAL_WIDTH = 80, MIN_BAR_WIDTH = 4, MAX_BAR_WIDTH = 40, EIGHTHS = 8 };

struct aligned_column {
    size_t width;
    bool has_text; /* so it is aligned left */
};

struct aligner {
    size_t terminal_width;
    bool has_utf8;
    size_t column_count, bar_column; /* SIZE_MAX for no bars */
    struct aligned_column *columns;
    double largest;  /* of the counts that bars stand for */
    GString *header; /* empty once it is drawn */
    GString *drawn;
};

static bool locale_is_utf8(void)
{
    locale_t locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    if (!locale)
        return false;
    bool is_utf8 = g_str_equal(nl_langinfo_l(CODESET, locale), "UTF-8");
    freelocale(locale);
    return is_utf8;
}

static size_t first_count(const struct columns *columns)
{
    for (size_t i = 0; i < columns->count && columns->plain_count; i++)
        if (columns->all[i].aggregate == AGGREGATE_RECORDS ||
            columns->all[i].aggregate == AGGREGATE_COUNT)
            return i;
    return SIZE_MAX;
}

struct aligner *aligner_new(const struct columns *columns, size_t width)
{
    struct aligner *aligner = g_new(struct aligner, 1);
    *aligner = (struct aligner){
        .terminal_width = width,
        .column_count = columns->count,
        .bar_column = SIZE_MAX,
        .columns = g_new0(struct aligned_column, columns->count),
        .header = g_string_new(NULL),
        .drawn = g_string_new(NULL),
    };
    table_append_header(&text_table_format, columns, aligner->header);
    return aligner;
}

struct aligner *aligner_for(const struct job *job, const struct rule *rule, const char *path)
{
    if (format_of(rule) != &text_table_format || !g_str_equal(path, "-") || job->output.dry_run ||
        !isatty(job->output.stdout_fd))
        return NULL;
    struct winsize size = { 0 };
    ioctl(job->output.stdout_fd, TIOCGWINSZ, &size);
    struct aligner *aligner =
        aligner_new(rule->columns, size.ws_col ? size.ws_col : USUAL_TERMINAL_WIDTH);
    aligner->has_utf8 = locale_is_utf8();
    aligner->bar_column = first_count(rule->columns);
    return aligner;
}

void aligner_free(struct aligner *aligner)
{
    if (!aligner)
        return;
    g_free(aligner->columns);
    g_string_free(aligner->header, TRUE);
    g_string_free(aligner->drawn, TRUE);
    g_free(aligner);
}

/* Adds the safe text of each cell to cells, and widens the columns. A cell that is wider than the
 * terminal would wrap anyway, so it overflows its column in place of pushing all rows over. */
static void measure(struct aligner *aligner, struct bytes lines, bool is_header, GPtrArray *cells)
{
    for (size_t index = 0; lines.len; index = (index + 1) % aligner->column_count) {
        bool is_last = index + 1 == aligner->column_count;
        const char *end = memchr(lines.data, is_last ? '\n' : '\t', lines.len);
        struct bytes text = bytes_slice(lines, 0, end - lines.data + is_last);
        text = is_last ? without_line_end(text) : text;
        lines = bytes_slice(lines, end + 1 - lines.data, lines.len);

        char *safe = text_safe(text);
        g_ptr_array_add(cells, safe);
        struct aligned_column *column = &aligner->columns[index];
        size_t width = text_width(safe);
        if (width < aligner->terminal_width)
            column->width = MAX(column->width, width);
        struct number number;
        column->has_text |= !is_header && text.len && !number_parse(text, &number);
        if (!is_header && index == aligner->bar_column)
            aligner->largest = MAX(aligner->largest, g_ascii_strtod(safe, NULL));
    }
}

static size_t room_for_bars(const struct aligner *aligner)
{
    size_t used = 1; /* the last cell of a line stays free, or some terminals wrap */
    for (size_t i = 0; i < aligner->column_count; i++)
        used += aligner->columns[i].width + GAP;
    if (!aligner->largest || used + MIN_BAR_WIDTH > aligner->terminal_width)
        return 0;
    return MIN(aligner->terminal_width - used, MAX_BAR_WIDTH);
}

static void append_blanks(GString *out, size_t count)
{
    g_string_append_printf(out, "%*s", (int)count, "");
}

static void draw_bar(struct aligner *aligner, double count, size_t room, size_t blanks)
{
    static const char *const ends[EIGHTHS] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
    if (!count)
        return;
    size_t eighths = MAX(1, (size_t)(count / aligner->largest * (double)room * EIGHTHS));
    append_blanks(aligner->drawn, blanks);
    for (size_t i = 0; i < eighths / EIGHTHS; i++)
        g_string_append(aligner->drawn, aligner->has_utf8 ? "█" : "#");
    if (eighths % EIGHTHS)
        g_string_append(aligner->drawn, aligner->has_utf8 ? ends[eighths % EIGHTHS] : "#");
}

static void draw_line(struct aligner *aligner, char *const *cells, size_t bar_room)
{
    size_t blanks = 0; /* held back, so that no line ends in them */
    for (size_t i = 0; i < aligner->column_count; i++) {
        const struct aligned_column *column = &aligner->columns[i];
        size_t spare = column->width - MIN(column->width, text_width(cells[i]));
        blanks += column->has_text ? 0 : spare;
        if (*cells[i]) {
            append_blanks(aligner->drawn, blanks);
            g_string_append(aligner->drawn, cells[i]);
            blanks = 0;
        }
        blanks += (column->has_text ? spare : 0) + GAP;
    }
    if (bar_room)
        draw_bar(aligner, g_ascii_strtod(cells[aligner->bar_column], NULL), bar_room, blanks);
    g_string_append_c(aligner->drawn, '\n');
}

struct bytes aligner_draw(struct aligner *aligner, struct bytes rows)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    measure(aligner, bytes_in(aligner->header), true, cells);
    buffer_clear(aligner->header);
    size_t first_row = cells->len;
    measure(aligner, rows, false, cells);

    size_t bar_room = room_for_bars(aligner);
    buffer_clear(aligner->drawn);
    for (size_t i = 0; i < cells->len; i += aligner->column_count)
        draw_line(aligner, (char *const *)cells->pdata + i, i < first_row ? 0 : bar_room);
    return bytes_in(aligner->drawn);
}
