/* A state file as it is, and with its lines given right checksums, so that the values behind those
 * are reached too: whatever loads must be safe to go on from. */
#include "tests/fuzz/fuzz.h"

#include "core/engine/engine.h"
#include "core/input/feed.h"
#include "core/live/state_format.h"
#include "core/live/tracked_log.h"

#include <inttypes.h>

static void go_on_from(struct tracked_log *tracked_log, struct engine *engine,
                       const struct job *job)
{
    struct input *input = fuzz_input(bytes_of("first\n==> Parameters: 1(Integer)\nlast\n"));
    tracked_log_verify(tracked_log, input->fd);
    struct feed_options options = { .saved = tracked_log->stored.saved };
    struct block_source *feed = feed_new(job, input, input->fd, &options, NULL);
    engine_pump(engine, feed, NULL);
    block_source_free(feed);
    input_free(input);
}

static void load(struct bytes text)
{
    static const struct ruleset *rules;
    if (!rules)
        rules = fuzz_rules("[rule sql]\nmatch = ==>\nto = q.sql\nformat = mybatis\nbefore = 1\n"
                           "[rule rest]\nto = {index}.log\nmax-size = 10\n");
    g_autoptr(GArray) entries = state_format_parse(text, NULL);
    if (!entries)
        return;
    struct job job = fuzz_job(rules);
    struct report *report = report_new();
    struct engine *engine = engine_new(&job, NULL, report, NULL);
    bool has_read = false;
    for (size_t i = 0; i < entries->len; i++) {
        const struct state_entry *entry = &g_array_index(entries, struct state_entry, i);
        if (entry->kind == ENTRY_WRITERS && !has_read) {
            g_autoptr(GVariant) held = g_variant_get_variant(entry->value);
            sink_restore(engine_sink(engine), held);
        }
        struct tracked_log *tracked_log =
            entry->kind == ENTRY_INPUT ? tracked_log_load(entry->value) : NULL;
        if (tracked_log) {
            go_on_from(tracked_log, engine, &job);
            tracked_log_free(tracked_log);
            has_read = true;
        }
    }
    engine_finish(engine, NULL);
    engine_free(engine);
    report_free(report);
}

void fuzz(struct bytes data)
{
    load(data);

    uint64_t chain;
    g_autoptr(GString) text = g_string_new(NULL);
    state_format_begin(text, &chain);
    for (size_t at = 0; at < data.len;) {
        struct bytes line = bytes_first_line(bytes_slice(data, at, data.len));
        at += line.len + 1;
        chain = checksum_add(chain, line);
        g_string_append_printf(text, "%016" PRIx64 " ", chain);
        bytes_append(text, line);
        g_string_append_c(text, '\n');
    }
    load(bytes_in(text));
}
