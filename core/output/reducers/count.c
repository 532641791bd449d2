#include "core/output/reducer.h"

static bool start(struct bytes value G_GNUC_UNUSED, void *state)
{
    *(uint64_t *)state = 1;
    return true;
}

static void combine(void *state, const void *other)
{
    *(uint64_t *)state += *(const uint64_t *)other;
}

static void print(const void *state, GString *out)
{
    g_string_append_printf(out, "%" G_GUINT64_FORMAT, *(const uint64_t *)state);
}

const struct reducer count_reducer = {
    .name = "count",
    .help = "how many records have the key",
    .traits = TERM_IGNORES_VALUE | TERM_RANKS,
    .state_size = sizeof(uint64_t),
    .start = start,
    .combine = combine,
    .print = print,
};
