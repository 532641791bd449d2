#include "core/input/window_check.h"

#include "core/input/records/dater.h"
#include "core/input/records/records.h"

void window_check_add(struct window_check *check, const struct job *job, const struct block *block)
{
    if (check->has_met_time || !(job->since.known || job->until.known))
        return;
    struct records records;
    records_init(&records, job->rules);
    records_load(&records, block);
    struct dater *dater = dater_new(job->rules, true);
    dater_load(dater, &records);
    struct clock clock = { 0 };
    for (size_t i = 0; i < records.count && !check->has_met_time; i++) {
        struct bytes raw = records_at(&records, i);
        if (block_head_at(block, i) || !without_line_end(raw).len)
            continue;
        check->has_met_time = block->marks->len
                                  ? g_array_index(block->marks, struct mark, i).time.known
                                  : dater_next(dater, raw, i, &clock).known;
        check->undated++;
    }
    dater_free(dater);
    records_destroy(&records);
}

void window_check_report(const struct window_check *check, uint64_t min_records,
                         const struct input *input, struct report *report)
{
    if (!check->has_met_time && check->undated >= min_records)
        report_note(report, NOTE_PROBLEM,
                    "%s: no record has a time that can be read, so --since and --until kept them "
                    "all; describe its timestamps with time-format and time-match in [input]",
                    input->name);
}
