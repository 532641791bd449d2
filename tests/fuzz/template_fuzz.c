/* The first line is a path template and the rest is text from a log, which must stay harmless. */
#include "tests/fuzz/fuzz.h"

static void assert_stays_inside(const GString *path)
{
    g_autofree char *enclosed = g_strconcat("/", path->str, "/", NULL);
    g_assert_cmpuint(strlen(path->str), ==, path->len);
    g_assert_null(strstr(enclosed, "//"));
    g_assert_null(strstr(enclosed, "/./"));
    g_assert_null(strstr(enclosed, "/../"));
}

static void render(const struct template *template, struct bytes text, GString *out)
{
    struct fields *fields = fields_new(NULL);
    fields_load(fields, text);
    struct template_values values = {
        .record = text,
        .groups = (struct bytes[]){ text, text, { NULL, 0 } },
        .fields = fields,
        .input = &(struct input_names){ "app.log.1", "app", "host/app.log.1" },
        .rule = "rule",
        .key = text,
        .now = { .seconds = 1900000000, .known = true },
        .time = { .seconds = (int64_t)text.len * 86399, .known = text.len % 2 },
    };
    struct renderer *renderer = renderer_new();
    template_render(template, &values, renderer, out);
    renderer_free(renderer);
    fields_free(fields);
}

void fuzz(struct bytes data)
{
    struct bytes line = bytes_first_line(data);
    g_autofree char *source = g_strndup(line.data, line.len);
    for (int is_path = 0; is_path <= 1; is_path++) {
        struct template_scope scope = { is_path, ~0U, (const char *[]){ NULL, "name", NULL }, 3,
                                        3 };
        g_autoptr(GError) error = NULL;
        size_t offset = 0;
        struct template *template = template_compile(source, &scope, &offset, &error);
        g_assert_cmpuint(offset, <=, strlen(source));
        if (!template)
            continue;
        g_autoptr(GString) out = g_string_new(NULL);
        render(template, bytes_slice(data, MIN(line.len + 1, data.len), data.len), out);
        if (is_path)
            assert_stays_inside(out);
        template_free(template);
    }
}
