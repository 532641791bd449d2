/* The plan step, and the reading of what it stored. */
#include "core/cluster/schedule.h"

#include "core/base/os.h"
#include "core/engine/engine.h"
#include "core/job/input_readers.h"
#include "rules/base/error.h"

#include <sys/stat.h>
#include <unistd.h>

/* Name, {file}, {stem}, {path}, why it is unreadable, whether the plan could read it, its checksum,
 * size, mtime, continues a family. */
#define INPUT_TYPE "(ayayayayaybttxb)"
#define TIME_TYPE "(xiib)"
/* Digest of rules and options, zone, shares, readers, now, since, until, inputs, ranges, and what
 * the listing left out. */
#define PLAN_TYPE "(sayu(uu)" TIME_TYPE TIME_TYPE TIME_TYPE "a" INPUT_TYPE "a(tttt)a(ayu))"

/* Hashes the rules and options that the plan does not store, so that a step can check its own. */
static char *digest_of(const struct job *job, const struct cluster_step *step)
{
    g_autofree char *settings =
        g_strdup_printf("%d %d %d %d %d %zu %zu %s\n%s", job->output.existing, job->output.dry_run,
                        job->merge, job->since.known, job->until.known, job->limits.max_record,
                        job->limits.max_files, job->output.folder, step->rules_text);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, settings, -1);
}

/* The snapshot's checksum tells a file from another that has taken its name, since inode numbers
 * differ between machines. It also makes a later read fail if the file is rewritten. */
static bool take_snapshot(struct input *input)
{
    int fd = input->unreadable ? -1 : input_open(input, NULL);
    if (fd < 0)
        return false;
    bool is_taken = input_take_snapshot(input, fd);
    os_close(fd);
    return is_taken;
}

static GVariant *save_time(struct timestamp time)
{
    return g_variant_new(TIME_TYPE, time.seconds, time.nanoseconds, time.utc_offset, time.known);
}

static struct timestamp load_time(GVariant *saved)
{
    struct timestamp time;
    gboolean known;
    g_variant_get(saved, TIME_TYPE, &time.seconds, &time.nanoseconds, &time.utc_offset, &known);
    time.known = known;
    return time;
}

static GVariant *save_inputs(const GPtrArray *inputs)
{
    GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" INPUT_TYPE));
    for (size_t i = 0; i < inputs->len; i++) {
        struct input input = *(const struct input *)inputs->pdata[i];
        bool was_read = take_snapshot(&input);
        g_variant_builder_add(
            &list, "(^ay^ay^ay^ay^aybttxb)", input.name, input.names.file, input.names.stem,
            input.names.path, input.unreadable ? input.unreadable : "", was_read,
            input.snapshot.checksum, input.size, input.changed, input.continues_family);
    }
    return g_variant_builder_end(&list);
}

/* The caller frees the input. Of *planned, only is_taken and checksum are set. */
static struct input *load_input(const struct schedule *schedule, size_t index,
                                struct snapshot *planned)
{
    struct input *input = g_new(struct input, 1);
    *input = (struct input){ .fd = -1, .is_regular = true };
    gboolean was_read, continues_family;
    g_variant_get_child(schedule->inputs, index, "(^ay^ay^ay^ay^aybttxb)", &input->name,
                        &input->names.file, &input->names.stem, &input->names.path,
                        &input->unreadable, &was_read, &planned->checksum, &input->size,
                        &input->changed, &continues_family);
    planned->is_taken = was_read;
    input->continues_family = continues_family;
    if (!*input->unreadable)
        g_clear_pointer(&input->unreadable, g_free);
    return input;
}

static GVariant *save_left_out(const GPtrArray *left_out)
{
    GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayu)"));
    for (size_t i = 0; left_out && i < left_out->len; i++) {
        const struct left_out *entry = left_out->pdata[i];
        g_variant_builder_add(&list, "(^ayu)", entry->path, entry->reason);
    }
    return g_variant_builder_end(&list);
}

static GPtrArray *load_left_out(GVariantIter *saved)
{
    GPtrArray *left_out = left_out_list_new();
    const char *path;
    for (guint32 reason; g_variant_iter_next(saved, "(^&ayu)", &path, &reason);)
        left_out_add(left_out, path, reason);
    return left_out;
}

struct planning {
    const struct job *job;
    const struct cluster_step *step;
    const GArray *ranges;
    struct readers readers;
};

