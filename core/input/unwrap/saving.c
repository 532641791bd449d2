/* An unwrapper in the state file. */
#include "core/input/unwrap/unwrapper_state.h"

#define PARTIALS_KEY "partial-lines"
#define STREAM_HEAD_KEY "stream-head"
#define QUEUE_HEAD_KEY "queue-head"
#define CONTAINERS_KEY "containers"

static GVariant *save_streams(const struct unwrapper *unwrapper, struct masker *masker,
                              GVariantDict *extras)
{
    GVariantBuilder streams;
    g_variant_builder_init(&streams, G_VARIANT_TYPE("a(aybt" SAVED_TIME ")"));
    guint32 flags[MAX_STREAMS] = { 0 };
    const char *containers[MAX_STREAMS];
    EACH_STREAM (stream, unwrapper) {
        size_t number = stream - unwrapper->streams;
        flags[number] =
            stream->partial_flags | (masker && stream->partial->len ? PARTIAL_UNREAD : 0);
        containers[number] = stream->container->str;
        bool by_place = flags[number] & PARTIAL_UNREAD;
        g_variant_builder_add(
            &streams, "(@aybt*)", save_bytes(by_place ? bytes_of("") : bytes_in(stream->partial)),
            stream->started, stream->partial_mark.offset, save_time(stream->partial_mark.time));
        record_head_save_at(extras, STREAM_HEAD_KEY, number, stream->head, masker);
    }
    if (flags[FROM_STDOUT] || flags[FROM_STDERR])
        g_variant_dict_insert(extras, PARTIALS_KEY, "(uu)", flags[FROM_STDOUT], flags[FROM_STDERR]);
    if (unwrapper->stream_count > CONTAINER_STREAM_COUNT)
        g_variant_dict_insert_value(
            extras, CONTAINERS_KEY,
            g_variant_new_strv(containers + CONTAINER_STREAM_COUNT,
                               (gssize)unwrapper->stream_count - CONTAINER_STREAM_COUNT));
    return g_variant_builder_end(&streams);
}

GVariant *unwrapper_save(const struct unwrapper *unwrapper, struct masker *masker,
                         GVariantDict *extras)
{
    GVariantBuilder entries;
    g_variant_builder_init(&entries, G_VARIANT_TYPE("a(yaybt" SAVED_TIME ")"));
    for (guint i = 0; i < unwrapper->queue->len; i++) {
        const struct entry *entry = entry_at(unwrapper, i);
        struct bytes raw = { entry->len ? unwrapper->waiting->str + entry->from : "", entry->len };
        size_t open_in = NO_STREAM;
        EACH_STREAM (stream, unwrapper) {
            if (stream->record->len && stream->entry == i) {
                open_in = stream - unwrapper->streams + (stream->container->len > 0);
                raw = bytes_in(stream->record);
            }
        }
        g_variant_builder_add(&entries, "(y@aybt*)", (guchar)open_in, save_record(masker, raw),
                              entry->mark.undecided, entry->mark.offset,
                              save_time(entry->mark.time));
        record_head_save_at(extras, QUEUE_HEAD_KEY, i, entry->mark.continues, masker);
    }
    return g_variant_new("(**)", save_streams(unwrapper, masker, extras),
                         g_variant_builder_end(&entries));
}

bool unwrapper_needs_handover(GVariantDict *extras)
{
    guint32 out, err;
    return g_variant_dict_lookup(extras, PARTIALS_KEY, "(uu)", &out, &err) &&
           (lacks_beginning(out) || lacks_beginning(err));
}

void unwrapper_restore(struct unwrapper *unwrapper, GVariant *saved, GVariantDict *extras)
{
    unwrapper->is_restored = true;
    g_autofree const char **containers = NULL;
    g_variant_dict_lookup(extras, CONTAINERS_KEY, "^a&s", &containers);
    for (size_t i = 0; containers && containers[i]; i++)
        stream_of_container(unwrapper, bytes_of(containers[i]));
    g_variant_dict_lookup(extras, PARTIALS_KEY, "(uu)",
                          &unwrapper->streams[FROM_STDOUT].partial_flags,
                          &unwrapper->streams[FROM_STDERR].partial_flags);
    EACH_STREAM (stream, unwrapper)
        if (unwrapper->framer)
            stream->head = record_head_restore_at(extras, STREAM_HEAD_KEY,
                                                  stream - unwrapper->streams, unwrapper->input);
    g_autoptr(GVariantIter) streams = NULL;
    g_autoptr(GVariantIter) entries = NULL;
    g_variant_get(saved, UNWRAPPER_SAVED, &streams, &entries);
    struct mark mark = { .input = unwrapper->input };
    GVariant *text, *time;
    gboolean flag;
    for (size_t i = 0; g_variant_iter_loop(streams, "(@aybt*)", &text, &flag, &mark.offset, &time);
         i++) {
        struct stream_state *stream = &unwrapper->streams[i % unwrapper->stream_count];
        mark.time = restore_time(time);
        stream->partial_mark = mark;
        stream->started = flag;
        bytes_append(stream->partial, restore_bytes(text));
    }

    g_autoptr(GString) scratch = g_string_new(NULL);
    struct stream_state closed = { .record = scratch };
    guchar open_in;
    while (g_variant_iter_loop(entries, "(y@aybt*)", &open_in, &text, &flag, &mark.offset, &time)) {
        size_t number = open_in - (open_in > NO_STREAM);
        struct stream_state *stream = open_in != NO_STREAM && number < unwrapper->stream_count
                                          ? &unwrapper->streams[number]
                                          : &closed;
        if (!restore_bytes(text).len)
            continue;
        mark.time = restore_time(time);
        mark.undecided = flag;
        mark.continues =
            record_head_restore_at(extras, QUEUE_HEAD_KEY, unwrapper->queue->len, unwrapper->input);
        record_queue_close(unwrapper, stream);
        record_queue_open(unwrapper, stream, mark);
        bytes_append(stream->record, restore_bytes(text));
        record_queue_close(unwrapper, &closed);
    }
}
