#include "core/input/lookahead.h"

#include "core/base/os.h"
#include "core/input/cutter.h"
#include "core/input/decoders/backlog.h"

#include <pthread.h>

enum {
    MAX_INPUTS = 16,
    DESCRIPTORS_DIVISOR = 32, /* each input takes two, so together a sixteenth of the limit */
    /* Of --memory. The default then has room for two decoders of xz -6, and stays below 64 MB. */
    DECODERS_DIVISOR = 12,
    TEXT_DIVISOR = 64,
    TMPFS_DIVISOR = 2,
};

struct later_input {
    size_t index;
    bool is_busy;          /* a worker is decoding it, and owns the rest */
    size_t decoder_memory; /* 0 once nothing more is to be decoded */
    int fd;
    struct stat status;    /* when it was opened */
    struct stream *stream; /* NULL before the first piece, and once it has been given up */
    struct backlog *backlog;
};

struct lookahead {
    const struct job *job;
    size_t max_inputs, max_decoder_memory;
    struct backlog_budget *budget;

    pthread_mutex_t lock;
    pthread_cond_t piece_done;
    GQueue inputs;     /* struct later_input, in order */
    size_t next_index; /* the inputs before it have been begun, taken or passed over */
    size_t decoder_memory;
};

/* The first input from index on that can be decoded ahead, or the number of inputs. */
static size_t find_compressed(const struct job *job, size_t index)
{
    for (; index < job->inputs->len; index++) {
        const struct input *input = job->inputs->pdata[index];
        if (input->decoder_memory && input->decoder_memory <= job->limits.memory / DECODERS_DIVISOR)
            break;
    }
    return index;
}

struct lookahead *lookahead_new(const struct job *job)
{
    size_t memory = job->limits.memory, first = find_compressed(job, 1);
    if (job->limits.threads < 2 || first >= job->inputs->len ||
        cutter_block_size(job) > memory / TEXT_DIVISOR)
        return NULL;
    /* What a mask will hide must not reach a disk. */
    size_t max_on_tmpfs = job->rules->mask_count ? 0 : memory / TMPFS_DIVISOR;
    struct lookahead *lookahead = g_new(struct lookahead, 1);
    *lookahead = (struct lookahead){
        .job = job,
        .max_inputs = MIN(os_descriptor_limit() / DESCRIPTORS_DIVISOR, MAX_INPUTS),
        .max_decoder_memory = memory / DECODERS_DIVISOR,
        .budget = backlog_budget_new(memory / TEXT_DIVISOR, max_on_tmpfs),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .piece_done = PTHREAD_COND_INITIALIZER,
        .next_index = first,
    };
    return lookahead;
}

static void give_up(struct later_input *later)
{
    g_clear_pointer(&later->stream, stream_free);
    g_clear_pointer(&later->backlog, backlog_free);
}

static void later_input_free(void *element)
{
    struct later_input *later = element;
    give_up(later);
    if (later->fd >= 0)
        os_close(later->fd);
    g_free(later);
}

void lookahead_free(struct lookahead *lookahead)
{
    if (!lookahead)
        return;
    g_queue_clear_full(&lookahead->inputs, later_input_free);
    backlog_budget_free(lookahead->budget);
    g_free(lookahead);
}

static struct later_input *add_input(struct lookahead *lookahead)
{
    const GPtrArray *inputs = lookahead->job->inputs;
    size_t index = lookahead->next_index;
    if (index == inputs->len || lookahead->inputs.length == lookahead->max_inputs)
        return NULL;
    size_t memory = ((const struct input *)inputs->pdata[index])->decoder_memory;
    if (lookahead->decoder_memory + memory > lookahead->max_decoder_memory)
        return NULL;
    struct later_input *later = g_new(struct later_input, 1);
    *later = (struct later_input){ .index = index, .decoder_memory = memory, .fd = -1 };
    g_queue_push_tail(&lookahead->inputs, later);
    lookahead->decoder_memory += memory;
    lookahead->next_index = find_compressed(lookahead->job, index + 1);
    return later;
}

