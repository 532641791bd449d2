#include "core/job/left_out.h"

static const struct {
    const char *key, *text;
} reasons[LEFT_OUT_REASON_COUNT] = {
    [LEFT_OUT_UNDERSCORE] = { "underscore", "the name begins with _" },
    [LEFT_OUT_OWN_OUTPUT] = { "own_output", "written by logsplit; name it as an INPUT to read it" },
    [LEFT_OUT_COPY] = { "copy", "a copy of another input" },
    [LEFT_OUT_NOT_CHOSEN] = { "not_chosen", "by --include or --exclude" },
    [LEFT_OUT_NO_TEXT] = { "no_text", "not text" },
    [LEFT_OUT_LINK] = { "link", "a link or a device in an archive" },
    [LEFT_OUT_HIDDEN] = { "hidden", "the name begins with a dot" },
};

static void left_out_free(void *element)
{
    g_free(((struct left_out *)element)->path);
    g_free(element);
}

GPtrArray *left_out_list_new(void)
{
    return g_ptr_array_new_with_free_func(left_out_free);
}

void left_out_add(GPtrArray *list, const char *path, enum left_out_reason reason)
{
    const struct left_out *last = list && list->len ? list->pdata[list->len - 1] : NULL;
    if (!list || (last && last->reason == reason && g_str_equal(last->path, path)))
        return;
    struct left_out *entry = g_new(struct left_out, 1);
    *entry = (struct left_out){ g_strdup(path), reason };
    g_ptr_array_add(list, entry);
}

const char *left_out_reason_key(enum left_out_reason reason)
{
    return reasons[reason].key;
}

const char *left_out_reason_text(enum left_out_reason reason)
{
    return reasons[reason].text;
}
