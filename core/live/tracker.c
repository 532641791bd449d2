#include "core/live/tracker.h"

#include "core/base/os.h"
#include "core/base/safe_save.h"
#include "core/input/listing/choice.h"
#include "core/input/listing/content.h"

#include <errno.h>

/* Each open tracked log has two descriptors and its feed's buffers. */
static unsigned tracked_logs_to_keep_open(void)
{
    return (unsigned)CLAMP(os_descriptor_limit() / 10, 1, 128);
}

static GVariant *describe_reading(const struct ruleset *rules)
{
    g_autofree char *encoding = g_ascii_strup(rules->encoding ? rules->encoding : "", -1);
    return g_variant_new("(^ayu)", encoding, rules->unwrap);
}

/* Without an entry of its own, a tracked log was read in the encoding of ENTRY_READING. */
static bool load_encoding(struct tracker *tracker, struct tracked_log *tracked_log,
                          const struct state_entry *before, GError **error)
{
    const struct ruleset *rules = tracker->job->rules;
    struct input *input = tracked_log->input;
    const char *then = rules->encoding ? rules->encoding : "";
    if (!tracked_log->stored.offset)
        return true;
    if (before && before->kind == ENTRY_ENCODING)
        g_variant_get(before->value, "(^ay^&ay)", &input->encoding_path, &then);
    tracked_log_pin_encoding(tracked_log, rules);
    const char *now = input_encoding(rules, input);
    if (g_ascii_strcasecmp(then, now ? now : "") == 0)
        return true;
    g_autofree char *why = g_strdup_printf(
        "%s was read with another `encoding` (%s), under which its position means something else",
        tracked_log->stored.path, *then ? then : "none");
    return state_refuse(tracker->state, why, error);
}

/* before is the entry before this one, or NULL. */
static bool load_entry(struct tracker *tracker, const struct state_entry *entry,
                       const struct state_entry *before, GError **error)
{
    if (entry->kind == ENTRY_ROOT)
        g_hash_table_insert(tracker->roots, g_variant_dup_bytestring(entry->value, NULL), NULL);
    if (entry->kind == ENTRY_READING) {
        g_autoptr(GVariant) reading = g_variant_ref_sink(describe_reading(tracker->job->rules));
        if (!g_variant_equal(reading, entry->value))
            return state_refuse(tracker->state,
                                "it was made with another `encoding` or `unwrap`, under which its "
                                "positions mean something else",
                                error);
    }
    if (entry->kind == ENTRY_INPUT) {
        struct tracked_log *tracked_log = tracked_log_load(entry->value);
        if (!tracked_log)
            return state_refuse(tracker->state, "the entry of an input is damaged", error);
        g_ptr_array_add(tracker->tracked_logs, tracked_log);
        return load_encoding(tracker, tracked_log, before, error);
    }
    return true;
}

static struct tracked_log *tracked_log_held_by(const struct tracker *tracker, int fd,
                                               const struct file_id *id)
{
    for (size_t i = 0; i < tracker->tracked_logs->len; i++) {
        struct tracked_log *tracked_log = tracker->tracked_logs->pdata[i];
        if (tracked_log->stored.role == ROLE_READ &&
            (tracked_log->stored.content.length || file_id_equal(&tracked_log->stored.id, id)) &&
            fingerprint_holds(fd, &tracked_log->stored.content) == FINDING_SAME)
            return tracked_log;
    }
    return NULL;
}

/* Takes up a file that the workbench has open, as if this run had held it since before its
 * rotation. */
