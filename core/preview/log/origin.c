#include "core/preview/log/origin.h"

#include "core/base/descriptor.h"
#include "core/input/decoders/decoder.h"
#include "core/input/decoders/stream.h"

#include <sys/stat.h>

/* As under --follow, a record is taken to be whole after a second of silence. */
enum { SETTLING_MICROSECONDS = G_USEC_PER_SEC };

static bool stat_file(const struct origin *origin, struct stat *status)
{
    const struct input *input = origin->file->input;
    return (input->fd >= 0 ? fstat(input->fd, status) : stat(input->name, status)) == 0;
}

static void remember_head(struct origin *origin)
{
    ssize_t got = part_read(origin->file, origin->head, sizeof origin->head, 0);
    origin->head_size = MAX(got, 0);
}

/* Keeps the file open if it can, so that it stays readable after a rename or removal. */
static void open_file(struct origin *origin, const struct input *input, bool growing)
{
    origin->is_growing = growing;
    origin->is_settled = !growing;
    origin->grew_after_settling = origin->is_judged = false;
    g_clear_error(&origin->refusal);
    origin->grew_at = g_get_monotonic_time();

    GError *error = NULL;
    int fd = input_open(input, &error);
    origin->stage = fd < 0 ? STAGE_COPIED : STAGE_UNSEEN;
    origin->is_gone |= fd < 0;
    errand_tell_error(origin->errand, &error);
    if (fd >= 0 && input->fd < 0 && !part_may_keep(fd)) {
        os_close(fd);
        fd = -1;
    }
    origin->file = part_new(input, fd);

    struct stat status = { 0 };
    origin->size = origin->stage == STAGE_UNSEEN && stat_file(origin, &status) ? status.st_size : 0;
    /* Since the listing, a rotation may have given the name to another file. */
    if (input->fd < 0 && origin->size > 0) {
        origin->file->input->device = status.st_dev;
        origin->file->input->inode = status.st_ino;
    }
    origin->file->input->size = origin->is_growing ? 0 : origin->size;
    remember_head(origin);
}

struct origin *origin_new(struct errand *errand, const struct input *input, struct pipe_copy *pipe)
{
    struct origin *origin = g_new0(struct origin, 1);
    origin->errand = errand;
    origin->pipe = pipe;
    origin->is_gone = input->fd >= 0;
    open_file(origin, input, pipe && pipe->is_open);
    return origin;
}

static void drop_text(struct origin *origin)
{
    g_clear_pointer(&origin->spool, spool_free);
    shared_unref(origin->text.part);
    origin->text = (struct spool_state){ 0 };
    origin->is_idle = false;
    g_clear_error(&origin->spool_error);
    g_clear_pointer(&origin->handover, handover_free);
}

void origin_free(struct origin *origin)
{
    drop_text(origin);
    g_clear_error(&origin->refusal);
    shared_unref(origin->file);
    g_free(origin);
}

static enum origin_change read_anew(struct origin *origin, bool growing)
{
    drop_text(origin);
    struct part *old = origin->file;
    open_file(origin, old->input, growing);
    shared_unref(old);
    return ORIGIN_REWRITTEN;
}

enum origin_change origin_continue(struct origin *origin, struct origin *earlier,
                                   const struct job *job)
{
    origin->earlier = earlier;
    origin->file->input->continues_family = earlier != NULL;
    if (!earlier)
        return ORIGIN_SAME;
    earlier->has_successor = true;
    /* Its spool may already show a partial line that the successor will finish. */
    if (!earlier->text.part || !spool_forms_records(job))
        return ORIGIN_SAME;
    read_anew(earlier, false);
    origin_judge(earlier, job);
    origin_sniff(earlier, job);
    return ORIGIN_REWRITTEN;
}

static bool has_another_head(const struct origin *origin)
{
    char head[ORIGIN_HEAD_SIZE];
    ssize_t got = part_read(origin->file, head, origin->head_size, 0);
    return got >= 0 && !bytes_equal((struct bytes){ head, got },
                                    (struct bytes){ origin->head, origin->head_size });
}

