/* A range step is the engine with its sink and its reducers diverted into parcels. */
#include "core/cluster/schedule.h"
#include "core/engine/engine.h"
#include "core/input/feed.h"
#include "core/input/sequence.h"
#include "rules/base/error.h"

enum { BUFFER_SHARE = 16 }; /* parcels are buffered in one such part of the memory */

struct range_step {
    struct schedule *schedule;
    struct range range;
    struct handover *inherited; /* by its first input; may be NULL */
};

static bool send_lane(void *writer, const struct lane *lane, GError **error)
{
    const struct outlet *outlet = lane->outlet;
    struct parcel parcel = {
        .address = { outlet->path, outlet->rule, outlet->compressible, .reduces = false },
        .data = lane->data,
        .records = lane->records,
    };
    return parcel_write(writer, outlet, &parcel, error);
}

static bool send_state(void *writer, const struct reduced *state, GError **error)
{
    struct parcel parcel = {
        .address = { .path = state->group->path, .rule = state->group->rule, .reduces = true },
        .key = state->key,
        .data = state->value,
    };
    return parcel_write(writer, state->group, &parcel, error);
}

/* A generation may begin with the end of a record from the one before, which is in another range.
 * Sets *found to NULL if it does not. input is the one at index. */
static bool find_handover(const struct schedule *schedule, size_t index, const struct input *input,
                          struct handover **found, GError **error)
{
    *found = NULL;
    if (!index || !input->continues_family)
        return true;
    struct input *earlier = schedule_input(schedule, index - 1, error);
    if (!earlier)
        return false;
    struct handover *its_own = NULL;
    *found = handover_find(&schedule->job, earlier, NULL, input);
    bool ok = !*found || find_handover(schedule, index - 1, earlier, &its_own, error);
    if (its_own) {
        handover_free(*found);
        *found = handover_find(&schedule->job, earlier, its_own, input);
    }
    handover_free(its_own);
    input_free(earlier);
    return ok;
}

static struct block_source *open_range(const struct range_step *step, struct report *report,
                                       GError **error)
{
    const struct job *job = &step->schedule->job;
    if (!step->range.until)
        return sequence_new_after(job, step->inherited, report);
    const struct input *input = job->inputs->pdata[0];
    int fd = input_open(input, error);
    struct feed_options options = { .from = step->range.from,
                                    .until = step->range.until,
                                    .inherited = step->inherited };
    return fd < 0 ? NULL : feed_new(job, input, fd, &options, report);
}

/* Only a plain file is cut, so what goes wrong with a piece is a fault of this machine or a change
 * since the plan. It fails the step, which can then be tried again. */
static bool route_range(struct engine *engine, const struct range_step *step, struct report *report,
                        GError **error)
{
    struct block_source *source = open_range(step, report, error);
    bool ok = source && engine_pump(engine, source, error);
    block_source_free(source);
    if (error && g_error_matches(*error, LOGSPLIT_ERROR, ERROR_DAMAGED))
        (*error)->code = ERROR_FAILED;
    return ok;
}

static bool fill_parcels(const struct range_step *step, struct parcel_writer *writer,
                         struct report *report, GError **error)
{
    const struct job *job = &step->schedule->job;
    struct engine *engine = engine_new(job, NULL, report, error);
    if (!engine)
        return false;
    sink_divert(engine_sink(engine), send_lane, writer);
    struct reduction *reduction = engine_reduction(engine);
    bool ok = route_range(engine, step, report, error) &&
              (!reduction || reduction_export(reduction, send_state, writer, error)) &&
              parcel_writer_flush(writer, error);
    engine_free(engine);
    return ok;
}

static GVariant *attempt_range(void *context, const char *folder, GError **error)
{
    struct range_step *step = context;
    struct schedule *schedule = step->schedule;
    g_autofree char *path = g_build_filename(folder, RANGE_DATA, NULL);
    if (!schedule_take_inputs(schedule, step->range, error) ||
        (!step->range.from &&
         !find_handover(schedule, step->range.first_input, schedule->job.inputs->pdata[0],
                        &step->inherited, error)))
        return NULL;
    int fd = work_create(&schedule->work, path, error);
    if (fd < 0)
        return NULL;

    struct report *report = report_new();
    struct parcel_writer *writer =
        parcel_writer_new(fd, path, schedule->shares, schedule->job.limits.memory / BUFFER_SHARE);
    bool ok = fill_parcels(step, writer, report, error);
    GVariant *summary = NULL;
    if (work_close(&schedule->work, fd, path, ok, error))
        summary = g_variant_new("(@r@r)", totals_save(report), parcel_writer_list(writer));
    parcel_writer_free(writer);
    report_free(report);
    return summary;
}

bool cluster_range(const struct job *job, const struct cluster_step *step, GError **error)
{
    struct schedule *schedule = schedule_read(job, step, error);
    if (!schedule)
        return false;
    g_autofree char *name = step_name(STEP_RANGE, step->number);
    struct range_step range_step = { schedule, schedule_range(schedule, step->number), NULL };
    bool ok = work_produce(&schedule->work, name, attempt_range, &range_step, error);
    handover_free(range_step.inherited);
    schedule_free(schedule);
    return ok;
}
