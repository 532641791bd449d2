#include "core/input/decoders/stage.h"

#include <inttypes.h>
#include <malloc.h>
#include <pthread.h>

enum { READ_SIZE = 256 << 10, MAX_PER_CALL = 1 << 30 };
enum { MAX_HEAP_ALLOCATION = 3 << 19 }; /* above a block's buffer */

enum phase { IN_MEMBER, BETWEEN_MEMBERS, ENDED, FAILED };

struct stage {
    struct source *source;
    struct stage *below;
    const struct decoder *decoder;
    void *state; /* NULL once the stage has ended */
    enum phase phase;
    bool starved; /* nothing can be done before more input comes */
    bool below_failed;

    GString *window; /* bytes from below; work.in is the part not yet decoded */
    uint64_t window_offset;
    struct decoding work;
    size_t pieces_given;
};

/* Left to itself, malloc would keep a freed dictionary for each thread that has made a decoder. */
static void keep_dictionaries_off_heap(void)
{
    mallopt(M_MMAP_THRESHOLD, MAX_HEAP_ALLOCATION);
    mallopt(M_TRIM_THRESHOLD, 2 * MAX_HEAP_ALLOCATION);
}

struct stage *stage_new(struct source *source, struct stage *below, const struct decoder *decoder,
                        struct bytes head)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, keep_dictionaries_off_heap);
    struct stage *stage = g_new(struct stage, 1);
    *stage = (struct stage){
        .source = source,
        .below = below,
        .decoder = decoder,
        .state = decoder->new (&source->options),
        .window = g_string_new_len(head.data, (gssize)head.len),
    };
    stage->work = (struct decoding){ .in = bytes_in(stage->window), .pieces = g_string_new(NULL) };
    return stage;
}

void stage_free(struct stage *stage)
{
    if (!stage)
        return;
    stage_free(stage->below);
    g_clear_pointer(&stage->state, stage->decoder->free);
    g_string_free(stage->window, true);
    g_string_free(stage->work.pieces, true);
    g_free(stage->work.reason);
    g_free(stage);
}

const struct decoder *stage_decoder(const struct stage *stage)
{
    return stage->decoder;
}

uint64_t stage_unconverted(const struct stage *stage)
{
    return stage->work.unconverted;
}

size_t stage_memory(const struct stage *stage)
{
    if (!stage)
        return 0;
    bool tells = stage->state && stage->decoder->memory;
    return READ_SIZE + stage->work.pieces->allocated_len +
           (tells ? stage->decoder->memory(stage->state) : 0) + stage_memory(stage->below);
}

static uint64_t position(const struct stage *stage)
{
    return stage->window_offset + stage->window->len - stage->work.in.len;
}

/* Adds to the input. False if there is nothing for now. */
static bool refill(struct stage *stage)
{
    GString *window = stage->window;
    size_t kept = stage->work.in.len;
    stage->window_offset = position(stage);
    g_string_erase(window, 0, (gssize)(window->len - kept));
    g_string_set_size(window, kept + READ_SIZE);
    ssize_t got = stage_read(stage->source, stage->below, window->str + kept, READ_SIZE);
    g_string_set_size(window, kept + MAX(got, 0));

    stage->work.in = bytes_in(window);
    stage->below_failed = got == STREAM_FAILED;
    stage->work.in_ended = got == STREAM_END || got == STREAM_FAILED;
    stage->starved = got == STREAM_IDLE;
    return !stage->starved;
}

static void begin_member(struct stage *stage)
{
    struct decoding *work = &stage->work;
    while (work->in.len && work->in.data[0] == '\0')
        decoding_advance(work, 1, 0);

    bool undecided;
    const struct decoder *next = decoder_for(work->in, &undecided);
    if (next) {
        if (next != stage->decoder) {
            stage->decoder->free(stage->state);
            stage->decoder = next;
            stage->state = next->new (&stage->source->options);
        }
        stage->phase = IN_MEMBER;
    } else if (undecided && !work->in_ended) {
        stage->starved = true;
    } else if (!work->in.len) {
        stage->phase = stage->below_failed ? FAILED : ENDED;
        /* A stream that was decoded ahead may wait long for its reader. */
        g_clear_pointer(&stage->state, stage->decoder->free);
        g_string_free(stage->window, true);
        stage->window = g_string_new(NULL);
    } else {
        stage->phase = FAILED;
        source_fail(stage->source,
                    "the %s data ends at byte %" PRIu64 ", and what follows it was not read",
                    stage->decoder->name, position(stage));
    }
}

static void decode(struct stage *stage)
{
    struct decoding *work = &stage->work;
    const char *name = stage->decoder->name;
    size_t had = work->in.len, room = work->room;
    enum decode_status status = stage->decoder->decode(stage->state, work);
    bool stuck = work->in.len == had && work->room == room && !work->pieces->len;

    if (status == DECODE_END) {
        stage->phase = BETWEEN_MEMBERS;
    } else if (status == DECODE_MORE && !(stuck && work->in_ended)) {
        stage->starved = stuck;
    } else {
        stage->phase = FAILED;
        if (status == DECODE_REFUSED)
            source_fail(stage->source, "%s", work->reason);
        else if (status == DECODE_DAMAGED)
            source_fail(stage->source,
                        "the %s data is damaged (%s); reading stopped near byte %" PRIu64, name,
                        work->reason ? work->reason : "it cannot be decoded", position(stage));
        else
            source_fail(stage->source,
                        "the %s" DATA_IS_TRUNCATED "%" PRIu64 "; what comes before was read", name,
                        position(stage) + work->in.len);
    }
}

static void give_pieces(struct stage *stage)
{
    struct decoding *work = &stage->work;
    size_t len = MIN(work->room, work->pieces->len - stage->pieces_given);
    memcpy(work->out, work->pieces->str + stage->pieces_given, len);
    decoding_advance(work, 0, len);
    stage->pieces_given += len;
    if (stage->pieces_given == work->pieces->len) {
        buffer_clear(work->pieces);
        stage->pieces_given = 0;
    }
}

ssize_t stage_read(struct source *source, struct stage *stage, char *buffer, size_t size)
{
    size = MIN(size, MAX_PER_CALL);
    if (!stage)
        return source_read(source, buffer, size);

    struct decoding *work = &stage->work;
    work->out = buffer;
    work->room = size;
    while (work->room) {
        bool has_output = work->room < size;
        if (work->pieces->len) {
            give_pieces(stage);
        } else if (stage->phase == ENDED || stage->phase == FAILED) {
            if (has_output)
                break;
            return stage->phase == ENDED ? STREAM_END : STREAM_FAILED;
        } else if (stage->starved) {
            if (has_output && !source->input->is_regular)
                break; /* return the text now, because a read from a pipe may block */
            if (!refill(stage))
                return has_output ? work->out - buffer : STREAM_IDLE;
        } else if (stage->phase == BETWEEN_MEMBERS) {
            begin_member(stage);
        } else {
            decode(stage);
        }
    }
    return work->out - buffer;
}
