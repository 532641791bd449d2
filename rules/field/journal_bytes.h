/* journald writes a message that holds control bytes, such as colours, as an array of numbers. */
#pragma once

#include "rules/base/bytes.h"

/* The key, as a record spells it. */
#define JOURNAL_MESSAGE_KEY "\"MESSAGE\""

/* Reads an array such as [104,105] from the start of text, and returns its length; or 0. What a
 * mask has left in it, "***", stands for itself. Replaces the contents of plain with the bytes,
 * less colour codes, and those of origins, which may be NULL, with a uint32_t for each: the offset
 * of its number. */
size_t journal_read_bytes(struct bytes text, GString *plain, GArray *origins);
/* text from the bracket on of the next such message, or absent. */
struct bytes journal_find_bytes(struct bytes text);
