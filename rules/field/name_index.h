/* Numbers names in the order in which they come. It serves one record at a time, so, unlike a
 * GHashTable, it is emptied without freeing or allocating. */
#pragma once

#include "rules/base/bytes.h"

enum { NAME_UNKNOWN = -1 };

struct name_index;
/* It holds up to `room` names. */
struct name_index *name_index_new(unsigned room);
void name_index_free(struct name_index *index); /* accepts NULL */
void name_index_clear(struct name_index *index);

/* The name's number, from 0. A new name is borrowed, or NAME_UNKNOWN if there is no room. */
int name_index_add(struct name_index *index, struct bytes name);
int name_index_find(const struct name_index *index, struct bytes name);
