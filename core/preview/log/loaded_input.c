#include "core/preview/log/loaded_input.h"

#include "core/base/descriptor.h"
#include "core/input/decoders/decoder.h"
#include "core/input/decoders/stream.h"
#include "core/input/listing/choice.h"

#include <sys/stat.h>

/* As under --follow, a record is taken to be whole after a second of silence. */
enum { SETTLING_MICROSECONDS = G_USEC_PER_SEC };

static bool stat_file(const struct loaded_input *loaded_input, struct stat *status)
{
    const struct input *input = loaded_input->file->input;
    if (input->member_file) {
        *status = (struct stat){ .st_dev = input->device,
                                 .st_ino = input->inode,
                                 .st_size = (off_t)input->size };
        return true;
    }
    return (input->fd >= 0 ? fstat(input->fd, status) : stat(input->name, status)) == 0;
}

static void remember_head(struct loaded_input *loaded_input)
{
    ssize_t got = part_read(loaded_input->file, loaded_input->head, sizeof loaded_input->head, 0);
    loaded_input->head_size = MAX(got, 0);
}

/* Keeps the file open if it can, so that it stays readable after a rename or removal. */
static void open_file(struct loaded_input *loaded_input, const struct input *input, bool growing)
{
    loaded_input->is_growing = growing;
    loaded_input->is_settled = !growing;
    loaded_input->grew_after_settling = loaded_input->is_judged = false;
    g_clear_error(&loaded_input->refusal);
    loaded_input->grew_at = g_get_monotonic_time();

    GError *error = NULL;
    int fd = input_open(input, &error);
    loaded_input->stage = fd < 0 ? STAGE_COPIED : STAGE_UNSEEN;
    loaded_input->is_gone |= fd < 0;
    task_run_post_error(loaded_input->task_run, &error);
    if (input->damage)
        task_run_post(loaded_input->task_run, "%s: %s", input->name, input->damage);
    if (fd >= 0 && input->fd < 0 && (input->member_file || !part_may_keep(fd))) {
        os_close(fd);
        fd = -1;
    }
    loaded_input->file = part_new(input, fd);

    struct stat status = { 0 };
    loaded_input->size = loaded_input->stage == STAGE_UNSEEN && stat_file(loaded_input, &status)
                             ? status.st_size
                             : 0;
    /* Since the listing, a rotation may have given the name to another file. */
    if (input->fd < 0 && loaded_input->size > 0) {
        loaded_input->file->input->device = status.st_dev;
        loaded_input->file->input->inode = status.st_ino;
    }
    loaded_input->file->input->size = loaded_input->is_growing ? 0 : loaded_input->size;
    remember_head(loaded_input);
}

struct loaded_input *loaded_input_new(struct task_run *task_run, const struct input *input,
                                      struct pipe_copy *pipe)
{
    struct loaded_input *loaded_input = g_new0(struct loaded_input, 1);
    loaded_input->task_run = task_run;
    loaded_input->pipe = pipe;
    loaded_input->is_gone = input->fd >= 0;
    open_file(loaded_input, input, pipe && pipe->is_open);
    return loaded_input;
}

static void drop_text(struct loaded_input *loaded_input)
{
    g_clear_pointer(&loaded_input->spool, spool_free);
    shared_unref(loaded_input->text.part);
    loaded_input->text = (struct spool_state){ 0 };
    loaded_input->is_idle = false;
    g_clear_error(&loaded_input->spool_error);
    g_clear_pointer(&loaded_input->handover, handover_free);
}

void loaded_input_free(struct loaded_input *loaded_input)
{
    drop_text(loaded_input);
    g_clear_error(&loaded_input->refusal);
    shared_unref(loaded_input->file);
    g_free(loaded_input);
}

static enum loaded_input_change read_anew(struct loaded_input *loaded_input, bool growing)
{
    drop_text(loaded_input);
    struct part *old = loaded_input->file;
    open_file(loaded_input, old->input, growing);
    shared_unref(old);
    return LOADED_INPUT_REWRITTEN;
}

enum loaded_input_change loaded_input_continue(struct loaded_input *loaded_input,
                                               struct loaded_input *earlier, const struct job *job)
{
    loaded_input->earlier = earlier;
    loaded_input->file->input->continues_family = earlier != NULL;
    if (!earlier)
        return LOADED_INPUT_SAME;
    earlier->has_successor = true;
    /* Its spool may already show a partial line that the successor will finish. */
    if (!earlier->text.part || !spool_forms_records(job))
        return LOADED_INPUT_SAME;
    read_anew(earlier, false);
    loaded_input_judge(earlier, job);
    loaded_input_classify(earlier, job);
    return LOADED_INPUT_REWRITTEN;
}

static bool has_another_head(const struct loaded_input *loaded_input)
{
    char head[LOADED_INPUT_HEAD_SIZE];
    ssize_t got = part_read(loaded_input->file, head, loaded_input->head_size, 0);
    return got >= 0 && !bytes_equal((struct bytes){ head, got },
                                    (struct bytes){ loaded_input->head, loaded_input->head_size });
}

