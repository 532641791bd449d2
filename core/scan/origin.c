#include "core/scan/origin.h"

/* Links are not followed: the folder is the one that the user named. NULL for standard input. */
static char *folder_name(const char *name)
{
    if (g_str_equal(name, "standard input"))
        return NULL;
    g_autofree char *path = g_canonicalize_filename(name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    return g_path_get_basename(folder);
}

struct record_origin origin_of_input(struct origin_cache *cache, const struct input *input)
{
    if (!input)
        return (struct record_origin){ 0 };
    const char *name = input->log_name ? input->log_name : input->name;
    if (g_strcmp0(cache->name, name) != 0) {
        origin_cache_destroy(cache);
        cache->name = g_strdup(name);
        cache->dir = folder_name(name);
    }
    return (struct record_origin){ bytes_of(input->names.file), bytes_of(input->names.path),
                                   cache->dir ? bytes_of(cache->dir) : (struct bytes){ 0 } };
}

void origin_cache_destroy(struct origin_cache *cache)
{
    g_free(cache->name);
    g_free(cache->dir);
}
