#include "tui/batch/batch.h"

#include "core/live/follow.h"

struct live_run {
    struct batch *batch;
    struct follow_options options;
    const struct ruleset *reloaded; /* the rules in force, once they are not the job's */
};

static void request_stop(void *control)
{
    follow_request_stop(control);
}

static void request_reload(void *control)
{
    follow_request_reload(control);
}

static const struct ruleset *reload_rules(void *context, GError **error)
{
    struct live_run *run = context;
    struct job job = run->batch->setup.job;
    job.rules = setup_load_rules(run->batch->options, NULL, error);
    if (!job.rules || !follow_check(&job, &run->options, error)) {
        ruleset_unref(job.rules);
        return NULL;
    }
    ruleset_unref(run->reloaded);
    run->reloaded = ruleset_ref(job.rules);
    return job.rules;
}

static void tell(void *context, enum note_kind kind, const char *text)
{
    const struct live_run *run = context;
    if (kind != NOTE_HINT || !run->batch->options->given[OPTION_QUIET])
        message_note(&(struct note){ kind, (char *)text });
}

static struct report *run_watched(struct live_run *run, GError **error)
{
    struct watcher_options watching = run->batch->watching;
    watching.stop = request_stop;
    watching.reload = run->options.follows ? request_reload : NULL;
    watching.context = run->options.control;
    struct watcher *watcher = watcher_start(watching, error);
    if (!watcher)
        return NULL;
    struct report *report = follow_run(&run->batch->setup.job, &run->options, error);
    watcher_stop(watcher);
    return report;
}

bool batch_follow(struct batch *batch, GError **error)
{
    bool follows = batch->options->given[OPTION_FOLLOW];
    struct live_run run = { .batch = batch };
    run.options = (struct follow_options){
        .arguments = batch->options->inputs,
        .follows = follows,
        .state_file = batch->options->given[OPTION_STATE],
        .control = follow_control_new(error),
        .reload = reload_rules,
        .notify = follows ? tell : NULL, /* a run that soon ends keeps its notes for the report */
        .context = &run,
    };
    if (!run.options.control)
        return false;
    batch->report = run_watched(&run, error);
    follow_control_free(run.options.control);
    if (run.reloaded) {
        ruleset_unref(batch->setup.job.rules);
        batch->setup.job.rules = run.reloaded;
    }
    return batch->report;
}