/* The earliest input that is unfinished and has no worker. */
static struct later_input *choose_input(struct lookahead *lookahead)
{
    /* A later member of a file may need more memory than its first, which the listing saw. */
    if (lookahead->decoder_memory > lookahead->max_decoder_memory ||
        !backlog_budget_has_room(lookahead->budget))
        return NULL;
    for (GList *link = lookahead->inputs.head; link; link = link->next) {
        struct later_input *later = link->data;
        if (!later->is_busy && later->decoder_memory)
            return later;
    }
    return add_input(lookahead);
}

static bool open_input(const struct lookahead *lookahead, struct later_input *later)
{
    const struct input *input = lookahead->job->inputs->pdata[later->index];
    later->fd = input_open(input, NULL);
    if (later->fd < 0 || fstat(later->fd, &later->status) < 0)
        return false;
    struct stream_options options = stream_options_for(lookahead->job);
    later->stream = stream_new(input, later->fd, &options);
    later->backlog = backlog_new(lookahead->budget);
    return true;
}

/* Returns the new value of later->decoder_memory. */
static size_t decode_piece(const struct lookahead *lookahead, struct later_input *later)
{
    /* The size of the first read decides near which byte a message will place any damage. */
    size_t size = later->stream ? BACKLOG_PIECE_SIZE : cutter_block_size(lookahead->job);
    if (!later->stream && !open_input(lookahead, later))
        return 0;
    g_autofree char *text = g_malloc(size);
    int64_t start = g_get_monotonic_time();
    ssize_t got = stream_read(later->stream, text, size, true, NULL);
    if (got > 0 && !stream_is_plain(later->stream)) {
        backlog_add(later->backlog, (struct bytes){ text, got }, g_get_monotonic_time() - start);
        return MAX(stream_decoder_memory(later->stream), 1);
    }
    if (got != STREAM_END)
        give_up(later);
    return 0;
}

bool lookahead_work(struct lookahead *lookahead)
{
    pthread_mutex_lock(&lookahead->lock);
    struct later_input *later = job_goes_on(lookahead->job, NULL) ? choose_input(lookahead) : NULL;
    if (later)
        later->is_busy = true;
    pthread_mutex_unlock(&lookahead->lock);
    if (!later)
        return false;

    size_t memory = decode_piece(lookahead, later);

    pthread_mutex_lock(&lookahead->lock);
    lookahead->decoder_memory += memory - later->decoder_memory;
    later->decoder_memory = memory;
    later->is_busy = false;
    pthread_cond_signal(&lookahead->piece_done);
    pthread_mutex_unlock(&lookahead->lock);
    return true;
}

static bool is_unchanged(const struct stat *then, int fd)
{
    struct stat now;
    return fstat(fd, &now) == 0 && now.st_dev == then->st_dev && now.st_ino == then->st_ino &&
           now.st_size == then->st_size && now.st_ctim.tv_sec == then->st_ctim.tv_sec &&
           now.st_ctim.tv_nsec == then->st_ctim.tv_nsec;
}

struct stream *lookahead_take(struct lookahead *lookahead, size_t index, int fd)
{
    pthread_mutex_lock(&lookahead->lock);
    if (lookahead->next_index == index)
        lookahead->next_index = find_compressed(lookahead->job, index + 1);
    struct later_input *later = g_queue_peek_head(&lookahead->inputs);
    later = later && later->index == index ? g_queue_pop_head(&lookahead->inputs) : NULL;
    while (later && later->is_busy)
        pthread_cond_wait(&lookahead->piece_done, &lookahead->lock);
    lookahead->decoder_memory -= later ? later->decoder_memory : 0;
    pthread_mutex_unlock(&lookahead->lock);
    if (!later)
        return NULL;

    struct stream *stream = NULL;
    if (later->stream && fd >= 0 && is_unchanged(&later->status, fd)) {
        stream = g_steal_pointer(&later->stream);
        stream_put_back(stream, g_steal_pointer(&later->backlog), fd);
    }
    later_input_free(later);
    return stream;
}
