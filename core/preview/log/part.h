/* A file of text that can be read at any offset: an input itself, or a spool made from inputs. It
 * may grow, but what it holds stays. Shared (shared.h); any thread. */
#pragma once

#include "core/base/shared.h"
#include "core/input/midnights.h"

#include <pthread.h>

/* Describes one record of an unwrapped or merged spool, whose text alone does not give the record's
 * end, input or time. */
struct stored_mark {
    uint64_t offset;
    uint64_t line; /* in its own input, from 1; 0 unless the spool merges lines as they are */
    uint32_t length;
    uint32_t input : 31, undecided : 1; /* input indexes record_inputs */
    struct timestamp time;
    struct record_head *continues; /* as in struct mark; one of the part's heads */
};

struct part {
    struct input *input;      /* its fd, unless -1, is the text, and belongs to the part */
    int marks_fd;             /* of struct stored_mark, or -1 */
    GPtrArray *record_inputs; /* struct input *; NULL unless there are marks */

    GSList *heads; /* a reference to each struct record_head that a mark points to */

    struct midnight_cache *midnight_cache;

    pthread_mutex_t lock;
    GHashTable *inheritances; /* extent_inheritance's results, by record_settings_key */
    GArray *lines_before; /* uint64_t: the line ends before each step of the text counted so far */
};

/* Copies input, and takes fd in place of its descriptor. With -1 it is opened for each read. */
struct part *part_new(const struct input *input, int fd);
/* May a part keep fd open, and still leave descriptors for everything else? */
bool part_may_keep(int fd);
/* Reads as os_pread does. */
ssize_t part_read(const struct part *part, void *buffer, size_t size, uint64_t offset);

/* Counts the line ends of at most `budget` more bytes before `until`. Returns how far lines are
 * known; that is `until` when nothing is left to do, or nothing more can be read. */
uint64_t part_count_lines(struct part *part, uint64_t until, uint64_t budget);

/* Caches the last result of part_line_at, so that a nearby offset is quick. It starts zeroed. */
struct line_cache {
    const struct part *part;
    uint64_t offset, line;
};

/* The number, from 1, of the line at offset; 0 if counting has not come near it. */
uint64_t part_line_at(struct part *part, uint64_t offset, struct line_cache *line_cache);
/* Returns the offset of a line, or size if it is not among the lines counted in the first `size`
 * bytes. */
uint64_t part_find_line(struct part *part, uint64_t line, uint64_t size);
