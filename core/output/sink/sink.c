#include "core/output/sink/files.h"

#include "core/format/aligner.h"
#include "core/format/table.h"
#include "rules/base/error.h"

#define SINK_SAVED "a(ayumv)" /* for each outlet: its path, its {index}, what its writer holds */

struct outlet_state {
    struct outlet outlet;
    struct file *file; /* NULL until its first lane */
    void *writer;
    struct aligner *aligner; /* for rows on a terminal */
    bool is_numbered, is_stdout, has_begun;
    unsigned index;
    const struct output_format *format;
    const struct codec *codec;
    uint64_t max_size;
    char path[];
};

struct sink {
    const struct job *job;
    struct folder *folder;
    struct report *report;
    struct files *files;
    struct write_queue *queue; /* for the calls that drain it themselves */

    pthread_mutex_t lock; /* for the next two */
    GHashTable *outlets;
    size_t limited_count;

    GPtrArray *open_series; /* the outlets that have begun, and have a writer, aligner or {index} */
    size_t held_by_writers;
    GHashTable *restored; /* path -> what was saved for it, until its outlet begins */
    bool (*divert)(void *context, const struct lane *lane, GError **error);
    void *divert_context;
};

/* A write to one outlet in progress. put_unit cannot return an error, so it keeps the first here.
 */
struct writing {
    struct unit_output units;
    struct sink *sink;
    struct outlet_state *state;
    struct write_queue *queue;
    GError *error;
};

static void free_outlet(void *outlet)
{
    struct outlet_state *state = outlet;
    if (state->writer)
        state->format->writer->free(state->writer);
    aligner_free(state->aligner);
    g_free(state);
}

struct sink *sink_new(const struct job *job, struct folder *folder, size_t memory,
                      struct report *report)
{
    struct sink *sink = g_new(struct sink, 1);
    *sink = (struct sink){
        .job = job,
        .folder = folder,
        .report = report,
        .files = files_new(job, folder, memory),
        .queue = write_queue_new(),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .outlets = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_outlet),
        .open_series = g_ptr_array_new(),
        .restored =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_variant_unref),
    };
    return sink;
}

void sink_free(struct sink *sink)
{
    if (!sink)
        return;
    write_queue_free(sink->queue);
    files_free(sink->files);
    g_hash_table_unref(sink->outlets);
    g_ptr_array_unref(sink->open_series);
    g_hash_table_unref(sink->restored);
    g_free(sink);
}

static struct outlet_state *outlet_new(const char *path, const struct rule *rule, bool compressible)
{
    size_t path_size = strlen(path) + 1;
    struct outlet_state *state = g_malloc(sizeof *state + path_size);
    *state = (struct outlet_state){ .format = format_of(rule),
                                    .codec = compressible ? codec_for(path) : NULL,
                                    .max_size = rule ? rule->max_size : 0,
                                    .is_numbered = strchr(path, TEMPLATE_INDEX_MARK) != NULL,
                                    .is_stdout = strcmp(path, "-") == 0 };
    state->outlet = (struct outlet){ memcpy(state->path, path, path_size), rule, compressible,
                                     state->format->writer || state->max_size };
    return state;
}

static bool writes_alike(const struct outlet_state *state, const struct rule *rule,
                         bool compressible)
{
    const struct rule *first = state->outlet.rule;
    return state->format == format_of(rule) && state->max_size == (rule ? rule->max_size : 0) &&
           state->codec == (compressible ? codec_for(state->path) : NULL) &&
           (!first || !rule ||
            (first->dialect == rule->dialect &&
             columns_are_named_alike(first->columns, rule->columns)));
}

struct outlet *sink_outlet(struct sink *sink, const char *path, const struct rule *rule,
                           bool compressible, GError **error)
{
    if (prints_own_header(rule, path))
        rule = NULL;
    pthread_mutex_lock(&sink->lock);
    struct outlet_state *state = g_hash_table_lookup(sink->outlets, path);
    bool usable;
    if (state) {
        usable = writes_alike(state, rule, compressible) || fail_two_formats(error, path);
    } else if ((usable = !counts_as_a_file(path) ||
                         ++sink->limited_count <= sink->job->limits.max_files ||
                         fail_too_many_files(error, sink->job, path))) {
        state = outlet_new(path, rule, compressible);
        state->aligner = aligner_for(sink->job, rule, path);
        g_hash_table_insert(sink->outlets, state->path, state);
    }
    pthread_mutex_unlock(&sink->lock);
    return usable ? &state->outlet : NULL;
}

void outlet_encode(const struct outlet *outlet, const struct output_record *record, GString *out)
{
    uint32_t len = 0;
    size_t frame = out->len;
    if (outlet->framed)
        bytes_append(out, (struct bytes){ (const char *)&len, sizeof len });
    format_of(record->rule)->encode(record, out);
    if (outlet->framed) {
        len = GUINT32_TO_LE(out->len - frame - sizeof len);
        memcpy(out->str + frame, &len, sizeof len);
    }
}

