#include "tui/workbench/draw/draw.h"

enum { MAX_BAR_KEYS = 12 }; /* more are not read, however wide the screen */

static void add_key(struct styled_line *row, const char *key, const char *label)
{
    styled_line_addf(row, bold(COLOUR_ACCENT), " %s", key);
    styled_line_addf(row, PLAIN, " %s ", label);
}

static void add_bindings(struct styled_line *row, const GPtrArray *bindings)
{
    for (guint i = 0; i < bindings->len; i++) {
        const struct binding *binding = bindings->pdata[i];
        add_key(row, binding->pair ? binding->pair : key_name(binding->keys[0]).text,
                binding->label);
    }
}

static bool fit(const GPtrArray *bindings, int width)
{
    struct styled_line *row = styled_line_new();
    add_bindings(row, bindings);
    bool fits = row->width - 1 <= width;
    styled_line_free(row);
    return fits;
}

/* Returns the labelled bindings that work now, those of the narrowest context first. */
static GPtrArray *advertised(const struct workbench *workbench)
{
    unsigned contexts = contexts_of(workbench);
    GPtrArray *bindings = g_ptr_array_new();
    for (unsigned context = 1; context <= ANYWHERE; context <<= 1) {
        for (const struct key_group *group = key_groups; group->title; group++) {
            if (group->context != (context & contexts))
                continue;
            for (const struct binding *binding = group->bindings; binding->help; binding++)
                if (binding->label && binding->rank != ONLY_IN_HELP &&
                    binding_for(contexts, binding->keys[0]) == binding &&
                    (!binding->is_useful || binding->is_useful(workbench)))
                    g_ptr_array_add(bindings, (void *)binding);
        }
    }
    return bindings;
}

static int rank_at(const GPtrArray *bindings, guint index)
{
    return ((const struct binding *)bindings->pdata[index])->rank;
}

static void drop_until_they_fit(GPtrArray *bindings, int width)
{
    while (bindings->len > MAX_BAR_KEYS || (bindings->len > 1 && !fit(bindings, width))) {
        guint least = 0;
        for (guint i = 0; i < bindings->len; i++)
            if (rank_at(bindings, i) <= rank_at(bindings, least))
                least = i;
        g_ptr_array_remove_index(bindings, least);
    }
}

void draw_key_bar(const struct workbench *workbench, GPtrArray *rows)
{
    struct styled_line *bar = styled_line_new();
    if (workbench->question) {
        for (const struct answer *answer = workbench->question->answers; answer->key; answer++)
            add_key(bar, key_name((uint32_t)answer->key).text, answer->label);
        add_key(bar, key_name(PRESS_ESCAPE).text, "cancel");
    }
    g_autoptr(GPtrArray) bindings = advertised(workbench);
    drop_until_they_fit(bindings, workbench->width);
    add_bindings(bar, bindings);
    styled_line_add_part(styled_lines_add(rows), bar, 0, workbench->width); /* less a last space */
    styled_line_free(bar);
}
