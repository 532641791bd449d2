#include "core/engine/engine.h"

#include "core/engine/results.h"
#include "core/engine/splitter.h"
#include "core/input/listing/listing.h"
#include "core/input/listing/rereadable.h"
#include "core/input/sequence.h"
#include "core/job/input_readers.h"
#include "core/job/policy.h"
#include "core/scan/destinations.h"
#include "rules/base/error.h"

struct engine {
    struct split_targets targets;
    struct plan *plan;
    struct pipeline *pipeline;
};

static bool open_if_fixed(struct engine *engine, const struct template *to, const struct rule *rule,
                          GError **error)
{
    const struct job *job = engine->targets.job;
    if (!to || template_uses(to) != 0)
        return true;
    g_autoptr(GString) path = g_string_new(NULL);
    struct renderer *renderer = renderer_new();
    template_render(to, &(struct template_values){ 0 }, renderer, path);
    renderer_free(renderer);

    struct sink *sink = engine->targets.sink;
    struct lane lane = { sink_outlet(sink, path->str, rule, template_compresses(to), error),
                         { "", 0 },
                         0 };
    if (!lane.outlet)
        return false;
    if (job->output.wants_path && !job->output.wants_path(job->output.path_context, path->str))
        return true;
    /* A table has its header, and count() its 0, even if no record comes. */
    if (rule && rule->only_looks)
        reduction_group(engine->targets.reduction, rule, path->str);
    return sink_write(sink, lane, error);
}

static bool open_fixed_destinations(struct engine *engine, GError **error)
{
    const struct ruleset *rules = engine->targets.job->rules;
    for (const struct rule *rule = rules->rules; rule < rules->rules + rules->rule_count; rule++)
        if (rule->enabled && !open_if_fixed(engine, rule->to, rule, error))
            return false;
    return open_if_fixed(engine, rules->unmatched, NULL, error);
}

struct engine *engine_new(const struct job *job, struct folder *folder, struct report *report,
                          GError **error)
{
    size_t *report_rules = g_new(size_t, job->rules->rule_count + 1);
    for (size_t i = 0; i < job->rules->rule_count; i++)
        report_rules[i] = report_find_rule(report, job->rules->rules[i].name);
    size_t for_reducers = ruleset_needs(job->rules).reduces ? job->limits.memory / 4 * 3 : 0;

    struct engine *engine = g_new(struct engine, 1);
    engine->targets = (struct split_targets){
        .job = job,
        .sink = sink_new(job, folder, job->limits.memory - for_reducers, report),
        .reduction =
            ruleset_needs(job->rules).reduces ? reduction_new(job, for_reducers, report) : NULL,
        .report = report,
        .report_rules = report_rules,
    };
    engine->plan = plan_new(job, false);
    engine->pipeline = pipeline_new(engine->plan, &splitter_steps, &engine->targets, report);
    if (!open_fixed_destinations(engine, error))
        g_clear_pointer(&engine, engine_free);
    return engine;
}

void engine_free(struct engine *engine)
{
    if (!engine)
        return;
    pipeline_free(engine->pipeline);
    plan_free(engine->plan);
    reduction_free(engine->targets.reduction);
    sink_free(engine->targets.sink);
    g_free((size_t *)engine->targets.report_rules);
    g_free(engine);
}

bool engine_pump(struct engine *engine, struct block_source *source, GError **error)
{
    return pipeline_run(engine->pipeline, source, error);
}

static bool pump_inputs(struct engine *engine, const struct job *job, GError **error)
{
    struct block_source *source = sequence_new(job, true, engine->targets.report);
    bool pumped = engine_pump(engine, source, error);
    block_source_free(source);
    return pumped;
}

static bool gather_related(struct engine *engine, const struct job *job, GError **error)
{
    struct block_source *source = sequence_new(job, false, NULL);
    bool gathered = plan_gather_related(engine->plan, source, error);
    block_source_free(source);
    return gathered;
}

/* This waits for a pipe's first bytes, so it comes after the checks of the outputs. */
static bool open_pipes(const struct job *job, struct folder *folder, GError **error)
{
    bool opened = inputs_open_pipes(job, WAIT_FOR_PIPE, error);
    if (folder)
        folder_protect(folder, job->inputs);
    return opened;
}

/* Reads the inputs twice if a rule has `related`. */
static bool read_inputs(struct engine *engine, GError **error)
{
    struct job job = *engine->targets.job;
    g_autoptr(GPtrArray) inputs = inputs_hold(&job, engine->targets.report, error);
    if (!inputs)
        return false;
    job.inputs = inputs;
    bool relates = ruleset_needs(job.rules).relates;
    return (!relates || gather_related(engine, &job, error)) && pump_inputs(engine, &job, error);
}

bool engine_finish(struct engine *engine, GError **error)
{
    const struct split_targets *targets = &engine->targets;
    return (!targets->reduction ||
            results_write(targets->job, targets->reduction, targets->sink, error)) &&
           sink_finish(targets->sink, error);
}

struct sink *engine_sink(struct engine *engine)
{
    return engine->targets.sink;
}

struct reduction *engine_reduction(struct engine *engine)
{
    return engine->targets.reduction;
}

struct report *engine_split(const struct job *job, GError **error)
{
    if (!job_check(job, RUN_BATCH, error))
        return NULL;
    struct folder *folder = job->output.dry_run ? NULL : folder_open(job, error);
    if (!folder && !job->output.dry_run)
        return NULL;
    struct report *report = report_new();
    report->readers = readers_of_inputs(job->inputs);
    struct engine *engine = engine_new(job, folder, report, error);
    bool done = engine && open_pipes(job, folder, error);
    report_left_out(report, job->left_out);
    done = done && read_inputs(engine, error) && engine_finish(engine, error) &&
           job_goes_on(job, error);
    engine_free(engine);
    if (done)
        report_conclude(report, job->rules);
    if (!done || (folder && !folder_publish(folder, report, error)))
        g_clear_pointer(&report, report_free);
    folder_free(folder);
    return report;
}
