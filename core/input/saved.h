/* The pieces from which the stages of a feed build what they save for a later run. */
#pragma once

#include "rules/route/mask.h"

#define SAVED_TIME "(xiib)"

/* Stands for a line of which nothing may be shown. */
#define HIDDEN_LINE "***\n"

/* As masker_apply, but masker may be NULL. */
static inline struct bytes masked_or_same(struct masker *masker, struct bytes raw)
{
    return masker && raw.len ? masker_apply(masker, raw, NULL) : raw;
}

/* All three return a floating reference. */
static inline GVariant *save_time(struct timestamp time)
{
    return g_variant_new(SAVED_TIME, time.seconds, time.nanoseconds, time.utc_offset, time.known);
}

static inline GVariant *save_bytes(struct bytes text)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, text.data, text.len, 1);
}

/* masker may be NULL. */
static inline GVariant *save_record(struct masker *masker, struct bytes raw)
{
    struct bytes masked = masked_or_same(masker, raw);
    return save_bytes(masked.data ? masked : bytes_of(HIDDEN_LINE));
}

static inline struct timestamp restore_time(GVariant *saved)
{
    struct timestamp time;
    gboolean known;
    g_variant_get(saved, SAVED_TIME, &time.seconds, &time.nanoseconds, &time.utc_offset, &known);
    time.known = known;
    return time;
}

/* The bytes belong to saved. */
static inline struct bytes restore_bytes(GVariant *saved)
{
    struct bytes text;
    text.data = g_variant_get_fixed_array(saved, &text.len, 1);
    return text;
}
