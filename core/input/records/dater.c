#include "core/input/records/dater.h"

#include "rules/mask.h"
#include "rules/visible.h"

struct dater {
    struct time_reader *reader;
    struct masker *masker;
    GString *scratch;
};

struct dater *dater_new(const struct ruleset *rules, bool masks)
{
    struct dater *dater = g_new(struct dater, 1);
    *dater =
        (struct dater){ time_reader_new(&rules->time),
                        masks && rules->mask_count ? masker_new(rules) : NULL, g_string_new(NULL) };
    return dater;
}

void dater_free(struct dater *dater)
{
    if (!dater)
        return;
    time_reader_free(dater->reader);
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
    raw.len = MIN(bytes_first_line(raw).len + 1, raw.len);

    return time_reader_find(dater->reader, visible_text(raw, dater->scratch), &clues);
}

struct timestamp dater_next(struct dater *dater, struct bytes raw, const struct input *input,
                            struct clock *clock)
{
    struct timestamp own = dater_read(dater, raw, clock_clues(clock, input));
    if (own.known)
        *clock = (struct clock){ own, input };
    return clock_inherited(clock, input);
}
