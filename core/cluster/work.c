#include "core/cluster/work.h"

#include "core/base/os.h"
#include "rules/base/error.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

/* Reducer states and messages are stored as they lie in memory, so the byte order is part of it. */
#define MAKER "logsplit " LOGSPLIT_VERSION ", work format 2, byte order " G_STRINGIFY(G_BYTE_ORDER)
#define ENVELOPE_TYPE "(sssv)" /* maker, plan, step, summary */
#define ATTEMPT "attempt"

enum { CHECKSUM_LEN = 32 };

static const char *const kind_names[] = {
    [STEP_PLAN] = "plan",
    [STEP_RANGE] = "range",
    [STEP_MERGE] = "merge",
    [STEP_COMMIT] = "commit",
};

static bool is_numbered(enum step_kind kind)
{
    return kind == STEP_RANGE || kind == STEP_MERGE;
}

char *step_name(enum step_kind kind, unsigned number)
{
    return is_numbered(kind) ? g_strdup_printf("%s:%u", kind_names[kind], number)
                             : g_strdup(kind_names[kind]);
}

bool cluster_parse_step(const char *name, struct cluster_step *step, GError **error)
{
    g_auto(GStrv) words = g_strsplit(name, ":", 2);
    for (size_t kind = 0; kind < G_N_ELEMENTS(kind_names); kind++) {
        if (g_strcmp0(words[0], kind_names[kind]) != 0 || is_numbered(kind) != (words[1] != NULL))
            continue;
        guint64 number = 0;
        if (words[1] && !g_ascii_string_to_unsigned(words[1], 10, 0, UINT_MAX, &number, NULL))
            break;
        step->kind = kind;
        step->number = (unsigned)number;
        return true;
    }
    return fail(error, ERROR_USAGE, "--step '%s': a step is plan, range:N, merge:N or commit",
                name);
}

char *work_path(const struct work *work, const char *step, const char *entry)
{
    return g_build_filename(work->folder, step, entry, NULL);
}

static bool work_has_result(const struct work *work, const char *step)
{
    g_autofree char *path = work_path(work, step, NULL);
    return access(path, F_OK) == 0;
}

static char *checksum_of(struct bytes data)
{
    return g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)data.data, data.len);
}

static bool refuse_result(const struct work *work, const char *step, const char *fault,
                          GError **error)
{
    return fail(error, ERROR_FAILED, "%s/%s %s: remove it and run that step again", work->folder,
                step, fault);
}

/* The file holds the envelope, and then its checksum. */
static GVariant *read_envelope(const struct work *work, const char *step, GError **error)
{
    if (!work_has_result(work, step)) {
        fail(error, ERROR_FAILED, "%s has no result of the step %s: run --step %s first",
             work->folder, step, step);
        return NULL;
    }
    g_autofree char *path = work_path(work, step, "summary"), *data = NULL;
    g_autoptr(GError) cause = NULL;
    size_t size;
    if (!g_file_get_contents(path, &data, &size, &cause)) {
        fail(error, ERROR_FAILED, "%s", cause->message);
        return NULL;
    }
    size -= MIN(size, CHECKSUM_LEN);
    g_autofree char *checksum = checksum_of((struct bytes){ data, size });
    if (!g_str_equal(checksum, data + size)) {
        refuse_result(work, step, "is damaged", error);
        return NULL;
    }
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_steal_pointer(&data), size);
    return g_variant_ref_sink(
        g_variant_new_from_bytes(G_VARIANT_TYPE(ENVELOPE_TYPE), bytes, FALSE));
}

GVariant *work_read(struct work *work, const char *step, const char *type, GError **error)
{
    g_autoptr(GVariant) envelope = read_envelope(work, step, error);
    if (!envelope)
        return NULL;
    const char *maker, *plan_id, *stored_step, *fault = NULL;
    g_autoptr(GVariant) summary = NULL;
    g_variant_get(envelope, "(&s&s&sv)", &maker, &plan_id, &stored_step, &summary);

    if (!g_str_equal(maker, MAKER))
        fault = "was made by another version of logsplit";
    else if (!g_str_equal(stored_step, step) ||
             !g_variant_is_of_type(summary, G_VARIANT_TYPE(type)))
        fault = "is the result of another step";
    else if (work->plan_id && !g_str_equal(plan_id, work->plan_id))
        fault = "belongs to another plan";
    if (fault) {
        refuse_result(work, step, fault, error);
        return NULL;
    }
    if (!work->plan_id)
        work->plan_id = g_strdup(plan_id);
    return g_steal_pointer(&summary);
}

