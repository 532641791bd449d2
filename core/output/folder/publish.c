/* The commit: from the staging folder into place, all or nothing. */
#include "core/output/folder/internal.h"

#include "core/base/descriptor.h"
#include "core/base/output_mark.h"
#include "rules/base/error.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define SET_ASIDE STAGING_PREFIX "-old"

static bool move(int from_folder, const char *from, int to_folder, const char *to, unsigned flags)
{
    return TEMP_FAILURE_RETRY(os.renameat2(from_folder, from, to_folder, to, flags)) == 0;
}

/* Network file systems take no flags, and answer EINVAL. */
static bool move_to_free_name(int from_folder, int to_folder, const char *path)
{
    return move(from_folder, path, to_folder, path, RENAME_NOREPLACE) ||
           (errno == EINVAL && move(from_folder, path, to_folder, path, 0));
}

/* Swaps the staged file and the published one. A second call undoes the first. */
static bool exchange(struct folder *folder, const char *path)
{
    int staging = folder->staging_fd;
    if (move(staging, path, folder->fd, path, RENAME_EXCHANGE))
        return true;
    if (errno != EINVAL || !move(folder->fd, path, staging, SET_ASIDE, 0))
        return false;
    bool placed = move(staging, path, folder->fd, path, 0);
    if (placed && move(staging, SET_ASIDE, staging, path, 0))
        return true;
    int cause = errno;
    if (placed)
        move(folder->fd, path, staging, path, 0);
    if (!move(staging, SET_ASIDE, folder->fd, path, 0))
        folder->keeps_staging = true;
    errno = cause;
    return false;
}

enum action { ACTION_NONE, ACTION_MOVE, ACTION_REPLACE, ACTION_APPEND };

static enum action action_for(const struct folder_file *entry)
{
    if (entry->parent->found == FOUND_NOTHING || entry->found == FOUND_FOLDER)
        return ACTION_NONE; /* it moves with its folder, or is there already */
    if (entry->found == FOUND_NOTHING)
        return ACTION_MOVE;
    return entry->is_appended ? ACTION_APPEND : ACTION_REPLACE;
}

static bool put_in_place(struct folder *folder, const struct folder_file *entry, GPtrArray *done,
                         struct report *report, GError **error)
{
    enum action action = action_for(entry);
    if (action == ACTION_NONE)
        return true;
    if (action == ACTION_APPEND) {
        g_ptr_array_add(done, (void *)entry);
        return job_goes_on(folder->job, error) && append_staged(folder, entry, report, error);
    }
    if (entry->found == FOUND_FILE) {
        int fd = tree_open(folder->staging_fd, entry->path, O_RDONLY);
        if (fd < 0)
            return folder_fail(folder, "publish", entry->path, error);
        modes_take_over(folder, entry, fd);
        os_close(fd);
    }
    if (action == ACTION_MOVE ? !move_to_free_name(folder->staging_fd, folder->fd, entry->path)
                              : !exchange(folder, entry->path))
        return folder_fail(folder, "publish", entry->path, error);
    g_ptr_array_add(done, (void *)entry);
    return true;
}

static bool undo_entry(struct folder *folder, const struct folder_file *entry)
{
    switch (action_for(entry)) {
    case ACTION_APPEND:
        return append_undo(folder, entry);
    case ACTION_REPLACE:
        return exchange(folder, entry->path);
    default:
        return move_to_free_name(folder->fd, folder->staging_fd, entry->path);
    }
}

/* The old parts of series, which wait in the staging folder until the run has succeeded. */
struct old_parts {
    GPtrArray *paths;
    size_t moved_count;
};

static char *name_aside(size_t number)
{
    return g_strdup_printf(SET_ASIDE "-%zu", number);
}

static bool set_aside(struct folder *folder, struct old_parts *old, GError **error)
{
    for (; old->moved_count < old->paths->len; old->moved_count++) {
        const char *path = old->paths->pdata[old->moved_count];
        g_autofree char *aside = name_aside(old->moved_count);
        if (!move(folder->fd, path, folder->staging_fd, aside, 0))
            return folder_fail(folder, "remove", path, error);
    }
    return true;
}

static void roll_back(struct folder *folder, const GPtrArray *done, const struct old_parts *old,
                      bool had_marker, GError **error)
{
    for (size_t i = 0; i < old->moved_count; i++) {
        g_autofree char *aside = name_aside(i);
        if (!move(folder->staging_fd, aside, folder->fd, old->paths->pdata[i], 0))
            folder->keeps_staging = true;
    }
    for (size_t i = done->len; i-- > 0;) {
        if (!undo_entry(folder, done->pdata[i]))
            folder->keeps_staging = true;
    }
    if (had_marker && !folder->keeps_staging)
        folder->keeps_staging = !move_to_free_name(folder->staging_fd, folder->fd, SUCCESS_MARKER);
    if (folder->keeps_staging && error) {
        g_autoptr(GError) cause = g_steal_pointer(error);
        fail(error, ERROR_FAILED,
             "%s; undoing the files already published failed too, and those that they replaced "
             "stay in %s/" STAGING_FOLDER " until the next run",
             cause->message, folder->job->output.folder);
    }
}

