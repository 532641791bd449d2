#include "rules/route/input_choice.h"

#include <fnmatch.h>

void input_choice_add_glob(GPtrArray **globs, const char *glob)
{
    if (!*globs)
        *globs = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(*globs, g_strdup(glob));
}

static void clear_encoding(void *data)
{
    struct named_encoding *named = data;
    g_free(named->encoding);
    g_free(named->glob);
}

void input_choice_add_encoding(struct input_choice *choice, const char *encoding, const char *glob)
{
    if (!choice->encodings) {
        choice->encodings = g_array_new(FALSE, FALSE, sizeof(struct named_encoding));
        g_array_set_clear_func(choice->encodings, clear_encoding);
    }
    struct named_encoding named = { g_strdup(encoding), g_strdup(glob) };
    g_array_append_val(choice->encodings, named);
}

void input_choice_clear(struct input_choice *choice)
{
    g_clear_pointer(&choice->include, g_ptr_array_unref);
    g_clear_pointer(&choice->exclude, g_ptr_array_unref);
    g_clear_pointer(&choice->encodings, g_array_unref);
}

bool glob_fits(const char *glob, const char *path)
{
    /* People write ./old and old/ for the folder old, and a leading ** for any depth. */
    while (g_str_has_prefix(glob, "./") || g_str_has_prefix(glob, "**/"))
        glob = strchr(glob, '/') + 1;
    g_autofree char *trimmed = g_strndup(glob, strlen(glob) - g_str_has_suffix(glob, "/"));
    int flags = FNM_LEADING_DIR | (strstr(trimmed, "**") ? 0 : FNM_PATHNAME);
    for (const char *rest = path; fnmatch(trimmed, rest, flags) != 0; rest++) {
        if (!(rest = strchr(rest, '/')))
            return false;
    }
    return true;
}

static bool any_fits(const GPtrArray *globs, const char *path)
{
    for (size_t i = 0; globs && i < globs->len; i++) {
        if (glob_fits(globs->pdata[i], path))
            return true;
    }
    return false;
}

bool input_choice_takes(const struct input_choice *choice, const char *path)
{
    return !choice || ((!choice->include || any_fits(choice->include, path)) &&
                       !any_fits(choice->exclude, path));
}

const char *input_choice_encoding(const struct input_choice *choice, const char *path)
{
    const struct named_encoding *best = NULL;
    for (size_t i = 0; choice->encodings && i < choice->encodings->len; i++) {
        const struct named_encoding *named =
            &g_array_index(choice->encodings, struct named_encoding, i);
        if ((!best || strlen(named->glob) >= strlen(best->glob)) && glob_fits(named->glob, path))
            best = named;
    }
    return best ? best->encoding : NULL;
}