static void notice_if_gone(struct loaded_input *loaded_input, bool following)
{
    const struct input *input = loaded_input->file->input;
    if (loaded_input->is_gone || input->fd < 0 || is_still_at(input->fd, input->name))
        return;
    loaded_input->is_gone = true;
    if (following)
        task_run_post(loaded_input->task_run, "%s was rotated or removed", input->name);
    else
        task_run_post(loaded_input->task_run, "%s was moved or removed; this is still what it held",
                      input->name);
}

static enum loaded_input_change grow(struct loaded_input *loaded_input, uint64_t size)
{
    if (loaded_input->stage == STAGE_COPIED && !loaded_input->is_growing)
        return read_anew(loaded_input, true);
    if (loaded_input->stage == STAGE_COPYING && !loaded_input->is_growing)
        return LOADED_INPUT_SAME;
    loaded_input->grew_after_settling |= loaded_input->is_settled && loaded_input->size > 0;
    loaded_input->size = size;
    loaded_input->grew_at = g_get_monotonic_time();
    loaded_input->is_settled = loaded_input->is_idle = false;
    if (loaded_input->head_size < sizeof loaded_input->head)
        remember_head(loaded_input);
    return LOADED_INPUT_CHANGED;
}

static enum loaded_input_change settle(struct loaded_input *loaded_input)
{
    if (loaded_input->is_settled ||
        g_get_monotonic_time() - loaded_input->grew_at < SETTLING_MICROSECONDS)
        return LOADED_INPUT_SAME;
    loaded_input->is_settled = true;
    loaded_input->is_idle = false;
    if (loaded_input->spool && loaded_input->is_growing)
        spool_release_records(loaded_input->spool);
    return LOADED_INPUT_CHANGED;
}

/* Reads the copy again if a pause may have split a record: a run sees no pauses, and the preview
 * must agree with it. */
static enum loaded_input_change end_pipe(struct loaded_input *loaded_input)
{
    if (loaded_input->refusal)
        return read_anew(loaded_input, false);
    loaded_input->is_growing = loaded_input->is_idle = loaded_input->is_judged = false;
    loaded_input->is_settled = true;
    if (!loaded_input->grew_after_settling) {
        if (loaded_input->spool)
            spool_stop_growing(loaded_input->spool);
        return LOADED_INPUT_CHANGED;
    }
    return loaded_input->stage == STAGE_IN_PLACE ? LOADED_INPUT_REWRITTEN
                                                 : read_anew(loaded_input, false);
}

enum loaded_input_change loaded_input_watch(struct loaded_input *loaded_input, bool following)
{
    /* Test this before reading the size, so that the size of an ended pipe is final. */
    bool has_ended = loaded_input_is_open_pipe(loaded_input) && !loaded_input->pipe->is_open;
    struct stat status;
    if ((loaded_input->is_gone && loaded_input->file->input->fd < 0) ||
        !stat_file(loaded_input, &status))
        return LOADED_INPUT_SAME;
    uint64_t size = status.st_size;
    notice_if_gone(loaded_input, following);
    if (size < loaded_input->size ||
        (size > loaded_input->size && has_another_head(loaded_input))) {
        task_run_post(loaded_input->task_run, "%s was truncated; this is what it holds now",
                      loaded_input->file->input->name);
        return read_anew(loaded_input, following);
    }

    bool grows = size > loaded_input->size && (following || loaded_input->pipe);
    enum loaded_input_change change = grows ? grow(loaded_input, size) : settle(loaded_input);
    return has_ended ? end_pipe(loaded_input) : change;
}

enum loaded_input_change loaded_input_judge(struct loaded_input *loaded_input,
                                            const struct job *job)
{
    if (loaded_input->is_judged || loaded_input->size == 0)
        return LOADED_INPUT_SAME;
    loaded_input->is_judged = true;
    struct job cancellable = *job;
    cancellable.progress = task_run_progress(loaded_input->task_run);
    g_autoptr(GError) error = NULL;
    if (stream_check_text(&cancellable, loaded_input->file->input, &error) ||
        !stream_refused_encoding(error))
        return LOADED_INPUT_SAME;
    drop_text(loaded_input);
    loaded_input->refusal = g_steal_pointer(&error);
    loaded_input->stage = STAGE_COPIED;
    return LOADED_INPUT_REWRITTEN;
}

/* Chooses the stage from the file's first bytes: plain text is read in place, the rest is
 * spooled. */
