#include "tui/batch/report_file.h"

#include "core/base/os.h"
#include "core/base/safe_save.h"
#include "core/job/input.h"
#include "tui/base/process.h"
#include "tui/batch/report_json.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* One spelling for a path, whether or not its last names exist yet. The caller frees it. */
static char *resolve(const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    if (real || strcmp(parent, path) == 0)
        return g_canonicalize_filename(real ? real : path, NULL);
    g_autofree char *real_parent = resolve(parent);
    g_autofree char *name = g_path_get_basename(path);
    return g_canonicalize_filename(name, real_parent);
}

static bool same_path(const char *one, const char *other)
{
    g_autofree char *first = resolve(one);
    g_autofree char *second = resolve(other);
    return strcmp(first, second) == 0;
}

/* NULL unless path lies in the output folder. The caller frees it. */
static char *name_in_output_folder(const char *path, const struct job *job)
{
    g_autofree char *file = resolve(path);
    g_autofree char *folder = resolve(job->output.folder);
    g_autofree char *prefix = g_build_filename(folder, "/", NULL);
    return g_str_has_prefix(file, prefix) ? g_strdup(file + strlen(prefix)) : NULL;
}

static bool is_standard_output(const char *path)
{
    struct stat file, output;
    return strcmp(path, "-") == 0 ||
           (stat(path, &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
            !S_ISCHR(file.st_mode) && file.st_dev == output.st_dev && file.st_ino == output.st_ino);
}

/* -1 unless path stands for a descriptor. Replacing the file behind one would undo a `>>`. */
static int descriptor_named(const char *path)
{
    static const char folder[] = "/dev/fd/";
    guint64 number;
    if (g_str_has_prefix(path, folder) &&
        g_ascii_string_to_unsigned(path + strlen(folder), 10, 0, INT_MAX, &number, NULL))
        return (int)number;
    return strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO : -1;
}

static bool refuse(const char *path, enum error_code code, const char *what, GError **error)
{
    return fail(error, code, "--report %s would overwrite %s; name another file", path, what);
}

static bool always_writes(const struct template *to, const char *name)
{
    return to && !template_uses(to) && strcmp(template_ending(to), name) == 0;
}

static bool is_fixed_output(const char *path, const struct job *job)
{
    g_autofree char *name = name_in_output_folder(path, job);
    if (!name)
        return false;
    for (size_t i = 0; i < job->rules->rule_count; i++) {
        if (job->rules->rules[i].enabled && always_writes(job->rules->rules[i].to, name))
            return true;
    }
    return always_writes(job->rules->unmatched, name) || strcmp(name, "_SUCCESS") == 0;
}

static bool check_harmless(const char *path, const struct options *options, const struct job *job,
                           GError **error)
{
    struct stat file;
    if (stat(path, &file) == 0 && job_find_input(job, &file))
        return refuse(path, ERROR_FAILED, "an input", error);
    /* Not every input is listed: --state allows one to be missing, and later steps list none. */
    for (const char *const *name = options->inputs; *name; name++) {
        if (same_path(path, *name))
            return refuse(path, ERROR_FAILED, "an input", error);
    }
    for (void **name = options->rule_arguments->pdata; *name; name++) {
        if (access(*name, F_OK) == 0 && same_path(path, *name))
            return refuse(path, ERROR_USAGE, "the rule file", error);
    }
    if (options->given[OPTION_STATE] && same_path(path, options->given[OPTION_STATE]))
        return refuse(path, ERROR_USAGE, "the state file", error);
    return !is_fixed_output(path, job) || refuse(path, ERROR_USAGE, "an output", error);
}

static bool can_write(const char *path, const struct job *job)
{
    if (descriptor_named(path) >= 0)
        return fcntl(descriptor_named(path), F_GETFD) >= 0;
    struct stat file;
    if (stat(path, &file) == 0) {
        errno = EISDIR;
        if (S_ISDIR(file.st_mode) || access(path, W_OK) != 0)
            return false;
        if (!S_ISREG(file.st_mode))
            return true;
    } else if (errno != ENOENT) {
        return false;
    }
    g_autofree char *target = safe_save_target(path);
    g_autofree char *folder = g_path_get_dirname(target);
    bool will_be_made = access(folder, F_OK) != 0 && same_path(folder, job->output.folder);
    return will_be_made || access(folder, W_OK | X_OK) == 0;
}

bool report_file_check(const struct options *options, const struct job *job, GError **error)
{
    const char *path = options->given[OPTION_REPORT];
    if (!path)
        return true;
    if (strcmp(path, "-") != 0 && !check_harmless(path, options, job, error))
        return false;
    if (!is_standard_output(path))
        return can_write(path, job) ||
               fail_errno(error, ERROR_FAILED, "cannot write the report to %s", path);
    if (ruleset_needs(job->rules).writes_stdout && !job->output.dry_run)
        return fail(error, ERROR_USAGE,
                    "--report %s and a rule would both write to standard output; give one of them "
                    "a file",
                    path);
    return true;
}

/* A destination with fields may have written a file of the same name as the report. */
static bool was_written(const char *name, const struct report *report)
{
    for (size_t i = 0; i < report->outputs->len; i++) {
        if (strcmp(g_array_index(report->outputs, struct output_report, i).path, name) == 0)
            return true;
    }
    return false;
}

bool report_file_write(const struct options *options, const struct job *job,
                       const struct report *report, GError **error)
{
    const char *path = options->given[OPTION_REPORT];
    if (!path)
        return true;
    g_autoptr(GString) json = report_json(report, job);
    if (is_standard_output(path))
        return process_print(bytes_in(json), error);
    if (descriptor_named(path) >= 0)
        return os_write(descriptor_named(path), bytes_in(json)) ||
               fail_errno(error, ERROR_FAILED, "cannot write to %s", path);

    g_autofree char *name = name_in_output_folder(path, job);
    if (name && !job->output.dry_run && was_written(name, report))
        return refuse(path, ERROR_FAILED, "an output", error);
    if (name) /* a run that wrote no file has not made it */
        g_mkdir_with_parents(job->output.folder, report->readers.kind == READERS_ALL ? 0777 : 0700);
    return safe_save_for(report->readers, path, bytes_in(json), error);
}

void report_file_withdraw(const struct options *options)
{
    const char *path = options->given[OPTION_REPORT];
    if (!path || is_standard_output(path) || descriptor_named(path) >= 0)
        return;
    g_autofree char *target = safe_save_target(path);
    if (g_file_test(target, G_FILE_TEST_IS_REGULAR))
        unlink(target);
}
