#include "tui/workbench/draw/draw.h"

static void add_key(struct ribbon *row, uint32_t key, const char *label)
{
    ribbon_addf(row, bold(INK_ACCENT), " %s", key_name(key).text);
    ribbon_addf(row, PLAIN, " %s ", label);
}

static int width_of(const struct binding *binding)
{
    return (int)(strlen(key_name(binding->keys[0]).text) + strlen(binding->label)) + 3;
}

/* Those that work now, the most particular first. */
static GPtrArray *advertised(unsigned contexts)
{
    GPtrArray *bindings = g_ptr_array_new();
    for (unsigned context = 1; context <= ANYWHERE; context <<= 1) {
        for (const struct key_group *group = key_groups; group->title; group++) {
            if (group->context != (context & contexts))
                continue;
            for (const struct binding *binding = group->bindings; binding->help; binding++)
                if (binding->label && binding_for(contexts, binding->keys[0]) == binding)
                    g_ptr_array_add(bindings, (void *)binding);
        }
    }
    return bindings;
}

static void drop_until_they_fit(GPtrArray *bindings, int width)
{
    while (bindings->len > 1) {
        int total = -1;
        guint least = 0;
        for (guint i = 0; i < bindings->len; i++) {
            const struct binding *binding = bindings->pdata[i];
            total += width_of(binding);
            if (binding->rank <= ((const struct binding *)bindings->pdata[least])->rank)
                least = i;
        }
        if (total <= width)
            return;
        g_ptr_array_remove_index(bindings, least);
    }
}

void draw_key_bar(const struct bench *bench, GPtrArray *rows)
{
    struct ribbon *bar = ribbon_new();
    if (bench->question) {
        for (const struct answer *answer = bench->question->answers; answer->key; answer++)
            add_key(bar, (uint32_t)answer->key, answer->label);
        add_key(bar, PRESS_ESCAPE, "cancel");
    }
    g_autoptr(GPtrArray) bindings = advertised(contexts_of(bench));
    drop_until_they_fit(bindings, bench->width);
    for (guint i = 0; i < bindings->len; i++) {
        const struct binding *binding = bindings->pdata[i];
        add_key(bar, binding->keys[0], binding->label);
    }
    ribbon_add_part(ribbons_add(rows), bar, 0, bench->width);
    ribbon_free(bar);
}
