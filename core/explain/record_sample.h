/* An even sample of the records of one side, bounded in number, bytes and fields. Which records it
 * holds depends only on their numbers and text. */
#pragma once

#include "core/job/input.h"

struct sampled_record {
    uint64_t number; /* among the records of both sides */
    const struct input *input;
    bool is_inside;
    uint32_t fields;  /* about how many; the sample sets it */
    struct bytes raw; /* masked */
};

struct record_sample {
    GArray *records; /* struct sampled_record, in order; it owns their text */
    size_t bytes, fields;
    uint64_t limit; /* a record is kept if the hash of its number is no higher */
};

void record_sample_init(struct record_sample *sample);
void record_sample_destroy(struct record_sample *sample);
/* Copies the record if it keeps it. Numbers must rise. */
void record_sample_offer(struct record_sample *sample, const struct sampled_record *record);
