#include "core/scan/block_times.h"

void block_times_init(struct block_times *times, const struct ruleset *rules)
{
    *times = (struct block_times){ .rules = rules,
                                   .dater = dater_new(rules, false),
                                   .all = g_array_new(FALSE, FALSE, sizeof(struct timestamp)) };
}

void block_times_destroy(struct block_times *times)
{
    dater_free(times->dater);
    g_array_unref(times->all);
}

void block_times_load(struct block_times *times, const struct records *records,
                      struct record_run text)
{
    times->records = records;
    times->text = text;
    dater_load(times->dater, records);
    times->start = (struct clock){ 0 };
    times->known_until = times->all->len = 0;
}

static bool marks_tell(const struct block *block)
{
    return block->marks->len && !block->marks_lack_times;
}

static void date_all(struct block_times *times, struct clock *clock)
{
    for (size_t i = 0; i < times->records->count; i++) {
        struct timestamp time =
            block_head_at(times->records->block, i)
                ? clock->last
                : dater_next(times->dater, run_records(times->text, i, 1), i, clock);
        g_array_append_val(times->all, time);
    }
}

void block_times_pass_clock(struct block_times *times)
{
    const struct block *block = times->records->block;
    size_t count = times->records->count;
    if (marks_tell(block) || !count)
        return;
    struct clock none = { 0 }, *clock = block->clock ? block->clock : &none;
    times->start = *clock;
    times->known_until = 0;
    if (times->rules->time.first_year) {
        date_all(times, clock);
        return;
    }
    struct timestamp last = block_times_at(times, count - 1);
    if (last.known)
        *clock = (struct clock){ last, records_input(times->records, count - 1) };
}

struct timestamp block_times_at(struct block_times *times, size_t index)
{
    const struct block *block = times->records->block;
    if (marks_tell(block))
        return g_array_index(block->marks, struct mark, index).time;
    if (index < times->all->len)
        return g_array_index(times->all, struct timestamp, index);

    const struct input *input = records_input(times->records, index);
    size_t floor = times->known_until <= index + 1 ? times->known_until : 0;
    struct timestamp time = { 0 };
    for (size_t i = index + 1; i > floor && !time.known; i--)
        time = G_UNLIKELY(i == 1 && block->continues)
                   ? times->start.last
                   : dater_read_at(times->dater, run_records(times->text, i - 1, 1), i - 1,
                                   &times->start);
    if (!time.known)
        time = floor ? times->known : clock_inherited(&times->start, input);
    times->known_until = index + 1;
    return times->known = time;
}
