#include "core/live/tracker.h"

#include "core/base/os.h"
#include "core/base/safe_save.h"

#include <errno.h>
#include <sys/resource.h>

/* Each open trail has two descriptors and its feed's buffers. */
static unsigned trails_to_keep_open(void)
{
    struct rlimit limit = { 0 };
    getrlimit(RLIMIT_NOFILE, &limit);
    return (unsigned)CLAMP(limit.rlim_cur / 10, 1, 128);
}

static GVariant *describe_reading(const struct ruleset *rules)
{
    g_autofree char *encoding = g_ascii_strup(rules->encoding ? rules->encoding : "", -1);
    return g_variant_new("(^ayu)", encoding, rules->unwrap);
}

static bool load_entry(struct tracker *tracker, const struct state_entry *entry, GError **error)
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
        struct trail *trail = trail_load(entry->value);
        if (!trail)
            return state_refuse(tracker->state, "the entry of an input is damaged", error);
        g_ptr_array_add(tracker->trails, trail);
    }
    return true;
}

static struct trail *trail_held_by(const struct tracker *tracker, int fd, const struct file_id *id)
{
    for (size_t i = 0; i < tracker->trails->len; i++) {
        struct trail *trail = tracker->trails->pdata[i];
        if (trail->stored.role == ROLE_READ &&
            (trail->stored.content.length || file_id_equal(&trail->stored.id, id)) &&
            fingerprint_holds(fd, &trail->stored.content) == FINDING_SAME)
            return trail;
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
    struct trail *trail = trail_held_by(tracker, fd, &look.id);
    if (contents.is_packed ||
        (trail && (trail->fd >= 0 || !file_id_equal(&trail->stored.id, &look.id)))) {
        os_close(fd); /* the survey finds it where it is now */
        return;
    }
    if (!trail) {
        g_autofree char *target = safe_save_target(input->name);
        g_autofree char *path = path_absolute(target);
        trail = trail_new(input_copy(input), path);
        trail->input->fd = -1;
        trail->stored.id = look.id;
        trail->is_placed = true;
        trail_set_content(trail, &contents.whole);
        trail->stored.filled_at = 0;
        g_ptr_array_add(tracker->trails, trail);
    }
    trail->fd = fd;
    trail->whereabouts = TRAIL_HELD;
    g_queue_push_tail_link(&tracker->open, &trail->open_link);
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
        .trails = g_ptr_array_new(),
        .pipes = g_ptr_array_new(),
        .inputs = g_ptr_array_new(),
        .roots = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .standard_input = options->standard_input ? input_copy(options->standard_input) : NULL,
        .max_open = trails_to_keep_open(),
    };
    const GArray *entries = state ? state_entries(state) : NULL;
    for (size_t i = 0; entries && i < entries->len; i++) {
        if (!load_entry(tracker, &g_array_index(entries, struct state_entry, i), error)) {
            tracker_free(tracker);
            return NULL;
        }
    }
    trails_correct_inferred_logs(tracker->trails);
    for (size_t i = 0; options->rotated_inputs && i < options->rotated_inputs->len; i++)
        take_rotated_input(tracker, options->rotated_inputs->pdata[i]);
    return tracker;
}

static void free_trails(struct tracker *tracker, GPtrArray *trails)
{
    for (size_t i = 0; i < trails->len; i++) {
        tracker_close(tracker, trails->pdata[i]);
        trail_free(trails->pdata[i]);
    }
    g_ptr_array_unref(trails);
}

void tracker_free(struct tracker *tracker)
{
    if (!tracker)
        return;
    free_trails(tracker, tracker->trails);
    free_trails(tracker, tracker->pipes);
    g_ptr_array_unref(tracker->inputs);
    g_hash_table_unref(tracker->roots);
    input_free(tracker->standard_input);
    events_free(tracker->events);
    g_free(tracker);
}

void tracker_save(struct tracker *tracker)
{
    state_add(tracker->state, ENTRY_READING, describe_reading(tracker->job->rules));
    for (size_t i = 0; i < tracker->trails->len; i++)
        state_add(tracker->state, ENTRY_INPUT, trail_save(tracker->trails->pdata[i]));
    GHashTableIter each;
    g_hash_table_iter_init(&each, tracker->roots);
    for (void *path, *is_current; g_hash_table_iter_next(&each, &path, &is_current);) {
        if (is_current || g_file_test(path, G_FILE_TEST_EXISTS))
            state_add(tracker->state, ENTRY_ROOT, g_variant_new_bytestring(path));
    }
    tracker->has_news = false;
}

void tracker_collect_events(struct tracker *tracker)
{
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    tracker->wants_survey |= events_collect(tracker->events, written);
    for (size_t i = 0; g_hash_table_size(written) && i < tracker->trails->len; i++) {
        struct trail *trail = tracker->trails->pdata[i];
        trail->is_due |= g_hash_table_remove(written, GINT_TO_POINTER(trail->watch));
    }
}

void tracker_warn(struct tracker *tracker, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const struct follow_options *options = tracker->options;
    if (options->notify)
        options->notify(options->context, NOTE_WARNING, text);
    else
        report_note(tracker->report, NOTE_WARNING, "%s", text);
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
        tracker->wants_survey = true;
    else
        tracker_cannot_read(tracker, input);
    if (*fd >= 0)
        os_close(*fd);
    *fd = -1;
    return has_moved ? FINDING_DIFFERENT : FINDING_FAILED;
}

/* Closes the least recently used trail, but a nameless file last: it cannot be opened again. */
static void make_room(struct tracker *tracker)
{
    for (GList *link = tracker->open.head; link; link = link->next) {
        if (((struct trail *)link->data)->whereabouts != TRAIL_HELD) {
            tracker_close(tracker, link->data);
            return;
        }
    }
    if (tracker->open.length > tracker->max_open)
        tracker_lose(tracker, g_queue_peek_head(&tracker->open));
}

enum finding tracker_open(struct tracker *tracker, struct trail *trail)
{
    if (trail->fd >= 0) {
        g_queue_unlink(&tracker->open, &trail->open_link);
    } else {
        if (tracker->open.length >= tracker->max_open)
            make_room(tracker);
        enum finding finding = tracker_open_file(tracker, trail->input, &trail->stored.id,
                                                 &trail->fd, &(struct file_look){ 0 });
        if (finding != FINDING_SAME)
            return finding;
    }
    g_queue_push_tail_link(&tracker->open, &trail->open_link);
    if (trail->watch < 0 && trail->stored.role == ROLE_READ && !trail_is_packed(trail))
        trail->watch = events_add_file(tracker->events, trail->fd);
    return FINDING_SAME;
}

void tracker_close(struct tracker *tracker, struct trail *trail)
{
    g_clear_pointer(&trail->feed, block_source_free);
    if (trail->fd < 0)
        return;
    if (trail->input->is_regular)
        g_queue_unlink(&tracker->open, &trail->open_link);
    os_close(trail->fd);
    trail->fd = -1;
}

void tracker_lose(struct tracker *tracker, struct trail *trail)
{
    tracker_close(tracker, trail);
    events_remove(tracker->events, trail->watch);
    trail->watch = -1;
    trail->verified = (struct file_look){ 0 };
    trail->whereabouts = TRAIL_LOST;
}
