#include "core/live/tracked_log.h"

#include "core/base/safe_save.h"
#include "core/input/feed.h"
#include "core/input/listing/choice.h"
#include "core/live/archive_name.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

/* What follows the offset in an entry. Release 1.0 had only the last member, the feed's. */
#define HISTORY "(ayxxbmv)"

static int64_t nanoseconds(struct statx_timestamp time)
{
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + time.tv_nsec);
}

bool file_look(int fd, const char *path, struct file_look *out)
{
    struct statx status;
    if (statx(fd >= 0 ? fd : AT_FDCWD, fd >= 0 ? "" : path, AT_EMPTY_PATH,
              STATX_BASIC_STATS | STATX_BTIME, &status) != 0)
        return false;
    *out = (struct file_look){
        .id = { makedev(status.stx_dev_major, status.stx_dev_minor), status.stx_ino,
                status.stx_mask & STATX_BTIME ? nanoseconds(status.stx_btime) : 0 },
        .size = status.stx_size,
        .modified = nanoseconds(status.stx_mtime),
        .changed = nanoseconds(status.stx_ctime),
        .is_deleted = status.stx_nlink == 0,
    };
    return true;
}

guint file_id_hash(const void *id)
{
    return g_int64_hash(&((const struct file_id *)id)->inode);
}

gboolean file_id_equal(const void *one, const void *other)
{
    const struct file_id *a = one, *b = other;
    return a->device == b->device && a->inode == b->inode && a->born == b->born;
}

char *path_absolute(const char *path)
{
    g_autofree char *here = g_path_is_absolute(path) ? NULL : g_get_current_dir();
    return g_canonicalize_filename(path, here);
}

void input_rename(struct input *input, const struct input_names *names)
{
    struct input_names old = input->names;
    input->names =
        (struct input_names){ g_strdup(names->file), g_strdup(names->stem), g_strdup(names->path) };
    g_free(old.file);
    g_free(old.stem);
    g_free(old.path);
}

/* File times come from this clock, which lags behind the exact one. */
static int64_t coarse_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

struct tracked_log *tracked_log_new(struct input *input, const char *path)
{
    struct tracked_log *tracked_log = g_new(struct tracked_log, 1);
    *tracked_log = (struct tracked_log){
        .stored = { .path = g_strdup(path), .log = g_strdup(path), .known_since = coarse_time() },
        .input = input,
        .is_due = true,
        .active_at = g_get_monotonic_time(),
        .fd = -1,
        .watch = -1,
        .open_link = { .data = tracked_log },
    };
    return tracked_log;
}

void tracked_log_free(struct tracked_log *tracked_log)
{
    g_clear_pointer(&tracked_log->stored.saved, g_variant_unref);
    handover_free(tracked_log->handover);
    input_free(tracked_log->input);
    g_free(tracked_log->stored.path);
    g_free(tracked_log->stored.log);
    g_free(tracked_log->truncated_name);
    g_free(tracked_log);
}

void tracked_log_set_log(struct tracked_log *tracked_log, const char *log)
{
    char *copy = g_strdup(log);
    g_free(tracked_log->stored.log);
    tracked_log->stored.log = copy;
}

void tracked_log_pin_encoding(struct tracked_log *tracked_log, const struct ruleset *rules)
{
    struct input *input = tracked_log->input;
    if (!input->encoding_path)
        input->encoding_path =
            g_strdup(has_own_encoding(rules, input->name) ? input->name : tracked_log->stored.log);
}

enum finding tracked_log_verify(const struct tracked_log *tracked_log, int fd)
{
    return fingerprint_holds(fd, tracked_log_is_packed(tracked_log) ? &tracked_log->stored.packed
                                                                    : &tracked_log->stored.content);
}

void tracked_log_set_content(struct tracked_log *tracked_log, const struct fingerprint *content)
{
    tracked_log->stored.seen_at = MAX(g_get_real_time() * 1000, tracked_log->verified.modified);
    if (!tracked_log->stored.content.length)
        tracked_log->stored.filled_at = tracked_log->stored.seen_at;
    tracked_log->stored.content = *content;
}

static GVariant *save_fingerprint(const struct fingerprint *print)
{
    return g_variant_new("(tttt)", print->length, print->first_line, print->head, print->tail);
}

GVariant *tracked_log_save(const struct tracked_log *tracked_log)
{
    const struct input_names *names = &tracked_log->input->names;
    GVariant *history =
        g_variant_new("(^ayxxbmv)", tracked_log->stored.log, tracked_log->stored.known_since,
                      tracked_log->stored.filled_at, tracked_log->stored.is_accounted_for,
                      tracked_log->stored.saved);
    return g_variant_new("(^ay(^ay^ay^ay)u(ttx)**xxbbbtmv)", tracked_log->stored.path, names->file,
                         names->stem, names->path, tracked_log->stored.role,
                         tracked_log->stored.id.device, tracked_log->stored.id.inode,
                         tracked_log->stored.id.born,
                         save_fingerprint(&tracked_log->stored.content),
                         save_fingerprint(&tracked_log->stored.packed), tracked_log->stored.seen_at,
                         tracked_log->stored.lost_at, tracked_log->stored.was_truncated,
                         tracked_log->stored.is_finished, tracked_log->stored.is_cut_short,
                         tracked_log->stored.offset, history);
}

