#include "core/preview/export.h"

#include "core/engine/engine.h"
#include "core/input/sequence.h"
#include "core/job/policy.h"
#include "core/output/folder.h"
#include "core/preview/record_filter.h"

struct view_source {
    struct block_source base;
    const struct job *job;
    struct block_source *inputs;
    struct block block;
    struct scanner *scanner;
    struct record_filter record_filter;
    uint64_t withheld; /* records that cannot be judged or written, because a mask gave up */
};

static bool copy_passing(struct view_source *view, struct block *block, GError **error)
{
    scanner_load(view->scanner, &view->block);
    scanner_pass_clock(view->scanner);
    bool allows_runs = filter_ignores_runs(view->record_filter.filter);
    for (struct routed routed; scanner_next(view->scanner, allows_runs, &routed);) {
        if (!job_goes_on(view->job, error))
            return false;
        if (routed.is_context)
            continue;
        if (!routed.raw.len)
            view->withheld++;
        else if (record_filter_passes(&view->record_filter, view->scanner, &routed))
            block_add_record(block, routed.raw,
                             (struct mark){ .input = routed.input,
                                            .time = scanner_time(view->scanner, routed.first) });
    }
    block->input = view->block.input;
    return block_check(&view->block, error);
}

static enum read_status next_of_view(struct block_source *base, struct block *block, GError **error)
{
    struct view_source *view = (struct view_source *)base;
    struct progress *progress = view->job->progress;
    enum read_status status = READ_BLOCK;
    while (status == READ_BLOCK && !block->marks->len) {
        if (progress) /* a sparse view delivers few blocks */
            progress->bytes_done = progress->bytes_read;
        status = view->inputs->next(view->inputs, &view->block, error);
        if (status == READ_BLOCK && !copy_passing(view, block, error))
            status = READ_FAILED;
        block_reset(&view->block);
    }
    return status;
}

static bool gather_related(struct plan *plan, GError **error)
{
    struct block_source *source = sequence_new(plan_job(plan), false, NULL);
    bool gathered = plan_gather_related(plan, source, error);
    block_source_free(source);
    return gathered;
}

static bool pump_view(struct engine *engine, const struct job *given, struct filter filter,
                      struct report *report, GError **error)
{
    struct job job = *given;
    job.shows_times = true;
    bool relates = filter_needs_rules(filter) && ruleset_needs(job.rules).relates;
    for (guint i = 0; job.progress && i < job.inputs->len; i++)
        job.progress->bytes_total += ((struct input *)job.inputs->pdata[i])->size * (1 + relates);
    struct plan *plan = plan_new(&job, false);
    if (relates && !gather_related(plan, error)) {
        plan_free(plan);
        return false;
    }
    struct view_source view = { .base.next = next_of_view,
                                .job = &job,
                                .inputs = sequence_new(&job, true, report),
                                .scanner = scanner_new(plan) };
    block_init(&view.block);
    record_filter_init(&view.record_filter, filter, (struct search){ 0 });
    bool pumped = engine_pump(engine, &view.base, error);
    report_tally(report, TALLY_WITHHELD, view.withheld);
    record_filter_destroy(&view.record_filter);
    block_destroy(&view.block);
    scanner_free(view.scanner);
    block_source_free(view.inputs);
    plan_free(plan);
    return pumped;
}

struct text_source {
    struct block_source base;
    const char *text; /* what is left; each line ends in LF */
    const struct input *input;
};

static enum read_status next_of_text(struct block_source *base, struct block *block,
                                     GError **error G_GNUC_UNUSED)
{
    struct text_source *source = (struct text_source *)base;
    if (!*source->text)
        return READ_END;
    block->input = source->input;
    size_t len = strcspn(source->text, "\n") + 1;
    block_add_record(block, (struct bytes){ source->text, len },
                     (struct mark){ .input = source->input });
    source->text += len;
    return READ_BLOCK;
}

struct report *export_run(const struct job *job, const struct export *export, GError **error)
{
    struct job writing = *job;
    writing.rules = export->writer;
    writing.since = writing.until = (struct timestamp){ 0 };
    writing.output.leaves_marker = true;
    if (!job_check(&writing, RUN_BATCH, error))
        return NULL;
    struct folder *folder = job->output.dry_run ? NULL : folder_open(&writing, error);
    if (!folder && !job->output.dry_run)
        return NULL;
    struct report *report = report_new();
    struct engine *engine = engine_new(&writing, folder, report, error);
    struct text_source text = { .base.next = next_of_text,
                                .text = export->text,
                                .input = job->inputs->len ? job->inputs->pdata[0] : NULL };
    bool done = engine &&
                (export->text ? engine_pump(engine, &text.base, error)
                              : pump_view(engine, job, export->filter, report, error)) &&
                engine_finish(engine, error) && job_goes_on(job, error);
    engine_free(engine);
    if (done)
        report_conclude(report, writing.rules);
    if (!done || (folder && !folder_publish(folder, report, error)))
        g_clear_pointer(&report, report_free);
    folder_free(folder);
    return report;
}