static GVariant *make_plan(void *context, const char *folder G_GNUC_UNUSED,
                           GError **error G_GNUC_UNUSED)
{
    const struct planning *planning = context;
    const struct job *job = planning->job;
    g_autofree char *digest = digest_of(job, planning->step);
    GTimeZone *local = time_zone_local();
    GVariant *fields[] = {
        g_variant_new_string(digest),
        g_variant_new_bytestring(g_time_zone_get_identifier(local)),
        g_variant_new_uint32(planning->step->shares),
        g_variant_new("(uu)", planning->readers.kind, planning->readers.group),
        save_time(job->now),
        save_time(job->since),
        save_time(job->until),
        save_inputs(job->inputs),
        g_variant_new_fixed_array(G_VARIANT_TYPE("(tttt)"), planning->ranges->data,
                                  planning->ranges->len, sizeof(struct range)),
        save_left_out(job->left_out),
    };
    return g_variant_new_tuple(fields, G_N_ELEMENTS(fields));
}

/* Opens the destinations without fields as one machine would, so that a refusal comes before the
 * work and not after it. */
static bool try_destinations(const struct job *job, GError **error)
{
    struct folder *folder = job->output.dry_run ? NULL : folder_open(job, error);
    if (!folder && !job->output.dry_run)
        return false;
    struct report *report = report_new();
    struct engine *engine = engine_new(job, folder, report, error);
    bool ok = engine != NULL;
    engine_free(engine);
    report_free(report);
    folder_free(folder);
    return ok;
}

static bool make_work_folder(const char *folder, GError **error)
{
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail_errno(error, ERROR_FAILED, "cannot make the work folder %s", folder);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    if (listing && g_dir_read_name(listing))
        return fail(error, ERROR_FAILED,
                    "the work folder %s is not empty: remove it, or give --work another", folder);
    return true;
}

static void list_steps(GString *list, enum step_kind kind, unsigned count)
{
    for (unsigned number = 0; number < count; number++) {
        g_autofree char *name = step_name(kind, number);
        g_string_append_printf(list, "%s\n", name);
    }
}

/* Parcels can hold text that is masked only later, such as the parameters of a statement, and the
 * plan has checksums of the inputs' own text. */
static struct readers readers_of_work(const struct job *job, struct readers of_inputs)
{
    return job->rules->mask_count ? OWNER_ONLY : of_inputs;
}

char *cluster_plan(const struct job *job, const struct cluster_step *step, GError **error)
{
    g_autoptr(GArray) ranges = ranges_divide(job, step->split_size, error);
    g_autofree char *id = g_uuid_string_random();
    g_autofree char *name = step_name(STEP_PLAN, 0);
    struct readers readers = readers_of_inputs(job->inputs);
    struct work work = { step->work_folder, id, job->output.sync, readers_of_work(job, readers) };
    if (!ranges || !try_destinations(job, error) || !make_work_folder(work.folder, error) ||
        !work_produce(&work, name, make_plan, &(struct planning){ job, step, ranges, readers },
                      error))
        return NULL;

    GString *list = g_string_new(NULL);
    list_steps(list, STEP_RANGE, ranges->len);
    list_steps(list, STEP_MERGE, step->shares);
    return g_string_free(list, FALSE);
}

/* The local zone of the planning machine stands in for that of this one. */
static bool adopt_zone(struct schedule *schedule, const char *zone, GError **error)
{
    if (schedule->job.rules->time.zone || !job_needs_time(&schedule->job))
        return true;
    schedule->zone = time_zone_new(zone);
    if (!schedule->zone)
        return fail(error, ERROR_FAILED,
                    "this machine does not know the plan's time zone %s; install tzdata", zone);
    memcpy(&schedule->zoned_rules, schedule->job.rules, sizeof schedule->zoned_rules);
    schedule->zoned_rules.time.zone = schedule->zone;
    schedule->job.rules = &schedule->zoned_rules;
    return true;
}

