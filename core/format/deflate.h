/* Deflate in one shot, for .gz members and the blocks of a SequenceFile. */
#pragma once

#include "rules/base/bytes.h"

enum deflate_wrapper { DEFLATE_GZIP, DEFLATE_ZLIB };

/* Appends a whole stream that holds data, which is under 4 GB. *scratch is NULL at first, and the
 * caller frees it with g_free. */
void deflate_append(void **scratch, enum deflate_wrapper wrapper, struct bytes data, GString *out);
/* The most that deflate_append makes of len bytes. */
size_t deflate_bound(enum deflate_wrapper wrapper, size_t len);
