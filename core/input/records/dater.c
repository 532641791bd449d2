#include "core/input/records/dater.h"

#include "core/input/midnights.h"
#include "rules/field/layout.h"
#include "rules/route/mask.h"
#include "rules/text/visible.h"

struct dater {
    struct time_reader *reader;
    struct layout_matcher *layouts;
    bool has_own_layouts;
    struct masker *masker;
    GString *scratch;
    const struct records *records;
    size_t index;        /* of the record being read */
    struct day_span day; /* the last that was found in this block */
};

struct dater *dater_new(const struct ruleset *rules, bool masks)
{
    struct dater *dater = g_new(struct dater, 1);
    *dater = (struct dater){ .reader = time_reader_new(&rules->time),
                             .layouts = layout_matcher_new(&rules->layouts),
                             .has_own_layouts = rules->layouts.count > 0,
                             .masker = masks && rules->mask_count ? masker_new(rules) : NULL,
                             .scratch = g_string_new(NULL) };
    return dater;
}

void dater_free(struct dater *dater)
{
    if (!dater)
        return;
    time_reader_free(dater->reader);
    layout_matcher_free(dater->layouts);
    masker_free(dater->masker);
    g_string_free(dater->scratch, TRUE);
    g_free(dater);
}

struct timestamp dater_read(struct dater *dater, struct bytes raw, struct year_clues clues)
{
    if (dater->masker)
        raw = masker_apply(dater->masker, raw, NULL);
    if (!raw.len)
        return (struct timestamp){ 0 };
    /* A layout may reach into the second line, and pretty-printed JSON has its time on any. */
    struct bytes line = { raw.data, MIN(bytes_first_line(raw).len + 1, raw.len) };
    struct bytes text = visible_text(line, dater->scratch);
    if (line.len < raw.len && (dater->has_own_layouts || (text.len == 1 && text.data[0] == '{')))
        text = visible_text(raw, dater->scratch);
    struct stamp stamp;
    return layout_find_stamp(dater->layouts, dater->reader, text, &stamp)
               ? time_reader_settle(dater->reader, stamp, &clues)
               : (struct timestamp){ 0 };
}

void dater_load(struct dater *dater, const struct records *records)
{
    dater->records = records;
    dater->day = (struct day_span){ 0 };
}

static bool find_day(void *context, int64_t *midnight)
{
    struct dater *dater = context;
    const struct block *block = dater->records->block;
    uint64_t offset = block->marks->len
                          ? g_array_index(block->marks, struct mark, dater->index).offset
                          : block->offset + records_offset(dater->records, dater->index);
    if ((offset < dater->day.from || offset >= dater->day.until) &&
        (!block->midnights || !midnights_find_day(block->midnights, offset, &dater->day)))
        return false;
    *midnight = dater->day.midnight;
    return true;
}

struct timestamp dater_read_at(struct dater *dater, struct bytes raw, size_t index,
                               const struct clock *clock)
{
    struct year_clues clues = clock_clues(clock, records_input(dater->records, index));
    clues.find_day = find_day;
    clues.context = dater;
    dater->index = index;
    return dater_read(dater, raw, clues);
}

struct timestamp dater_next(struct dater *dater, struct bytes raw, size_t index,
                            struct clock *clock)
{
    const struct input *input = records_input(dater->records, index);
    struct timestamp own = dater_read_at(dater, raw, index, clock);
    if (own.known)
        *clock = (struct clock){ own, input };
    return clock_inherited(clock, input);
}
