#include "core/output/sink/pages.h"

#include <pthread.h>
#include <sys/mman.h>

enum { SLAB_SIZE = 2 << 20, PAGE_DATA = sizeof((struct page *)0)->data };

struct page_pool {
    /* Only the thread that fills buffers uses these. */
    GPtrArray *slabs;
    struct page *unused, *slab_end; /* the rest of the last slab */
    struct page *free;
    size_t filling;

    pthread_mutex_t lock;
    pthread_cond_t given_back;
    struct page *returned;
    _Atomic size_t detached;
};

struct page_pool *page_pool_new(void)
{
    struct page_pool *pool = g_new(struct page_pool, 1);
    *pool = (struct page_pool){ .slabs = g_ptr_array_new_with_free_func(g_aligned_free),
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .given_back = PTHREAD_COND_INITIALIZER };
    return pool;
}

void page_pool_free(struct page_pool *pool)
{
    g_ptr_array_unref(pool->slabs);
    g_free(pool);
}

static void refill(struct page_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->free = g_steal_pointer(&pool->returned);
    pthread_mutex_unlock(&pool->lock);
    if (pool->free)
        return;
    pool->unused = g_aligned_alloc(1, SLAB_SIZE, SLAB_SIZE);
    pool->slab_end = pool->unused + SLAB_SIZE / sizeof(struct page);
    if (pool->slabs->len) /* not the first slab: clearing a huge page slows a small run */
        madvise(pool->unused, SLAB_SIZE, MADV_HUGEPAGE);
    g_ptr_array_add(pool->slabs, pool->unused);
}

static void add_page(struct page_pool *pool, struct buffer *buffer)
{
    if (!pool->free && pool->unused == pool->slab_end)
        refill(pool);
    struct page *page = pool->free ? pool->free : pool->unused++;
    if (pool->free) {
        pool->free = page->next;
        __builtin_prefetch(pool->free, 1);
    }
    page->next = NULL;
    *(buffer->last ? &buffer->last->next : &buffer->first) = page;
    buffer->last = page;
    buffer->room = PAGE_DATA;
    pool->filling += sizeof *page;
}

void buffer_append(struct page_pool *pool, struct buffer *buffer, struct bytes data)
{
    buffer->len += data.len;
    while (data.len) {
        if (!buffer->room)
            add_page(pool, buffer);
        size_t piece = MIN(data.len, buffer->room);
        memcpy(buffer->last->data + PAGE_DATA - buffer->room, data.data, piece);
        buffer->room -= piece;
        data = bytes_slice(data, piece, data.len);
    }
}

static size_t memory_of(struct buffer buffer)
{
    return (buffer.len + buffer.room) / PAGE_DATA * sizeof(struct page);
}

struct buffer buffer_detach(struct page_pool *pool, struct buffer *buffer)
{
    struct buffer detached = *buffer;
    *buffer = (struct buffer){ 0 };
    pool->filling -= memory_of(detached);
    pool->detached += memory_of(detached);
    return detached;
}

void buffer_list(struct buffer buffer, GArray *parts)
{
    for (const struct page *page = buffer.first; page; page = page->next) {
        struct bytes part = { page->data, PAGE_DATA - (page->next ? 0 : buffer.room) };
        g_array_append_val(parts, part);
    }
}

void buffer_give_back(struct page_pool *pool, struct buffer detached)
{
    if (!detached.first)
        return;
    pthread_mutex_lock(&pool->lock);
    detached.last->next = pool->returned;
    pool->returned = detached.first;
    pool->detached -= memory_of(detached);
    pthread_cond_signal(&pool->given_back);
    pthread_mutex_unlock(&pool->lock);
}

size_t page_pool_filling(const struct page_pool *pool)
{
    return pool->filling;
}

void page_pool_wait(struct page_pool *pool, size_t memory)
{
    size_t room = memory - MIN(memory, pool->filling);
    if (pool->detached <= room)
        return;
    pthread_mutex_lock(&pool->lock);
    while (pool->detached > room)
        pthread_cond_wait(&pool->given_back, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}