static bool open_file(struct writing *writing)
{
    struct outlet_state *state = writing->state;
    g_autofree char *numbered = state->is_numbered ? series_part(state->path, state->index) : NULL;
    g_autoptr(GString) header = g_string_new(NULL);
    if (state->format->header)
        state->format->header(header);
    else if (state->format->append_row && !state->aligner)
        table_encode_header(state->outlet.rule, header);
    state->file = files_open(writing->sink->files, numbered ? numbered : state->path, state->format,
                             bytes_in(header), state->codec, writing->queue, &writing->error);
    return state->file != NULL;
}

static void put_unit(void *context, struct bytes unit, uint64_t records)
{
    struct writing *writing = context;
    struct outlet_state *state = writing->state;
    while (!writing->error && state->is_numbered && state->max_size &&
           file_would_pass(state->file, unit.len, state->max_size)) {
        files_flush_one(writing->sink->files, state->file, writing->queue);
        state->index++;
        open_file(writing);
    }
    if (!writing->error)
        files_put(writing->sink->files, state->file, unit, records, false, writing->queue);
}

static void writing_begin(struct writing *writing, struct sink *sink, struct outlet_state *state,
                          struct write_queue *queue)
{
    *writing = (struct writing){ { put_unit, writing, sink->report }, sink, state, queue, NULL };
    if (state->writer && state->format->writer->buffered)
        sink->held_by_writers -= state->format->writer->buffered(state->writer);
}

static bool writing_end(struct writing *writing, GError **error)
{
    struct outlet_state *state = writing->state;
    if (state->writer && state->format->writer->buffered)
        writing->sink->held_by_writers += state->format->writer->buffered(state->writer);
    if (!writing->error)
        return true;
    g_propagate_error(error, writing->error);
    return false;
}

/* Appending goes on in the last part that holds something. */
static void find_last_part(const struct sink *sink, struct outlet_state *state)
{
    for (unsigned index = state->index + 1;; index++) {
        g_autofree char *path = series_part(state->path, index);
        uint64_t size;
        if (!folder_appends_to(sink->folder, path, &size))
            return;
        if (size)
            state->index = index;
    }
}

static void take_up_saved(struct sink *sink, struct outlet_state *state)
{
    GVariant *saved = g_hash_table_lookup(sink->restored, state->path);
    if (!saved)
        return;
    g_autoptr(GVariant) held = NULL;
    g_variant_get(saved, "(^&ayumv)", NULL, &state->index, &held);
    if (held && state->writer && state->format->writer->restore)
        state->format->writer->restore(state->writer, held);
    g_hash_table_remove(sink->restored, state->path);
}

static bool begin_outlet(struct writing *writing)
{
    struct sink *sink = writing->sink;
    struct outlet_state *state = writing->state;
    const struct record_writer *writer = state->format->writer;
    if (state->has_begun || (!writer && !state->is_numbered && !state->aligner))
        return open_file(writing);
    state->has_begun = true;
    if (writer)
        state->writer = writer->new (state->outlet.rule);
    take_up_saved(sink, state);
    if (state->is_numbered && sink->folder) {
        find_last_part(sink, state);
        folder_replace_series(sink->folder, state->path);
    }
    g_ptr_array_add(sink->open_series, state);
    return open_file(writing);
}

static void put_frames(struct writing *writing, struct bytes frames)
{
    struct outlet_state *state = writing->state;
    uint32_t len;
    while (frames.len >= sizeof len && !writing->error) {
        memcpy(&len, frames.data, sizeof len);
        size_t end = MIN(sizeof len + GUINT32_FROM_LE(len), frames.len);
        struct bytes record = bytes_slice(frames, sizeof len, end);
        if (state->writer)
            state->format->writer->write(state->writer, record, &writing->units);
        else
            put_unit(writing, record, 1);
        frames = bytes_slice(frames, end, frames.len);
    }
}

static bool accept_lane(struct sink *sink, const struct lane *lane, struct write_queue *queue,
                        GError **error)
{
    struct outlet_state *state = (struct outlet_state *)lane->outlet;
    struct writing writing;
    writing_begin(&writing, sink, state, queue);
    if (state->file || begin_outlet(&writing)) {
        if (state->outlet.framed)
            put_frames(&writing, lane->data);
        else if (state->aligner && lane->data.len)
            put_unit(&writing, aligner_draw(state->aligner, lane->data), lane->records);
        else
            files_put(sink->files, state->file, lane->data, lane->records, true, queue);
        /* A header waits for a record or a flush, so a run that only tries its destinations, as
         * the first steps of a cluster do, prints nothing. */
        if (state->is_stdout && lane->data.len && !writing.error)
            files_flush_one(sink->files, state->file, queue);
    }
    return writing_end(&writing, error);
}

