/* The lines of one block with their wrapping off, and all that can be said of them without the
 * blocks before. That is most of the work of `unwrap`, and threads can do it side by side. */
#pragma once

#include "core/input/records/block.h"
#include "core/input/wrapping.h"
#include "core/job/job.h"

/* What one wrapped line held: a part of a line, a line, or several. */
struct unwrapped_line {
    uint32_t text_end, container_end;
    uint32_t offset;  /* of the wrapped line, in its block */
    uint8_t stream;   /* enum container_stream */
    bool is_one_line; /* its only LF is its last byte, and it begins with no NUL */
    /* It is a whole line, and so is the one before it in its stream, which is in this block. */
    bool is_judged : 1;
    bool is_adjacent : 1; /* is_judged, and no other stream's line lies between the two */
    uint8_t start;        /* if is_judged, the framer's enum match_result after that line */
};

struct unwrapped_lines {
    uint64_t offset; /* of the block */
    size_t count, nuls_skipped, not_wrapped;
    struct unwrapped_line *at;
    struct timestamp *times; /* the runtime's; NULL if the job wants none */
    GString *text, *containers;
};

/* Borrows job. One thread at a time; loading the next block reuses the memory. */
struct unwrapped_lines *unwrapped_lines_new(const struct job *job);
void unwrapped_lines_free(struct unwrapped_lines *lines); /* accepts NULL */
/* Keeps nothing of block. Fails as block_check does. */
bool unwrapped_lines_load(struct unwrapped_lines *lines, const struct block *block, GError **error);

/* The texts from first up to, but without, end. */
static inline struct bytes unwrapped_text(const struct unwrapped_lines *lines, size_t first,
                                          size_t end)
{
    return bytes_slice(bytes_in(lines->text), first ? lines->at[first - 1].text_end : 0,
                       lines->at[end - 1].text_end);
}

/* Empty except under compose. */
static inline struct bytes unwrapped_container(const struct unwrapped_lines *lines, size_t index)
{
    return bytes_slice(bytes_in(lines->containers), index ? lines->at[index - 1].container_end : 0,
                       lines->at[index].container_end);
}
