#include "tests/unit/workbench_driver.h"

#include "core/input/listing/listing.h"
#include "tests/unit/support.h"
#include "tui/workbench/draw/draw.h"

#include <poll.h>

static struct workbench *workbench;
static struct job job;
static struct workbench_options options;

char *text_of(const struct styled_line *styled_line)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < styled_line->glyphs->len; i++) {
        const struct glyph *glyph = &g_array_index(styled_line->glyphs, struct glyph, i);
        g_string_append_unichar(text, glyph->base);
        for (size_t accent = 0; accent < MAX_ACCENTS && glyph->accents[accent]; accent++)
            g_string_append_unichar(text, glyph->accents[accent]);
    }
    return g_string_free(text, FALSE);
}

char *text_of_rows(const GPtrArray *rows)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < rows->len; i++) {
        g_autofree char *row = text_of(rows->pdata[i]);
        g_string_append_printf(text, "%s\n", row);
    }
    return g_string_free(text, FALSE);
}

static void finish_work(void)
{
    for (workbench_settle(workbench);
         preview_is_busy(workbench->preview, ~0U) || workbench->run.runner;
         workbench_settle(workbench)) {
        struct pollfd sources[] = {
            { preview_descriptor(workbench->preview), POLLIN, 0 },
            { workbench->run.runner ? runner_descriptor(workbench->run.runner) : -1, POLLIN, 0 },
        };
        ck_assert_msg(poll(sources, G_N_ELEMENTS(sources), 60000) > 0, "no news came");
    }
}

struct workbench *drive(const char *log, const char *rules)
{
    static const char *const logs[] = { "a.log", NULL }, *const sets[] = { "t.rules", NULL };
    write_file("a.log", log);
    if (rules)
        write_file("t.rules", rules);
    g_autofree char *config = g_canonicalize_filename("config", NULL);
    g_setenv("XDG_CONFIG_HOME", config, TRUE);
    g_autofree char *state = g_canonicalize_filename("state", NULL);
    g_setenv("XDG_STATE_HOME", state, TRUE);
    job = job_defaults(NULL, inputs_list(logs, NULL, NULL));
    job.output.folder = "out";
    options = (struct workbench_options){ .job = &job,
                                          .input_arguments = logs,
                                          .rule_arguments = rules ? sets : sets + 1 };
    struct rulebook book;
    GError *error = NULL;
    ck_assert_msg(rulebook_open(&book, options.rule_arguments, NULL, &error), "%s", error->message);
    workbench = workbench_new(&options, &book, NULL);
    finish_work();
    return workbench;
}

void drive_no_more(void)
{
    if (!workbench)
        return;
    g_clear_pointer(&workbench, workbench_free);
    g_ptr_array_unref(job.inputs);
}

void press_event(struct event event)
{
    workbench_press(workbench, event);
    finish_work();
}

static struct event event_for(const char *key)
{
    return (struct event){ .key = *key == '\n' ? PRESS_ENTER : g_utf8_get_char(key) };
}

void press(const char *keys)
{
    for (; *keys; keys = g_utf8_next_char(keys))
        press_event(event_for(keys));
}

void press_at_once(const char *keys)
{
    for (; *keys; keys = g_utf8_next_char(keys))
        workbench_press(workbench, event_for(keys));
    finish_work();
}

void resize(int width, int height)
{
    workbench->width = width;
    workbench->height = height;
    finish_work();
}

static const char *keep(char **slot, char *text)
{
    g_free(*slot);
    return *slot = text;
}

const char *screen(void)
{
    static char *last;
    struct frame frame = draw_frame(workbench);
    g_autoptr(GPtrArray) rows = frame.rows;
    ck_assert_int_eq(rows->len, workbench->height);
    ck_assert(frame.cursor_row < workbench->height && frame.cursor_column < workbench->width);
    return keep(&last, text_of_rows(rows));
}

const char *cursor_text(void)
{
    static char *last;
    struct bytes line = viewport_line(&workbench->viewport).whole;
    return keep(&last, g_strndup(line.data ? line.data : "", line.len));
}

const char *rules_text(void)
{
    static char *last;
    return keep(&last, g_string_free(document_text(workbench->book.document), FALSE));
}

const char *steps_log(int count)
{
    static char *last;
    GString *log = g_string_new(NULL);
    for (int n = 1; n <= count; n++) {
        const char *level = n % 100 == 0 ? "ERROR" : n % 10 == 0 ? "WARN" : "INFO";
        g_string_append_printf(log, "2024-03-07 %02d:%02d:%02d %s step %d;\n", 10 + n / 3600,
                               n / 60 % 60, n % 60, level, n);
    }
    return keep(&last, g_string_free(log, FALSE));
}

void assert_file(const char *path, const char *expected)
{
    g_autofree char *text = read_file(path);
    ck_assert_pstr_eq(text, expected);
}