static void notice_if_gone(struct origin *origin, bool following)
{
    const struct input *input = origin->file->input;
    if (origin->is_gone || input->fd < 0 || is_still_at(input->fd, input->name))
        return;
    origin->is_gone = true;
    if (following)
        errand_tell(origin->errand, "%s was rotated or removed", input->name);
    else
        errand_tell(origin->errand, "%s was moved or removed; this is still what it held",
                    input->name);
}

static enum origin_change grow(struct origin *origin, uint64_t size)
{
    if (origin->stage == STAGE_COPIED && !origin->is_growing)
        return read_anew(origin, true);
    if (origin->stage == STAGE_COPYING && !origin->is_growing)
        return ORIGIN_SAME;
    origin->grew_after_settling |= origin->is_settled && origin->size > 0;
    origin->size = size;
    origin->grew_at = g_get_monotonic_time();
    origin->is_settled = origin->is_idle = false;
    if (origin->head_size < sizeof origin->head)
        remember_head(origin);
    return ORIGIN_CHANGED;
}

static enum origin_change settle(struct origin *origin)
{
    if (origin->is_settled || g_get_monotonic_time() - origin->grew_at < SETTLING_MICROSECONDS)
        return ORIGIN_SAME;
    origin->is_settled = true;
    origin->is_idle = false;
    if (origin->spool && origin->is_growing)
        spool_release_records(origin->spool);
    return ORIGIN_CHANGED;
}

/* Reads the copy again if a pause may have split a record: a run sees no pauses, and the preview
 * must agree with it. */
static enum origin_change end_pipe(struct origin *origin)
{
    if (origin->refusal)
        return read_anew(origin, false);
    origin->is_growing = origin->is_idle = origin->is_judged = false;
    origin->is_settled = true;
    if (!origin->grew_after_settling) {
        if (origin->spool)
            spool_stop_growing(origin->spool);
        return ORIGIN_CHANGED;
    }
    return origin->stage == STAGE_IN_PLACE ? ORIGIN_REWRITTEN : read_anew(origin, false);
}

enum origin_change origin_watch(struct origin *origin, bool following)
{
    /* Test this before reading the size, so that the size of an ended pipe is final. */
    bool has_ended = origin_is_open_pipe(origin) && !origin->pipe->is_open;
    struct stat status;
    if ((origin->is_gone && origin->file->input->fd < 0) || !stat_file(origin, &status))
        return ORIGIN_SAME;
    uint64_t size = status.st_size;
    notice_if_gone(origin, following);
    if (size < origin->size || (size > origin->size && has_another_head(origin))) {
        errand_tell(origin->errand, "%s was truncated; this is what it holds now",
                    origin->file->input->name);
        return read_anew(origin, following);
    }

    bool grows = size > origin->size && (following || origin->pipe);
    enum origin_change change = grows ? grow(origin, size) : settle(origin);
    return has_ended ? end_pipe(origin) : change;
}

enum origin_change origin_judge(struct origin *origin, const struct job *job)
{
    if (origin->is_judged || origin->size == 0)
        return ORIGIN_SAME;
    origin->is_judged = true;
    struct job cancellable = *job;
    cancellable.progress = errand_progress(origin->errand);
    g_autoptr(GError) error = NULL;
    if (stream_check_text(&cancellable, origin->file->input, &error) ||
        !stream_refused_encoding(error))
        return ORIGIN_SAME;
    drop_text(origin);
    origin->refusal = g_steal_pointer(&error);
    origin->stage = STAGE_COPIED;
    return ORIGIN_REWRITTEN;
}

/* Chooses the stage from the file's first bytes: plain text is read in place, the rest is
 * spooled. */
static enum origin_stage read_start(const struct origin *origin, const struct job *job)
{
    const struct input *input = origin->file->input;
    int fd = input_open(input, NULL);
    if (fd < 0)
        return STAGE_QUEUED;
    struct stream_options options = { .max_record = job->max_record,
                                      .growing = origin->is_growing };
    struct stream *stream = stream_new(input, fd, &options);
    char first;
    ssize_t got = stream_read(stream, &first, 1, true, NULL);
    bool is_plain = got > 0 && stream_is_plain(stream);
    stream_free(stream);
    os_close(fd);
    return got == STREAM_IDLE ? STAGE_UNSEEN : is_plain ? STAGE_IN_PLACE : STAGE_QUEUED;
}

