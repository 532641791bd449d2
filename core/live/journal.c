#include "core/live/journal.h"

#include "core/base/os.h"
#include "core/live/fingerprint.h"
#include "rules/base/error.h"

/* Checkpoints list an output for this long after its last write, because writing to one that is not
 * listed costs a flush of the journal. */
#define LISTED_FOR (60 * G_TIME_SPAN_SECOND)

struct output {
    uint64_t inode, length;
    GString *last_bytes; /* the end of the file, of which a checkpoint keeps a checksum */
    int64_t written_at;
};

struct journal {
    struct state *state;
    pthread_mutex_t lock;
    GHashTable *outputs; /* path -> struct output, as the state file knows them */
    GHashTable *changed; /* the paths that are not on disk yet */
};

static void free_output(void *data)
{
    struct output *output = data;
    g_string_free(output->last_bytes, true);
    g_free(output);
}

struct journal *journal_new(struct state *state)
{
    struct journal *journal = g_new(struct journal, 1);
    *journal = (struct journal){
        .state = state,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .outputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_output),
        .changed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return journal;
}

void journal_free(struct journal *journal)
{
    if (!journal)
        return;
    g_hash_table_unref(journal->outputs);
    g_hash_table_unref(journal->changed);
    g_free(journal);
}

static GVariant *describe(const char *path, const struct output *output)
{
    return g_variant_new("(^ayttt)", path, output->inode, output->length,
                         checksum_add(0, bytes_in(output->last_bytes)));
}

static bool creating(void *context, const char *path, GError **error)
{
    struct journal *journal = context;
    pthread_mutex_lock(&journal->lock);
    g_hash_table_remove(journal->outputs, path);
    g_hash_table_add(journal->changed, g_strdup(path));
    bool ok = state_log(journal->state, ENTRY_CREATE, g_variant_new_bytestring(path), false, error);
    pthread_mutex_unlock(&journal->lock);
    return ok;
}

/* Returns the journal's record of the file. Logs a new one if the file is unknown, or someone else
 * has changed it. */
static struct output *find_output(struct journal *journal, const char *path, int fd,
                                  const struct stat *status, GError **error)
{
    uint64_t length = (uint64_t)status->st_size;
    struct output *output = g_hash_table_lookup(journal->outputs, path);
    if (output && output->inode == status->st_ino && output->length == length)
        return output;
    if (state_is_file(journal->state, status)) {
        fail(error, ERROR_FAILED, "the output %s is the state file; name another with --state",
             path);
        return NULL;
    }
    char end[OUTPUT_END_SIZE];
    size_t size = MIN(length, sizeof end);
    ssize_t got = os_pread(fd, end, size, length - size);
    if (got < 0) {
        fail_errno(error, ERROR_FAILED, "cannot read the output %s", path);
        return NULL;
    }
    output = g_new(struct output, 1);
    *output = (struct output){ status->st_ino, length, g_string_new_len(end, got), 0 };
    g_hash_table_insert(journal->outputs, g_strdup(path), output);
    return state_log(journal->state, ENTRY_OUTPUT, describe(path, output), true, error) ? output
                                                                                        : NULL;
}

static void extend(struct output *output, const struct bytes *parts, size_t count)
{
    GString *end = output->last_bytes;
    for (const struct bytes *part = parts; part < parts + count; part++) {
        output->length += part->len;
        bytes_append(end,
                     bytes_slice(*part, part->len - MIN(part->len, OUTPUT_END_SIZE), part->len));
        if (end->len > OUTPUT_END_SIZE)
            g_string_erase(end, 0, (gssize)(end->len - OUTPUT_END_SIZE));
    }
    output->written_at = g_get_monotonic_time();
}

static GVariant *describe_write(const char *path, const struct bytes *parts, size_t count)
{
    char first[JOURNAL_FIRST_BYTES];
    uint64_t length = 0, checksum = 0;
    for (const struct bytes *part = parts; part < parts + count; part++) {
        if (length < sizeof first && part->len)
            memcpy(first + length, part->data, MIN(part->len, sizeof first - length));
        length += part->len;
        checksum = checksum_add(checksum, *part);
    }
    return g_variant_new(
        "(^aytt@ay)", path, length, checksum,
        g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, first, MIN(length, sizeof first), 1));
}

static bool writing(void *context, const char *path, int fd, const struct stat *status,
                    const struct bytes *parts, size_t count, GError **error)
{
    struct journal *journal = context;
    g_autoptr(GVariant) entry = g_variant_ref_sink(describe_write(path, parts, count));
    pthread_mutex_lock(&journal->lock);
    struct output *output = find_output(journal, path, fd, status, error);
    bool ok = output && state_log(journal->state, ENTRY_WRITE, entry, false, error);
    if (ok) {
        extend(output, parts, count);
        g_hash_table_add(journal->changed, g_strdup(path));
    }
    pthread_mutex_unlock(&journal->lock);
    return ok;
}

struct folder_watcher journal_watcher(struct journal *journal)
{
    return (struct folder_watcher){ creating, writing, journal };
}

bool journal_checkpoint(struct journal *journal, struct folder *folder, GError **error)
{
    if (!folder_sync(folder, journal->changed, error))
        return false;
    int64_t now = g_get_monotonic_time();
    GHashTableIter each;
    g_hash_table_iter_init(&each, journal->outputs);
    for (void *path, *value; g_hash_table_iter_next(&each, &path, &value);) {
        const struct output *output = value;
        if (now - output->written_at < LISTED_FOR)
            state_add(journal->state, ENTRY_OUTPUT, describe(path, output));
        else
            g_hash_table_iter_remove(&each);
    }
    g_hash_table_remove_all(journal->changed);
    return true;
}
