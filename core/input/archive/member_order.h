/* Treats the members of an archive as the files of a folder. */
#pragma once

#include "core/input/archive/unpack.h"

/* Puts members, from archive_unpack, in the order of folder_walk, and gives them their stems. It
 * moves to job->left_out the names that begin with `_` or `.`, except for folders that hold all the
 * members, and the earlier of two members of one name if the later begins with all of it. Fails as
 * unpacker_count does. */
bool members_order(struct unpacker *unpacker, const struct input *archive, GPtrArray *members,
                   GError **error);
