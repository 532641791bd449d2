/* Finding all the line ends of a block at the speed of memory. */
#pragma once

#include "rules/route/prefilter/pair_leads.h"

struct lines {
    uint32_t *starts; /* count + 1 offsets: 0, then the byte after each LF */
    size_t count, room;
    bool has_nul;
    bool may_hide;            /* if false, a terminal shows every byte but the line ends */
    struct pair_leads *leads; /* if the caller sets it, it is filled in the same pass */
};

/* lines starts zeroed, and its memory is reused. Text after the last LF is no line. */
void lines_find(struct lines *lines, struct bytes text);
/* Makes starts large enough for this many lines, keeping its contents. */
void lines_reserve(struct lines *lines, size_t count);
void lines_destroy(struct lines *lines);
