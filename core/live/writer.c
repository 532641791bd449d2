#include "core/live/writer.h"

#include "core/job/input_readers.h"

static void keep_sink_state(struct live_writer *writer, GVariant *sink_state)
{
    g_clear_pointer(&writer->sink_state, g_variant_unref);
    writer->sink_state = g_variant_take_ref(sink_state);
}

static bool flush(struct live_writer *writer, GError **error)
{
    struct sink *sink = engine_sink(writer->engine);
    if (!sink_flush(sink, error))
        return false;
    keep_sink_state(writer, sink_save(sink));
    return true;
}

static bool save_state(struct live_writer *writer, bool goes_on, GError **error)
{
    struct state *state = writer->tracker->state;
    tracker_save(writer->tracker);
    if (writer->sink_state)
        state_add(state, ENTRY_WRITERS, g_variant_new_variant(writer->sink_state));
    known_outputs_save(&writer->known, state);
    return journal_checkpoint(writer->journal, writer->folder, error) &&
           state_commit(state, goes_on, error);
}

static bool recover(struct live_writer *writer, GError **error)
{
    struct state *state = writer->tracker->state;
    const GArray *entries = state_entries(state);
    for (size_t i = 0; i < entries->len; i++) {
        const struct state_entry *entry = &g_array_index(entries, struct state_entry, i);
        if (entry->kind == ENTRY_WRITERS)
            keep_sink_state(writer, g_variant_get_variant(entry->value));
    }
    g_autoptr(GPtrArray) emptied = g_ptr_array_new_with_free_func(g_free);
    if (!journal_undo(state, writer->folder, writer->job->output.folder, emptied, writer->report,
                      error))
        return false;
    /* The emptied files go only after a checkpoint: while the journal has writes to a file, its
     * absence means that someone has moved it. That checkpoint names them as made, so that a kill
     * before their removal leaves it to the next run. */
    for (size_t i = 0; i < emptied->len; i++)
        state_add(state, ENTRY_CREATE, g_variant_new_bytestring(emptied->pdata[i]));
    if (!save_state(writer, true, error))
        return false;
    for (size_t i = 0; i < emptied->len; i++)
        folder_remove(writer->folder, emptied->pdata[i]);
    return true;
}

/* For what is made before anything is read. The reader adds each input again as it reads it. */
static void limit_readers(struct live_writer *writer, const GPtrArray *tracked_logs)
{
    for (size_t i = 0; i < tracked_logs->len; i++) {
        const struct tracked_log *tracked_log = tracked_logs->pdata[i];
        if (tracked_log->stored.role != ROLE_READ || tracked_log->location == TRACKED_LOG_DORMANT ||
            tracked_log->location == TRACKED_LOG_LOST)
            continue;
        struct input now = *tracked_log->input; /* one from the state file has no mode */
        struct stat status;
        if (now.fd < 0 && stat(tracked_log->stored.path, &status) == 0) {
            now.mode = status.st_mode;
            now.group = status.st_gid;
        }
        readers_limit(&writer->report->readers, &now, tracked_log->fd);
    }
}

bool live_writer_open(struct live_writer *writer, GError **error)
{
    struct folder_watcher watcher = { 0 };
    if (writer->tracker->state) {
        writer->journal = journal_new(writer->tracker->state);
        watcher = journal_watcher(writer->journal);
    }
    limit_readers(writer, writer->tracker->tracked_logs);
    limit_readers(writer, writer->tracker->pipes);
    if (!writer->job->output.dry_run) {
        writer->folder =
            folder_open_in_place(writer->job, watcher, &writer->known.files, writer->report, error);
        if (!writer->folder)
            return false;
    }
    known_outputs_load(&writer->known, writer->job->output.folder, writer->tracker->state);
    return (!writer->journal || recover(writer, error)) && live_writer_start_engine(writer, error);
}

void live_writer_destroy(struct live_writer *writer)
{
    engine_free(writer->engine);
    folder_free(writer->folder);
    journal_free(writer->journal);
    known_outputs_clear(&writer->known);
    g_clear_pointer(&writer->sink_state, g_variant_unref);
}

bool live_writer_stop_engine(struct live_writer *writer, GError **error)
{
    if (!flush(writer, error))
        return false;
    sink_report_outputs(engine_sink(writer->engine));
    g_clear_pointer(&writer->engine, engine_free);
    return true;
}

bool live_writer_start_engine(struct live_writer *writer, GError **error)
{
    if (writer->folder)
        folder_forget_files(writer->folder);
    writer->engine = engine_new(writer->job, writer->folder, writer->report, error);
    if (!writer->engine)
        return false;
    if (writer->sink_state)
        sink_restore(engine_sink(writer->engine), writer->sink_state);
    return flush(writer, error);
}

bool live_writer_checkpoint(struct live_writer *writer, GError **error)
{
    return flush(writer, error) && save_state(writer, true, error);
}

bool live_writer_finish(struct live_writer *writer, GError **error)
{
    if (!writer->journal)
        return engine_finish(writer->engine, error);
    return live_writer_stop_engine(writer, error) && save_state(writer, false, error);
}
