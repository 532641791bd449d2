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

static bool same_globs(const GPtrArray *a, const GPtrArray *b)
{
    bool same = (a ? a->len : 0) == (b ? b->len : 0);
    for (size_t i = 0; same && a && b && i < a->len; i++)
        same = g_str_equal(a->pdata[i], b->pdata[i]);
    return same;
}

bool input_choice_same_files(const struct input_choice *a, const struct input_choice *b)
{
    return same_globs(a->include, b->include) && same_globs(a->exclude, b->exclude);
}

bool input_choice_same_encodings(const struct input_choice *a, const struct input_choice *b)
{
    if (!a->encodings || !b->encodings)
        return a->encodings == b->encodings;
    bool same = a->encodings->len == b->encodings->len;
    for (size_t i = 0; same && i < a->encodings->len; i++) {
        struct named_encoding one = g_array_index(a->encodings, struct named_encoding, i),
                              other = g_array_index(b->encodings, struct named_encoding, i);
        same = g_str_equal(one.glob, other.glob) && g_str_equal(one.encoding, other.encoding);
    }
    return same;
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