int work_create(const struct work *work, const char *path, GError **error)
{
    int fd = readers_create(work->readers, AT_FDCWD, path, O_WRONLY | O_EXCL);
    if (fd < 0)
        fail_errno(error, ERROR_FAILED, "cannot create %s", path);
    return fd;
}

bool work_close(const struct work *work, int fd, const char *path, bool ok, GError **error)
{
    if (ok && work->sync && !os_sync(fd))
        ok = fail_errno(error, ERROR_FAILED, "cannot write %s", path);
    if (!os_close(fd) && ok)
        ok = fail_errno(error, ERROR_FAILED, "cannot write %s", path);
    return ok;
}

static bool write_summary(const struct work *work, const char *step, const char *folder,
                          GVariant *summary, GError **error)
{
    g_autoptr(GVariant) envelope =
        g_variant_ref_sink(g_variant_new(ENVELOPE_TYPE, MAKER, work->plan_id, step, summary));
    struct bytes content = { g_variant_get_data(envelope), g_variant_get_size(envelope) };
    g_autofree char *checksum = checksum_of(content);
    g_autofree char *path = g_build_filename(folder, "summary", NULL);
    int fd = work_create(work, path, error);
    if (fd < 0)
        return false;
    bool ok = os_write_parts(fd, (struct bytes[]){ content, bytes_of(checksum) }, 2) ||
              fail_errno(error, ERROR_FAILED, "cannot write %s", path);
    return work_close(work, fd, path, ok, error);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
    remove(path);
    return 0;
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* The first attempt wins, since renaming onto a folder with entries fails everywhere, NFS included.
 */
static bool offer_result(const struct work *work, const char *step, const char *folder,
                         GError **error)
{
    g_autofree char *result = work_path(work, step, NULL);
    if (os.renameat2(AT_FDCWD, folder, AT_FDCWD, result, 0) == 0 || errno == ENOTEMPTY ||
        errno == EEXIST)
        return true;
    return fail_errno(error, ERROR_FAILED, "cannot rename %s to %s", folder, result);
}

bool work_produce(const struct work *work, const char *step,
                  GVariant *(*attempt)(void *context, const char *folder, GError **error),
                  void *context, GError **error)
{
    if (work_has_result(work, step))
        return true;
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *folder = g_strdup_printf("%s/" ATTEMPT ":%s", work->folder, unique);
    if (!readers_make_folder(work->readers, AT_FDCWD, folder))
        return fail_errno(error, ERROR_FAILED, "cannot write in the work folder %s", work->folder);

    GVariant *summary = attempt(context, folder, error);
    bool ok = summary && write_summary(work, step, folder, summary, error) &&
              offer_result(work, step, folder, error);
    remove_tree(folder);
    return ok;
}

bool work_begin_commit(const struct work *work, GError **error)
{
    g_autofree char *mark = work_path(work, kind_names[STEP_COMMIT], NULL);
    if (os.mkdirat(AT_FDCWD, mark, 0777) == 0)
        return true;
    if (errno != EEXIST)
        return fail_errno(error, ERROR_FAILED, "cannot write in the work folder %s", work->folder);
    return fail(error, ERROR_FAILED,
                "another commit is running or was killed; if it published nothing, remove %s and "
                "commit again",
                mark);
}

static void remove_entries(const struct work *work, const char *prefix)
{
    g_autoptr(GDir) listing = g_dir_open(work->folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = work_path(work, name, NULL);
        if (g_str_has_prefix(name, prefix) && strchr(":", name[strlen(prefix)]))
            remove_tree(path);
    }
}

void work_end_commit(const struct work *work, bool published)
{
    /* Remove the plan first, so that no step can start, and the commit's mark last, so that no
     * second commit can. Entries with other names are left alone. */
    if (published) {
        for (size_t kind = STEP_PLAN; kind < STEP_COMMIT; kind++)
            remove_entries(work, kind_names[kind]);
        remove_entries(work, ATTEMPT);
    }
    remove_entries(work, kind_names[STEP_COMMIT]);
    if (published)
        rmdir(work->folder);
}
