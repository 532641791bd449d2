#include "core/preview/task/arena.h"

enum { MAX_CHARACTER_LENGTH = 4 };

struct arena {
    GPtrArray *pieces;
};

static void arena_clear(void *object)
{
    g_ptr_array_unref(((struct arena *)object)->pieces);
}

struct arena *arena_new(void)
{
    struct arena *arena = shared_new(sizeof *arena, arena_clear);
    arena->pieces = g_ptr_array_new_with_free_func(g_free);
    return arena;
}

void *arena_array(struct arena *arena, size_t count, size_t size)
{
    void *piece = g_malloc0_n(count, size);
    if (piece)
        g_ptr_array_add(arena->pieces, piece);
    return piece;
}

struct bytes arena_bytes(struct arena *arena, struct bytes text, size_t most)
{
    if (!text.data)
        return text;
    size_t len = MIN(text.len, most);
    while (len < text.len && len + MAX_CHARACTER_LENGTH > most + 1 && len > 0 &&
           (text.data[len] & 0xc0) == 0x80)
        len--;
    return (struct bytes){ memcpy(arena_array(arena, len + 1, 1), text.data, len), len };
}

char *arena_string(struct arena *arena, const char *text)
{
    return (char *)arena_bytes(arena, bytes_of(text), SIZE_MAX).data;
}
