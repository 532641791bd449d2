#include "core/live/trail.h"

#include "core/base/safe_save.h"
#include "core/input/feed.h"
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

struct trail *trail_new(struct input *input, const char *path)
{
    struct trail *trail = g_new(struct trail, 1);
    *trail = (struct trail){
        .stored = { .path = g_strdup(path), .log = g_strdup(path), .known_since = coarse_time() },
        .input = input,
        .is_due = true,
        .active_at = g_get_monotonic_time(),
        .fd = -1,
        .watch = -1,
        .open_link = { .data = trail },
    };
    return trail;
}

void trail_free(struct trail *trail)
{
    g_clear_pointer(&trail->stored.saved, g_variant_unref);
    handover_free(trail->handover);
    input_free(trail->input);
    g_free(trail->stored.path);
    g_free(trail->stored.log);
    g_free(trail);
}

void trail_set_log(struct trail *trail, const char *log)
{
    char *copy = g_strdup(log);
    g_free(trail->stored.log);
    trail->stored.log = copy;
}

enum finding trail_verify(const struct trail *trail, int fd)
{
    return fingerprint_holds(fd, trail_is_packed(trail) ? &trail->stored.packed
                                                        : &trail->stored.content);
}

void trail_set_content(struct trail *trail, const struct fingerprint *content)
{
    trail->stored.seen_at = MAX(g_get_real_time() * 1000, trail->verified.modified);
    if (!trail->stored.content.length)
        trail->stored.filled_at = trail->stored.seen_at;
    trail->stored.content = *content;
}

static GVariant *save_fingerprint(const struct fingerprint *print)
{
    return g_variant_new("(tttt)", print->length, print->first_line, print->head, print->tail);
}

GVariant *trail_save(const struct trail *trail)
{
    const struct input_names *names = &trail->input->names;
    GVariant *history =
        g_variant_new("(^ayxxbmv)", trail->stored.log, trail->stored.known_since,
                      trail->stored.filled_at, trail->stored.is_accounted_for, trail->stored.saved);
    return g_variant_new(
        "(^ay(^ay^ay^ay)u(ttx)**xxbbbtmv)", trail->stored.path, names->file, names->stem,
        names->path, trail->stored.role, trail->stored.id.device, trail->stored.id.inode,
        trail->stored.id.born, save_fingerprint(&trail->stored.content),
        save_fingerprint(&trail->stored.packed), trail->stored.seen_at, trail->stored.lost_at,
        trail->stored.was_truncated, trail->stored.is_finished, trail->stored.is_cut_short,
        trail->stored.offset, history);
}

/* Release 1.0 kept no log, but a rotated file kept the {file} that it had while it was live. */
static void infer_history(struct trail *trail)
{
    g_autofree char *folder = g_path_get_dirname(trail->stored.path);
    g_autofree char *named = g_build_filename(folder, trail->input->names.file, NULL);
    g_autofree char *target = safe_save_target(trail->stored.path);
    bool was_rotated = g_str_equal(target, trail->stored.path) && !g_str_equal(target, named) &&
                       archive_name_of(target, named).hint;
    if (!g_str_equal(target, trail->stored.path)) { /* a link in a folder stood for its file */
        g_free(trail->stored.path);
        trail->stored.path = path_absolute(target);
    }
    trail->stored.log = g_strdup(was_rotated ? named : trail->stored.path);
    trail->stored.filled_at = trail->stored.seen_at;
    trail->stored.known_since = MAX(trail->stored.seen_at, CLOCK_TICK) - CLOCK_TICK;
    trail->has_inferred_log = was_rotated;
    /* A file that 1.0 gave up may be found by a wider search, but is no gap if it is not. */
    trail->stored.is_finished |= trail->stored.lost_at != 0;
}

static void load_history(struct trail *trail, GVariant *history)
{
    if (!history || !g_variant_is_of_type(history, G_VARIANT_TYPE(HISTORY))) {
        trail->stored.saved = history ? g_variant_ref(history) : NULL;
        infer_history(trail);
        return;
    }
    gboolean is_accounted_for;
    g_variant_get(history, "(^ayxxbmv)", &trail->stored.log, &trail->stored.known_since,
                  &trail->stored.filled_at, &is_accounted_for, &trail->stored.saved);
    trail->stored.is_accounted_for = is_accounted_for;
}

struct trail *trail_load(GVariant *value)
{
    struct input *input = g_new(struct input, 1);
    *input = (struct input){ .fd = -1, .is_regular = true };
    struct trail *trail = trail_new(input, NULL);
    struct fingerprint *content = &trail->stored.content, *packed = &trail->stored.packed;
    g_autoptr(GVariant) history = NULL;
    guint32 role;
    gboolean was_truncated, is_finished, is_cut_short;
    g_variant_get(value, "(^ay(^ay^ay^ay)u(ttx)(tttt)(tttt)xxbbbtmv)", &trail->stored.path,
                  &input->names.file, &input->names.stem, &input->names.path, &role,
                  &trail->stored.id.device, &trail->stored.id.inode, &trail->stored.id.born,
                  &content->length, &content->first_line, &content->head, &content->tail,
                  &packed->length, &packed->first_line, &packed->head, &packed->tail,
                  &trail->stored.seen_at, &trail->stored.lost_at, &was_truncated, &is_finished,
                  &is_cut_short, &trail->stored.offset, &history);
    load_history(trail, history);
    if (role > ROLE_IGNORED || *trail->stored.path != '/' || *trail->stored.log != '/' ||
        trail->stored.known_since < 0 || trail->stored.filled_at < 0 ||
        (trail->stored.saved && !feed_can_restore(trail->stored.saved))) {
        trail_free(trail);
        return NULL;
    }
    input->name = g_strdup(trail->stored.path);
    trail->stored.role = role;
    trail->stored.was_truncated = was_truncated;
    trail->stored.is_finished = is_finished;
    trail->stored.is_cut_short = is_cut_short;
    trail->whereabouts = TRAIL_LOST;
    trail->is_placed = true;
    return trail;
}

void trails_correct_inferred_logs(const GPtrArray *trails)
{
    g_autoptr(GHashTable) logs = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal); /* NULL: several */
    for (size_t i = 0; i < trails->len; i++) {
        const struct trail *trail = trails->pdata[i];
        char *name = trail->input->names.path, *log = trail->stored.log;
        if (!trail->has_inferred_log && g_hash_table_add(logs, log))
            g_hash_table_insert(by_name, name, g_hash_table_contains(by_name, name) ? NULL : log);
    }
    for (size_t i = 0; i < trails->len; i++) {
        struct trail *trail = trails->pdata[i];
        const char *log = g_hash_table_lookup(by_name, trail->input->names.path);
        if (trail->has_inferred_log && log && !g_hash_table_contains(logs, trail->stored.log))
            trail_set_log(trail, log);
    }
}
