/* A merge step is the engine's second half: the parcels of one share go, range by range, into a
 * real sink and reduction, so writers that keep state see their records as they would on one
 * machine. */
#include "core/base/os.h"
#include "core/cluster/schedule.h"
#include "core/cluster/share.h"
#include "core/engine/engine.h"
#include "rules/base/error.h"

#include <sys/stat.h>

struct merge_step {
    struct schedule *schedule;
    unsigned share;
    struct engine *engine;
    struct reduce_table *table; /* NULL if no rule reduces */
};

static bool is_in_share(void *context, const char *path)
{
    const struct merge_step *step = context;
    return share_of(path, step->schedule->shares) == step->share;
}

static bool take_parcel(void *context, const struct parcel *parcel, void **cached, GError **error)
{
    struct merge_step *step = context;
    const struct address *to = &parcel->address;
    if (!job_goes_on(&step->schedule->job, error))
        return false;
    if (to->reduces) {
        if (!*cached)
            *cached = (void *)reduction_group(engine_reduction(step->engine), to->rule, to->path);
        return reduce_table_import(step->table, *cached, parcel->key, parcel->data, error);
    }
    struct sink *sink = engine_sink(step->engine);
    if (!*cached)
        *cached = sink_outlet(sink, to->path, to->rule, to->compressible, error);
    return *cached &&
           sink_write(sink, (struct lane){ *cached, parcel->data, parcel->records }, error);
}

static bool take_range(struct merge_step *step, unsigned number, GError **error)
{
    struct schedule *schedule = step->schedule;
    g_autofree char *name = step_name(STEP_RANGE, number);
    g_autoptr(GVariant) summary = work_read(&schedule->work, name, RANGE_SUMMARY_TYPE, error);
    if (!summary)
        return false;
    g_autoptr(GVariant) list = g_variant_get_child_value(summary, 1);
    g_autofree char *path = work_path(&schedule->work, name, RANGE_DATA);
    return parcels_read(path, list, schedule->job.rules, step->share, take_parcel, step, error);
}

static bool write_share(struct merge_step *step, struct folder *folder, struct report *report,
                        GError **error)
{
    step->engine = engine_new(&step->schedule->job, folder, report, error);
    if (!step->engine)
        return false;
    if (engine_reduction(step->engine))
        step->table = reduction_table(engine_reduction(step->engine));
    bool ok = true;
    for (unsigned number = 0; ok && number < step->schedule->range_count; number++)
        ok = take_range(step, number, error);
    ok = ok && engine_finish(step->engine, error) && (!folder || folder_close_share(folder, error));
    g_clear_pointer(&step->engine, engine_free);
    return ok;
}

/* Lists the files with their sizes, which the commit checks before it publishes. */
static GVariant *list_files(struct folder *folder, const char *attempt, const struct report *report)
{
    GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(aytx)"));
    for (size_t i = 0; folder && i < report->outputs->len; i++) {
        const char *path = g_array_index(report->outputs, struct output_report, i).path;
        g_autofree char *file = share_file(attempt, path);
        struct stat status = { 0 };
        stat(file, &status);
        g_variant_builder_add(&list, "(^aytx)", path, (uint64_t)status.st_size,
                              size_to_follow(folder, path));
    }
    return g_variant_builder_end(&list);
}

static GVariant *list_series(const struct folder *folder)
{
    const GPtrArray *series = folder ? folder_series(folder) : NULL;
    return g_variant_new_bytestring_array(series ? (const char *const *)series->pdata : NULL,
                                          series ? series->len : 0);
}

static GVariant *attempt_merge(void *context, const char *attempt, GError **error)
{
    struct merge_step *step = context;
    struct job *job = &step->schedule->job;
    g_autofree char *files = share_file(attempt, ""), *printed = share_file(attempt, "-");
    if (os.mkdirat(AT_FDCWD, files, 0777) != 0) {
        fail_errno(error, ERROR_FAILED, "cannot create %s", files);
        return NULL;
    }
    job->output.stdout_fd = work_create(&step->schedule->work, printed, error);
    if (job->output.stdout_fd < 0)
        return NULL;

    struct report *report = report_new();
    struct folder *folder =
        job->output.dry_run ? NULL : folder_open_share(step->schedule->readers, job, files, error);
    bool ok = (folder || job->output.dry_run) && write_share(step, folder, report, error);
    GVariant *summary = NULL;
    if (work_close(&step->schedule->work, job->output.stdout_fd, printed, ok, error))
        summary = g_variant_new("(@r(@a*@a*))", totals_save(report),
                                list_files(folder, attempt, report), list_series(folder));
    folder_free(folder);
    report_free(report);
    return summary;
}

bool cluster_merge(const struct job *job, const struct cluster_step *step, GError **error)
{
    struct schedule *schedule = schedule_read(job, step, error);
    if (!schedule)
        return false;
    struct merge_step merge_step = { .schedule = schedule, .share = step->number };
    schedule->job.limits.threads = 1; /* so the one table gets all of the reducers' memory */
    schedule->job.output.wants_path = is_in_share;
    schedule->job.output.path_context = &merge_step;
    g_autofree char *name = step_name(STEP_MERGE, step->number);
    bool ok = work_produce(&schedule->work, name, attempt_merge, &merge_step, error);
    schedule_free(schedule);
    return ok;
}
