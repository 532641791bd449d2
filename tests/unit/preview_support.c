#include "tests/unit/preview_support.h"

#include "core/format/deflate.h"
#include "core/input/listing/listing.h"
#include "core/store/rule_store.h"

#include <poll.h>
#include <stdio.h>

struct preview *preview;
struct job preview_job;
static char **arguments;

const struct ruleset *rules_from(const char *text)
{
    struct document *document = document_new("test.rules", bytes_of(text));
    GError *error = NULL;
    const struct ruleset *rules =
        rule_store_compile((const struct document *[]){ document }, 1, NULL, &error);
    ck_assert_msg(rules, "%s", error ? error->message : "");
    document_free(document);
    return rules;
}

void prepare_job(const char *rules, const char *inputs)
{
    arguments = g_strsplit(inputs, " ", -1);
    GPtrArray *listed = inputs_list((const char *const *)arguments, NULL, NULL);
    ck_assert_ptr_nonnull(listed);
    preview_job = job_defaults(rules_from(rules), listed);
}

void open_job(void)
{
    preview = preview_new(&preview_job, (const char *const *)arguments, NULL);
    ck_assert_ptr_nonnull(preview);
}

void open_preview(const char *rules, const char *inputs)
{
    prepare_job(rules, inputs);
    open_job();
}

void close_preview(void)
{
    g_clear_pointer(&preview, preview_free);
    ruleset_unref(preview_job.rules);
    g_ptr_array_unref(preview_job.inputs);
    g_strfreev(arguments);
}

void change_rules(const char *text)
{
    const struct ruleset *rules = rules_from(text);
    preview_set_rules(preview, rules);
    ruleset_unref(rules);
}

void pump(void)
{
    /* Only on a ring, so that news which is not announced fails the test. */
    if (poll(&(struct pollfd){ .fd = preview_descriptor(preview), .events = POLLIN }, 1, 100) > 0)
        preview_update(preview);
}

void wait_for(unsigned kinds)
{
    wait_until(!preview_is_busy(preview, kinds));
}

const struct counts *final_counts(void)
{
    wait_for(CHANGED_LOG | CHANGED_COUNTS);
    ck_assert(preview_counts(preview)->complete);
    return preview_counts(preview);
}

const struct window *window_for(struct window_request request)
{
    uint64_t serial = preview_ask_window(preview, &request);
    wait_for(CHANGED_LOG | CHANGED_WINDOW);
    const struct window *window = preview_window(preview);
    ck_assert(window && window->complete && window->serial == serial);
    return window;
}

const char *words_of(const struct window *window)
{
    static GString *words;
    words = words ? g_string_truncate(words, 0) : g_string_new(NULL);
    for (size_t i = 0; window && i < window->count; i++) {
        const char *text = window->rows[i].text.data;
        g_string_append_printf(words, "%s%s%.*s", i ? " " : "", i == window->anchor ? ">" : "",
                               (int)MIN(strcspn(text, " \n"), 20), text);
    }
    return words->str;
}

const char *words_at(log_position position, size_t before, size_t after, struct filter filter)
{
    return words_of(window_for((struct window_request){ position, before, after, filter, { 0 } }));
}

void expect_message(const char *part)
{
    char *message;
    wait_until(message = preview_take_message(preview));
    assert_contains(message, part);
    g_free(message);
}

void write_numbered(const char *path, unsigned count, const char *tail)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 1; i <= count; i++)
        g_string_append_printf(text, "n%u %s\n", i, tail);
    write_file(path, text->str);
}

void append_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "a");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

void write_gzip(const char *path, struct bytes text)
{
    g_autofree void *scratch = NULL;
    g_autoptr(GString) packed = g_string_new(NULL);
    deflate_append(&scratch, DEFLATE_GZIP, text, packed);
    ck_assert(g_file_set_contents(path, packed->str, (gssize)packed->len, NULL));
}