static bool load_plan(struct schedule *schedule, const struct cluster_step *step, GError **error)
{
    g_autofree char *name = step_name(STEP_PLAN, 0);
    g_autoptr(GVariant) plan = work_read(&schedule->work, name, PLAN_TYPE, error);
    if (!plan)
        return false;
    const char *planned_digest, *zone;
    g_autoptr(GVariant) now, since, until;
    g_autoptr(GVariantIter) left_out = NULL;
    g_variant_get(plan, "(&s^&ayu(uu)@r@r@r@a*@a*a(ayu))", &planned_digest, &zone,
                  &schedule->shares, &schedule->readers.kind, &schedule->readers.group, &now,
                  &since, &until, &schedule->inputs, &schedule->ranges, &left_out);
    schedule->job.left_out = load_left_out(left_out);

    g_autofree char *digest = digest_of(&schedule->job, step);
    if (!g_str_equal(digest, planned_digest))
        return fail(error, ERROR_USAGE,
                    "the plan in %s was made with other rules or options; give every step the same",
                    step->work_folder);
    schedule->work.readers = readers_of_work(&schedule->job, schedule->readers);
    schedule->range_count = g_variant_n_children(schedule->ranges);
    schedule->job.now = load_time(now);
    schedule->job.since = load_time(since);
    schedule->job.until = load_time(until);
    return adopt_zone(schedule, zone, error);
}

static bool has_step(const struct schedule *schedule, const struct cluster_step *step,
                     GError **error)
{
    unsigned count = step->kind == STEP_RANGE ? schedule->range_count : schedule->shares;
    g_autofree char *name = step_name(step->kind, step->number);
    return step->number < count ||
           fail(error, ERROR_USAGE, "the plan in %s has no step %s: it has %u, numbered from 0",
                step->work_folder, name, count);
}

struct schedule *schedule_read(const struct job *job, const struct cluster_step *step,
                               GError **error)
{
    struct schedule *schedule = g_new0(struct schedule, 1);
    schedule->work = (struct work){ .folder = step->work_folder, .sync = job->output.sync };
    schedule->job = *job;
    schedule->job.left_out = NULL;
    schedule->job.inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    if (load_plan(schedule, step, error) && has_step(schedule, step, error))
        return schedule;
    schedule_free(schedule);
    return NULL;
}

void schedule_free(struct schedule *schedule)
{
    if (!schedule)
        return;
    g_free(schedule->work.plan_id);
    g_ptr_array_unref(schedule->job.inputs);
    g_clear_pointer(&schedule->job.left_out, g_ptr_array_unref);
    g_clear_pointer(&schedule->zone, g_time_zone_unref);
    g_clear_pointer(&schedule->inputs, g_variant_unref);
    g_clear_pointer(&schedule->ranges, g_variant_unref);
    g_free(schedule);
}

struct range schedule_range(const struct schedule *schedule, unsigned number)
{
    struct range range;
    g_variant_get_child(schedule->ranges, number, "(tttt)", &range.first_input, &range.input_count,
                        &range.from, &range.until);
    return range;
}

static bool is_as_planned(struct input *input, uint64_t planned_checksum, GError **error)
{
    struct stat status;
    if (stat(input->name, &status) != 0 || access(input->name, R_OK) != 0)
        return fail_errno(error, ERROR_FAILED, "this machine cannot read the planned input %s",
                          input->name);
    input->device = status.st_dev;
    input->inode = status.st_ino;

    uint64_t size = status.st_size;
    if (take_snapshot(input) && input->snapshot.checksum == planned_checksum &&
        (size > input->size || (size == input->size && status.st_mtime == input->changed)))
        return true;
    return fail(error, ERROR_FAILED, "%s has changed since the plan was made; plan again",
                input->name);
}

struct input *schedule_input(const struct schedule *schedule, size_t index, GError **error)
{
    struct snapshot planned;
    struct input *input = load_input(schedule, index, &planned);
    /* What the plan could not read either is a damaged input, as on one machine. */
    if (planned.is_taken && !is_as_planned(input, planned.checksum, error))
        g_clear_pointer(&input, input_free);
    return input;
}

bool schedule_take_inputs(struct schedule *schedule, struct range range, GError **error)
{
    for (size_t i = 0; i < range.input_count; i++) {
        struct input *input = schedule_input(schedule, range.first_input + i, error);
        if (!input)
            return false;
        g_ptr_array_add(schedule->job.inputs, input);
    }
    return true;
}

void schedule_protect_inputs(struct schedule *schedule)
{
    for (size_t i = 0; i < g_variant_n_children(schedule->inputs); i++) {
        struct input *input = load_input(schedule, i, &(struct snapshot){ 0 });
        g_ptr_array_add(schedule->job.inputs, input);
        struct stat status;
        if (stat(input->name, &status) == 0) {
            input->device = status.st_dev;
            input->inode = status.st_ino;
        }
    }
}
