#include "core/preview/log/part.h"

#include "core/base/os.h"
#include "core/input/records/head.h"

#include <sys/resource.h>

enum {
    STEP = 128 << 10,
    COUNTED_ON_DEMAND = 16 * STEP,
    SPARE_DESCRIPTORS = 128,
};

static void part_clear(void *object)
{
    struct part *part = object;
    if (part->input->fd >= 0)
        os_close(part->input->fd);
    if (part->marks_fd >= 0)
        os_close(part->marks_fd);
    input_free(part->input);
    midnight_cache_free(part->midnight_cache);
    g_clear_pointer(&part->record_inputs, g_ptr_array_unref);
    g_slist_free_full(part->heads, (GDestroyNotify)record_head_unref);
    g_hash_table_unref(part->inheritances);
    pthread_mutex_destroy(&part->lock);
    g_array_unref(part->lines_before);
}

struct part *part_new(const struct input *input, int fd)
{
    struct part *part = shared_new(sizeof *part, part_clear);
    part->input = input_copy(input);
    part->input->fd = fd;
    if (fd >= 0)
        input_use_copy(part->input, fd);
    part->marks_fd = -1;
    part->inheritances = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, shared_unref);
    part->midnight_cache = midnight_cache_new();
    pthread_mutex_init(&part->lock, NULL);
    part->lines_before = g_array_set_size(g_array_new(false, true, sizeof(uint64_t)), 1);
    return part;
}

bool part_may_keep(int fd)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return false;
    rlim_t needed = (rlim_t)fd + MIN(SPARE_DESCRIPTORS, limit.rlim_cur / 2);
    if (needed < limit.rlim_cur)
        return true;
    limit.rlim_cur = limit.rlim_max;
    return setrlimit(RLIMIT_NOFILE, &limit) == 0 && needed < limit.rlim_cur;
}

ssize_t part_read(const struct part *part, void *buffer, size_t size, uint64_t offset)
{
    if (part->input->fd >= 0)
        return os_pread(part->input->fd, buffer, size, offset);
    int fd = input_open(part->input, NULL);
    if (fd < 0)
        return -1;
    ssize_t got = input_pread(part->input, fd, buffer, size, offset);
    os_close(fd);
    return got;
}

/* Skips up to *count line ends in the `size` bytes at offset (at most STEP), and sets *count to the
 * number skipped. Returns the bytes up to and including the last one, or -1 on a read error. */
static ssize_t pass_lines(const struct part *part, uint64_t offset, size_t size, uint64_t *count)
{
    char buffer[STEP];
    if (part_read(part, buffer, size, offset) != (ssize_t)size)
        return -1;
    const char *next = buffer;
    uint64_t passed = 0;
    for (const char *end; passed < *count && (end = memchr(next, '\n', buffer + size - next));) {
        next = end + 1;
        passed++;
    }
    *count = passed;
    return next - buffer;
}

static size_t steps_counted(struct part *part)
{
    pthread_mutex_lock(&part->lock);
    size_t steps = part->lines_before->len - 1;
    pthread_mutex_unlock(&part->lock);
    return steps;
}

static uint64_t lines_before(struct part *part, size_t step)
{
    pthread_mutex_lock(&part->lock);
    uint64_t lines = g_array_index(part->lines_before, uint64_t, step);
    pthread_mutex_unlock(&part->lock);
    return lines;
}

uint64_t part_count_lines(struct part *part, uint64_t until, uint64_t budget)
{
    for (size_t step; (step = steps_counted(part)) < until / STEP; budget -= STEP) {
        if (budget < STEP)
            return (uint64_t)step * STEP;
        uint64_t lines = UINT64_MAX;
        if (pass_lines(part, (uint64_t)step * STEP, STEP, &lines) < 0)
            break;
        lines += lines_before(part, step);
        pthread_mutex_lock(&part->lock);
        if (part->lines_before->len == step + 1) /* another thread may have added this step */
            g_array_append_val(part->lines_before, lines);
        pthread_mutex_unlock(&part->lock);
    }
    return until;
}

uint64_t part_line_at(struct part *part, uint64_t offset, struct line_cache *line_cache)
{
    if (line_cache->part != part || offset < line_cache->offset ||
        offset - line_cache->offset > STEP) {
        size_t step = offset / STEP;
        if (offset <= (uint64_t)steps_counted(part) * STEP + COUNTED_ON_DEMAND)
            part_count_lines(part, offset, COUNTED_ON_DEMAND);
        if (step > steps_counted(part))
            return 0;
        *line_cache =
            (struct line_cache){ part, (uint64_t)step * STEP, lines_before(part, step) + 1 };
    }
    uint64_t lines = UINT64_MAX;
    if (pass_lines(part, line_cache->offset, offset - line_cache->offset, &lines) < 0)
        return 0;
    line_cache->offset = offset;
    return line_cache->line += lines;
}

uint64_t part_find_line(struct part *part, uint64_t line, uint64_t size)
{
    uint64_t ends = MAX(line, 1) - 1;
    size_t step = MIN(steps_counted(part), size / STEP);
    while (step > 0 && lines_before(part, step) >= ends)
        step--;
    uint64_t offset = (uint64_t)step * STEP, wanted = ends - lines_before(part, step);
    uint64_t passed = wanted;
    ssize_t length = pass_lines(part, offset, MIN(STEP, size - offset), &passed);
    return length >= 0 && passed == wanted ? offset + length : size;
}
