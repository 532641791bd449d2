/* One temporary file for the members that cannot be read where they lie, so that an archive is
 * unpacked once, in its own order. Where room is scarce, it compresses what is added, which a
 * member's stream undoes like any other packing. Calls fail with ERROR_FAILED. */
#pragma once

#include "core/job/input.h"

struct member_spool;
struct member_spool *member_spool_new(GError **error);
void member_spool_free(struct member_spool *spool); /* accepts NULL; the members stay readable */

/* For each member in turn: begin, add its bytes in order, and end. member is borrowed until then.
 * It is compressed only with may_compress, and then must have no gaps. */
void member_spool_begin(struct member_spool *spool, struct input *member, uint64_t expected_size,
                        bool may_compress);
/* A gap before offset becomes a hole. */
bool member_spool_add(struct member_spool *spool, uint64_t offset, struct bytes data,
                      GError **error);
/* Sets the member's file, start and size. */
bool member_spool_end(struct member_spool *spool, GError **error);
