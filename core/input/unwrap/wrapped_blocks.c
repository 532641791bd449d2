#include "core/input/unwrap/wrapped_blocks.h"

#include <pthread.h>

enum { MAX_SLOTS = 6, SLOTS_PER_THREAD = 2 };

struct slot {
    enum { SLOT_CUT, SLOT_BUSY, SLOT_UNWRAPPED } phase;
    struct block block;
    struct unwrapped_lines *lines; /* made when first needed */
    GError *damage;
};

struct wrapped_blocks {
    const struct job *job;
    size_t slot_count;
    struct slot slots[MAX_SLOTS];

    /* Blocks are numbered as they are cut. Only the reader changes these two. */
    uint64_t first, end;
    pthread_mutex_t lock; /* for those, and the phases of the slots between them */
    pthread_cond_t slot_done;

    enum read_status last_cut; /* unless it is READ_BLOCK, it is given after the last block */
    GError *failure;
    size_t last_size; /* of the last block that was cut */
};

struct wrapped_blocks *wrapped_blocks_new(const struct job *job, bool cuts_ahead)
{
    size_t threads = job->limits.threads;
    size_t affordable = MAX(job->limits.memory / 16 / cutter_block_size(job), 1);
    size_t wanted = cuts_ahead && threads > 1 ? MIN(threads * SLOTS_PER_THREAD, MAX_SLOTS) : 1;
    struct wrapped_blocks *blocks = g_new(struct wrapped_blocks, 1);
    *blocks = (struct wrapped_blocks){ .job = job,
                                       .slot_count = MIN(wanted, affordable),
                                       .lock = PTHREAD_MUTEX_INITIALIZER,
                                       .slot_done = PTHREAD_COND_INITIALIZER,
                                       .last_cut = READ_BLOCK };
    for (size_t i = 0; i < blocks->slot_count; i++)
        block_init(&blocks->slots[i].block);
    return blocks;
}

void wrapped_blocks_free(struct wrapped_blocks *blocks)
{
    if (!blocks)
        return;
    wrapped_blocks_discard(blocks);
    for (size_t i = 0; i < blocks->slot_count; i++) {
        block_destroy(&blocks->slots[i].block);
        unwrapped_lines_free(blocks->slots[i].lines);
    }
    g_free(blocks);
}

static struct slot *slot_of(struct wrapped_blocks *blocks, uint64_t number)
{
    return &blocks->slots[number % blocks->slot_count];
}

/* The caller holds the lock, which is released during the work. */
static bool unwrap_earliest(struct wrapped_blocks *blocks)
{
    uint64_t number = blocks->first;
    while (number < blocks->end && slot_of(blocks, number)->phase != SLOT_CUT)
        number++;
    if (number == blocks->end)
        return false;
    struct slot *slot = slot_of(blocks, number);
    slot->phase = SLOT_BUSY;
    pthread_mutex_unlock(&blocks->lock);

    if (!slot->lines)
        slot->lines = unwrapped_lines_new(blocks->job);
    unwrapped_lines_load(slot->lines, &slot->block, &slot->damage);
    block_reset(&slot->block);

    pthread_mutex_lock(&blocks->lock);
    slot->phase = SLOT_UNWRAPPED;
    pthread_cond_signal(&blocks->slot_done);
    return true;
}

bool wrapped_blocks_work(struct wrapped_blocks *blocks)
{
    pthread_mutex_lock(&blocks->lock);
    bool worked = unwrap_earliest(blocks);
    pthread_mutex_unlock(&blocks->lock);
    return worked;
}

/* Only the block that is due is waited for. None follows a block of one long line, which may be as
 * large as all the others together. */
static void cut_blocks(struct wrapped_blocks *blocks, struct cutter *cutter)
{
    while (blocks->last_cut == READ_BLOCK && blocks->end - blocks->first < blocks->slot_count) {
        bool is_due = blocks->end == blocks->first;
        if (!is_due && blocks->last_size > 2 * cutter_block_size(blocks->job))
            return;
        struct slot *slot = slot_of(blocks, blocks->end);
        enum read_status status =
            (is_due ? cutter_next : cutter_next_if_ready)(cutter, &slot->block, &blocks->failure);
        if (status != READ_BLOCK) {
            block_reset(&slot->block);
            if (is_due || status != READ_IDLE)
                blocks->last_cut = status;
            return;
        }
        blocks->last_size = slot->block.text.len;
        pthread_mutex_lock(&blocks->lock);
        slot->phase = SLOT_CUT;
        blocks->end++;
        pthread_mutex_unlock(&blocks->lock);
    }
}

static struct slot *take_first(struct wrapped_blocks *blocks)
{
    struct slot *slot = slot_of(blocks, blocks->first);
    pthread_mutex_lock(&blocks->lock);
    while (slot->phase != SLOT_UNWRAPPED)
        if (!unwrap_earliest(blocks))
            pthread_cond_wait(&blocks->slot_done, &blocks->lock);
    blocks->first++;
    pthread_mutex_unlock(&blocks->lock);
    return slot;
}

void wrapped_blocks_discard(struct wrapped_blocks *blocks)
{
    while (blocks->first < blocks->end)
        g_clear_error(&take_first(blocks)->damage);
    g_clear_error(&blocks->failure);
    blocks->last_cut = READ_BLOCK;
}

enum read_status wrapped_blocks_next(struct wrapped_blocks *blocks, struct cutter *cutter,
                                     const struct unwrapped_lines **lines, GError **error)
{
    cut_blocks(blocks, cutter);
    enum read_status status = blocks->last_cut;
    GError **failure = &blocks->failure;
    if (blocks->first < blocks->end) {
        struct slot *slot = take_first(blocks);
        *lines = slot->lines;
        if (!slot->damage)
            return READ_BLOCK;
        status = READ_FAILED;
        failure = &slot->damage;
    }
    if (*failure)
        g_propagate_error(error, g_steal_pointer(failure));
    wrapped_blocks_discard(blocks);
    return status;
}
