#include "core/live/trail.h"

#include "core/input/feed.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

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

void input_rename(struct input *input, const struct input_names *names)
{
    struct input_names old = input->names;
    input->names =
        (struct input_names){ g_strdup(names->file), g_strdup(names->stem), g_strdup(names->path) };
    g_free(old.file);
    g_free(old.stem);
    g_free(old.path);
}

struct trail *trail_new(struct input *input, const char *path)
{
    struct trail *trail = g_new(struct trail, 1);
    *trail = (struct trail){
        .path = g_strdup(path),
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
    g_clear_pointer(&trail->saved, g_variant_unref);
    input_free(trail->input);
    g_free(trail->path);
    g_free(trail);
}

enum finding trail_verify(const struct trail *trail, int fd)
{
    return fingerprint_holds(fd, trail_is_packed(trail) ? &trail->packed : &trail->content);
}

void trail_set_content(struct trail *trail, const struct fingerprint *content)
{
    trail->content = *content;
    trail->seen_at = MAX(g_get_real_time() * 1000, trail->verified.modified);
}

static GVariant *save_fingerprint(const struct fingerprint *print)
{
    return g_variant_new("(tttt)", print->length, print->first_line, print->head, print->tail);
}

GVariant *trail_save(const struct trail *trail)
{
    const struct input_names *names = &trail->input->names;
    return g_variant_new("(^ay(^ay^ay^ay)u(ttx)**xxbbbtmv)", trail->path, names->file, names->stem,
                         names->path, trail->role, trail->id.device, trail->id.inode,
                         trail->id.born, save_fingerprint(&trail->content),
                         save_fingerprint(&trail->packed), trail->seen_at, trail->lost_at,
                         trail->was_truncated, trail->is_finished, trail->is_cut_short,
                         trail->offset, trail->saved);
}

struct trail *trail_load(GVariant *value)
{
    struct input *input = g_new(struct input, 1);
    *input = (struct input){ .fd = -1, .is_regular = true };
    struct trail *trail = trail_new(input, NULL);
    struct fingerprint *content = &trail->content, *packed = &trail->packed;
    guint32 role;
    gboolean was_truncated, is_finished, is_cut_short;
    g_variant_get(value, "(^ay(^ay^ay^ay)u(ttx)(tttt)(tttt)xxbbbtmv)", &trail->path,
                  &input->names.file, &input->names.stem, &input->names.path, &role,
                  &trail->id.device, &trail->id.inode, &trail->id.born, &content->length,
                  &content->first_line, &content->head, &content->tail, &packed->length,
                  &packed->first_line, &packed->head, &packed->tail, &trail->seen_at,
                  &trail->lost_at, &was_truncated, &is_finished, &is_cut_short, &trail->offset,
                  &trail->saved);
    if (role > ROLE_IGNORED || (trail->saved && !feed_can_restore(trail->saved))) {
        trail_free(trail);
        return NULL;
    }
    input->name = g_strdup(trail->path);
    trail->role = role;
    trail->was_truncated = was_truncated;
    trail->is_finished = is_finished;
    trail->is_cut_short = is_cut_short;
    trail->whereabouts = TRAIL_LOST;
    return trail;
}
