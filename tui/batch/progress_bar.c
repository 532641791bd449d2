#include "tui/batch/progress_bar.h"

#include "tui/base/text.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_COLUMNS = 80, TEXT_COLUMNS = 62, MIN_BAR_LENGTH = 8, MAX_BAR_LENGTH = 40 };

/* The last column stays free: some terminals wrap as soon as it is written. */
static size_t usable_columns(void)
{
    struct winsize size = { 0 };
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return (size.ws_col ? size.ws_col : USUAL_COLUMNS) - 1;
}

static void append_bar(GString *line, double done, size_t cells)
{
    g_string_append_c(line, '[');
    for (size_t cell = 0; cell < cells; cell++)
        g_string_append_c(line, (double)cell + 0.5 < done * (double)cells ? '#' : '-');
    g_string_append(line, "] ");
}

static GString *describe(const struct progress *progress, double seconds, size_t columns)
{
    uint64_t read = progress->bytes_read, total = progress->bytes_total;
    struct figure rate = text_size((uint64_t)((double)read / seconds));
    GString *line = g_string_new(NULL);
    if (!total) {
        uint64_t records = progress->records_read;
        g_string_printf(line, "%s  %s/s  %s record%s", text_size(read).text, rate.text,
                        text_count(records).text, text_plural(records));
        return line;
    }

    double done = (double)MIN(read, total) / (double)total;
    if (columns >= TEXT_COLUMNS + MIN_BAR_LENGTH)
        append_bar(line, done, MIN(columns - TEXT_COLUMNS, MAX_BAR_LENGTH));
    g_string_append_printf(line, "%3d%%  %s of %s  %s/s", (int)(done * 100), text_size(read).text,
                           text_size(total).text, rate.text);
    if (read >= total)
        g_string_append(line, "  finishing");
    else if (read)
        g_string_append_printf(line, "  %s left", text_duration(seconds / done - seconds).text);
    return line;
}

static bool in_background(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

/* Blanks overwrite the line before, so any terminal will do. */
void progress_bar_draw(struct progress_bar *bar, const struct progress *progress)
{
    if (in_background())
        return;
    size_t columns = usable_columns();
    double seconds = (double)MAX(g_get_monotonic_time() - bar->started, 1) / G_USEC_PER_SEC;
    g_autoptr(GString) line = describe(progress, seconds, columns);
    bar->drawn = MIN(MAX(bar->drawn, line->len), columns);
    fprintf(stderr, "\r%-*.*s", (int)bar->drawn, (int)bar->drawn, line->str);
}

void progress_bar_erase(struct progress_bar *bar)
{
    if (bar->drawn && !in_background())
        fprintf(stderr, "\r%*s\r", (int)bar->drawn, "");
    bar->drawn = 0;
}
