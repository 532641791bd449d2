/* Buffers made of small pages from one pool. Thousands of them can grow side by side without being
 * moved, and without fragmenting the heap. One thread at a time fills buffers; any gives them back.
 */
#pragma once

#include "rules/base/bytes.h"

struct page {
    char data[1024];
};

struct buffer {
    struct page *first, *last;
    uint32_t len;
    uint32_t room; /* left in the last page */
};

struct page_pool;
struct page_pool *page_pool_new(void);
void page_pool_free(struct page_pool *pool); /* and every buffer with it */

void buffer_append(struct page_pool *pool, struct buffer *buffer, struct bytes data);
/* Empties the buffer and returns its pages, which the caller passes to buffer_give_back later. */
struct buffer buffer_detach(struct page_pool *pool, struct buffer *buffer);
/* Appends its pieces to parts, an array of struct bytes. */
void buffer_list(struct buffer buffer, GArray *parts);
void buffer_give_back(struct page_pool *pool, struct buffer detached);

/* The memory of the buffers that are being filled. */
size_t page_pool_filling(const struct page_pool *pool);
/* Waits for detached buffers to come back, until those in use fit in memory. */
void page_pool_wait(struct page_pool *pool, size_t memory);
