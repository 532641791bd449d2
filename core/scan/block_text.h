/* The forms of a block's records that routing needs: masked, which is what files get, and as a
 * terminal shows them, which is what the prefilter reads. One per thread. Neither is a copy unless
 * it differs.
 */
#pragma once

#include "core/input/records/records.h"
#include "rules/route/mask.h"
#include "rules/route/prefilter/prefilter_scan.h"

struct record_run {
    struct bytes text;
    const uint32_t *starts; /* one more than there are records */
};

struct rewritten {
    GString *text;
    GArray *starts;
};

struct block_text {
    struct record_run masked; /* a record on which a mask gave up is empty */
    struct record_run colourless;
    GArray *withheld; /* uint32_t, rising: those empty records */
    size_t masked_count;

    struct masker *masker;
    struct prefilter_scan *prefilter_scan;
    struct rewritten masked_copy, colourless_copy;
};

/* Borrows rules. */
void block_text_init(struct block_text *text, const struct ruleset *rules);
void block_text_destroy(struct block_text *text);
/* Borrows records. mask_prefilter may be NULL. */
void block_text_load(struct block_text *text, const struct records *records,
                     const struct prefilter *mask_prefilter);

static inline struct bytes run_records(struct record_run run, size_t first, size_t count)
{
    return bytes_slice(run.text, run.starts[first], run.starts[first + count]);
}
