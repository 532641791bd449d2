/* With --force: finding the old parts of the {index} series that the run writes anew. */
#include "core/output/folder/internal.h"

#include "core/base/descriptor.h"

#include <errno.h>

/* A longer number counts only where it follows the part before it: app-20240307.log is no part of
 * app-{index}.log. */
enum { INDEX_DIGITS = 5, MAX_SHORT_INDEX = 99999 };

char *series_part(const char *series, unsigned index)
{
    GString *path = g_string_new(NULL);
    for (; *series; series++)
        if (*series == TEMPLATE_INDEX_MARK)
            g_string_append_printf(path, "%0*u", INDEX_DIGITS, index);
        else
            g_string_append_c(path, *series);
    return g_string_free(path, FALSE);
}

void folder_replace_series(struct folder *folder, const char *series)
{
    if (folder->job->output.existing == EXISTING_REPLACE)
        g_ptr_array_add(folder->series, g_strdup(series));
}

const GPtrArray *folder_series(const struct folder *folder)
{
    return folder->series;
}

struct search {
    struct folder *folder;
    /* A path up to the end of the name that has the index -> the series that begin so. */
    GHashTable *series;
    GHashTable *found;
};

/* Adds the part at path, if there is one, unless the run has a use for it. */
static bool take_part(struct search *search, const char *path, bool *exists, GError **error)
{
    struct folder *folder = search->folder;
    struct stat status;
    int fd = tree_open(folder->fd, path, O_PATH);
    *exists = fd >= 0;
    if (fd < 0 || !close_after(fd, fstat(fd, &status) == 0))
        return errno == ENOENT || errno == ENOTDIR || folder_fail(folder, "replace", path, error);
    if (g_hash_table_contains(folder->by_path, path) || folder_owns(folder, path, &status) ||
        !(S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)))
        return true;
    if (S_ISLNK(status.st_mode))
        fstatat(folder->fd, path, &status, 0);
    if (folder_is_input(folder, &status))
        return folder_refuse_input(folder, path, error);
    g_hash_table_add(search->found, g_strdup(path));
    return true;
}

static bool take_parts(struct search *search, const char *series, unsigned index, GError **error)
{
    bool exists;
    do {
        g_autofree char *path = series_part(series, index);
        if (!take_part(search, path, &exists, error))
            return false;
    } while (exists && ++index > MAX_SHORT_INDEX);
    return true;
}

/* Any five digits of the name may be an index. Looking each up keeps this linear, where trying
 * every series on every name would not be. */
static bool match_name(struct search *search, const char *above, const char *name, GError **error)
{
    for (const char *at = name; *at; at++) {
        if (strspn(at, "0123456789") < INDEX_DIGITS)
            continue;
        g_autofree char *digits = g_strndup(at, INDEX_DIGITS);
        g_autofree char *start = g_strdup_printf("%s%.*s%c%s", above, (int)(at - name), name,
                                                 TEMPLATE_INDEX_MARK, at + INDEX_DIGITS);
        const GPtrArray *list = g_hash_table_lookup(search->series, start);
        for (size_t i = 0; list && i < list->len; i++)
            if (!take_parts(search, list->pdata[i], g_ascii_strtoull(digits, NULL, 10), error))
                return false;
    }
    return true;
}

static bool search_folder(struct search *search, const char *above, GError **error)
{
    g_autoptr(GPtrArray) names = tree_list(search->folder->fd, *above ? above : ".");
    if (!names)
        return errno == ENOENT || folder_fail(search->folder, "list", above, error);
    for (size_t i = 0; i < names->len; i++)
        if (!match_name(search, above, names->pdata[i], error))
            return false;
    return true;
}

GPtrArray *series_find_old_parts(struct folder *folder, GError **error)
{
    g_autoptr(GHashTable) by_start =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < folder->series->len; i++) {
        char *series = folder->series->pdata[i];
        const char *mark = strchr(series, TEMPLATE_INDEX_MARK);
        const char *slash = memrchr(series, '/', mark - series);
        g_hash_table_add(folders, g_strndup(series, slash ? slash + 1 - series : 0));
        g_autofree char *start = g_strndup(series, strchrnul(mark, '/') - series);
        if (!g_hash_table_contains(by_start, start))
            g_hash_table_insert(by_start, g_strdup(start), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_start, start), series);
    }

    g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, folders);
    for (void *above; g_hash_table_iter_next(&each, &above, NULL);)
        if (!search_folder(&(struct search){ folder, by_start, found }, above, error))
            return NULL;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_hash_table_iter_init(&each, found);
    for (void *path; g_hash_table_iter_next(&each, &path, NULL); g_hash_table_iter_steal(&each))
        g_ptr_array_add(paths, path);
    return paths;
}
