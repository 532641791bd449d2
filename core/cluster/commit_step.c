/* The commit adds up the reports, and publishes the shares' files as one run's. */
#include "core/base/os.h"
#include "core/cluster/schedule.h"
#include "core/cluster/share.h"
#include "core/job/input.h"
#include "core/output/print.h"
#include "core/output/sink/files.h"
#include "rules/base/error.h"

struct commit {
    struct schedule *schedule;
    struct report *report;
    struct folder *folder; /* NULL in a dry run */
    GHashTable *paths;     /* adopted so far */
    char *printed;         /* the file that holds standard output, if any */
};

/* Returns the second half of the step's summary. */
static GVariant *add_totals(struct commit *commit, const char *step, const char *type,
                            GError **error)
{
    g_autoptr(GVariant) summary = work_read(&commit->schedule->work, step, type, error);
    if (!summary)
        return NULL;
    g_autoptr(GVariant) totals = g_variant_get_child_value(summary, 0);
    totals_add(commit->report, totals);
    return g_variant_get_child_value(summary, 1);
}

static bool adopt_file(struct commit *commit, const char *result, GVariant *listed, GError **error)
{
    const char *path;
    uint64_t size;
    gint64 followed;
    g_variant_get(listed, "(^&aytx)", &path, &size, &followed);
    g_autofree char *file = share_file(result, path);
    struct stat status;
    if (stat(file, &status) != 0 || (uint64_t)status.st_size != size)
        return fail(error, ERROR_FAILED,
                    "%s is missing or damaged: remove %s and run that step again", file, result);
    if (g_str_equal(path, "-")) {
        commit->printed = g_steal_pointer(&file);
        return true;
    }
    if (!g_hash_table_add(commit->paths, g_strdup(path)))
        return fail(error, ERROR_FAILED, "two destinations give the name %s; change one `to`",
                    path);
    if (size_to_follow(commit->folder, path) != followed)
        return fail(error, ERROR_FAILED,
                    "%s has changed since it was merged for --append: remove %s and run that step "
                    "again",
                    path, result);
    return folder_adopt(commit->folder, path, file, error);
}

static bool take_share(struct commit *commit, unsigned number, GError **error)
{
    g_autofree char *name = step_name(STEP_MERGE, number);
    g_autofree char *result = work_path(&commit->schedule->work, name, NULL);
    g_autoptr(GVariant) written = add_totals(commit, name, SHARE_SUMMARY_TYPE, error);
    if (!written)
        return false;
    g_autoptr(GVariant) files = NULL;
    g_autofree const char **series = NULL;
    g_variant_get(written, "(@a*^a&ay)", &files, &series);
    for (size_t i = 0; series[i]; i++)
        folder_replace_series(commit->folder, series[i]);
    for (size_t i = 0; i < g_variant_n_children(files); i++) {
        g_autoptr(GVariant) listed = g_variant_get_child_value(files, i);
        if (!job_goes_on(&commit->schedule->job, error) ||
            !adopt_file(commit, result, listed, error))
            return false;
    }
    return true;
}

static bool is_within_max_files(const struct commit *commit, GError **error)
{
    const struct job *job = &commit->schedule->job;
    const GArray *outputs = commit->report->outputs;
    for (size_t i = 0, files = 0; i < outputs->len; i++) {
        const char *path = g_array_index(outputs, struct output_report, i).path;
        if (counts_as_a_file(path) && ++files > job->limits.max_files)
            return fail_too_many_files(error, job, path);
    }
    return true;
}

static bool take_results(struct commit *commit, GError **error)
{
    for (unsigned number = 0; number < commit->schedule->range_count; number++) {
        g_autofree char *name = step_name(STEP_RANGE, number);
        g_autoptr(GVariant) parcels = add_totals(commit, name, RANGE_SUMMARY_TYPE, error);
        if (!parcels)
            return false;
    }
    for (unsigned number = 0; number < commit->schedule->shares; number++)
        if (!take_share(commit, number, error) || !is_within_max_files(commit, error))
            return false;
    report_conclude(commit->report, commit->schedule->job.rules);
    return true;
}

static bool copy_to_stdout(const struct job *job, const char *path, GError **error)
{
    if (!job_check_stdout(job, error))
        return false;
    int fd = os_open(AT_FDCWD, path, O_RDONLY, 0);
    if (fd < 0)
        return fail_errno(error, ERROR_FAILED, "cannot read %s", path);
    bool ok = print_file(job, fd, path, error);
    os_close(fd);
    return ok;
}

static bool publish(struct commit *commit, GError **error)
{
    const struct job *job = &commit->schedule->job;
    if (job->output.dry_run)
        return take_results(commit, error);
    schedule_protect_inputs(commit->schedule);
    commit->folder = folder_open_for(commit->schedule->readers, job, error);
    bool ok = commit->folder && take_results(commit, error) &&
              (!commit->printed || copy_to_stdout(job, commit->printed, error)) &&
              folder_publish(commit->folder, commit->report, error);
    folder_free(commit->folder);
    return ok;
}

struct report *cluster_commit(const struct job *job, const struct cluster_step *step,
                              GError **error)
{
    struct schedule *schedule = schedule_read(job, step, error);
    if (!schedule || !work_begin_commit(&schedule->work, error)) {
        schedule_free(schedule);
        return NULL;
    }
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct commit commit = { .schedule = schedule, .report = report_new(), .paths = paths };
    commit.report->readers = schedule->readers;
    report_left_out(commit.report, schedule->job.left_out);
    bool published = publish(&commit, error);
    work_end_commit(&schedule->work, published);
    schedule_free(schedule);
    g_free(commit.printed);
    if (!published)
        g_clear_pointer(&commit.report, report_free);
    return commit.report;
}