/* Release 1.0 kept no log, but a rotated file kept the {file} that it had while it was live. */
static void infer_history(struct tracked_log *tracked_log)
{
    g_autofree char *folder = g_path_get_dirname(tracked_log->stored.path);
    g_autofree char *named = g_build_filename(folder, tracked_log->input->names.file, NULL);
    g_autofree char *target = safe_save_target(tracked_log->stored.path);
    bool was_rotated = g_str_equal(target, tracked_log->stored.path) &&
                       !g_str_equal(target, named) && archive_name_of(target, named).hint;
    if (!g_str_equal(target,
                     tracked_log->stored.path)) { /* a link in a folder stood for its file */
        g_free(tracked_log->stored.path);
        tracked_log->stored.path = path_absolute(target);
    }
    tracked_log->stored.log = g_strdup(was_rotated ? named : tracked_log->stored.path);
    tracked_log->stored.filled_at = tracked_log->stored.seen_at;
    tracked_log->stored.known_since = MAX(tracked_log->stored.seen_at, CLOCK_TICK) - CLOCK_TICK;
    tracked_log->has_inferred_log = was_rotated;
    /* A file that 1.0 gave up may be found by a wider search, but is no gap if it is not. */
    tracked_log->stored.is_finished |= tracked_log->stored.lost_at != 0;
}

static void load_history(struct tracked_log *tracked_log, GVariant *history)
{
    if (!history || !g_variant_is_of_type(history, G_VARIANT_TYPE(HISTORY))) {
        tracked_log->stored.saved = history ? g_variant_ref(history) : NULL;
        infer_history(tracked_log);
        return;
    }
    gboolean is_accounted_for;
    g_variant_get(history, "(^ayxxbmv)", &tracked_log->stored.log, &tracked_log->stored.known_since,
                  &tracked_log->stored.filled_at, &is_accounted_for, &tracked_log->stored.saved);
    tracked_log->stored.is_accounted_for = is_accounted_for;
}

struct tracked_log *tracked_log_load(GVariant *value)
{
    struct input *input = g_new(struct input, 1);
    *input = (struct input){ .fd = -1, .is_regular = true };
    struct tracked_log *tracked_log = tracked_log_new(input, NULL);
    struct fingerprint *content = &tracked_log->stored.content,
                       *packed = &tracked_log->stored.packed;
    g_autoptr(GVariant) history = NULL;
    guint32 role;
    gboolean was_truncated, is_finished, is_cut_short;
    g_variant_get(value, "(^ay(^ay^ay^ay)u(ttx)(tttt)(tttt)xxbbbtmv)", &tracked_log->stored.path,
                  &input->names.file, &input->names.stem, &input->names.path, &role,
                  &tracked_log->stored.id.device, &tracked_log->stored.id.inode,
                  &tracked_log->stored.id.born, &content->length, &content->first_line,
                  &content->head, &content->tail, &packed->length, &packed->first_line,
                  &packed->head, &packed->tail, &tracked_log->stored.seen_at,
                  &tracked_log->stored.lost_at, &was_truncated, &is_finished, &is_cut_short,
                  &tracked_log->stored.offset, &history);
    load_history(tracked_log, history);
    if (role > ROLE_IGNORED || *tracked_log->stored.path != '/' ||
        *tracked_log->stored.log != '/' || tracked_log->stored.known_since < 0 ||
        tracked_log->stored.filled_at < 0 ||
        (tracked_log->stored.saved && !feed_can_restore(tracked_log->stored.saved))) {
        tracked_log_free(tracked_log);
        return NULL;
    }
    input->name = g_strdup(tracked_log->stored.path);
    tracked_log->stored.role = role;
    tracked_log->stored.was_truncated = was_truncated;
    tracked_log->stored.is_finished = is_finished;
    tracked_log->stored.is_cut_short = is_cut_short;
    tracked_log->location = TRACKED_LOG_LOST;
    tracked_log->is_placed = true;
    return tracked_log;
}

void tracked_logs_correct_inferred_logs(const GPtrArray *tracked_logs)
{
    g_autoptr(GHashTable) logs = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal); /* NULL: several */
    for (size_t i = 0; i < tracked_logs->len; i++) {
        const struct tracked_log *tracked_log = tracked_logs->pdata[i];
        char *name = tracked_log->input->names.path, *log = tracked_log->stored.log;
        if (!tracked_log->has_inferred_log && g_hash_table_add(logs, log))
            g_hash_table_insert(by_name, name, g_hash_table_contains(by_name, name) ? NULL : log);
    }
    for (size_t i = 0; i < tracked_logs->len; i++) {
        struct tracked_log *tracked_log = tracked_logs->pdata[i];
        const char *log = g_hash_table_lookup(by_name, tracked_log->input->names.path);
        if (tracked_log->has_inferred_log && log &&
            !g_hash_table_contains(logs, tracked_log->stored.log))
            tracked_log_set_log(tracked_log, log);
    }
}
