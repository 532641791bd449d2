/* At a restart, undoes the writes that the journal announced. */
#include "core/live/journal.h"

#include "core/base/descriptor.h"
#include "core/live/fingerprint.h"
#include "rules/base/error.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

/* The kernel writes dirty pages within about half of this, so in a power cut the journal loses no
 * entries older than that. */
enum { WRITEBACK_SECONDS = 60 };

/* One output at the checkpoint, and the writes since. */
struct history {
    bool created;
    bool disturbed; /* someone moved or changed the file, so some writes cannot be undone */
    uint64_t inode, length, end_checksum;
    GPtrArray *writes; /* the values of ENTRY_WRITE */
};

static void free_history(void *data)
{
    struct history *history = data;
    g_ptr_array_unref(history->writes);
    g_free(history);
}

static struct history *history_of(GHashTable *histories, GVariant *path)
{
    const char *name = g_variant_get_bytestring(path);
    struct history *history = g_hash_table_lookup(histories, name);
    if (!history) {
        history = g_new0(struct history, 1);
        history->writes = g_ptr_array_new();
        g_hash_table_insert(histories, g_strdup(name), history);
    }
    return history;
}

static void replay(GHashTable *histories, const struct state_entry *entry)
{
    g_autoptr(GVariant) path = entry->kind == ENTRY_CREATE
                                   ? g_variant_ref(entry->value)
                                   : g_variant_get_child_value(entry->value, 0);
    struct history *history = history_of(histories, path);
    if (entry->kind == ENTRY_WRITE) {
        g_ptr_array_add(history->writes, entry->value);
        return;
    }
    history->disturbed |= history->writes->len > 0;
    g_ptr_array_set_size(history->writes, 0);
    history->inode = history->length = history->end_checksum = 0;
    if (entry->kind == ENTRY_OUTPUT)
        g_variant_get(entry->value, "(^&ayttt)", NULL, &history->inode, &history->length,
                      &history->end_checksum);
    history->created = entry->kind == ENTRY_CREATE || (history->created && history->length == 0);
}

/* Are the bytes from the checkpoint's length up to size those of the announced writes? */
static enum finding holds_only_our_writes(int fd, uint64_t size, const struct history *history)
{
    uint64_t at = history->length;
    for (size_t i = 0; i < history->writes->len && at < size; i++) {
        uint64_t length, checksum;
        g_autoptr(GVariant) first = NULL;
        g_variant_get(history->writes->pdata[i], "(^&aytt@ay)", NULL, &length, &checksum, &first);
        if (length > size - at) {
            struct bytes start = { g_variant_get_data(first),
                                   MIN(g_variant_get_size(first), size - at) };
            return checksum_matches(fd, at, start.len, checksum_add(0, start));
        }
        enum finding finding = checksum_matches(fd, at, length, checksum);
        if (finding != FINDING_SAME)
            return finding;
        at += length;
    }
    return at == size ? FINDING_SAME : FINDING_DIFFERENT;
}

/* After a power cut the journal may lack its last entries, and the file may hold garbage. But a
 * file that nobody has touched since then can hold nobody else's bytes. */
static bool was_being_written_in_a_crash(const struct stat *status, const struct history *history,
                                         int64_t state_written)
{
    struct timespec uptime;
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    return status->st_ino == history->inode && status->st_mtime < time(NULL) - uptime.tv_sec &&
           status->st_mtime <= state_written + WRITEBACK_SECONDS;
}

static enum finding may_cut(int fd, const struct history *history, int64_t state_written)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return FINDING_FAILED;
    uint64_t end_size = MIN(history->length, OUTPUT_END_SIZE);
    enum finding finding =
        checksum_matches(fd, history->length - end_size, end_size, history->end_checksum);
    if (finding != FINDING_SAME || was_being_written_in_a_crash(&status, history, state_written))
        return finding;
    return holds_only_our_writes(fd, (uint64_t)status.st_size, history);
}

static bool cut(int fd, uint64_t length)
{
    return lseek(fd, 0, SEEK_END) == (off_t)length ||
           TEMP_FAILURE_RETRY(os.ftruncate(fd, (off_t)length)) == 0;
}

static bool undo_output(const struct state *state, struct folder *folder, const char *folder_name,
                        const char *path, struct history *history, GError **error)
{
    GError *cause = NULL;
    int fd = folder_open_existing(folder, path, &cause);
    if (cause) {
        g_propagate_error(error, cause);
        return false;
    }
    if (fd < 0) {
        history->disturbed |= history->writes->len > 0;
        history->created = false;
        return true;
    }
    enum finding finding = may_cut(fd, history, state_written_at(state));
    if (!close_after(fd, finding == FINDING_SAME ? cut(fd, history->length)
                                                 : finding == FINDING_DIFFERENT))
        return fail_errno(error, ERROR_FAILED, "cannot undo the last writes to %s/%s", folder_name,
                          path);
    history->created &= finding == FINDING_SAME;
    history->disturbed |= finding == FINDING_DIFFERENT && history->writes->len;
    return true;
}

bool journal_undo(const struct state *state, struct folder *folder, const char *folder_name,
                  GPtrArray *emptied, struct report *report, GError **error)
{
    g_autoptr(GHashTable) histories =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_history);
    const GArray *entries = state_entries(state);
    bool was_interrupted = false;
    for (size_t i = 0; i < entries->len; i++) {
        const struct state_entry *entry = &g_array_index(entries, struct state_entry, i);
        if (entry->kind == ENTRY_END)
            was_interrupted = g_variant_get_boolean(entry->value);
        if (entry->kind == ENTRY_OUTPUT || entry->kind == ENTRY_CREATE ||
            entry->kind == ENTRY_WRITE)
            replay(histories, entry);
    }
    if (!was_interrupted)
        return true;

    GHashTableIter each;
    g_hash_table_iter_init(&each, histories);
    for (void *path, *value; g_hash_table_iter_next(&each, &path, &value);) {
        struct history *history = value;
        if (!undo_output(state, folder, folder_name, path, history, error))
            return false;
        if (history->created)
            g_ptr_array_add(emptied, g_strdup(path));
        if (history->disturbed)
            report_note(report, NOTE_WARNING,
                        "%s/%s was moved or changed by someone else, so it is left as it is; the "
                        "last records of the interrupted run may be written a second time",
                        folder_name, (char *)path);
    }
    return folder_sync(folder, histories, error);
}