static void take_rotated_input(struct tracker *tracker, const struct input *input)
{
    struct file_look look;
    struct contents contents;
    int fd = input_open(input, NULL);
    if (fd < 0 || !file_look(fd, NULL, &look) ||
        contents_examine(input, fd, look.size, 0, NULL, NULL, &contents) != FINDING_SAME) {
        tracker_cannot_read(tracker, input);
        if (fd >= 0)
            os_close(fd);
        return;
    }
    struct tracked_log *tracked_log = tracked_log_held_by(tracker, fd, &look.id);
    if (contents.is_packed ||
        (tracked_log &&
         (tracked_log->fd >= 0 || !file_id_equal(&tracked_log->stored.id, &look.id)))) {
        os_close(fd); /* the rescan finds it where it is now */
        return;
    }
    if (!tracked_log) {
        g_autofree char *target = safe_save_target(input->name);
        g_autofree char *path = path_absolute(target);
        tracked_log = tracked_log_new(input_copy(input), path);
        tracked_log->input->fd = -1;
        tracked_log->stored.id = look.id;
        tracked_log->is_placed = true;
        tracked_log_set_content(tracked_log, &contents.whole);
        tracked_log->stored.filled_at = 0;
        g_ptr_array_add(tracker->tracked_logs, tracked_log);
    }
    tracked_log->fd = fd;
    tracked_log->location = TRACKED_LOG_HELD;
    g_queue_push_tail_link(&tracker->open, &tracked_log->open_link);
}

struct tracker *tracker_new(const struct job *job, const struct follow_options *options,
                            struct state *state, struct report *report, GError **error)
{
    struct tracker *tracker = g_new(struct tracker, 1);
    *tracker = (struct tracker){
        .job = job,
        .options = options,
        .state = state,
        .report = report,
        .events = options->follows ? events_new() : NULL,
        .tracked_logs = g_ptr_array_new(),
        .pipes = g_ptr_array_new(),
        .inputs = g_ptr_array_new(),
        .roots = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .standard_input = options->standard_input ? input_copy(options->standard_input) : NULL,
        .contents = content_cache_new(),
        .max_open = tracked_logs_to_keep_open(),
    };
    const GArray *entries = state ? state_entries(state) : NULL;
    for (size_t i = 0; entries && i < entries->len; i++) {
        const struct state_entry *entry = &g_array_index(entries, struct state_entry, i);
        if (!load_entry(tracker, entry, i ? entry - 1 : NULL, error)) {
            tracker_free(tracker);
            return NULL;
        }
    }
    tracked_logs_correct_inferred_logs(tracker->tracked_logs);
    for (size_t i = 0; options->rotated_inputs && i < options->rotated_inputs->len; i++)
        take_rotated_input(tracker, options->rotated_inputs->pdata[i]);
    return tracker;
}

static void free_tracked_logs(struct tracker *tracker, GPtrArray *tracked_logs)
{
    for (size_t i = 0; i < tracked_logs->len; i++) {
        tracker_close(tracker, tracked_logs->pdata[i]);
        tracked_log_free(tracked_logs->pdata[i]);
    }
    g_ptr_array_unref(tracked_logs);
}

void tracker_free(struct tracker *tracker)
{
    if (!tracker)
        return;
    free_tracked_logs(tracker, tracker->tracked_logs);
    free_tracked_logs(tracker, tracker->pipes);
    g_ptr_array_unref(tracker->inputs);
    g_hash_table_unref(tracker->roots);
    input_free(tracker->standard_input);
    content_cache_free(tracker->contents);
    events_free(tracker->events);
    g_free(tracker);
}

void tracker_save(struct tracker *tracker)
{
    const struct ruleset *rules = tracker->job->rules;
    state_add(tracker->state, ENTRY_READING, describe_reading(rules));
    for (size_t i = 0; i < tracker->tracked_logs->len; i++) {
        const struct tracked_log *tracked_log = tracker->tracked_logs->pdata[i];
        const char *path = tracked_log->input->encoding_path;
        const char *encoding = input_encoding(rules, tracked_log->input);
        if (path && rules->choice.encodings)
            state_add(tracker->state, ENTRY_ENCODING,
                      g_variant_new("(^ay^ay)", path, encoding ? encoding : ""));
        state_add(tracker->state, ENTRY_INPUT, tracked_log_save(tracked_log));
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, tracker->roots);
    for (void *path, *is_current; g_hash_table_iter_next(&each, &path, &is_current);) {
        if (is_current || g_file_test(path, G_FILE_TEST_EXISTS))
            state_add(tracker->state, ENTRY_ROOT, g_variant_new_bytestring(path));
    }
    tracker->has_changes = false;
}