static enum loaded_input_stage read_start(const struct loaded_input *loaded_input,
                                          const struct job *job)
{
    const struct input *input = loaded_input->file->input;
    int fd = input_open(input, NULL);
    if (fd < 0)
        return STAGE_QUEUED;
    struct stream_options options = { .max_record = job->limits.max_record,
                                      .growing = loaded_input->is_growing };
    struct stream *stream = stream_new(input, fd, &options);
    char first;
    ssize_t got = stream_read(stream, &first, 1, true, NULL);
    bool is_plain = got > 0 && stream_is_plain(stream);
    stream_free(stream);
    os_close(fd);
    return got == STREAM_IDLE ? STAGE_UNSEEN : is_plain ? STAGE_IN_PLACE : STAGE_QUEUED;
}

void loaded_input_classify(struct loaded_input *loaded_input, const struct job *job)
{
    /* An empty generation still has to pass on, or finish, the partial lines that it inherits. */
    bool inherits_lines = loaded_input->earlier && spool_forms_records(job);
    if (loaded_input->stage == STAGE_UNSEEN && (loaded_input->size > 0 || inherits_lines))
        loaded_input->stage =
            input_encoding(job->rules, loaded_input->file->input) || spool_forms_records(job)
                ? STAGE_QUEUED
                : read_start(loaded_input, job);
}

bool loaded_input_is_packed(const struct loaded_input *loaded_input)
{
    bool undecided = false;
    return decoder_for((struct bytes){ loaded_input->head, loaded_input->head_size }, &undecided) ||
           undecided;
}

static void start_spool(struct loaded_input *loaded_input, const struct job *job)
{
    GPtrArray *own = g_ptr_array_new();
    g_ptr_array_add(own, loaded_input->file->input);
    struct job copying = *job;
    copying.inputs = job->merge ? job->inputs : own;
    struct feed_options options = { .growing = loaded_input->is_growing,
                                    .without_context = true,
                                    .inherited = loaded_input->earlier
                                                     ? loaded_input->earlier->handover
                                                     : NULL,
                                    .has_successor = loaded_input->has_successor };
    loaded_input->spool = spool_new(&copying, &options, &loaded_input->spool_error);
    g_ptr_array_unref(own);
    loaded_input->stage = loaded_input->spool ? STAGE_COPYING : STAGE_COPIED;
    if (loaded_input->spool)
        loaded_input->text.part = shared_ref(spool_state(loaded_input->spool).part);
}

bool loaded_input_copy(struct loaded_input *loaded_input, const struct job *job)
{
    if (!loaded_input_is_loading(loaded_input))
        return false;
    if (loaded_input->stage == STAGE_QUEUED) {
        start_spool(loaded_input, job);
        return true;
    }
    enum read_status status =
        spool_step(loaded_input->spool, loaded_input->task_run, &loaded_input->spool_error);
    loaded_input->text = spool_state(loaded_input->spool);
    loaded_input->is_idle = status == READ_IDLE;
    if (status != READ_BLOCK && loaded_input->has_successor) {
        handover_free(loaded_input->handover);
        loaded_input->handover = spool_handover(loaded_input->spool);
    }
    if (status == READ_END || status == READ_FAILED) {
        g_clear_pointer(&loaded_input->spool, spool_free);
        loaded_input->stage = STAGE_COPIED;
    }
    return true;
}

bool loaded_input_is_loading(const struct loaded_input *loaded_input)
{
    return loaded_input->stage == STAGE_QUEUED ||
           (loaded_input->stage == STAGE_COPYING && !loaded_input->is_idle);
}

bool loaded_input_is_open_pipe(const struct loaded_input *loaded_input)
{
    return loaded_input->pipe && loaded_input->is_growing;
}

void loaded_input_add_to(const struct loaded_input *loaded_input, struct log *log)
{
    const struct spool_state *text = &loaded_input->text;
    struct extent *extent =
        text->part ? log_add(log, text->part, text->size)
                   : log_add(log, loaded_input->file,
                             loaded_input->stage == STAGE_IN_PLACE ? loaded_input->size : 0);
    extent->mark_count = text->mark_count;
    extent->unsettled = !loaded_input->is_settled || loaded_input_is_loading(loaded_input);
    extent->loading = loaded_input_is_loading(loaded_input) ||
                      (loaded_input->stage == STAGE_UNSEEN && loaded_input->size);
    if (loaded_input->earlier) {
        extent->earlier = &log->extents[loaded_input->earlier->index];
        extent->awaits_earlier = extent->earlier->loading || extent->earlier->awaits_earlier;
    }
    log->unsettled |= extent->unsettled;
    log->loading |= loaded_input_is_loading(loaded_input);
    log->pipe_open |= loaded_input_is_open_pipe(loaded_input);
    g_ptr_array_add(log->files, shared_ref(loaded_input->file));
    if (loaded_input->refusal && log->refused_count++ == 0)
        log->refusal = g_strdup(loaded_input->refusal->message);
    if (!log->shortfall && loaded_input->pipe)
        log->shortfall = g_strdup(loaded_input->pipe->failure);
    if (!log->shortfall && loaded_input->spool_error)
        log->shortfall = g_strdup(loaded_input->spool_error->message);
}
