#include "core/live/known_outputs.h"

#include <errno.h>
#include <stdlib.h>

static bool is_gone(const char *folder, const char *path)
{
    g_autofree char *whole = g_build_filename(folder, path, NULL);
    struct stat status;
    return lstat(whole, &status) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

static gboolean is_forgotten(void *path, void *value G_GNUC_UNUSED, void *folder)
{
    return is_gone(folder, path);
}

/* Keeps the state file from growing with every file that was ever written. An output that is being
 * rotated may be forgotten too: what then takes its name is empty, and is accepted. */
static void prune(struct known_outputs *known)
{
    g_hash_table_foreach_remove(known->files.paths, is_forgotten, (void *)known->folder);
    known->pruned_count = g_hash_table_size(known->files.paths);
}

/* Returns whether the entry is about this run's folder. The name that -o gave counts too, so that a
 * tree which holds the state and the outputs can be moved. */
static bool load_folder(struct known_outputs *known, GVariant *entry)
{
    const char *given, *real;
    g_autoptr(GVariantIter) paths = NULL;
    g_variant_get(entry, "(^&ay^&ayaay)", &given, &real, &paths);
    bool is_same = g_str_equal(real, known->real_folder);
    if (!is_same && !is_gone(real, "."))
        g_ptr_array_add(known->elsewhere, g_variant_ref(entry));
    if (!is_same && !g_str_equal(given, known->folder))
        return false;
    for (char *path; g_variant_iter_next(paths, "^ay", &path);)
        g_hash_table_add(known->files.paths, path);
    return true;
}

static void load_entries(struct known_outputs *known, const GArray *entries)
{
    bool lists_files = false, journal_is_ours = false;
    for (size_t i = 0; i < entries->len; i++) {
        const struct state_entry *entry = &g_array_index(entries, struct state_entry, i);
        if (entry->kind == ENTRY_UPGRADED) {
            known->files.changed_before = g_variant_get_int64(entry->value);
        } else if (entry->kind == ENTRY_FILES) {
            journal_is_ours = load_folder(known, entry->value);
            lists_files = true;
        } else if (entry->kind == ENTRY_OUTPUT && (journal_is_ours || !lists_files)) {
            char *path;
            g_variant_get_child(entry->value, 0, "^ay", &path);
            g_hash_table_add(known->files.paths, path);
        }
    }
    /* Version 1 listed no files, so any that exists by now may be one of its own. */
    if (entries->len && !lists_files)
        known->files.changed_before = g_get_real_time();
}

void known_outputs_load(struct known_outputs *known, const char *folder, const struct state *state)
{
    g_autofree char *real = realpath(folder, NULL);
    *known = (struct known_outputs){
        .files.paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .folder = folder,
        .real_folder = g_canonicalize_filename(real ? real : folder, NULL),
        .elsewhere = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref),
    };
    if (state)
        load_entries(known, state_entries(state));
    prune(known);
}

void known_outputs_clear(struct known_outputs *known)
{
    g_clear_pointer(&known->files.paths, g_hash_table_unref);
    g_clear_pointer(&known->elsewhere, g_ptr_array_unref);
    g_clear_pointer(&known->real_folder, g_free);
}

void known_outputs_save(struct known_outputs *known, struct state *state)
{
    if (g_hash_table_size(known->files.paths) > 2 * known->pruned_count)
        prune(known);
    if (known->files.changed_before)
        state_add(state, ENTRY_UPGRADED, g_variant_new_int64(known->files.changed_before));
    for (size_t i = 0; i < known->elsewhere->len; i++)
        state_add(state, ENTRY_FILES, known->elsewhere->pdata[i]);
    g_autofree void **paths = g_hash_table_get_keys_as_array(known->files.paths, NULL);
    state_add(state, ENTRY_FILES,
              g_variant_new("(^ay^ay^aay)", known->folder, known->real_folder, paths));
}
