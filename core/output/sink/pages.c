#include "core/output/sink/pages.h"

#include <pthread.h>
#include <sys/mman.h>

enum { SLAB_SIZE = 2 << 20, PAGE_DATA = sizeof((struct page *)0)->data };
enum { CACHE_LINE = 64, PREFETCHED = 4 * CACHE_LINE };

/* A slab begins with the link of each of its pages to the next. Kept in the pages, they would make
 * each step along a buffer a cache miss. */
struct slab {
    struct page *links[SLAB_SIZE / PAGE_DATA];
    struct page pages[];
};

static inline struct page **link_of(const struct page *page)
{
    size_t offset = (uintptr_t)page % SLAB_SIZE;
    return &((struct slab *)((char *)page - offset))->links[offset / PAGE_DATA];
}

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
    struct slab *slab = g_aligned_alloc(1, SLAB_SIZE, SLAB_SIZE);
    pool->unused = slab->pages;
    pool->slab_end = (struct page *)((char *)slab + SLAB_SIZE);
    if (pool->slabs->len) /* not the first slab: clearing a huge page slows a small run */
        madvise(slab, SLAB_SIZE, MADV_HUGEPAGE);
    g_ptr_array_add(pool->slabs, slab);
}

static void add_page(struct page_pool *pool, struct buffer *buffer)
{
    if (!pool->free && pool->unused == pool->slab_end)
        refill(pool);
    struct page *page = pool->free ? pool->free : pool->unused++;
    if (pool->free)
        pool->free = *link_of(page);
    for (size_t line = 0; pool->free && line < PREFETCHED; line += CACHE_LINE)
        __builtin_prefetch(pool->free->data + line, 1);
    *link_of(page) = NULL;
    *(buffer->last ? link_of(buffer->last) : &buffer->first) = page;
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
    for (const struct page *page = buffer.first, *next; page; page = next) {
        struct bytes part = { page->data, PAGE_DATA };
        for (; (next = *link_of(page)) == page + 1; page = next)
            part.len += PAGE_DATA;
        part.len -= next ? 0 : buffer.room;
        __builtin_prefetch(part.data);
        g_array_append_val(parts, part);
    }
}

void buffer_give_back(struct page_pool *pool, struct buffer detached)
{
    if (!detached.first)
        return;
    pthread_mutex_lock(&pool->lock);
    *link_of(detached.last) = pool->returned;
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