void origin_sniff(struct origin *origin, const struct job *job)
{
    /* An empty generation still has to pass on, or finish, the partial lines that it inherits. */
    bool inherits_lines = origin->earlier && spool_forms_records(job);
    if (origin->stage == STAGE_UNSEEN && (origin->size > 0 || inherits_lines))
        origin->stage = job->rules->encoding || spool_forms_records(job) ? STAGE_QUEUED
                                                                         : read_start(origin, job);
}

bool origin_is_packed(const struct origin *origin)
{
    bool undecided = false;
    return decoder_for((struct bytes){ origin->head, origin->head_size }, &undecided) || undecided;
}

static void start_spool(struct origin *origin, const struct job *job)
{
    GPtrArray *own = g_ptr_array_new();
    g_ptr_array_add(own, origin->file->input);
    struct job copying = *job;
    copying.inputs = job->merge ? job->inputs : own;
    struct feed_options options = { .growing = origin->is_growing,
                                    .without_context = true,
                                    .inherited = origin->earlier ? origin->earlier->handover : NULL,
                                    .has_successor = origin->has_successor };
    origin->spool = spool_new(&copying, &options, &origin->spool_error);
    g_ptr_array_unref(own);
    origin->stage = origin->spool ? STAGE_COPYING : STAGE_COPIED;
    if (origin->spool)
        origin->text.part = shared_ref(spool_state(origin->spool).part);
}

bool origin_copy(struct origin *origin, const struct job *job)
{
    if (!origin_is_loading(origin))
        return false;
    if (origin->stage == STAGE_QUEUED) {
        start_spool(origin, job);
        return true;
    }
    enum read_status status = spool_step(origin->spool, origin->errand, &origin->spool_error);
    origin->text = spool_state(origin->spool);
    origin->is_idle = status == READ_IDLE;
    if (status != READ_BLOCK && origin->has_successor) {
        handover_free(origin->handover);
        origin->handover = spool_handover(origin->spool);
    }
    if (status == READ_END || status == READ_FAILED) {
        g_clear_pointer(&origin->spool, spool_free);
        origin->stage = STAGE_COPIED;
    }
    return true;
}

bool origin_is_loading(const struct origin *origin)
{
    return origin->stage == STAGE_QUEUED || (origin->stage == STAGE_COPYING && !origin->is_idle);
}

bool origin_is_open_pipe(const struct origin *origin)
{
    return origin->pipe && origin->is_growing;
}

void origin_add_to(const struct origin *origin, struct log *log)
{
    const struct spool_state *text = &origin->text;
    struct extent *extent =
        text->part ? log_add(log, text->part, text->size)
                   : log_add(log, origin->file, origin->stage == STAGE_IN_PLACE ? origin->size : 0);
    extent->mark_count = text->mark_count;
    extent->unsettled = !origin->is_settled || origin_is_loading(origin);
    extent->loading = origin_is_loading(origin) || (origin->stage == STAGE_UNSEEN && origin->size);
    if (origin->earlier) {
        extent->earlier = &log->extents[origin->earlier->index];
        extent->awaits_earlier = extent->earlier->loading || extent->earlier->awaits_earlier;
    }
    log->unsettled |= extent->unsettled;
    log->loading |= origin_is_loading(origin);
    log->pipe_open |= origin_is_open_pipe(origin);
    g_ptr_array_add(log->files, shared_ref(origin->file));
    if (origin->refusal && log->refused_count++ == 0)
        log->refusal = g_strdup(origin->refusal->message);
    if (!log->shortfall && origin->pipe)
        log->shortfall = g_strdup(origin->pipe->failure);
    if (!log->shortfall && origin->spool_error)
        log->shortfall = g_strdup(origin->spool_error->message);
}
