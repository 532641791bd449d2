#include "core/input/listing/choice.h"

#include "core/input/listing/rotation.h"

static bool any_fits(const GPtrArray *globs, const char *name, const char *below)
{
    for (size_t i = 0; i < globs->len; i++) {
        const char *glob = globs->pdata[i], *slash = strchr(glob, '/');
        if (glob_fits(glob, slash && slash[1] ? name : below))
            return true;
    }
    return false;
}

bool choice_excludes(const struct ruleset *rules, const char *name, const char *below)
{
    return rules && rules->choice.exclude && any_fits(rules->choice.exclude, name, below);
}

bool choice_includes(const struct ruleset *rules, const char *name, const char *below)
{
    return !rules || !rules->choice.include || any_fits(rules->choice.include, name, below);
}

/* A log keeps its encoding when it is rotated, though its name no longer fits. */
static const char *own_encoding(const struct ruleset *rules, const char *path)
{
    if (!rules || !rules->choice.encodings)
        return NULL;
    const char *encoding = input_choice_encoding(&rules->choice, path);
    if (encoding)
        return encoding;
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    struct rotation rotation = rotation_of(file);
    g_autofree char *log = g_strdup_printf("%.*s%s", (int)(file - path), path, rotation.family);
    rotation_clear(&rotation);
    return input_choice_encoding(&rules->choice, log);
}

bool has_own_encoding(const struct ruleset *rules, const char *path)
{
    return own_encoding(rules, path) != NULL;
}

const char *input_encoding(const struct ruleset *rules, const struct input *input)
{
    const char *own =
        own_encoding(rules, input->encoding_path ? input->encoding_path : input->name);
    return g_intern_string(own || !rules ? own : rules->encoding);
}
