#include "core/live/state.h"

#include "core/base/descriptor.h"
#include "core/base/safe_save.h"
#include "rules/base/error.h"

#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

struct state {
    char *path, *lock_path;
    int lock_fd, journal_fd;
    struct stat status;
    GArray *entries;
    GString *checkpoint; /* the next one, so far */
    uint64_t checkpoint_chain, journal_chain;
    int journal_errno; /* after a failed write; no entry may follow a partial one */
};

bool state_refuse(const struct state *state, const char *reason, GError **error)
{
    return fail(error, ERROR_FAILED,
                "cannot use %s as the state file: %s. Without it, a run reads every input from "
                "its start",
                state->path, reason);
}

/* The state file is replaced at each checkpoint, so the lock is on a hidden file beside it. */
static bool lock(struct state *state, GError **error)
{
    g_autofree char *target = safe_save_target(state->path);
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *name = g_path_get_basename(target);
    state->lock_path = g_strdup_printf("%s/.%s.lock", folder, name);
    g_mkdir_with_parents(folder, 0777);
    int fd = os_open(AT_FDCWD, state->lock_path, O_RDWR | O_CREAT | O_NOFOLLOW, 0600);
    if (fd < 0)
        return fail_errno(error, ERROR_FAILED, "cannot lock the state file %s", state->path);
    bool locked = flock(fd, LOCK_EX | LOCK_NB) == 0;
    if (locked && is_still_at(fd, state->lock_path)) {
        state->lock_fd = fd;
        return true;
    }
    if (locked || errno == EWOULDBLOCK)
        fail(error, ERROR_FAILED, "the state file %s is in use by another run", state->path);
    else
        fail_errno(error, ERROR_FAILED, "cannot lock the state file %s", state->path);
    os_close(fd);
    return false;
}

static bool load(struct state *state, GError **error)
{
    int fd = os_open(AT_FDCWD, state->path, O_RDONLY | O_NONBLOCK, 0);
    if (fd < 0 && errno == ENOENT) {
        state->entries = g_array_new(false, false, sizeof(struct state_entry));
        return true;
    }
    if (fd >= 0 && fstat(fd, &state->status) == 0 && !S_ISREG(state->status.st_mode)) {
        os_close(fd);
        return state_refuse(state, "it is not a regular file", error);
    }
    /* Mapped, because --state may name a huge log by mistake. */
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = fd < 0 ? NULL : g_mapped_file_new_from_fd(fd, false, NULL);
    if (fd < 0 || !close_after(fd, file != NULL))
        return fail_errno(error, ERROR_FAILED, "cannot read the state file %s", state->path);
    struct bytes text = { g_mapped_file_get_contents(file), g_mapped_file_get_length(file) };
    state->entries = state_format_parse(text.len ? text : bytes_of(""), &cause);
    return state->entries || state_refuse(state, cause->message, error);
}

struct state *state_open(const char *path, GError **error)
{
    struct state *state = g_new(struct state, 1);
    *state = (struct state){
        .path = g_strdup(path), .lock_fd = -1, .journal_fd = -1, .checkpoint = g_string_new(NULL)
    };
    if (!lock(state, error) || !load(state, error)) {
        state_free(state);
        return NULL;
    }
    /* Version 1.0 left it open to all, and this run may end before it replaces the file. */
    if (state->status.st_mode & (S_IRWXG | S_IRWXO))
        chmod(path, state->status.st_mode & S_IRWXU);
    safe_save_remove_leftovers(path);
    state_format_begin(state->checkpoint, &state->checkpoint_chain);
    return state;
}

void state_free(struct state *state)
{
    if (!state)
        return;
    if (state->journal_fd >= 0)
        os_close(state->journal_fd);
    if (state->lock_fd >= 0) {
        unlink(state->lock_path);
        os_close(state->lock_fd);
    }
    g_clear_pointer(&state->entries, g_array_unref);
    g_string_free(state->checkpoint, true);
    g_free(state->lock_path);
    g_free(state->path);
    g_free(state);
}

const GArray *state_entries(const struct state *state)
{
    return state->entries;
}

int64_t state_written_at(const struct state *state)
{
    return state->status.st_mtime;
}

bool state_is_file(const struct state *state, const struct stat *status)
{
    return status->st_dev == state->status.st_dev && status->st_ino == state->status.st_ino;
}

void state_add(struct state *state, enum entry_kind kind, GVariant *value)
{
    state_format_add(state->checkpoint, &state->checkpoint_chain, kind, value);
}

bool state_commit(struct state *state, bool goes_on, GError **error)
{
    g_clear_pointer(&state->entries, g_array_unref);
    if (state->journal_fd >= 0)
        os_close(state->journal_fd);
    state->journal_fd = -1;

    state_add(state, ENTRY_END, g_variant_new_boolean(goes_on));
    if (!safe_save_for(OWNER_ONLY, state->path, bytes_in(state->checkpoint), error))
        return false;
    state->journal_chain = state->checkpoint_chain;
    buffer_clear(state->checkpoint);
    state_format_begin(state->checkpoint, &state->checkpoint_chain);
    if (!goes_on)
        return true;
    state->journal_fd = os_open(AT_FDCWD, state->path, O_WRONLY | O_APPEND, 0);
    return (state->journal_fd >= 0 && fstat(state->journal_fd, &state->status) == 0) ||
           fail_errno(error, ERROR_FAILED, "cannot write the state file %s", state->path);
}

bool state_log(struct state *state, enum entry_kind kind, GVariant *value, bool durable,
               GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    state_format_add(line, &state->journal_chain, kind, value);
    if (!state->journal_errno && os_write(state->journal_fd, bytes_in(line)) &&
        (!durable || os_sync(state->journal_fd)))
        return true;
    errno = state->journal_errno = state->journal_errno ? state->journal_errno : errno;
    return fail_errno(error, ERROR_FAILED, "cannot write the state file %s", state->path);
}
