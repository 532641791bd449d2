/* Evidence that bytes are not UTF-8. It never says which other encoding they are, except for the
 * layout of UTF-16 and UTF-32. */
#pragma once

#include "rules/base/bytes.h"

/* Counts the non-ASCII characters of a text that is given piece by piece. All zero to begin. */
struct utf8_tally {
    uint64_t valid, invalid; /* characters, in the runs of non-ASCII bytes that have ended */
    uint64_t broken;         /* faulty sequences, the present run's too */
    struct {
        uint64_t bytes, valid, broken;
    } run;
    uint8_t wanted;    /* continuation bytes that the present sequence may still take */
    uint8_t low, high; /* the range of the next, or both 0 if the sequence is broken already */
};

void utf8_tally_add(struct utf8_tally *tally, struct bytes text);
/* The next piece does not follow the last, and may begin within a character. */
void utf8_tally_skip(struct utf8_tally *tally);
/* Is most of the non-ASCII text invalid, in more than one character? */
bool utf8_tally_is_other_encoding(const struct utf8_tally *tally);

/* "UTF-16LE", "UTF-32BE" and so on for text that begins with head and has no BOM, else NULL. Sets
 * *undecided if head is too short to tell. */
const char *wide_encoding_of(struct bytes head, bool *undecided);