/* Inspects every destination again, since files may have appeared there after the claim. */
static bool inspect_all(struct folder *folder, GError **error)
{
    folder_inspect_root(folder);
    for (size_t i = 0; i < folder->entries->len; i++) {
        if (!folder_inspect(folder, folder->entries->pdata[i], error))
            return false;
    }
    return true;
}

static size_t count_others_in(const struct folder *folder, const struct folder_file *entry)
{
    if (entry->found != FOUND_FOLDER)
        return 0;
    size_t count = 0;
    g_autoptr(GPtrArray) names = tree_list(folder->fd, entry->path);
    for (size_t i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(entry->parent ? entry->path : "", name, NULL);
        count += !g_hash_table_contains(folder->by_path, path) &&
                 !g_str_equal(path, SUCCESS_MARKER) && !g_str_equal(path, OUTPUT_FOLDER_MARK) &&
                 !g_str_has_prefix(path, STAGING_PREFIX);
    }
    return count;
}

static size_t count_other_files(const struct folder *folder)
{
    size_t count = count_others_in(folder, &folder->root);
    for (size_t i = 0; i < folder->entries->len; i++)
        count += count_others_in(folder, folder->entries->pdata[i]);
    return count;
}

bool folder_find_marker(const struct folder *folder, bool *found, GError **error)
{
    struct stat status;
    *found = !folder->job->output.leaves_marker &&
             fstatat(folder->fd, SUCCESS_MARKER, &status, AT_SYMLINK_NOFOLLOW) == 0;
    if (*found && S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return folder_fail(folder, "replace", SUCCESS_MARKER, error);
    }
    return !*found || !folder_is_input(folder, &status) ||
           folder_refuse_input(folder, SUCCESS_MARKER, error);
}

/* Flushes the folders that gained entries and, for a live run, the files too. */
static bool sync_published(struct folder *folder, GError **error)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(paths, folder->root.path);
    for (size_t i = 0; i < folder->entries->len; i++) {
        struct folder_file *entry = folder->entries->pdata[i];
        if (entry->found == FOUND_FOLDER || folder->mode == FOLDER_IN_PLACE)
            g_hash_table_add(paths, entry->path);
    }
    return folder_sync(folder, paths, error);
}

static bool conclude(struct folder *folder, struct report *report, GError **error)
{
    bool sync = folder->job->output.sync;
    if (sync && !sync_published(folder, error))
        return false;
    if (folder->made->len && !folder->job->output.leaves_marker &&
        !has_output_mark(folder->job->output.folder))
        mkdirat(folder->fd, OUTPUT_FOLDER_MARK, S_IRWXU);
    if (folder->job->output.before_success)
        folder->job->output.before_success(folder->job->output.success_context, report);
    if (report_has_problems(report) || folder->job->output.leaves_marker)
        return true;
    int fd = os_open(folder->fd, SUCCESS_MARKER, O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (fd >= 0 && os_close(fd) && (!sync || tree_sync(folder->fd, ".")))
        return true;
    folder_fail(folder, "write", SUCCESS_MARKER, error);
    unlinkat(folder->fd, SUCCESS_MARKER, 0);
    return false;
}

static bool publish_staged(struct folder *folder, struct report *report, GError **error)
{
    bool has_marker;
    g_autoptr(GPtrArray) old_paths = series_find_old_parts(folder, error);
    if (!old_paths || !folder_find_marker(folder, &has_marker, error) ||
        (folder->job->output.existing == EXISTING_APPEND && !append_announce(folder, error)))
        return false;
    if (has_marker && !move_to_free_name(folder->fd, folder->staging_fd, SUCCESS_MARKER))
        return folder_fail(folder, "remove", SUCCESS_MARKER, error);

    struct old_parts old = { old_paths, 0 };
    g_autoptr(GPtrArray) done = g_ptr_array_new();
    bool ok = set_aside(folder, &old, error);
    report->other_files = count_other_files(folder);
    for (size_t i = 0; ok && i < folder->entries->len; i++)
        ok = put_in_place(folder, folder->entries->pdata[i], done, report, error);
    if (ok)
        append_withdraw_notice(folder);
    if (!ok || !conclude(folder, report, error)) {
        roll_back(folder, done, &old, has_marker, error);
        return false;
    }
    for (size_t i = 0; i < old_paths->len; i++)
        tree_remove_empty_parents(folder->fd, old_paths->pdata[i]);
    return true;
}

bool folder_publish(struct folder *folder, struct report *report, GError **error)
{
    if (folder->fd < 0)
        return true; /* no destination was a file */
    if (folder->mode == FOLDER_IN_PLACE) {
        report->other_files = count_other_files(folder);
        return in_place_remove_marker(folder, error) && conclude(folder, report, error);
    }
    if (!staging_complete(folder, error) || !inspect_all(folder, error) ||
        !job_goes_on(folder->job, error))
        return false;
    if (!publish_staged(folder, report, error))
        return false;
    g_ptr_array_set_size(folder->made, 0); /* keeps the folder, even if it is empty */
    return true;
}
