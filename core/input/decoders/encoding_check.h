/* stream_options.needs_utf8: refusing an input whose non-ASCII text is mostly not UTF-8. */
#pragma once

#include "core/input/decoders/charset.h"
#include "core/input/decoders/source.h"

/* All zero to begin. */
struct encoding_check {
    struct utf8_tally tally;
    uint64_t offset;  /* in the text, of the next piece */
    uint64_t counted; /* the tally covers the text before this */
    bool has_begun, has_passed_text;
};

/* Judges the next piece of the text before anyone sees it; an empty one is the end. A regular file
 * is judged as a whole, by reading it apart. False leaves the reason in source->failure. */
bool encoding_check_piece(struct encoding_check *check, struct source *source, struct bytes piece);
