#include "tui/batch/batch.h"

#include "core/cluster/cluster.h"
#include "tui/base/process.h"

static bool run_step(struct batch *batch, const struct cluster_step *step, GError **error)
{
    const struct job *job = &batch->setup.job;
    if (step->kind == STEP_PLAN) {
        g_autofree char *steps = cluster_plan(job, step, error);
        return steps && process_print(bytes_of(steps), error);
    }
    if (step->kind == STEP_RANGE)
        return cluster_range(job, step, error);
    if (step->kind == STEP_MERGE)
        return cluster_merge(job, step, error);
    batch->report = cluster_commit(job, step, error);
    return batch->report;
}

bool batch_step(struct batch *batch, GError **error)
{
    const struct options *options = batch->options;
    struct cluster_step step = {
        .work_folder = options->given[OPTION_WORK],
        .rules_text = batch->setup.rules_text->str,
        .split_size = options_number(options, OPTION_SPLIT_SIZE, DEFAULT_SPLIT_SIZE),
        .shares = options_number(options, OPTION_SHARES, DEFAULT_SHARES),
    };
    if (!cluster_parse_step(options->given[OPTION_STEP], &step, error))
        return false;
    struct watcher *watcher = watcher_start(batch->watching, error);
    if (!watcher)
        return false;
    bool done = run_step(batch, &step, error);
    watcher_stop(watcher);
    return done;
}
