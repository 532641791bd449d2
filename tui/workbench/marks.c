#include "tui/workbench/marks.h"

#include "core/base/safe_save.h"
#include "core/format/table.h"
#include "rules/base/error.h"
#include "rules/expr/cells.h"
#include "rules/presets/secrets.h"
#include "tui/workbench/resume.h"

enum { MAX_TEXT_CHARACTERS = 400, MAX_CLEANED_LENGTH = 16 << 10 };

/* The file holds this as text: position, time, fingerprint, line, input, note and first line. */
#define STORED_MARK "(t(xiib)ut^ay^ay^ay)"
#define STORED_TYPE G_VARIANT_TYPE("a(t(xiib)utayayay)")

void mark_free(struct log_mark *mark)
{
    if (!mark)
        return;
    g_free(mark->input);
    g_free(mark->note);
    g_free(mark->text);
    g_free(mark);
}

static void load(struct marks *marks)
{
    g_autofree char *text = NULL;
    g_autoptr(GVariant) stored = g_file_get_contents(marks->file, &text, NULL, NULL)
                                     ? g_variant_parse(STORED_TYPE, text, NULL, NULL, NULL)
                                     : NULL;
    for (size_t i = 0; stored && i < g_variant_n_children(stored); i++) {
        struct log_mark *mark = g_new(struct log_mark, 1);
        gboolean has_time;
        g_variant_get_child(stored, i, STORED_MARK, &mark->position, &mark->time.seconds,
                            &mark->time.nanoseconds, &mark->time.utc_offset, &has_time,
                            &mark->fingerprint, &mark->line, &mark->input, &mark->note,
                            &mark->text);
        mark->time.known = has_time;
        g_ptr_array_add(marks->all, mark);
    }
}

static bool save(const struct marks *marks, GError **error)
{
    if (!marks->file)
        return true;
    GVariantBuilder list;
    g_variant_builder_init(&list, STORED_TYPE);
    for (guint i = 0; i < marks->all->len; i++) {
        const struct log_mark *mark = marks->all->pdata[i];
        g_variant_builder_add(&list, STORED_MARK, mark->position, mark->time.seconds,
                              mark->time.nanoseconds, mark->time.utc_offset, mark->time.known,
                              mark->fingerprint, mark->line, mark->input, mark->note, mark->text);
    }
    g_autoptr(GVariant) stored = g_variant_ref_sink(g_variant_builder_end(&list));
    g_autofree char *text = g_variant_print(stored, FALSE),
                    *folder = g_path_get_dirname(marks->file);
    if (g_mkdir_with_parents(folder, 0700) < 0)
        return fail_errno(error, ERROR_FAILED, "cannot make the folder %s", folder);
    return safe_save_for(OWNER_ONLY, marks->file, bytes_of(text), error);
}

void marks_init(struct marks *marks, const char *const *arguments)
{
    *marks = (struct marks){ .all = g_ptr_array_new_with_free_func((GDestroyNotify)mark_free) };
    if (!*arguments || g_strv_contains(arguments, "-") || g_str_has_prefix(*arguments, "/dev/"))
        return;
    marks->file = resume_marks_file(arguments);
    load(marks);
}

void marks_clear(struct marks *marks)
{
    g_ptr_array_unref(marks->all);
    g_free(marks->file);
}

static uint32_t fingerprint_of(const struct row *row)
{
    g_autofree char *line = g_strndup(row->text.data, bytes_first_line(row->text).len);
    return g_str_hash(line);
}

struct log_mark *mark_new(const struct row *row)
{
    struct bytes raw = bytes_slice(row->text, 0, MIN(row->text.len, MAX_CLEANED_LENGTH));
    g_autoptr(GString) clean = text_without_secrets(raw);
    /* The masks know secrets as logs spell them, so a record that has one stays as it is. */
    if (row->is_hard_to_read && row->readable && bytes_equal(bytes_in(clean), row->text)) {
        buffer_clear(clean);
        bytes_append(clean, row->readable->text);
    }
    g_autofree char *line =
        g_utf8_make_valid(clean->str, (gssize)bytes_first_line(bytes_in(clean)).len);
    char *text = g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), MAX_TEXT_CHARACTERS));
    struct log_mark mark = {
        row->position, row->time, fingerprint_of(row), row->line, g_strdup(row->input),
        g_strdup(""),  text
    };
    return g_memdup2(&mark, sizeof mark);
}

/* A mask changes the text and a time zone the time, but a log that was replaced changes both. */
bool mark_is_on(const struct log_mark *mark, const struct row *row)
{
    return row->position <= mark->position && mark->position < row->end &&
           (mark->fingerprint == fingerprint_of(row) ||
            (mark->time.known && row->time.known && timestamp_compare(mark->time, row->time) == 0));
}

static int in_order(const void *a, const void *b)
{
    const struct log_mark *one = *(struct log_mark *const *)a,
                          *other = *(struct log_mark *const *)b;
    int by_time = timestamp_compare(one->time, other->time);
    return by_time ? by_time
                   : (one->position > other->position) - (one->position < other->position);
}

bool marks_put(struct marks *marks, struct log_mark *mark, GError **error)
{
    if (!g_ptr_array_find(marks->all, mark, NULL))
        g_ptr_array_add(marks->all, mark);
    g_ptr_array_sort(marks->all, in_order);
    return save(marks, error);
}

bool marks_remove(struct marks *marks, const struct log_mark *mark, GError **error)
{
    marks->sought = NULL;
    g_ptr_array_remove(marks->all, (void *)mark);
    return save(marks, error);
}

GString *marks_timeline(const struct marks *marks)
{
    struct columns *columns =
        columns_compile("time, note, input, line, record", NULL, &(size_t){ 0 }, NULL);
    GString *csv = g_string_new(NULL);
    table_append_header(&csv_format, columns, csv);
    for (guint i = 0; i < marks->all->len; i++) {
        const struct log_mark *mark = marks->all->pdata[i];
        g_autoptr(GString) time = g_string_new(NULL), row = g_string_new(NULL);
        g_autofree char *line = g_strdup_printf("%" G_GUINT64_FORMAT, mark->line);
        if (mark->time.known)
            timestamp_format(mark->time, "%Y-%m-%d %H:%M:%S", time);
        const char *texts[] = { time->str, mark->note, mark->input, mark->line ? line : "",
                                mark->text };
        for (size_t cell = 0; cell < G_N_ELEMENTS(texts); cell++)
            cells_append(row, (struct cell){ .text = bytes_of(texts[cell]) });
        csv_format.append_row(columns, bytes_in(row), csv);
    }
    columns_free(columns);
    return csv;
}