void tracker_collect_events(struct tracker *tracker)
{
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    tracker->wants_rescan |= events_collect(tracker->events, written);
    for (size_t i = 0; g_hash_table_size(written) && i < tracker->tracked_logs->len; i++) {
        struct tracked_log *tracked_log = tracker->tracked_logs->pdata[i];
        tracked_log->is_due |= g_hash_table_remove(written, GINT_TO_POINTER(tracked_log->watch));
    }
}

void tracker_note(struct tracker *tracker, enum note_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const struct follow_options *options = tracker->options;
    if (options->notify)
        options->notify(options->context, kind, text);
    else
        report_note(tracker->report, kind, "%s", text);
}

void tracker_cannot_read(struct tracker *tracker, const struct input *input)
{
    report_note(tracker->report, NOTE_PROBLEM, "cannot read %s: %s", input->name,
                g_strerror(errno));
}

enum finding tracker_open_file(struct tracker *tracker, const struct input *input,
                               const struct file_id *id, int *fd, struct file_look *look)
{
    *fd = input_open(input, NULL);
    bool looked = *fd >= 0 && file_look(*fd, NULL, look);
    if (looked && file_id_equal(&look->id, id))
        return FINDING_SAME;
    bool has_moved = looked || errno == ENOENT;
    if (has_moved)
        tracker->wants_rescan = true;
    else
        tracker_cannot_read(tracker, input);
    if (*fd >= 0)
        os_close(*fd);
    *fd = -1;
    return has_moved ? FINDING_DIFFERENT : FINDING_FAILED;
}

/* Closes the least recently used tracked log, but a nameless file last: it cannot be opened again.
 */
static void make_room(struct tracker *tracker)
{
    for (GList *link = tracker->open.head; link; link = link->next) {
        if (((struct tracked_log *)link->data)->location != TRACKED_LOG_HELD) {
            tracker_close(tracker, link->data);
            return;
        }
    }
    if (tracker->open.length > tracker->max_open)
        tracker_lose(tracker, g_queue_peek_head(&tracker->open));
}

enum finding tracker_open(struct tracker *tracker, struct tracked_log *tracked_log)
{
    if (tracked_log->fd >= 0) {
        g_queue_unlink(&tracker->open, &tracked_log->open_link);
    } else {
        if (tracker->open.length >= tracker->max_open)
            make_room(tracker);
        enum finding finding =
            tracker_open_file(tracker, tracked_log->input, &tracked_log->stored.id,
                              &tracked_log->fd, &(struct file_look){ 0 });
        if (finding != FINDING_SAME)
            return finding;
    }
    g_queue_push_tail_link(&tracker->open, &tracked_log->open_link);
    if (tracked_log->watch < 0 && tracked_log->stored.role == ROLE_READ &&
        !tracked_log_is_packed(tracked_log))
        tracked_log->watch = events_add_file(tracker->events, tracked_log->fd);
    return FINDING_SAME;
}

void tracker_close(struct tracker *tracker, struct tracked_log *tracked_log)
{
    g_clear_pointer(&tracked_log->feed, block_source_free);
    if (tracked_log->fd < 0)
        return;
    if (tracked_log->input->is_regular)
        g_queue_unlink(&tracker->open, &tracked_log->open_link);
    os_close(tracked_log->fd);
    tracked_log->fd = -1;
}

void tracker_lose(struct tracker *tracker, struct tracked_log *tracked_log)
{
    tracker_close(tracker, tracked_log);
    events_remove(tracker->events, tracked_log->watch);
    tracked_log->watch = -1;
    tracked_log->verified = (struct file_look){ 0 };
    tracked_log->location = TRACKED_LOG_LOST;
}
