#include "core/store/recent.h"

#include "core/base/safe_save.h"
#include "core/store/user_folders.h"

enum { MAX_ENTRIES = 200 };

static char *path_of(const char *list)
{
    g_autofree char *folder = user_state_folder();
    return g_build_filename(folder, list, NULL);
}

void recent_remember(GPtrArray *entries, const char *entry)
{
    guint earlier;
    g_ptr_array_add(entries, g_strdup(entry));
    g_ptr_array_find_with_equal_func(entries, entry, g_str_equal, &earlier);
    if (earlier < entries->len - 1 || entries->len > MAX_ENTRIES)
        g_ptr_array_remove_index(entries, earlier < entries->len - 1 ? earlier : 0);
}

GPtrArray *recent_load(const char *list)
{
    g_autofree char *path = path_of(list), *text = NULL;
    GPtrArray *entries = g_ptr_array_new_with_free_func(g_free);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL))
        return entries;
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++)
        if (**line)
            recent_remember(entries, *line);
    return entries;
}

void recent_add(const char *list, const GPtrArray *entries)
{
    if (!entries->len)
        return;
    g_autoptr(GPtrArray) all = recent_load(list);
    for (guint i = 0; i < entries->len; i++)
        if (!strchr(entries->pdata[i], '\n'))
            recent_remember(all, entries->pdata[i]);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < all->len; i++)
        g_string_append_printf(text, "%s\n", (const char *)all->pdata[i]);
    g_autofree char *path = path_of(list), *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0700) == 0)
        safe_save_for(OWNER_ONLY, path, bytes_in(text), NULL);
}
