#include "tui/workbench/file_colours.h"

#include "tui/workbench/state.h"

/* Among more files than this, colours cannot tell them apart anyway. */
enum { MAX_COLOURED_FILES_OF_RULE = 64 };

static const struct rule_count *files_of(const struct workbench *workbench, const struct rule *rule)
{
    const struct counts *counts = workbench_counts(workbench);
    if (counts->rules != rule->set)
        counts = preview_counts(workbench->preview);
    return counts->rules == rule->set ? &counts->by_rule[rule->index] : NULL;
}

static void list_paths(const struct workbench *workbench, const struct ruleset *rules,
                       GPtrArray *paths)
{
    for (size_t i = 0; i < rules->rule_count; i++) {
        const struct rule *rule = &rules->rules[i];
        const struct rule_count *count = files_of(workbench, rule);
        if (rule->to && !template_uses(rule->to))
            g_ptr_array_add(paths, (void *)template_source(rule->to));
        else if (count)
            for (size_t n = 0; n < MIN(count->file_count, MAX_COLOURED_FILES_OF_RULE); n++)
                g_ptr_array_add(paths, count->files[n].path);
    }
}

static gboolean is_gone(void *path, void *colour G_GNUC_UNUSED, void *present)
{
    return !g_hash_table_contains(present, path);
}

void file_colours_update(struct workbench *workbench)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    /* The sets that `o` shows in turn stand in place of the rulebook's, and need all the colours.
     */
    list_paths(workbench, workbench_counts(workbench)->rules, paths);
    if (workbench->draft.rule != NO_RULE)
        list_paths(workbench, workbench->book.rules, paths);
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < paths->len; i++)
        g_hash_table_add(present, paths->pdata[i]);
    /* A count that has just begun has not met the files of a template yet. */
    if (workbench_counts(workbench)->records)
        g_hash_table_foreach_remove(workbench->file_colours, is_gone, present);

    size_t uses[FILE_COLOUR_COUNT] = { 0 };
    GHashTableIter each;
    g_hash_table_iter_init(&each, workbench->file_colours);
    for (void *path, *colour; g_hash_table_iter_next(&each, &path, &colour);)
        uses[GPOINTER_TO_UINT(colour) - COLOUR_FIRST_FILE] += g_hash_table_contains(present, path);
    for (guint i = 0; i < paths->len; i++) {
        if (g_hash_table_contains(workbench->file_colours, paths->pdata[i]))
            continue;
        unsigned least = 0;
        for (unsigned colour = 0; colour < FILE_COLOUR_COUNT; colour++)
            least = uses[colour] < uses[least] ? colour : least;
        uses[least]++;
        g_hash_table_insert(workbench->file_colours, g_strdup(paths->pdata[i]),
                            GUINT_TO_POINTER(COLOUR_FIRST_FILE + least));
    }
}

enum colour file_colour(const struct workbench *workbench, const char *path)
{
    unsigned colour = GPOINTER_TO_UINT(g_hash_table_lookup(workbench->file_colours, path));
    return colour ? colour : COLOUR_FIRST_FILE + g_str_hash(path) % FILE_COLOUR_COUNT;
}

enum colour colour_of_rule(const struct workbench *workbench, const struct rule *rule)
{
    if (!rule->to)
        return COLOUR_FAINT;
    const struct rule_count *count = template_uses(rule->to) ? files_of(workbench, rule) : NULL;
    return file_colour(workbench, count && count->file_count ? count->files[0].path
                                                             : template_source(rule->to));
}
