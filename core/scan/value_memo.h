/* Remembers the destination of each short value of a group, which spares most records the
 * rendering and the look-up of a path. */
#pragma once

#include "core/scan/scanner.h"

struct value_memo {
    struct memo_slot *slots;
    size_t slot_count, used, room;
};

/* memo starts zeroed. Returns where the value's destination is kept, for the caller to fill in if
 * it is NULL; or NULL for a value too long to remember. Valid until the next call. */
struct destination **value_memo_place(struct value_memo *memo, struct bytes value);
void value_memo_destroy(struct value_memo *memo);