static bool flush_writers(struct sink *sink, bool final, struct write_queue *queue, GError **error)
{
    for (guint i = 0; i < sink->open_series->len; i++) {
        struct outlet_state *state = sink->open_series->pdata[i];
        struct writing writing;
        writing_begin(&writing, sink, state, queue);
        if (state->writer && state->file)
            state->format->writer->flush(state->writer, final, &writing.units);
        if (state->aligner && state->file && final) /* a header that no row has followed */
            put_unit(&writing, aligner_draw(state->aligner, bytes_of("")), 0);
        if (!writing_end(&writing, error))
            return false;
    }
    return true;
}

/* With thousands of files, each lane means three cache misses, one leading to the next. Started a
 * few lanes apart, they overlap. */
static inline void prefetch_lanes(const struct lane *lanes, size_t left)
{
    enum { STEP = 6 };
    if (left <= 3 * STEP)
        return;
    const struct outlet_state *state = (const struct outlet_state *)lanes[3 * STEP].outlet;
    __builtin_prefetch(state);
    __builtin_prefetch(&state->has_begun);
    const char *file = (const char *)((const struct outlet_state *)lanes[2 * STEP].outlet)->file;
    if (file) {
        __builtin_prefetch(file, 1);
        __builtin_prefetch(file + 56, 1); /* what files_put reads may span two lines */
    }
    file_prefetch(((const struct outlet_state *)lanes[STEP].outlet)->file);
}

bool sink_accept(struct sink *sink, const struct lane *lanes, size_t count,
                 struct write_queue *queue, GError **error)
{
    files_wait_for_room(sink->files);
    for (size_t i = 0; i < count; i++) {
        prefetch_lanes(lanes + i, count - i);
        if (!(sink->divert ? sink->divert(sink->divert_context, &lanes[i], error)
                           : accept_lane(sink, &lanes[i], queue, error)))
            return false;
    }
    files_flush_if_enough(sink->files, queue);
    if (!files_are_over_budget(sink->files, sink->held_by_writers))
        return true;
    bool flushed = flush_writers(sink, false, queue, error);
    files_flush_all(sink->files, queue);
    return flushed;
}

bool sink_drain(struct sink *sink, struct write_queue *queue, GError **error)
{
    return files_drain(sink->files, queue, error);
}

bool sink_write(struct sink *sink, struct lane lane, GError **error)
{
    bool accepted = sink_accept(sink, &lane, 1, sink->queue, error);
    return files_drain(sink->files, sink->queue, accepted ? error : NULL) && accepted;
}

static bool flush(struct sink *sink, bool final, GError **error)
{
    bool flushed = flush_writers(sink, final, sink->queue, error);
    files_flush_all(sink->files, sink->queue);
    return files_drain(sink->files, sink->queue, flushed ? error : NULL) && flushed &&
           (!sink->folder || folder_make_claimed(sink->folder, error));
}

bool sink_flush(struct sink *sink, GError **error)
{
    return flush(sink, false, error);
}

bool sink_finish(struct sink *sink, GError **error)
{
    if (!flush(sink, true, error))
        return false;
    sink_report_outputs(sink);
    return true;
}

void sink_report_outputs(struct sink *sink)
{
    files_report(sink->files, sink->report);
}

GVariant *sink_save(struct sink *sink)
{
    GVariantBuilder outlets;
    g_variant_builder_init(&outlets, G_VARIANT_TYPE(SINK_SAVED));
    for (guint i = 0; i < sink->open_series->len; i++) {
        const struct outlet_state *state = sink->open_series->pdata[i];
        const struct record_writer *writer = state->format->writer;
        GVariant *held = writer && writer->save ? writer->save(state->writer) : NULL;
        if (held || state->index)
            g_variant_builder_add(&outlets, "(^ayumv)", state->path, state->index, held);
    }
    GHashTableIter untouched;
    void *saved;
    g_hash_table_iter_init(&untouched, sink->restored);
    while (g_hash_table_iter_next(&untouched, NULL, &saved))
        g_variant_builder_add_value(&outlets, saved);
    return g_variant_builder_end(&outlets);
}

void sink_restore(struct sink *sink, GVariant *saved)
{
    if (!g_variant_is_of_type(saved, G_VARIANT_TYPE(SINK_SAVED)))
        return;
    for (size_t i = 0; i < g_variant_n_children(saved); i++) {
        GVariant *outlet = g_variant_get_child_value(saved, i);
        char *path;
        g_variant_get_child(outlet, 0, "^ay", &path);
        g_hash_table_replace(sink->restored, path, outlet);
    }
    for (guint i = 0; i < sink->open_series->len; i++) { /* fixed outlets have begun already */
        struct writing writing;
        writing_begin(&writing, sink, sink->open_series->pdata[i], sink->queue);
        take_up_saved(sink, writing.state);
        writing_end(&writing, NULL);
    }
}

void sink_divert(struct sink *sink,
                 bool (*take)(void *context, const struct lane *lane, GError **error),
                 void *context)
{
    sink->divert = take;
    sink->divert_context = context;
}
