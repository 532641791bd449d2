#include "tui/workbench/resume.h"

#include "core/store/user_folders.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>

static void add_path(GChecksum *sum, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_checksum_update(sum, (const guchar *)absolute, (gssize)strlen(absolute) + 1);
}

static char *file_for(const char *const *arguments, const char *output_folder, const char *ending)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    if (output_folder)
        add_path(sum, output_folder);
    for (; *arguments; arguments++)
        add_path(sum, *arguments);
    g_autofree char *folder = user_state_folder();
    return g_strdup_printf("%s/%.32s.%s", folder, g_checksum_get_string(sum), ending);
}

char *resume_state_file(const char *const *arguments, const char *output_folder)
{
    return file_for(arguments, output_folder, "state");
}

char *resume_marks_file(const char *const *arguments)
{
    return file_for(arguments, NULL, "marks");
}

static bool has_outputs(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (!g_str_equal(name, "_SUCCESS"))
            return true;
    return false;
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

bool resume_is_possible(const char *state_file, const char *output_folder)
{
    g_autofree char *marker = g_build_filename(output_folder, "_SUCCESS", NULL);
    struct stat state, success;
    return stat(state_file, &state) == 0 && has_outputs(output_folder) &&
           !(stat(marker, &success) == 0 && is_later(success.st_mtim, state.st_ctim));
}

/* chmod advances the ctime alone. The mtime must stay, because the next run reads it. */
void resume_note_end(const char *state_file)
{
    chmod(state_file, 0600);
}
